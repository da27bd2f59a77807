"""Series, their changes, and calendars as programs really write them."""

import pytest

from plurio_async.sources.ical.reader import CalendarReader
from tests.support.calendars import calendar, read

WEEKLY = "RRULE:FREQ=WEEKLY;COUNT=3"
MAY = "DTSTART:20310510T190000"
DAYS = "DTSTART;VALUE=DATE:20310510"
ONWARDS = "RECURRENCE-ID;RANGE=THISANDFUTURE"


@pytest.fixture(autouse=True)
def no_portal(site):
    site.settings["outputs"] = {"jsonld": {"path": "out/events.jsonld"}}


@pytest.fixture
def rows(site, monkeypatch):
    """What the reader makes of a file, before any pipe."""
    made, series = [], CalendarReader._series

    def spy(*arguments):
        made.extend(found := series(*arguments))
        return found

    def rows_of(content, *names):
        read(site, content)
        return [tuple(row.get(name) for name in names) for row in made]

    monkeypatch.setattr(CalendarReader, "_series", spy)
    return rows_of


def dates(site, content):
    found = read(site, content)["u"]["dates"]
    assert site.report.problems() == site.report.omitted == site.report.notes == []
    return found.replace("2031-", "")


@pytest.mark.parametrize(
    ("lines", "right"),
    [
        (
            "DTSTART:20310509T220000Z\nDTEND:20310510T220000Z\nX-MICROSOFT-CDO-ALLDAYEVENT:TRUE",
            "05-10",
        ),
        (f"{DAYS}\nDTEND:20310511T235959Z", "05-10 to 05-11"),
        (f"{DAYS}\n{WEEKLY}\nEXDATE:20310516T220000Z", "05-10; 05-24"),
        (f"{DAYS}\n{WEEKLY}\nEXDATE:20310517T000000Z", "05-10; 05-24"),
        (f"{DAYS}\nRRULE:FREQ=DAILY;UNTIL=20310510T220000Z", "05-10; 05-11"),
        (f"{DAYS}\nRRULE:FREQ=DAILY;UNTIL=20310511T235959Z", "05-10; 05-11"),
        (f"{DAYS}\nRRULE:FREQ=DAILY;UNTIL=20310511T215959Z", "05-10; 05-11"),
        (f"{MAY}\nDTEND;VALUE=DATE:20310512", "05-10 19:00 to 05-12 00:00"),
        (f"{MAY}\nDTEND;VALUE=DATE:20310510", "05-10 19:00"),
        (f"{MAY}\nRRULE:\nRDATE:\nEXDATE:\nDTEND:", "05-10 19:00"),
        (f'{MAY}\nORGANIZER="mailto:a@example.org"\nX-RADIUS=5', "05-10 19:00"),
        (f"{MAY}\nATTENDEE;CN=Ann\ne Muster;ROLE=CHAIR:mailto:a@example.org", "05-10 19:00"),
        ("DTSTART;TZID=Europe/London:20310510T180000\nDTEND:20310510T190000", "05-10 19:00–20:00"),
        (
            f"DTSTART;TZID=Europe/London:20310510T190000\n{WEEKLY}\nEXDATE:20310517T190000",
            "05-10 20:00; 05-24 20:00",
        ),
        (f"DTSTART:20310510T170000Z\n{WEEKLY}\nEXDATE:20310517T170000", "05-10 19:00; 05-24 19:00"),
        (f"{MAY}\n{WEEKLY}\nEXDATE:20310517T000000", "05-10 19:00; 05-24 19:00"),
        (
            f"DTSTART;TZID=America/Denver:20310510T190000\n{WEEKLY}\nEXDATE;VALUE=DATE:20310517",
            "05-11 03:00; 05-25 03:00",
        ),
        (
            "DTSTART;TZID=Europe/London:20310510T190000\nRRULE:FREQ=DAILY;UNTIL=20310511T190000",
            "05-10 20:00; 05-11 20:00",
        ),
        (
            f"{MAY}\nRRULE:FREQ=DAILY;COUNT=4\nEXRULE:FREQ=WEEKLY;BYDAY=SU,MO",
            "05-10 19:00; 05-13 19:00",
        ),
        (
            f"{MAY}\nDURATION:PT1H\nRDATE;VALUE=PERIOD:20310511T100000/PT3H,"
            "20310512T080000Z/20310512T083000Z,20310513T100000/PT1H\nEXDATE:20310513T100000",
            "05-10 19:00–20:00; 05-11 10:00–13:00; 05-12 10:00–10:30",
        ),
        (f"{MAY}\nDURATION:PT1H\nRDATE;VALUE=PERIOD:20310510T190000/PT2H", "05-10 19:00–21:00"),
        (f"DTSTART;TZID=UTC+01:20310323T190000\n{WEEKLY}", "03-23 19:00; 03-30 20:00; 04-06 20:00"),
    ],
)
def test_dates(site, lines, right):
    assert dates(site, calendar(lines)) == right


@pytest.mark.parametrize(
    ("zone", "time"),
    [
        ('"(UTC+01:00) Amsterdam, Berlin, Bern, Rome, Stockholm, Vienna"', "12:00"),
        ('"(GMT+01.00) Brüssel, Kopenhagen, Madrid, Paris"', "12:00"),
        ("Dublin, Edinburgh, Lisbon, London", "13:00"),
        ('"(UTC-05:00) Eastern Time (US & Canada)"', "18:00"),
        ("UTC+01", "13:00"),
        ('"GMT+05:30"', "08:30"),
        ("/example.org/Tzfile/America/Argentina/Cordoba", "17:00"),
    ],
)
def test_names_of_zones(site, zone, time):
    assert dates(site, calendar(f"DTSTART;TZID={zone}:20310510T120000")) == f"05-10 {time}"


def test_a_series_follows_the_clocks_of_a_zone_that_only_the_file_defines(site):
    lines = f"DTSTART;TZID=Customized Time Zone:20310302T190000\n{WEEKLY}\nEXDATE:20310316T190000"
    content = calendar(lines).replace(b"BYDAY=-1SU;BYMONTH=3", b"BYDAY=2SU;BYMONTH=3")
    content = content.replace(b"DTSTART:1601", b"DTSTART;VALUE=DATE-TIME:1601")
    assert dates(site, content) == "03-02 19:00; 03-09 18:00"


def test_a_zone_whose_clocks_change_every_second_is_unknown(site):
    content = calendar("DTSTART;TZID=Customized Time Zone:20310302T190000")
    assert read(site, content.replace(b"YEARLY", b"SECONDLY")) == {}
    assert "is unknown" in site.report.omitted[0].reason


def test_a_whole_day_starts_at_midnight_in_a_zone_of_the_file(site):
    content = calendar(f"{DAYS}\n{WEEKLY}\nEXDATE:20310516T150000Z")
    assert dates(site, content.replace(b"Customized Time Zone", b"Asia/Tokyo")) == "05-10; 05-24"


def test_a_rule_until_the_year_9999_has_no_end(site):
    lines = f"{DAYS}\nRRULE:FREQ=YEARLY;UNTIL=99991231"
    assert dates(site, calendar(lines)) == dates(site, calendar(f"{DAYS}\nRRULE:FREQ=YEARLY"))


MOVED = "RECURRENCE-ID:20310517T190000\nDTSTART:20310517T180000"


@pytest.mark.parametrize(
    ("entries", "right"),
    [
        (
            [
                f"{MAY}\nRRULE:FREQ=WEEKLY;COUNT=1",
                f"RECURRENCE-ID:20310510T190000\n{MAY[:-6]}200000",
            ],
            "05-10 20:00",
        ),
        (
            [f"{DAYS}\n{WEEKLY}", "RECURRENCE-ID:20310516T220000Z\nDTSTART;VALUE=DATE:20310518"],
            "05-10; 05-18; 05-24",
        ),
        (
            [f"{MAY}\n{WEEKLY}\nEXDATE:20310517T190000\nSEQUENCE:2", f"{MOVED}\nSEQUENCE:1"],
            "05-10 19:00; 05-24 19:00",
        ),
        (
            [f"{MAY}\n{WEEKLY}\nEXDATE:20310517T190000", f"{MOVED}\nSEQUENCE:1"],
            "05-10 19:00; 05-17 18:00; 05-24 19:00",
        ),
        ([f"{MAY}\nRRULE:FREQ=WEEKLY;COUNT=1\nSEQUENCE:2", MOVED], "05-10 19:00"),
        ([f"{MAY}\n{WEEKLY}\nSEQUENCE:2", MOVED], "05-10 19:00; 05-17 18:00; 05-24 19:00"),
        (
            [
                f"{MAY}\n{WEEKLY}",
                MOVED,
                "RECURRENCE-ID:20310517T170000Z\nDTSTART:20310517T160000\nSEQUENCE:1",
            ],
            "05-10 19:00; 05-17 16:00; 05-24 19:00",
        ),
        (
            [
                f"{MAY}\nRRULE:FREQ=WEEKLY;BYDAY=SA;COUNT=6\nEXDATE:20310524T190000",
                f"{ONWARDS}:20310517T190000\nDTSTART:20310518T080000Z\nDURATION:PT1H",
                "RECURRENCE-ID:20310531T190000\nDTSTART:20310530T120000",
                f"{ONWARDS}:20310614T190000\nDTSTART:20310613T090000",
            ],
            "05-10 19:00; 05-18 10:00–11:00; 05-30 12:00; 06-08 10:00–11:00; 06-13 09:00",
        ),
        (
            [
                f"{MAY}\nRRULE:FREQ=WEEKLY",
                f"{ONWARDS}:20310517T190000\nDTSTART:20310519T100000\nRRULE:FREQ=DAILY;COUNT=2",
            ],
            "05-10 19:00; 05-19 10:00; 05-20 10:00",
        ),
        ([f"{ONWARDS}:20310510T190000\n{MAY}\nRDATE:20310511T190000"], "05-10 19:00; 05-11 19:00"),
    ],
)
def test_changes(site, entries, right):
    assert dates(site, calendar(*entries)) == right


def test_a_change_to_the_rest_of_an_endless_series_reaches_the_horizon(site):
    change = f"{ONWARDS}:20310517T190000\nDTSTART:20310518T100000"
    found = dates(site, calendar(f"{MAY}\nRRULE:FREQ=WEEKLY;BYDAY=SA", change)).split("; ")
    assert found[:3] == ["05-10 19:00", "05-18 10:00", "05-25 10:00"]
    assert str(site.events()["u"].schedule[-1].first) == "2032-05-16"


def test_a_change_to_earlier_dates_is_reported(site):
    assert (
        read(site, calendar(f"{MAY}\n{WEEKLY}", MOVED.replace(":", ";RANGE=THISANDPRIOR:", 1)))
        == {}
    )
    assert "(RANGE)" in site.report.omitted[0].reason


@pytest.mark.parametrize("year", ["2016", "2031"])
@pytest.mark.parametrize(
    "rule",
    [
        "RRULE:FREQ=WEEKLY;UNTIL=20310510T165959Z",
        "RRULE:FREQ=WEEKLY;COUNT=1\nEXDATE:20310510T190000",
        "EXDATE:20310510T190000",
    ],
)
def test_a_series_without_dates_is_withdrawn_without_a_word(site, rule, year):
    assert read(site, calendar(f"{MAY}\n{rule}".replace("2031", year))) == {}
    assert (site.report.omitted, site.report.sources[0].unpublished) == ([], 1)


def test_a_rule_that_never_comes_true_is_reported(site):
    assert read(site, calendar(f"{MAY}\nRRULE:FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30")) == {}
    assert site.report.omitted[0].reason.endswith("gives no date.")


def test_a_date_that_is_cancelled_or_elsewhere_keeps_the_id_of_its_series(rows):
    content = calendar(
        f"{MAY}\nDURATION:PT1H\n{WEEKLY}\nLOCATION:Hall\nGEO:+49.61;6.13",
        "RECURRENCE-ID:20310517T190000\nSTATUS:CANCELLED",
        "RECURRENCE-ID:20310524T190000\nLOCATION:Annexe",
    )
    assert rows(content, "id", "end", "cancelled", "place_address", "place_coordinates") == [
        ("u", "2031-05-10T20:00:00", False, "Hall", "49.61, 6.13"),
        ("u", "2031-05-17T20:00:00", True, "Hall", "49.61, 6.13"),
        ("u", "2031-05-24T20:00:00", False, "Annexe", None),
    ]


def test_a_cancelled_series_takes_its_changed_dates_with_it(rows):
    content = calendar(f"{MAY}\n{WEEKLY}\nSTATUS:CANCELLED", f"{MOVED}\nSTATUS:CONFIRMED")
    assert rows(content, "cancelled") == [(True,), (True,)]


def test_method_cancel_holds_for_its_own_calendar(rows):
    cancellation = calendar(MAY).replace(b"\r\n", b"\r\nMETHOD:CANCEL\r\n", 1)
    content = cancellation + calendar(MAY, f"UID:v\nSUMMARY:Other\n{MAY}")
    assert rows(content, "id", "cancelled") == [("u", True), ("v", False)]


def test_each_calendar_of_a_file_has_its_own_zone(site):
    london = calendar(MAY).replace(b"\r\n", b"\r\nX-WR-TIMEZONE:Europe/London\r\n", 1)
    events = read(site, london + calendar(f"UID:v\nSUMMARY:Other\n{MAY}"))
    assert [events[key]["dates"][-5:] for key in "uv"] == ["20:00", "19:00"]


def test_text_after_a_complete_calendar(site):
    assert dates(site, calendar(MAY) + b"X-COMMENT:cached\r\n<!-- 0.2 s -->") == "05-10 19:00"


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        ("DTEND:None", '"None" is not a date. The end is ignored.'),
        ("DURATION:an hour", '"an hour" is not a duration. The end is ignored.'),
        (
            "DESCRIPTION:Dear all,\nsee you!",
            "Line 2: One of its lines is not an iCalendar property.",
        ),
    ],
)
def test_a_flaw_that_costs_only_a_value(site, lines, reason):
    assert read(site, calendar(f"{MAY}\n{lines}"))["u"]["dates"] == "2031-05-10 19:00"
    assert [note.reason for note in site.report.notes] == [reason]


@pytest.mark.parametrize(
    ("line", "right"),
    [
        (r":<p><b>Song</b> &amp\; dance</p><script>x</script>", "Song & dance"),
        (r':One\n<a href="https://example.org/i">two</a>', "One\ntwo (https://example.org/i)"),
        (r":Gr&uuml\;&szlig\;e &#8211\; a<b &copy=1 &notes\;", "Grüße – a<b &copy=1 &notes;"),
        (":Ask <Anne>", "Ask <Anne>"),
        (";ENCODING=QUOTED-PRINTABLE:B=C3=BC=\ncher=0D=0Atwo", "Bücher\ntwo"),
        (";ENCODING=QUOTED-PRINTABLE;CHARSET=ISO-8859-1:B=FCcher", "Bücher"),
    ],
)
def test_descriptions_become_plain_text(rows, line, right):
    [(text,)] = rows(calendar(f"{MAY}\nDESCRIPTION{line}"), "description")
    assert text.replace("\r", "") == right


def test_character_references_in_other_texts(rows):
    lines = f"UID:u\n{MAY}\nSUMMARY:Jazz &amp\\; d&#8217\\;Nuecht\nLOCATION:Caf&eacute\\;"
    assert rows(calendar(lines), "title", "place_address") == [("Jazz & d’Nuecht", "Café")]
