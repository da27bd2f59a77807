import pytest

from tests.support.calendars import calendar, read


@pytest.mark.parametrize(
    ("lines", "right"),
    [
        ("DTSTART;VALUE=DATE:20310510\nDTEND;VALUE=DATE:20310513", "2031-05-10 to 2031-05-12"),
        ("DTSTART;VALUE=DATE:20310510\nDURATION:P1D", "2031-05-10"),
        ("DTSTART;TZID=GMT+0100:20310510T180000", "2031-05-10 19:00"),
        (
            "DTSTART:20310507\nDURATION:P2D\nRRULE:FREQ=DAILY;COUNT=2",
            "2031-05-07 to 2031-05-08; 2031-05-08 to 2031-05-09",
        ),
        ("DTSTART:20310510T000000\nDURATION:PT2H", "2031-05-10 00:00–02:00"),
        ("DTSTART:20310510T170000Z\nDTEND:20310510T230000Z", "2031-05-10 19:00–01:00"),
        ('DTSTART;TZID="Eastern Standard Time":20310510T130000', "2031-05-10 19:00"),
        (
            "DTSTART;TZID=Europe/Luxembourg:20310323T190000\nRRULE:FREQ=WEEKLY;COUNT=2",
            "2031-03-23 19:00; 2031-03-30 19:00",
        ),
        (
            "DTSTART;TZID=Customized Time Zone:20310323T190000\nRRULE:FREQ=WEEKLY;COUNT=2",
            "2031-03-23 19:00; 2031-03-30 19:00",
        ),
        (
            "DTSTART:20310323T180000Z\nRRULE:FREQ=WEEKLY;UNTIL=20310330T180000Z",
            "2031-03-23 19:00; 2031-03-30 20:00",
        ),
        (
            "DTSTART:20310501T190000\nRRULE:FREQ=DAILY;COUNT=3\nEXDATE:20310501T170000Z,20310502T170000Z\nRDATE:20310601T100000",
            "2031-05-03 19:00; 2031-06-01 10:00",
        ),
    ],
)
def test_dates(site, lines, right):
    assert read(site, calendar(lines))["u"]["dates"] == right


SERIES = "DTSTART:20310501T190000\nRRULE:FREQ=WEEKLY;COUNT=3"


@pytest.mark.parametrize(
    ("change", "right"),
    [
        ("DTSTART:20310509T200000", "2031-05-01 19:00; 2031-05-09 20:00; 2031-05-15 19:00"),
        ("CLASS:PRIVATE", "2031-05-01 19:00; 2031-05-15 19:00"),
    ],
)
def test_one_date_of_a_series_changes(site, change, right):
    events = read(site, calendar(f"RECURRENCE-ID:20310508T190000\n{change}", SERIES))
    assert [event["dates"] for event in events.values()] == [right]


def test_a_date_with_another_title_is_an_event_of_its_own(site):
    events = read(site, calendar(SERIES, "UID:u\nRECURRENCE-ID:20310508T190000\nSUMMARY:Gala"))
    assert {key: event["dates"] for key, event in events.items()} == {
        "u": "2031-05-01 19:00; 2031-05-15 19:00",
        "u~20310508T190000": "2031-05-08 19:00",
    }


def test_private_things_reach_neither_outputs_nor_store(site):
    site.with_all_outputs()
    people = "ORGANIZER;CN=Hush:mailto:hush@example.org\nATTENDEE:mailto:hush@example.org"
    people += "\nDESCRIPTION:Yoga\\n-::~:~::~:~::-\\nPIN: hush"
    alarm = "BEGIN:VALARM\nDESCRIPTION:Hush\nEND:VALARM"
    private = [
        f"UID:{c}\nSUMMARY:Hush\nCLASS:{c}\nDTSTART:20310501" for c in ("PRIVATE", "confidential")
    ]
    assert list(read(site, calendar(f"{SERIES}\n{people}\n{alarm}", *private))) == ["u"]
    written = b"".join(
        p.read_bytes() for folder in ("out", "store") for p in (site.folder / folder).rglob("*.*")
    )
    assert b"hush" not in written.lower()


def test_text_and_location(site):
    lines = (
        "DTSTART:20310501\nLOCATION:Musée\\, 25\\, rue Münster\\, L-2160 "
        "Luxembourg\nCATEGORIES:a\\,b,c\nDESCRIPTION:1\\n2 C:\\\\new 100%2C"
    )
    folded_inside_a_character = calendar(lines).replace(b"\xc3\xa9", b"\xc3\r\n \xa9")
    read(site, b"\xef\xbb\xbf" + folded_inside_a_character)
    event = site.events()["u"]
    assert (event.place.name, event.place.address.street, event.categories) == (
        "Musée",
        "rue Münster",
        ("a,b", "c"),
    )
    assert event.descriptions == {"en": "1<br>2 C:\\new 100%2C"}
    assert "<localisationId>L04010010315525" in site.xml.read_text()


@pytest.mark.parametrize(
    "lines",
    [
        "DTSTART;TZID=Nowhere:20310501T190000",
        "DTSTART:soon",
        "DTSTART:20310501\nno property",
        "X-A:b",
        "DTSTART:20310501\nLOCATION:At the\nsource of the Alzette",
        "DTSTART:20310501\nDTSTART:20310502",
        "DTSTART:20310501\nRRULE:FREQ=DAILY;\nCOUNT=3",
        "DTSTART:20310501\nSTATUS=CANCELLED",
        "DTSTART:20310501\nRDATE;VALUE=PERIOD:20310502T100000/later",
        'DTSTART;TZID="(UTC+01:00) Lisbon, Helsinki":20310501T190000',
        'DTSTART;TZID="Berlin, London":20310501T190000',
        'DTSTART;TZID="(GMT +01:00)":20310501T190000',
    ],
)
def test_a_bad_event_costs_only_itself(site, lines):
    assert list(read(site, calendar(lines, f"UID:good\nSUMMARY:Good\n{SERIES}"))) == ["good"]
    assert site.report.omitted[0].reason.startswith("Line 2: ")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (calendar(SERIES)[:80], "cut short"),
        (b"", "cut short"),
        (calendar(SERIES) + b"BEGIN:VEVENT\r\nEND:VEVENT\r\n", "is not part of a calendar"),
        (b"<html>Log in</html>", "line 1 is not part of a calendar"),
        (
            calendar("LOCATION:Musée").decode().encode("cp1252"),
            "line 5 is not utf-8 text. Set `encoding`",
        ),
        (calendar(SERIES).decode().encode("utf-16"), "Set `encoding`"),
    ],
)
def test_an_unreadable_file(site, content, cause):
    assert cause in read(site, content)
