"""After a run at a later time, the next night goes as if that run had not happened."""

import sqlite3
from contextlib import closing
from datetime import datetime, timedelta

import pytest

from tests.support.site import night, unnumbered

NEXT_YEAR = night(400)


@pytest.fixture
def site(site):
    site.with_all_outputs().add_many(40)
    site.run()
    return site


def public(site):
    live = {key: data for _, key, data in site.feed() if data}
    return live | {name: unnumbered(content) for name, content in site.public().items()}


def tables(site):
    names = ("sources", "versions", "bodies", "lookups", "pending", "losses")
    with closing(sqlite3.connect(site.config().store)) as store:
        return [store.execute(f"SELECT * FROM {name}").fetchall() for name in names]


@pytest.mark.parametrize("held_before", [True, False])
@pytest.mark.parametrize(
    "edit",
    [
        "DELETE FROM events",
        "UPDATE events SET start = '2030-05-10'",
        "UPDATE events SET id = -id, start = '2032-05-10'",
    ],
)
def test_a_bad_source_is_held_again(site, edit, held_before):
    before = public(site)
    site.sql(edit)
    if held_before:
        assert site.run(now=night(1)).exit_code == 3
    assert site.run(now=NEXT_YEAR).exit_code == 0
    assert site.run(now=NEXT_YEAR + timedelta(200)).exit_code == 0
    assert public(site) != before
    assert site.run(now=night(2), dry_run=True).sources[0].status == "held"
    report = site.run(now=night(2))
    assert (report.sources[0].status, public(site)) == ("held", before)
    assert (report.new.count, report.changed.count, report.gone.count) == (0, 0, 0)


def test_the_same_holds_by_the_real_clock(site):
    site.run(now=None)
    site.sql("DELETE FROM events")
    before = public(site)
    assert [site.run(now=now).exit_code for now in (None, NEXT_YEAR, None)] == [3, 0, 3]
    assert public(site) == before
    with closing(sqlite3.connect(site.config().store)) as store:
        assert not store.execute("SELECT 1 FROM sqlite_schema WHERE name LIKE 'before%'").fetchall()


def test_the_files_come_back_even_if_the_source_is_down(site):
    before, stored = public(site), tables(site)
    site.sql("UPDATE places SET name = 'Annexe'")
    site.run(now=NEXT_YEAR)
    site.source["connection"] = "gone.db"
    assert (site.run(now=night(1)).exit_code, public(site), tables(site)) == (1, before, stored)


def test_a_held_output_is_not_released(site):
    before = site.xml.read_bytes()
    site.sql("UPDATE places SET postcode = NULL")
    for now in (night(1), NEXT_YEAR, night(2)):
        assert (site.run(now=now).outputs[0].status, site.xml.read_bytes()) == ("held", before)
    site.sql("UPDATE places SET postcode = '2160'")
    assert site.run(now=night(3)).exit_code == 0


def test_the_feeds_deletions_stay(site):
    site.sql("DELETE FROM events WHERE id = 1")
    site.run(now=night(1))
    (deletion,) = [item for item in site.feed() if not item[2]]
    for now in (datetime(2040, 1, 1), night(2)):
        site.run(now=now)
        assert deletion in site.feed()


def test_change_numbers_do_not_go_back(site):
    site.sql("UPDATE events SET title = 'New'")
    site.run(now=night(30))
    highest = max(event.change for event in site.events().values())
    site.source["connection"] = "gone.db"
    site.run(now=night(1))
    assert {(e.title[:5], e.change > highest) for e in site.events().values()} == {("Event", True)}


def test_a_hard_reset_also_erases_what_was_kept_for_this(site):
    site.sql("UPDATE events SET title = 'New'")
    site.run(now=NEXT_YEAR)
    site.cli("reset", "--hard", "--yes")
    site.source["connection"] = "gone.db"
    site.run(now=night(1))
    assert site.events() == {}
