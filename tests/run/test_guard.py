"""Failing sources, the shrink guard, and the same event from two sources."""

from datetime import datetime, timedelta

import pytest

from plurio_async import SourceError
from plurio_async.model import causes
from tests.support.site import NOW
from tests.support.site import causes as causes_of


@pytest.mark.parametrize(
    ("edit", "held", "why"),
    [
        ("DELETE FROM events", True, "40 of its 40 upcoming events would be lost"),
        ("DELETE FROM events WHERE id <= 9", True, "9 of its 40"),
        ("DELETE FROM events WHERE id <= 8", False, ""),
        ("UPDATE events SET id = id + 100", True, "back under new ids"),
        ("UPDATE events SET start = 'Mai'", True, '"Mai" is not a full date'),
        ("UPDATE events SET start = '2020-01-01', end = 'Mai'", True, '"Mai" is not a full date'),
        ("UPDATE events SET published = 'PUB_OK'", True, "neither yes nor no"),
        ("UPDATE events SET start = '2020-01-01'", False, ""),
        ("UPDATE events SET cancelled = 1", False, ""),
        ("UPDATE events SET published = 0", False, ""),
    ],
)
def test_what_counts_as_a_loss(site, edit, held, why):
    site.add_many(40)
    site.run()
    before = site.xml.read_bytes()
    site.sql(edit)
    for _ in range(2):  # a second night does not wear the guard down
        report = site.run()
        assert (report.exit_code, site.xml.read_bytes() == before) == (3 * held, held)
        assert why in (report.sources[0].error or "")
    assert (site.run(force=True).exit_code, site.xml.read_bytes() == before) == (0, False)


@pytest.mark.parametrize(
    "edit", ["end = NULL", "start = iif(rowid > 10, 'Foo', start), end = NULL"]
)
def test_events_that_lose_their_future_dates_have_not_ended(site, edit):
    site.add_many(10, start="2030-05-10", end="2031-05-10")
    site.add_many(10, start="2030-05-11")
    site.run()
    site.sql(f"UPDATE events SET {edit}")
    assert site.run().sources[0].status == "held"
    report = site.run(force=True)
    assert (report.gone.count, len(report.omitted)) == (10, 10 * ("Foo" in edit))


def test_five_events_or_ended_ones_are_no_loss(site):
    site.add_many(5)
    site.run()
    site.sql("DELETE FROM events")
    assert site.run().exit_code == 0
    site.add_many(40)
    site.run()
    site.sql("DELETE FROM events")
    assert site.run(now=datetime(2031, 6, 1)).exit_code == 0


def test_fresh_ids_are_flagged_and_stable_fields_cure_them(site):
    site.add_many(10)
    site.run()
    site.sql("UPDATE events SET id = id + 100")
    assert causes_of(site.run().notes) == [causes.CHANGED_IDS]
    site.source["events"]["id_from"] = ["title", "start"]
    site.run(force=True)
    site.sql("UPDATE events SET id = id + 100, start = '10 mai 2031'")
    report = site.run()
    assert (report.exit_code, report.new.count, report.changed.count, report.exported) == (
        0,
        0,
        0,
        10,
    )


def test_an_emptied_places_table_holds_the_plurio_file_alone(site):
    site.with_all_outputs().add_many(10)
    site.run()
    before = site.xml.read_bytes()
    site.sql("DELETE FROM places")
    for _ in range(2):
        report = site.run()
        assert (report.exit_code, site.xml.read_bytes()) == (3, before)
        assert [output.status for output in report.outputs] == ["held", *["published"] * 4]
    site.run(force=True)
    site.add_many(30, first=100)  # new events at the common place are no loss
    assert site.run().exit_code == 0


def test_a_failed_source_costs_only_its_freshness(site):
    site.settings["sources"]["club"] = site.database("club.db")
    site.add(file="club.db", id=9, title="Club")
    site.run()
    (site.folder / "club.db").unlink()
    site.add(id=1)
    report = site.run(now=NOW + timedelta(3))
    assert (report.exit_code, list(site.exported()), report.sources[1].stale_hours) == (
        3,
        ["1", "9"],
        72,
    )
    with pytest.raises(SourceError, match=r"Source club failed: .*\(3 days old\)"):
        report.raise_for_status()
    assert (site.run(only=["museum"]).exit_code, list(site.exported())) == (0, ["1", "9"])
    assert site.run(only=["club"]).exit_code == 1
    del site.settings["sources"]["club"]
    assert (site.run().gone.count, list(site.exported())) == (1, ["1"])


def test_the_same_event_is_published_once_from_the_first_source(site):
    site.with_all_outputs().settings["sources"]["club"] = site.database("club.db")
    site.settings["outputs"]["ical"]["only_sources"] = ["club"]
    site.add(id=1, title="Nuit des musées")
    site.add("places", file="club.db", id=2, name="Gare", postcode="7520", city="Mersch")
    rows = [
        {"id": 11},
        {"id": 12, "place": 2},
        {"id": 13, "start_time": "20h"},
        {"id": 14, "recurrence": "FREQ=DAILY;COUNT=2"},
    ]
    rows.append({"id": 15, "end": "2031-09-30"})
    site.add("events", *rows, file="club.db", title="NUIT DES MUSEES!")
    report = site.run()
    assert list(site.exported()) == ["1", "12", "13", "14", "15"]
    assert [(one.id, one.reason) for one in report.omitted] == [
        ("11", "It is the same event as 1 of museum.")
    ]
    assert [output.exported for output in report.outputs[:2]] == [5, 5]


def test_an_id_template_that_moved_to_another_source_gives_no_id_twice(site):
    sources = site.settings["sources"]
    sources["club"] = site.database("club.db")
    sources["museum"]["event_id"] = "ev{id}"
    site.add(id=1, title="Concert")
    site.run(only=["museum"])
    before = site.xml.read_bytes()
    sources["museum"]["event_id"], sources["club"]["event_id"] = "own{id}", "ev{id}"
    site.add(id=1, title="Lecture", file="club.db")
    report = site.run(only=["club"])
    assert (report.exit_code, site.xml.read_bytes()) == (3, before)
    assert 'museum and club both have the id "ev1"' in report.outputs[0].error
    assert site.run(force=True).exported == 2
