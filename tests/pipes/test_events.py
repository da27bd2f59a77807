"""Status, repeated rows and users' own pipes."""

import sys
from datetime import UTC, date, datetime, time

import pytest
from msgspec.structs import replace

from plurio_async import ConfigError, Omit
from plurio_async.model import causes
from tests.support.site import causes as causes_of


def test_every_event_is_accounted_for(site):
    site.add(
        "events",
        {"id": 1},
        {"id": 2, "start": "2020-01-01", "title": None},
        {"id": 3, "published": None},
        {"id": 4, "published": "peut-être"},
        {"id": 5, "cancelled": "Annulé"},
        {"id": 6, "cancelled": "à voir"},
        {"id": None},
        {"id": 8, "start": "2020-01-01", "end": "permanent"},
        {"id": 9, "description": "x" * 3_000_000},
    )
    report = site.run()
    (source,) = report.sources
    assert (source.upcoming, source.ended, source.unpublished, source.omitted) == (2, 1, 2, 4)
    assert list(site.exported()) == ["1"]
    assert causes_of(report.omitted) == [
        causes.BAD_FLAG,
        causes.BAD_END,
        causes.TOO_LARGE,
        causes.NO_ID,
        causes.CANCELLED,
    ]
    assert [(note.id, note.cause) for note in report.notes] == [("4", causes.BAD_FLAG)]


@pytest.mark.parametrize(("now", "count"), [("2031-05-11T01:59", 1), ("2031-05-11T02:00", 0)])
def test_an_event_is_exported_until_it_has_ended(site, now, count):
    site.add(id=1, start_time="22:00", end_time="02:00")
    assert site.run(now=datetime.fromisoformat(now)).exported == count


def test_repeated_rows_of_a_join_are_one_event(site):
    site.add(id=7, start="2031-05-10", categories="a")
    site.add_many(100, first=100)
    site.add(id=7, start="2031-05-24", categories="b")
    site.add(id=7, start="2031-05-17")
    site.add(id=7, start="2031-05-17")
    site.add(id=7, start="2031-05-01", cancelled=1, description="Off", categories="c")
    site.add(id=7, start="2031-01-31", published=0, description="Draft")
    site.run()
    event = site.events()["7"]
    assert [one.first.day for one in event.schedule] == [10, 17, 24]
    assert (event.categories, event.descriptions) == (("a", "b"), {})
    again = site.run()
    assert (again.sources[0].normalised, again.changed.count, again.exported) == (0, 0, 101)


def test_a_draft_does_not_take_a_public_events_id(site):
    site.add(id=7)
    site.add(id=7, title="Draft", start="2031-01-05", published=0)
    site.run()
    assert list(site.exported()) == ["7"]


def test_a_crashing_pipe_neither_ends_the_run_nor_tells_a_password(site):
    site.settings["mail"] = {
        "host": "127.0.0.1",
        "from": "a@b",
        "to": "a@b",
        "user": "u",
        "password": "hush-hush",
    }
    site.add(id=1)
    (omitted,) = site.run(dry_run=True, pipes=[lambda _: sys.exit("hush-hush")]).omitted
    assert omitted.reason == "The pipe <lambda> crashed with SystemExit: ***"


def test_different_events_under_one_id_are_both_published(site):
    site.add(id=7, title="First")
    site.add(id=7, title="Second", start="2031-06-01")
    report = site.run()
    assert {event.title: key[:2] for key, event in site.events().items()} == {
        "First": "7",
        "Second": "7~",
    }
    assert causes_of(report.notes) == [causes.SHARED_ID] * 2


PIPES = """
from plurio_async import Omit

def shout(event):
    if event.key == "2":
        raise Omit("It is for schools.")
    event.title = event.title.upper() + "\\x07" * (1 // int(event.key != "3"))
    event.descriptions["en"] = "<script>x()</script><b>Hi</b>"
"""


def test_a_pipe_named_in_the_configuration(site):
    (site.folder / "mine.py").write_text(PIPES)
    site.settings["pipes"] = ["mine.py:shout"]
    site.add_many(3)
    report = site.run()
    assert [(e.title, e.descriptions) for e in site.events().values()] == [
        ("EVENT 1", {"en": "<b>Hi</b>"})
    ]
    assert report.omitted[0].reason == "It is for schools."
    assert report.omitted[1].reason.startswith("The pipe shout crashed with ZeroDivisionError")
    assert site.run().sources[0].normalised == 1  # the crash alone
    (site.folder / "mine.py").write_text(PIPES.replace("upper", "lower"))
    site.run()
    assert site.events()["1"].title == "event 1"


def test_a_pipe_that_changes_a_place_changes_it_for_that_event_alone(site):
    def move(event):
        if event.key == "1":
            event.place = replace(event.place, name="Annexe")

    site.add_many(2)
    assert site.run(pipes=[move]).exit_code == 0
    assert [event.place.name for event in site.events().values()] == ["Annexe", "Haus"]
    assert site.xml.read_text().count("<entityBuilding>") == 2


@pytest.mark.parametrize(
    "spoil",
    [
        lambda e: setattr(e, "title", 5),
        lambda e: "text",
        lambda e: replace(e, schedule=()),
        lambda e: replace(e, schedule=(replace(e.schedule[0], last=date.max),)),
        lambda e: replace(
            e, schedule=(replace(e.schedule[0], start=time(9, tzinfo=UTC), end=time(10)),)
        ),
        lambda e: replace(e, ages=(8, 6)),
    ],
)
def test_a_pipe_cannot_spoil_the_export(site, spoil):
    site.with_all_outputs().add_many(2)
    report = site.run(pipes=[lambda event: spoil(event) if event.key == "1" else None])
    assert (report.exit_code, report.exported, len(report.omitted)) == (0, 1, 1)


def test_a_pipe_chooses_its_own_cause(site):
    def refuse(event):
        raise Omit("Full.", cause="sold out")

    site.add(id=1)
    assert causes_of(site.run(pipes=[refuse]).omitted) == ["sold out"]


def test_a_missing_pipe_is_a_wrong_configuration(site):
    site.settings["pipes"] = ["absent.py:f"]
    with pytest.raises(ConfigError, match="pipes"):
        site.run()
