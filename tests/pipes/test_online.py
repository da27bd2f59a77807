import pytest

from plurio_async.model import Reason, Record
from plurio_async.pipes.online import without_online

LINK = "https://meet.example.org/talk"


def taken_apart(**fields):
    notes = []
    record, online = without_online(Record(fields), notes)
    return {field: text for field, text in record.fields.items() if text}, online, notes


@pytest.mark.parametrize("field", ["name", "address"])
@pytest.mark.parametrize(
    ("text", "link"),
    [
        ("Online", ""),
        ("Zoom", ""),
        ("Microsoft Teams-Besprechung", ""),
        ("en ligne", ""),
        ("Visioconférence (lien envoyé après inscription)", ""),
        ("Online (wir melden uns), Luxembourg", ""),
        ("En ligne, 57000 Metz - Moselle", ""),
        (LINK, LINK),
        (f"Via Zoom: {LINK}", LINK),
        ("https://example.org/live/12", "https://example.org/live/12"),
    ],
)
def test_only_online(field, text, link):
    assert taken_apart(**{field: text}) == ({}, link, [])


@pytest.mark.parametrize(
    ("text", "place", "link"),
    [
        (f"Haus, 25 rue Haute; {LINK}", "Haus, 25 rue Haute", LINK),
        ("Rathaus und online", "Rathaus", ""),
        ("Zoom / Haus & Hof (Saal 2)", "Haus & Hof (Saal 2)", ""),
        ("Hybrid: Rathaus + Livestream (Link folgt)", "Rathaus", ""),
        ("Conference Room, Town Hall or Teams", "Conference Room, Town Hall", ""),
        ("Haus, www.example.org, online", "Haus, www.example.org", ""),
    ],
)
def test_hybrid(text, place, link):
    assert taken_apart(address=text) == ({"address": place}, link, [])


@pytest.mark.parametrize(
    "fields",
    [
        {"address": "https://maps.example.org/x?q=1"},
        {"address": "https://www.google.lu/maps/place/Haus"},
        {"address": "https://www.example.org/"},
        {"address": "https://tickets.example.org/35355/production/12"},
        {"name": "Haus", "address": "https://example.org/haus/anfahrt"},
        {"name": "Zoom", "street": "Musterstraße 5"},
        {"name": "Zoom Erlebniswelt"},
        {"name": "Zentrum für Kunst und Internet"},
    ],
)
def test_not_online(fields):
    assert taken_apart(**fields) == (fields, None, [])


@pytest.mark.parametrize("text", [f"{LINK}?pwd=abc", "Zoom, Meeting-ID: 123 456, Passcode: abc12"])
def test_a_password_is_left_out(text):
    assert taken_apart(address=text) == ({}, "", [Reason.PASSWORD_LEFT_OUT(what="address")])
