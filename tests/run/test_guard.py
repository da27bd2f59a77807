"""The shrink guard: what the public would lose is held, and ordinary life is not."""

import random
import shutil
from datetime import datetime, timedelta

import pytest

from plurio_async import SourceError
from plurio_async.model import causes
from tests.support.site import NOW, night
from tests.support.site import causes as causes_of


@pytest.fixture
def site(site):
    return site.with_all_outputs()


def assert_held(site, why, first_night=1):
    """For two nights, until it is forced, which then is the new normal."""
    before, items = site.public(), site.feed()
    for number in (first_night, first_night + 1):
        report = site.run(now=night(number))
        assert (report.exit_code, site.feed()) == (3, items)
        assert site.public()["plurio.xml"] == before["plurio.xml"]
        assert why in " ".join(report.problems())
    assert site.run(now=night(first_night + 2), force=True).exit_code == 0
    assert site.public()["plurio.xml"] != before["plurio.xml"]
    assert site.run(now=night(first_night + 3)).exit_code == 0


@pytest.mark.parametrize(
    ("edit", "why"),
    [
        ("DELETE FROM events", "40 of its 40 upcoming events would be lost"),
        ("DELETE FROM events WHERE id <= 9", "9 of its 40"),
        ("UPDATE events SET id = id + 100", "back under new ids"),
        ("UPDATE events SET start = 'Mai'", '"Mai" is not a full date'),
        ("UPDATE events SET start = '2020-01-01', end = 'Mai'", '"Mai" is not a full date'),
        ("UPDATE events SET start = '2030-05-10', end = NULL", "now lie in the past"),
        ("UPDATE events SET published = 'PUB_OK'", "neither yes nor no"),
        ("UPDATE events SET published = NULL", "`published` is blank"),
        ("UPDATE events SET published = ' '", "`published` is blank"),
        ("UPDATE events SET start_time = NULL", "lost their time"),
        ("UPDATE events SET start_time = 'evening'", "lost their time"),
        ("UPDATE events SET place = NULL", "lost their place"),
        ("UPDATE events SET place = NULL, meeting_point = 2", "lost their place"),
        ("DELETE FROM places", "lost their place"),
        ("UPDATE events SET end = NULL", "half or more of their days"),
        ("UPDATE events SET end = '2031-05-12'", "half or more of their days"),
        ("UPDATE events SET start_time = '00:00'", "lost their time"),
        (
            "UPDATE events SET start_time = iif(id <= 3, NULL, start_time), "
            "place = iif(id IN (4, 5, 6), NULL, 1), title = iif(id IN (7, 8, 9), NULL, title)",
            "9 of its 40",
        ),
    ],
)
def test_what_is_held(site, edit, why):
    site.add("places", id=2, name="Gare")
    site.add_many(40, start_time="19:30", end="2031-05-20")
    site.run()
    site.sql(edit)
    assert_held(site, why)


@pytest.mark.parametrize(
    "edit",
    [
        "DELETE FROM events WHERE id <= 8",
        "UPDATE events SET cancelled = 1",
        "UPDATE events SET cancelled = 1, start = NULL",
        "UPDATE events SET published = 0",
        "UPDATE events SET published = 'draft'",
        "UPDATE events SET start = '2031-05-01', start_time = '10:00', title = 'Moved'",
    ],
)
def test_what_passes(site, edit):
    site.add_many(40, start_time="19:30")
    site.run()
    before = site.xml.read_bytes()
    site.sql(edit)
    assert (site.run().exit_code, site.xml.read_bytes() == before) == (0, False)


@pytest.mark.parametrize("word", ["cancelled = 1", "published = 0"])
def test_calling_off_the_remaining_dates_is_the_sources_word(site, word):
    site.add_many(10, start="2030-12-01")
    site.add_many(10)
    site.run()
    site.sql(f"UPDATE events SET {word} WHERE start > '2031'")
    report = site.run()
    assert (report.exit_code, report.exported) == (0, 0)


@pytest.mark.parametrize(("count", "exit_code"), [(2, 0), (3, 3), (5, 3)])
@pytest.mark.parametrize("edit", ["DELETE FROM events", "UPDATE events SET id = -id"])
def test_three_or_more_do_not_go_to_none(site, edit, count, exit_code):
    site.add_many(count)
    site.run()
    site.sql(edit)
    assert site.run().exit_code == exit_code


def test_nor_do_they_in_two_steps(site):
    site.add_many(4)
    site.run()
    site.sql("DELETE FROM events WHERE id > 2")
    assert site.run(now=night(1)).exit_code == 0
    site.sql("DELETE FROM events")
    assert_held(site, "2 of its 2", first_night=2)


@pytest.mark.parametrize(
    "edit", ["DELETE FROM events", "UPDATE events SET id = -id", "UPDATE events SET title = NULL"]
)
def test_more_than_half_do_not_go_within_seven_nights(site, edit):
    site.add_many(100)
    site.run()
    for number, left in enumerate((80, 64, 52), 1):
        site.sql(f"{edit} WHERE id > {left}")
        assert site.run(now=night(2 * number - 1), pipes=[lambda _: None]).exit_code == 0
    site.sql(f"{edit} WHERE id > 44")
    assert_held(site, "56 of its 100 upcoming events of the last seven nights", first_night=6)


def test_such_a_hold_does_not_end_by_itself(site):
    site.add_many(100)
    codes = []
    for number, left in enumerate([100, 80, 64, 52, *[42] * 12]):
        site.sql(f"DELETE FROM events WHERE id > {left}")
        codes.append(site.run(now=night(number)).exit_code)
    assert codes == [0] * 4 + [3] * 12


def test_a_file_that_is_cut_between_the_rows_of_its_dates_is_held(site):
    for day in range(10, 20):
        site.add_many(10, start=f"2031-05-{day}")
    site.run()
    site.sql("DELETE FROM events WHERE rowid > 20")
    assert_held(site, "half or more of their days")


def test_a_club_may_rename_its_only_event_every_night(site):
    site.source["events"]["id_from"] = ["title"]
    site.add(id=1)
    for number in range(5):
        site.sql(f"UPDATE events SET title = 'Draft {number}'")
        assert site.run(now=night(number)).exit_code == 0


def test_a_run_at_a_past_time_does_not_let_last_years_file_in(site):
    site.add_many(30, start="2021-05-10")
    site.run(now=datetime(2021, 1, 1))
    site.sql("UPDATE events SET start = '2020-05-10'")
    assert [site.run(now=datetime(year, 1, 2)).exit_code for year in (2021, 2020, 2021)] == [3] * 3


def test_an_empty_source_does_not_replace_files_that_the_store_has_forgotten(site):
    site.settings["sources"]["club"] = site.database("club.db")
    site.add(id=1, file="club.db")
    site.add_many(30)
    site.run()
    before = site.public()
    site.sql("DELETE FROM events")
    shutil.rmtree(site.folder / "store")
    assert (site.run().exit_code, site.public()) == (3, before)


def test_losses_stop_counting_after_seven_nights_or_when_made_good(site):
    site.add_many(100)
    site.run()
    for number in range(1, 8):
        site.sql("DELETE FROM events WHERE id > 85")
        assert site.run(now=night(number)).exit_code == 0
        site.add_many(15, first=86)
        assert site.run(now=night(number)).exit_code == 0
    for number, left in ((10, 80), (11, 64), (12, 52), (17, 44)):
        site.sql(f"DELETE FROM events WHERE id > {left}")
        assert site.run(now=night(number)).exit_code == 0


@pytest.mark.parametrize("limits", [{"percent": 100}, {"events": 1000}])
def test_wide_limits_turn_every_rule_off(site, limits):
    site.settings["guard"] = limits
    site.add_many(40)
    site.run()
    site.sql("DELETE FROM events")
    assert site.run().exit_code == 0


def test_a_hold_ends_with_the_events(site):
    site.add_many(40)
    site.run()
    site.sql("DELETE FROM events")
    assert [site.run(now=now).exit_code for now in (night(1), datetime(2031, 6, 1))] == [3, 0]


def test_a_year_of_ordinary_life_is_never_held(site):
    """Seasons end and arrive, and shows are moved, cancelled and deleted."""
    for name in ("ical", "html"):  # their calendars wait a second between two changes of an event
        del site.settings["outputs"][name]
    chance, first_id = random.Random(7), 1
    for number in range(365):
        today = night(number).date()
        if number % 100 == 0:  # after a break of ten days, with none at all
            days = sorted(today + timedelta(chance.randint(1, 90)) for _ in range(60))
            shows = [{"id": first_id + n, "start": str(day)} for n, day in enumerate(days)]
            site.add("events", *shows, start_time="20:00")
            first_id += len(shows)
        if number % 30 == 0:
            site.sql("DELETE FROM events WHERE start < ?", (str(today),))
        some = f"""WHERE id IN (SELECT id FROM events WHERE start >= '{today}'
            ORDER BY id * {chance.randint(2, 99)} % 101 LIMIT {chance.randint(1, 3)})"""
        if number % 7 == 1:
            site.sql(f"UPDATE events SET start = date(start, '+2 days') {some}")
        if number % 11 == 2:
            site.sql(
                f"UPDATE events SET {chance.choice(['cancelled = 1', 'published = 0'])} {some}"
            )
        if number % 9 == 3 and number % 100 < 70:
            site.sql(f"DELETE FROM events {some}")
        report = site.run(now=night(number))
        assert report.exit_code == 0, (number, report.problems())


def test_a_new_template_changes_the_published_ids(site):
    site.add_many(10)
    site.run()
    site.source["event_id"] = "ev{id}"
    assert_held(site, "back under new ids")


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


def rename(site):
    site.settings["sources"]["musee"] = site.settings["sources"].pop("museum")


def test_a_renamed_source_is_held_while_the_others_go_on(site):
    site.settings["sources"]["club"] = site.database("club.db")
    site.add_many(10)
    site.run()
    rename(site)
    site.add(id=1, title="Club", file="club.db")
    site.sql("UPDATE events SET start = '2031-05-11' WHERE id = 1")
    report = site.run()
    statuses = {source.name: source.status for source in report.sources}
    assert statuses == {"club": "published", "musee": "held", "museum": "held"}
    assert site.calendar().keys() == {"club-event-1", *(f"museum-event-{n}" for n in range(1, 11))}
    assert_held(site, "no longer configured")


def test_a_renamed_source_that_is_down_takes_nothing_with_it(site):
    site.settings["sources"]["club"] = site.database("club.db")
    site.add_many(100)
    site.run()
    rename(site)
    site.source["connection"] = "gone.db"
    report = site.run()
    assert (report.exit_code, len(site.calendar())) == (3, 100)


def test_a_renamed_source_that_keeps_its_ids_passes(site):
    site.add_many(10)
    site.run()
    before, items = site.xml.read_bytes(), site.feed()
    rename(site)
    site.source |= {"event_id": "museum-event-{id}", "place_id": "museum-place-{id}"}
    assert (site.run().exit_code, site.xml.read_bytes()) == (0, before)
    assert [item[1:] for item in site.feed()] == [item[1:] for item in items]


def test_a_source_that_was_reset_may_be_removed(site):
    site.settings["sources"]["club"] = site.database("club.db")
    site.add_many(10)
    site.run()
    assert site.cli("reset", "museum").returncode == 0
    del site.settings["sources"]["museum"]
    assert (site.run().exit_code, site.calendar()) == (0, {})


def test_a_source_that_takes_over_as_duplicates_changes_the_ids(site):
    site.add_many(10)
    site.run()
    site.settings["sources"] = {"city": site.source} | site.settings["sources"]
    assert_held(site, "would take their place, under other ids")


def test_small_losses_of_several_sources_add_up_in_an_output(site):
    site.settings["sources"]["club"] = site.database("club.db")
    site.add_many(10)
    site.add_many(10, file="club.db", start="2031-06-01")
    site.run()
    for file in ("museum.db", "club.db"):
        site.sql("DELETE FROM events WHERE id > 5", file=file)
    assert_held(site, "10 of its 20")


def test_addresses_that_the_portal_cannot_use_hold_its_file_alone(site):
    site.settings["sources"]["club"] = site.database("club.db")
    site.add_many(10)
    site.add_many(100, file="club.db", start="2031-06-01")
    site.run()
    site.sql("UPDATE places SET postcode = NULL")
    assert [output.status for output in site.run().outputs] == ["held", *["published"] * 4]
    assert_held(site, "10 of the 10 upcoming events of museum")
    site.add_many(30, first=100)  # new events at the common place are no loss
    assert site.run(now=night(5)).exit_code == 0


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
