"""Whatever becomes of the store, the files stand and subscribers hear of every change."""

import os
import shutil

import pytest

from tests.support.site import night


class Consumer:
    """Follows the feed by its rules."""

    def __init__(self, site):
        self.site, self.cursor, self.items = site, 0, {}

    def poll(self):
        for self.cursor, key, data in self.site.feed(self.cursor):  # noqa: B020
            self.items[key] = data
        return {key: data for key, data in self.items.items() if data}


def live_items(site):
    return {key: data for _, key, data in site.feed() if data}


@pytest.fixture
def site(site):
    site.with_all_outputs().add_many(20)
    site.run()
    shutil.copytree(site.folder / "store", site.folder / "backup")
    return site


def lose(site):
    shutil.rmtree(site.folder / "store")


def lose_the_files_too(site):
    lose(site)
    shutil.rmtree(site.folder / "out")


def restore(site):
    lose(site)
    shutil.copytree(site.folder / "backup", site.folder / "store")


def retitle(site, title, key=1):
    site.sql("UPDATE events SET title = ? WHERE id = ?", (title, key))


@pytest.mark.parametrize("mishap", [lose, restore])
def test_numbers_go_on_after_a_mishap(site, mishap):
    consumer = Consumer(site)
    for number in range(1, 3):
        retitle(site, f"Night {number}")
        retitle(site, f"Night {number}", key=2)
        site.run(now=night(number))
    consumer.poll()
    before = site.calendar()
    mishap(site)
    retitle(site, "Event 1")  # as the backup has it
    retitle(site, "Fresh", key=2)
    assert site.run(now=night(3)).exit_code == 0
    assert consumer.poll() == live_items(site)
    assert all(site.calendar()[key][0] > number for key, (number, _) in before.items())
    settled = site.calendar(), site.feed()
    site.run(now=night(4))
    assert (site.calendar(), site.feed()) == settled


def test_numbers_do_not_go_back_even_without_the_files(site):
    consumer = Consumer(site)
    for number in range(3):
        retitle(site, f"Again {number}")
        site.run()
    consumer.poll()
    before = site.calendar()
    lose_the_files_too(site)
    retitle(site, "Fresh")
    site.run()
    assert consumer.poll() == live_items(site)
    assert all(2**31 > site.calendar()[key][0] >= number for key, (number, _) in before.items())


def test_sequence_rises_exactly_where_the_calendar_differs(site):
    site.sql("UPDATE events SET price = 'free' WHERE id = 1")
    site.run()
    before = site.calendar()
    site.settings["outputs"]["ical"]["language"] = "fr"  # only the price has words of ours
    site.run()
    assert [key for key in before if site.calendar()[key][0] > before[key][0]] == ["museum-event-1"]


def test_files_that_were_only_touched_are_no_mishap(site):
    before = site.calendar(), site.feed()
    for file in (site.folder / "out").iterdir():
        os.utime(file, (0, 0))
    site.run()
    assert (site.calendar(), site.feed()) == before


@pytest.mark.parametrize("mishap", [lose, restore])
def test_the_files_stand_while_a_source_is_down(site, mishap):
    site.settings["sources"]["club"] = site.database("club.db")
    site.add_many(2, first=100, file="club.db")
    site.run()
    before = site.public()
    mishap(site)
    site.source["connection"] = "gone.db"
    for number in (1, 2):
        report = site.run(now=night(number))
        assert (report.exit_code, site.public()) == (3, before)
        assert "lacks the current events of museum" in report.outputs[0].error
    site.source["connection"] = "museum.db"
    assert (site.run(now=night(3)).exit_code, len(site.calendar())) == (0, 22)


def test_the_files_stand_if_a_new_store_has_no_events(site):
    before = site.public()
    lose(site)
    site.sql("DELETE FROM events")
    assert (site.run().exit_code, site.public()) == (3, before)
    assert (site.run(force=True).exit_code, site.calendar()) == (0, {})


def test_after_a_hard_reset_the_feed_sends_its_deletions(site):
    consumer = Consumer(site)
    assert len(consumer.poll()) == 20
    site.cli("reset", "--hard", "--yes")
    assert consumer.poll() == {}
    site.sql("DELETE FROM events WHERE id > 2")
    assert (site.run().exit_code, len(consumer.poll())) == (0, 2)
