from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import icalendar
import pytest
import recurring_ical_events
import vobject

from plurio_async.report.explain import occurrence_text
from tests.support.site import NOW, Site

ZONE = ZoneInfo("Europe/Luxembourg")


def written(site):
    return (site.folder / "out" / "agenda.ics").read_bytes()


def shown(when):
    return (
        f"{when.astimezone(ZONE):%m-%d %H:%M%z}" if isinstance(when, datetime) else f"{when:%m-%d}"
    )


def single_dates(event):
    """With daily hours written out, since a calendar gives them day by day."""
    return [
        occurrence_text(type(one)(day, day, one.start, one.end) if day else one)
        for one in event.schedule
        for day in (one.days() if one.daily else [None])
    ]


@pytest.mark.parametrize(
    ("rows", "right"),
    [
        ([{"start": "2031-06-04", "end": "2031-06-06"}], ["06-04 to 06-07"]),
        (
            [{"start": "2031-05-09 17:00", "end": "2031-05-11 12:00"}],
            ["05-09 17:00+0200 to 05-11 12:00+0200"],
        ),
        (
            [{"start": "2031-03-23 19:00", "end": "21:00", "recurrence": "FREQ=WEEKLY;COUNT=2"}],
            ["03-23 19:00+0100 to 03-23 21:00+0100", "03-30 19:00+0200 to 03-30 21:00+0200"],
        ),
        (
            [
                {
                    "start": "2031-10-24",
                    "end": "2031-10-27",
                    "start_time": "22:00",
                    "end_time": "04:00",
                }
            ],
            [
                "10-24 22:00+0200 to 10-25 04:00+0200",
                "10-25 22:00+0200 to 10-26 04:00+0100",
                "10-26 22:00+0100 to 10-27 04:00+0100",
            ],
        ),
        (
            [
                {"start": "2031-05-10 10:00-11:00"},
                {"start": "2031-05-17 10:00-13:00"},
                {"start": "2031-05-24"},
            ],
            [
                "05-10 10:00+0200 to 05-10 11:00+0200",
                "05-17 10:00+0200 to 05-17 13:00+0200",
                "05-24 to 05-25",
            ],
        ),
        (
            [{"start": "2031-05-10"}, {"start": "2031-05-17", "end": "2031-05-18"}],
            ["05-10 to 05-11", "05-17 to 05-19"],
        ),
        (
            [{"start": "2031-10-26T02:15+01:00", "end": "2031-10-26T04:00+01:00"}],
            ["10-26 02:15+0100 to 10-26 04:00+0100"],
        ),
    ],
)
def test_read_back_by_another_parser_and_by_our_own(site, rows, right):
    site.with_all_outputs().add("events", *rows, id=7)
    site.run()
    calendar = icalendar.Calendar.from_ical(written(site))
    assert all(event["UID"].startswith("museum-event-7") for event in calendar.events)
    dates = recurring_ical_events.of(calendar).between(2031, 2032)
    assert sorted(f"{shown(event.start)} to {shown(event.end)}" for event in dates) == right
    other = Site(site.folder / "other")
    other.settings["sources"] = {
        "feed": {"type": "ical", "path": str(site.folder / "out/agenda.ics")}
    }
    other.run()
    read_back = sorted(one for event in other.events().values() for one in single_dates(event))
    assert read_back == single_dates(site.events()["7"])


def test_the_zone_definition_is_right_on_its_own(site):
    site.with_all_outputs().add(id=1, start="2031-05-10 19:00")
    site.run()
    zone = vobject.readOne(written(site).decode()).vtimezone.gettzinfo()
    hours = (datetime(2031, 1, 1, tzinfo=UTC) + timedelta(hours=n) for n in range(0, 365 * 24, 5))
    assert all(
        hour.astimezone(zone).utcoffset() == hour.astimezone(ZONE).utcoffset() for hour in hours
    )


def test_stamps_move_only_on_a_change(site):
    site.with_all_outputs().add_many(2)
    site.run()
    first = written(site)
    site.run(now=NOW + timedelta(1), offline=True)
    assert written(site) == first
    site.sql("UPDATE events SET cancelled = 1 WHERE id = 2")
    site.run(now=NOW + timedelta(2))
    old, new = (icalendar.Calendar.from_ical(text).events for text in (first, written(site)))
    assert old[0] == new[0]
    assert (new[1]["STATUS"], new[1]["SEQUENCE"] > old[1]["SEQUENCE"]) == ("CANCELLED", True)
    assert new[1]["DTSTAMP"].dt - old[1]["DTSTAMP"].dt == timedelta(2)


def test_details_keep_the_true_address_and_the_preferred_language(site):
    site.with_all_outputs().add(
        "places", id=2, street="Am Markt 3", postcode="D-54290", city="Trier"
    )
    site.settings["outputs"]["ical"]["language"] = "fr"
    site.source["events"]["fields"]["description"] = {"de": "subtitle", "fr": "description"}
    site.one(
        place=2,
        subtitle="Hallo",
        description="é" * 99 + "\n<b>",
        categories="a,b",
        url="example.org",
        price=5,
    )
    assert all(len(line) <= 75 and line.decode() for line in written(site).split(b"\r\n")[:-1])
    event = vobject.readOne(written(site).decode()).vevent
    assert event.location.value == "Haus, Am Markt 3, D-54290 Trier"
    assert event.description.value == f"Hallo\n\n{'é' * 99}\n<b>\n\nPrix\u00a0: 5\u00a0€".replace(
        "\u00a0", " "
    )
    assert (event.categories.value, event.url.value) == (["a,b"], "https://example.org")
