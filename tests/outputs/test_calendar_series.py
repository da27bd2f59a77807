"""The form in which several dates are written, and what other programs read from it."""

import io
import random
import re
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from dateutil import tz

from plurio_async.model import DAY
from plurio_async.outputs.vcalendar.timezone import timezone_lines
from tests.support.ical_readers import by_ical_js, by_libical, by_python, comparable, needs_readers

ZONE = ZoneInfo("Europe/Luxembourg")


def on(days, hours=" 19:00-21:00", **values):
    return [{"start": f"2031-{day}{hours}"} | values for day in days.split()]


def published(site, *events):
    for key, rows in enumerate(events, 1):
        site.add("events", *rows, id=key)
    assert site.with_all_outputs().run().exit_code == 0
    return (site.folder / "out" / "agenda.ics").read_bytes()


def lines(text, name):
    return re.findall(rf"(?m)^{name}(?:;[^:]*)?:(.*)\r$", text.decode().split("END:VTIMEZONE")[1])


FORMS = [
    (on("05-06 05-13 05-27"), ["FREQ=WEEKLY;BYDAY=TU;COUNT=4"], ["20310520T190000"]),
    (on("05-06 05-08 05-20 05-22"), ["FREQ=WEEKLY;INTERVAL=2;WKST=MO;BYDAY=TU,TH;COUNT=4"], []),
    (on("05-06 05-07 05-09", ""), ["FREQ=DAILY;COUNT=4"], ["20310508"]),
    (on("03-06 04-03 05-01 06-05"), ["FREQ=MONTHLY;BYDAY=1TH;COUNT=4"], []),
    (on("01-31 02-28 03-28 05-30"), ["FREQ=MONTHLY;BYDAY=-1FR;COUNT=5"], ["20310425T190000"]),
    (on("03-15 05-15 07-15"), ["FREQ=MONTHLY;INTERVAL=2;BYMONTHDAY=15;COUNT=3"], []),
    (on("05-06 05-13 05-20") + on("05-27", ""), ["FREQ=WEEKLY;BYDAY=TU;COUNT=3"], []),
    (on("05-06 05-13"), [], []),
    (on("05-06 06-19 11-02"), [], []),
]


@pytest.mark.parametrize(("rows", "rules", "exceptions"), FORMS)
def test_dates_are_a_rule_or_single_entries(site, rows, rules, exceptions):
    text = published(site, rows)
    assert (lines(text, "RRULE"), lines(text, "EXDATE")) == (rules, exceptions)
    assert b"RDATE" not in text


def test_a_single_entry_keeps_its_uid_when_other_dates_change(site):
    site.settings["publisher"]["website"] = "https://www.museum.example/"
    before = lines(published(site, on("05-06 06-19 11-02")), "UID")
    assert before[1] == "museum-event-1~20310619T1900@museum.example"
    site.sql("UPDATE events SET start = '2031-05-01' WHERE start LIKE '2031-05-06%'")
    assert set(before[1:]) < set(lines(published(site), "UID"))


def test_publishers_with_no_website_share_no_uid(site):
    first = lines(published(site, on("05-06")), "UID")
    site.settings["publisher"]["name"] = "Another museum"
    assert lines(published(site), "UID") != first


def random_events(count):
    chance = random.Random(5)
    for _ in range(count):
        first, step = date(2031, 2, 1) + chance.randrange(280) * DAY, chance.choice([1, 3, 7, 14])
        hours = chance.choice(["", " 19:00-21:00", " 22:00-04:00", " 10:00-11:30"])
        days = {first + step * chance.randrange(9) * DAY for _ in range(chance.randrange(1, 14))}
        yield [
            {"start": f"{day}{hours if chance.random() < 0.9 else ' 15:00-16:00'}"}
            | {"cancelled": chance.random() < 0.1}
            for day in days
        ]


PERIODS = [
    [
        {
            "start": "2031-03-01",
            "end": "2031-04-30",
            "start_time": "Di-Fr 10-18, Sa 14-20; 1.4. geschlossen",
        }
    ],
    [{"start": "2031-10-24", "end": "2031-10-27", "start_time": "22:00", "end_time": "04:00"}],
    [{"start": "2031-05-09 17:00", "end": "2031-05-11 12:00", "recurrence": "FREQ=WEEKLY;COUNT=3"}],
    [{"start": f"2031-06-{day}", "end": f"2031-06-{day + 2}"} for day in (10, 17, 24)],
    [{"start": "2031-10-26T02:15+01:00", "end": "2031-10-26T04:00+01:00"}],
]


@needs_readers
@pytest.mark.parametrize("read", [by_python, by_ical_js, by_libical])
def test_other_programs_read_the_right_dates(site, read):
    text = published(site, *(rows for rows, *_ in FORMS), *PERIODS, *random_events(60))
    sessions = (s for event in site.events().values() for d in event.dates for s in d.sessions())
    right = [
        (
            comparable(one.starts_at(ZONE) or one.first),
            comparable(one.ends_at(ZONE) or one.last + DAY),
        )
        for one in sessions
    ]
    assert len(lines(text, "RRULE")) > 30
    assert read(text) == sorted(right, key=str)


@pytest.mark.parametrize(
    ("name", "years", "blocks"),
    [
        ("Europe/Luxembourg", range(2031, 2034), 2),
        ("America/New_York", range(2031, 2032), 2),
        ("Australia/Sydney", range(2031, 2032), 2),
        ("Asia/Tokyo", range(2031, 2032), 1),
        ("Europe/Paris", range(1995, 1999), 5),
        ("Asia/Jerusalem", range(2031, 2033), 9),
    ],
)
def test_a_zone_has_yearly_rules_where_it_can(name, years, blocks):
    zone = ZoneInfo(name)
    text = "\r\n".join(timezone_lines(zone, years))
    assert text.count("DTSTART") == blocks
    written = tz.tzical(io.StringIO(text)).get()
    first = datetime(years.start, 1, 1, 12, tzinfo=UTC)
    for moment in (first + timedelta(n) for n in range(365 * len(years))):
        assert moment.astimezone(written).utcoffset() == moment.astimezone(zone).utcoffset()
