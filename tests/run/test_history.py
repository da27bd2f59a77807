"""Whatever happened before, a full run that exits 0 writes what a run on an empty store would.

And no run costs the public more than the guard allows.
"""

import asyncio
import json
import random
import re
import resource
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule

import plurio_async
from plurio_async.outputs.plurio.faults import faults
from plurio_async.outputs.plurio.schema import load_schema
from tests.support import PLURIO
from tests.support.agenda import crawl
from tests.support.site import ENDLESS, LISTING, NOW, Site


def fresh_export(site, now=NOW):
    shutil.rmtree(site.folder / "fresh", ignore_errors=True)
    outputs = {"plurio": site.plurio | {"path": "fresh/plurio.xml"}}
    config = plurio_async.parse_config(
        site.settings | {"store": "fresh/db", "outputs": outputs}, site.folder
    )
    asyncio.run(plurio_async.harvest(config, now=now)).raise_for_status()
    return (site.folder / "fresh/plurio.xml").read_bytes()


EDITS = {
    "events": {
        "title": ["Atelier", "Nuit", None],
        "start": ["2031-01-05", "2031-05-10 20:00", "Mai", "2030-05-10"],
        "end": [None, "2031-06-01", "?"],
        "recurrence": [None, "FREQ=MONTHLY"],
        "place": [1, 2, 3, None],
        "people": [1, 2, 3],
        "organisers": ["Club", "club"],
        "start_time": [None, "19:30"],
        "published": [0, 1, None],
        "cancelled": [0, 1],
        "id": [1, 2],
    },
    "places": {
        "name": ["Haus", "Gare"],
        "postcode": ["2160", "7520"],
        "city": ["Luxembourg", "Mersch"],
        "id": [1, 2],
    },
    "people": {"last_name": ["Muster", "Essai", None], "identifier": ["m1", None]},
}
SETTINGS = [
    ("timezone", "Europe/Lisbon"),
    ("timezone", "Europe/Luxembourg"),
    ("horizon_days", 40),
    ("horizon_days", 365),
    ("language", "fr"),
    ("language", "en"),
    ("aliases", {"organisations": {"Club": "Verein"}}),
    ("aliases", {}),
]
SOURCE_SETTINGS = [
    ("event_id", "ev{id}"),
    ("event_id", "e-{id}"),
    ("place_id", "mnhn{id}"),
    ("authority", "club"),
]


class Shown(NamedTuple):
    last: date
    timed: bool
    placed: bool


class Nights(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.site = site = Site(Path(tempfile.mkdtemp()))
        self.now, self.forgetful, self.ever_off = NOW, False, set()
        site.settings["sources"]["club"] = site.database("club.db")
        site.add(file="club.db", id=1, title="Nuit")
        site.plurio["localisations"] = str(shutil.copy(LISTING, site.folder))
        site.add("places", id=2)
        site.add("people", {"id": 1}, {"id": 2}, last_name="Muster", identifier="m1")
        site.add(
            "events",
            *(
                {
                    "id": n,
                    "people": n % 3,
                    "place": n % 2 + 1,
                    "organisers": "Club",
                    "description": "Hi",
                    "start_time": "19:30",
                }
                for n in range(1, 17)
            ),
        )
        for table in EDITS:
            site.sql(f"CREATE TABLE original_{table} AS SELECT * FROM {table}")
        site.settings["outputs"]["jsonld"] = {"path": "out/events.jsonld"}
        site.run()
        self.back_up()

    def shown(self):
        """What the public has, read from the file alone: each id's last day, time and place."""
        found = {}
        for node in json.loads(self.site.public()["events.jsonld"])["@graph"]:
            if node["eventStatus"].endswith("Scheduled"):
                days = node.get("eventSchedule", node)
                last = date.fromisoformat(days.get("endDate", days["startDate"])[:10])
                timed = "T" in days["startDate"] or "startTime" in days
                found[node["identifier"]] = Shown(last, timed, "location" in node)
        return found

    def called_off(self):
        with closing(sqlite3.connect(self.site.folder / "museum.db")) as db:
            rows = db.execute("SELECT id FROM events WHERE published = 0 OR cancelled = 1")
            return {str(key) for (key,) in rows}

    def guarded_run(self, **options):
        before = {k: one for k, one in self.shown().items() if one.last > self.now.date()}
        report = self.site.run(now=self.now, **options)
        after, off = self.shown(), self.called_off() | self.ever_off
        self.ever_off = off
        lost = [
            key
            for key, old in before.items()
            if re.search(r"(\d+)(~\w+)?$", key)[1] not in off
            and not (
                key in after and after[key].timed >= old.timed and after[key].placed >= old.placed
            )
        ]
        # What the store never had, or has been taken back from it, it cannot miss.
        if not (options.get("force") or self.forgetful):
            assert len(lost) <= 5 or len(lost) <= len(before) / 5, (lost, report.problems())
            assert len(lost) < 3 or after
        self.forgetful &= report.outputs[1].status != "published" or bool(options.get("dry_run"))
        return report

    def teardown(self):
        try:
            self.full_run(force=True)
        finally:
            shutil.rmtree(self.site.folder)

    @rule(data=st.data(), table=st.sampled_from(["events", *EDITS]), step=st.integers(1, 4))
    def edit(self, data, table, step):
        column = data.draw(st.sampled_from(list(EDITS[table])))
        value = data.draw(st.sampled_from(EDITS[table][column]))
        self.site.sql(f'UPDATE {table} SET "{column}" = ? WHERE rowid % ? = 0', (value, step))

    @rule(table=st.sampled_from(list(EDITS)), step=st.integers(1, 4))
    def delete(self, table, step):
        self.site.sql(f"DELETE FROM {table} WHERE rowid % {step} = 0")

    @rule(table=st.sampled_from(list(EDITS)))
    def restore(self, table):
        self.site.sql(
            f"INSERT INTO {table} SELECT * FROM original_{table} "
            f"WHERE id NOT IN (SELECT id FROM {table})"
        )

    @rule(setting=st.sampled_from(SETTINGS + SOURCE_SETTINGS))
    def configure(self, setting):
        (self.site.settings if setting in SETTINGS else self.site.source).update([setting])

    @rule(town=st.sampled_from(["LUXEMBOURG", "STAD", "ELSEWHERE"]))
    def change_the_listing(self, town):
        Path(self.site.plurio["localisations"]).write_text(
            LISTING.read_text().replace("LUXEMBOURG", town)
        )

    @rule(days=st.sampled_from([-30, 1, 20, 130]))
    def move_the_date(self, days):
        self.now += timedelta(days)
        self.forgetful |= days < 0

    @rule()
    def drain(self):
        for _ in range(4):
            self.site.sql("DELETE FROM events WHERE rowid IN (SELECT rowid FROM events LIMIT 3)")
            self.guarded_run()

    @rule()
    def rename_the_source(self):
        sources = self.site.settings["sources"]
        old, new = ("museum", "musee") if "museum" in sources else ("musee", "museum")
        self.site.settings["sources"] = {new: sources.pop(old)} | sources

    @rule()
    def night_with_the_source_down(self):
        self.site.source["connection"] = "gone.db"
        self.guarded_run()
        self.site.source["connection"] = "museum.db"

    @rule()
    def look_at_next_year(self):
        """Which leaves the next night as a night without it."""
        self.guarded_run()
        expected = self.guarded_run(), self.site.public()
        self.site.run(now=self.now + timedelta(400))
        report = self.site.run(now=self.now)
        assert [s.status for s in report.sources] == [s.status for s in expected[0].sources]
        assert self.site.public() == expected[1]

    @rule()
    def back_up(self):
        shutil.rmtree(self.site.folder / "backup", ignore_errors=True)
        shutil.copytree(self.site.folder / "store", self.site.folder / "backup")

    @rule(restored=st.booleans())
    def lose_the_store_while_the_source_is_down(self, restored):
        shutil.rmtree(self.site.folder / "store")
        if restored:
            shutil.copytree(self.site.folder / "backup", self.site.folder / "store")
        self.night_with_the_source_down()
        self.forgetful = True

    @rule(stage=st.sampled_from(["fetch", "normalise", "write"]))
    def interrupt(self, stage):
        async def run():
            async with plurio_async.start(self.site.config(), now=self.now) as started:
                async for progress in started.progress():
                    if progress.stage == stage:
                        break

        asyncio.run(run())

    @rule(options=st.sampled_from([{"dry_run": True}, {"offline": True}, {"only": ["club"]}]))
    def partial_run(self, options):
        assert self.guarded_run(**options).error is None

    @rule(force=st.booleans())
    def full_run(self, force):
        report = self.guarded_run(force=force)
        assert report.exit_code in ((0,) if force else (0, 3)), report.problems()
        if report.exit_code == 0:
            assert self.site.xml.read_bytes() == fresh_export(self.site, self.now)


TestNights = Nights.TestCase
TestNights.settings = settings(max_examples=40, stateful_step_count=25)


def start_run(site, **options):
    site.write_config()
    command = [*PLURIO, "run", "--now", NOW.isoformat()]
    return subprocess.Popen(
        command,
        cwd=site.folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


def test_fifty_kills(site):
    site.with_all_outputs().add_many(1500, description="words " * 100)
    site.sql("UPDATE events SET categories = 'talk' WHERE id <= 100")
    site.settings["outputs"]["html"]["only_categories"] = ["talk"]
    site.run()
    chance, schema = random.Random(1), load_schema()
    span, killed = 0.3, 0
    while killed < 50:
        site.sql(
            f"UPDATE events SET title = 'Night {killed}' WHERE id % {chance.randint(1, 5)} = 0"
        )
        with start_run(site) as process:
            process.stderr.readline()  # it has started up, and is about to fetch
            time.sleep(chance.uniform(0, span))
            process.kill()
        # The moments stretch until some runs get to their end, whatever the machine's speed.
        killed += process.returncode == -signal.SIGKILL
        span *= 0.8 if process.returncode == 0 else 1.04
        assert process.returncode in (0, -signal.SIGKILL)
        assert list(faults(site.xml, schema)) == []
        assert (site.folder / "out/agenda.ics").read_bytes().endswith(b"END:VCALENDAR\r\n")
        if killed % 5 == 0:
            assert crawl(site.folder / "out/agenda.html")[1] == set()
            assert (site.run().exit_code, site.xml.read_bytes()) == (0, fresh_export(site))
    with closing(sqlite3.connect(site.config().store)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


async def test_a_resumed_run_keeps_the_normalising_done(site):
    site.add_many(12_000)
    async with plurio_async.start(site.config(), now=NOW) as run:
        async for progress in run.progress():
            if progress.stage == "normalise" and progress.count > 2000:
                break
    assert not site.xml.exists()
    report = await site.harvest()
    assert (report.exported, report.sources[0].normalised < 10_000) == (12_000, True)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_a_slow_query_and_a_second_run_is_refused(site, number):
    site.add(id=1)
    site.source["events"]["query"] = ENDLESS
    with start_run(site) as process:
        process.stderr.readline()
        second = site.cli("run")
        process.send_signal(number)
        assert process.wait(timeout=2) == 128 + number
        assert "Traceback" not in process.stderr.read()
    assert (second.returncode, "Another run is using the store" in second.stderr) == (1, True)


@pytest.mark.parametrize("room", [100_000, 2_500_000])
def test_a_full_disk_leaves_the_last_export_whole(site, room):
    site.add_many(300, description="&" * 1500)
    site.run()
    before = site.xml.read_bytes()
    site.sql("UPDATE events SET title = 'New' WHERE id < 9")
    with start_run(
        site, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    ) as process:
        assert "Traceback" not in process.stderr.read()
    assert (process.returncode, site.xml.read_bytes()) == (1, before)
    assert (site.run().exit_code, site.xml.read_bytes()) == (0, fresh_export(site))
