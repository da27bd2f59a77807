"""A store of format 1, as its release wrote it, opens whole."""

import asyncio
import json
import re
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

import icalendar
import pytest
import recurring_ical_events

import plurio_async
from plurio_async.store import db, feed
from tests.support import plurio
from tests.support.site import LISTING

RELEASED = Path(__file__).with_name("format_1")
PUBLISHED = RELEASED / "published"


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    shutil.copy(LISTING, tmp_path)
    with closing(sqlite3.connect(tmp_path / "plurio.db")) as store:
        store.executescript((RELEASED / "store.sql").read_text(encoding="utf-8"))
    return tmp_path


def night(folder, **options):
    config = plurio_async.load_config(folder / "config.toml")
    return asyncio.run(plurio_async.harvest(config, now=datetime(2031, 1, 3), **options))


def as_released(content):
    """Without what the changelog says is new in JSON-LD."""
    content = re.sub(rb"urn:plurio:[0-9a-f]{16}:", b"urn:plurio:", content)
    return re.sub(rb',"eventAttendanceMode":"[^"]*Offline[^"]*"', b"", content)


def without_the_lecture(content):
    events = re.split(rb"\n(?=<event>|BEGIN:VEVENT|\{)", as_released(content))
    return [event for event in events if b"Lecture" not in event]


def calendar_dates(content):
    """What a subscriber sees, whichever entries hold it."""
    dates = recurring_ical_events.of(icalendar.Calendar.from_ical(content)).between(2031, 2033)
    shown = ("SUMMARY", "STATUS", "LOCATION", "DESCRIPTION", "DTSTAMP")
    kept = [one for one in dates if "Lecture" not in one["SUMMARY"]]
    assert kept
    return sorted(str([one.start, one.end, *map(one.get, shown)]) for one in kept)


def items(folder):
    with closing(sqlite3.connect(folder / "plurio.db")) as store:
        sql = "SELECT change, id, data FROM feed ORDER BY change"
        return store.execute(sql).fetchall()


@pytest.mark.parametrize("migrated", [False, True])
def test_the_views_show_what_they_showed(folder, migrated):
    if migrated:
        db.open_for_writing(folder / "plurio.db").close()
    for view, rows in json.loads((PUBLISHED / "views.json").read_text(encoding="utf-8")).items():
        query = f"SELECT {', '.join(rows[0])} FROM {view}"
        shown = json.loads(plurio("sql", query, "--json", "--now", "2031-01-02", cwd=folder).stdout)
        assert sorted(shown, key=str) == sorted(rows, key=str)


@pytest.mark.parametrize("options", [{}, {"offline": True}, {"only": ["club"]}])
def test_the_next_night_changes_only_a_price_that_is_now_shown(folder, options):
    before = items(folder)
    report = night(folder, **options)
    assert report.exit_code == 0, report.problems()
    assert (report.new.count, report.gone.count) == (0, 0)
    changed = [] if "only" in options else ["2"]
    assert [one.id for one in report.changed.examples] == changed
    now, then = (
        {(key, as_released(data or b"")) for _, key, data in at} for at in (items(folder), before)
    )
    assert [key for key, _ in now - then] == ["sheet-event-2"] * len(changed)
    for name in ("plurio.xml", "agenda.ics", "events.jsonld"):
        new, old = ((at / name).read_bytes() for at in (folder / "out", PUBLISHED))
        assert (b"sur demande" in new, b"sur demande" in old) == (bool(changed), False)
        compared = calendar_dates if name == "agenda.ics" else without_the_lecture
        assert compared(new) == compared(old)
    assert "Row 10: It has 13 cells under 11 headings. Quote the delimiters in it." in [
        one.reason for one in report.omitted
    ]


def test_the_calendars_numbers_go_on_above_the_old_ones(folder):
    night(folder)
    new, old = (
        list(map(int, re.findall(r"SEQUENCE:(\d+)", (at / "agenda.ics").read_text())))
        for at in (folder / "out", PUBLISHED)
    )
    assert min(new) > max(old)


def test_reading_and_a_dry_run_leave_it_in_format_1(folder):
    with closing(sqlite3.connect(folder / "plurio.db")) as store:
        store.execute("PRAGMA journal_mode = WAL")  # as the release left it
        before = list(store.iterdump())
        for offline in (False, True):
            report = night(folder, dry_run=True, offline=offline)
            assert (report.exit_code, report.exported, report.new.count) == (0, 6, 0)
        assert "Atelier" in plurio("explain", "sheet", 1, cwd=folder).stdout
        assert list(store.iterdump()) == before


def test_the_feed_goes_on_from_its_last_number(folder):
    last = items(folder)[-1][0]
    programme = folder / "programme.csv"
    programme.write_text(programme.read_text().replace("1,Atelier", "11,Atelier"))
    night(folder)
    with closing(db.open_for_reading(folder / "plurio.db")) as store:
        page = feed.page(store, "rpde", last, 10)
    assert [key for _, key, data in page if not data] == ["sheet-event-1"]
    # Each item has a new `@id`.
    assert {key for _, key, data in page if data} == {key for _, key, data in items(folder) if data}


def test_a_new_time_zone_is_noticed(folder):
    config = folder / "config.toml"
    config.write_text('timezone = "Europe/Lisbon"\n' + config.read_text())
    assert night(folder).changed.count == 7


def test_the_guard_remembers_the_sources(folder):
    programme = folder / "programme.csv"
    programme.write_text(programme.read_text().splitlines()[0] + "\n")
    assert "5 of its 5 upcoming events would be lost" in night(folder).sources[0].error


def test_the_guard_remembers_the_outputs(folder):
    """Two of the five stood at the common place already."""
    (folder / "places.csv").write_text("id,name,address,email\n1,Haus,,\n2,Wood,,\n")
    assert "3 of the 5 upcoming events of sheet" in night(folder).outputs[0].error


def test_a_migration_that_fails_leaves_format_1(folder, monkeypatch):
    with closing(sqlite3.connect(folder / "plurio.db")) as store:
        before = list(store.iterdump())
        monkeypatch.setattr(db.conversions, "digest", lambda _: 1 / 0)
        monkeypatch.setattr(db.conversions.digest, "__name__", "digest")
        assert night(folder).exit_code == 1
        assert list(store.iterdump()) == before
    monkeypatch.undo()
    assert night(folder).exit_code == 0
