"""A caller's own output goes through the same contract as ours."""

import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest

from plurio_async import ConfigError
from tests.support.site import NOW


class Mirror:
    def __init__(self):
        self.titles, self.withdrawn, self.broken = {}, [], False

    def write(self, events):
        self.titles = {event.key: event.title for event in events}

    def withdraw(self, ids):
        if self.broken:
            raise ConnectionError
        self.withdrawn += sorted(key.rpartition("-")[2] for key in ids)


def test_it_hears_once_of_each_event_that_it_no_longer_gets(site):
    site.add_many(5)
    site.add(id=6, start="2031-01-02")
    site.run(outputs={"mine": (mirror := Mirror())})
    site.sql("DELETE FROM events WHERE id = 1")
    site.sql("UPDATE events SET published = id != 2, title = iif(id = 3, NULL, title)")
    site.run()  # a run without it
    mirror.broken = True
    assert site.run(outputs={"mine": mirror}).outputs[1].status == "failed"
    mirror.broken = False
    for _ in range(2):
        site.run(outputs={"mine": mirror}, now=NOW + timedelta(5))
        assert (mirror.withdrawn, list(mirror.titles)) == (["1", "2", "3", "6"], ["4", "5"])


def test_it_hears_of_the_old_ids_when_they_change(site):
    site.add(id=1)
    site.run(outputs={"mine": (mirror := Mirror())})
    site.source["event_id"] = "ev{id}"
    site.run(outputs={"mine": mirror})
    assert mirror.withdrawn == ["1"]


def test_it_runs_after_the_commit_and_outside_any_transaction(site):
    class Peeking:
        def write(self, events):
            with closing(sqlite3.connect(site.config().store, timeout=0)) as store:
                store.execute("BEGIN IMMEDIATE")
                self.records = store.execute("SELECT count(*) FROM records").fetchone()

    site.add_many(3)
    site.run(outputs={"mine": (output := Peeking())}).raise_for_status()
    assert output.records == (3,)


def test_a_hold_withdraws_nothing_and_a_dry_run_gives_nothing(site):
    site.add_many(10)
    mirror = Mirror()
    assert site.run(outputs={"mine": mirror}, dry_run=True).outputs[1].exported == 10
    assert mirror.titles == {}
    site.run(outputs={"mine": mirror})
    site.sql("DELETE FROM events")
    assert site.run(outputs={"mine": mirror}).exit_code == 3
    assert (len(mirror.titles), mirror.withdrawn) == (10, [])


def test_a_taken_name_and_a_method_that_would_never_run_are_refused(site):
    class Eager(Mirror):
        async def withdraw(self, ids):
            pass

    class Lazy:
        def write(self, events):
            yield from events

    for outputs in ({"plurio": Mirror()}, {"mine": Eager()}, {"mine": Lazy()}):
        with pytest.raises(ConfigError, match="outputs"):
            site.run(outputs=outputs)


def test_an_error_in_its_own_database_is_not_the_stores(site):
    class Saving:
        def write(self, events):
            with closing(sqlite3.connect(":memory:")) as own:
                own.execute("SELECT * FROM mine")

    assert (
        site.run(outputs={"mine": Saving()}).outputs[1].error
        == "OperationalError: no such table: mine"
    )
