"""JSON as programs really write it."""

import json

import pytest

from plurio_async import ConfigError
from plurio_async.sources.json import documents
from tests.support.feeds import BASIC, event, notes, read_file

TWO = [event(1), event(2)]
LINES = "".join(json.dumps(one) + "\n" for one in TWO)


@pytest.fixture(params=["whole", "streamed"])
def either_way(request, monkeypatch):
    if request.param == "streamed":
        monkeypatch.setattr(documents.JsonFile, "tree", _only_if_empty(documents.JsonFile.tree))
        monkeypatch.setattr(documents, "_STREAMED_FROM", 10)


def _only_if_empty(tree):
    def checked(self):
        found = tree(self)
        assert "Event" not in str(found)
        return found

    return checked


@pytest.mark.parametrize(
    ("content", "records"),
    [(TWO, ""), ({"a": {"the list": TWO}}, "a.the list"), ({"a": TWO, "b": [1]}, "a[]")],
)
def test_the_list_may_stand_anywhere(site, either_way, content, records):
    text = "\ufeff" + json.dumps(content, indent=1)
    assert read_file(site, text, records=records.replace("a.the list", 'a."the list"')).keys() == {
        "1",
        "2",
    }
    assert "cut short" in read_file(site, text[:-9], records=records)
    assert read_file(site, {"a": [], "padding": "x" * 20}, records="a") == {}


@pytest.mark.parametrize(
    ("content", "records"),
    [
        ({"k1": TWO[0], "k2": TWO[1]}, "*"),
        ({"old": TWO[:1], "new": TWO[1:]}, "[old, new][]"),
        ([*TWO, event(3, kind="ad")], "[?kind != 'ad']"),
    ],
)
def test_records_by_an_expression(site, content, records):
    assert read_file(site, content, records=records).keys() == {"1", "2"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"error": "No key"}, 'finds no list under "events". It may be an error page'),
        ({"events": None}, "finds no list"),
        ("<!DOCTYPE html><p>Log in", "a web page"),
        ("", "cut short"),
        ("[" * 100_000, "nested too deeply"),
        ('{"events": ["caf\xe9"]}'.encode("cp1252"), "Set `encoding`"),
    ],
    ids=range(6),
)
def test_what_is_no_list_fails_the_source(site, content, message):
    assert message in read_file(site, content, records="events")


def test_a_file_that_cannot_stream_meets_the_limit(site, monkeypatch):
    monkeypatch.setattr("plurio_async.sources.documents.syntax.LARGEST_WHOLE", 20)
    assert "larger than the limit" in read_file(site, TWO, records="[?id]")


@pytest.mark.parametrize("name", ["feed.jsonl", "feed.json", "feed"])
def test_json_lines(site, name):
    assert read_file(site, LINES.replace("\n", "\r\n\r\n"), name).keys() == {"1", "2"}
    assert read_file(site, LINES + "{broken\n" + json.dumps(event(3)), name).keys() == {
        "1",
        "2",
        "3",
    }
    assert [one.reason for one in site.report.omitted if not one.output] == ["Line 3 is not JSON."]
    assert "line 2: it is cut short" in read_file(site, LINES[:-9], name)


def test_values(site):
    record = {
        "id": 2**70,
        "Titre é": {"fr": "Le Phare", "en": "The Lighthouse", "de": None},
        "when": [{"begin": "2031-05-10T20:00:00+02:00", "end": "2031-05-10T22:00:00+02:00"}],
        "tags": [{"name": "Play"}, {"name": "Family"}],
        "image": False,
        "venue": [],
        "cost": float("nan"),
        "note": {"rendered": "<p>A</p>"},
        "off": False,
    }
    fields = {
        "id": "id",
        "title": "Titre é",
        "start": "when",
        "categories": "tags[].name",
        "pictures": "image",
        "place": "venue.name",
        "price": "cost",
        "description": "note",
        "cancelled": "off",
        "url": "lnik",
    }
    key = str(2**70)
    found = read_file(site, [record], fields=fields)[key]
    assert (found["title"], found["dates"], found["categories"]) == (
        "The Lighthouse",
        "2031-05-10 20:00–22:00",
        "Play, Family",
    )
    assert site.events()[key].titles == {"fr": "Le Phare", "en": "The Lighthouse"}
    assert not found.keys() & {"pictures", "place", "price", "price_text", "description (en)"}
    assert sorted(notes(site)) == [
        'Its cell under "note" is JSON with several parts.',
        'No record has "lnik".',
    ]


@pytest.mark.parametrize(
    ("start", "end", "right"),
    [
        (1936202400, 1936209600, "2031-05-10 20:00–22:00"),
        (1936202400588, "1936209600588", "2031-05-10 20:00–22:00"),
        ("2031-05-10 00:00:00", "2031-05-11 23:59:59", "2031-05-10 to 2031-05-11"),
        ("2031-05-10T00:00:00.000Z", None, "2031-05-10"),
        ("2031-05-10T00:00:00Z", "2031-05-12T00:00:00Z", "2031-05-10 to 2031-05-12"),
        ("2031-05-10T00:00:00Z", "2031-05-10T23:59:59Z", "2031-05-10"),
        ("2031-05-10T00:00:00Z", "2031-05-10T03:00:00Z", "2031-05-10 02:00–05:00"),
        ("2031-05-09T20:00:00Z", "2031-05-10T00:00:00Z", "2031-05-09 22:00–02:00"),
        ("2031-05-10T00:00:00", "2031-05-10T04:00:00", "2031-05-10 00:00–04:00"),
        ("2031-05-10T00:00+02:00_2031-05-10T09:00+02:00", None, "2031-05-10 00:00–09:00"),
        ("Sat, 10 May 2031 18:00:00 +0000", None, "2031-05-10 20:00"),
        ("/Date(1936202400000+0200)/", None, "2031-05-10 20:00"),
    ],
)
def test_dates_as_programs_write_them(site, start, end, right):
    found = read_file(site, [event(1, start=start, end=end)], fields=BASIC | {"end": "end"})
    assert found["1"]["dates"] == right


def test_an_expression_that_fails_on_one_record(site):
    fields = BASIC | {"subtitle": "join(' ', parts)", "cancelled": "contains(flags, 'off')"}
    records = [event(1, parts=["a", "b"], flags=[]), event(2, flags=[]), event(3, parts=[])]
    found = read_file(site, records, fields=fields)
    assert {key: one.get("subtitle") for key, one in found.items()} == {"1": "a b", "2": None}
    assert [one.id for one in site.report.omitted if not one.output] == ["3"]


def test_unnest_gives_each_date_its_own_values(site):
    dates = [
        {"at": "2031-05-10 20:00", "state": "sold out", "link": "https://example.org/1"},
        {"at": "2031-05-11"},
    ]
    venue = {
        "name": "Hall",
        "shows": [{"id": 1, "title": "A", "dates": dates}, {"id": 2, "title": "B", "dates": []}],
    }
    fields = {
        "id": "shows.id",
        "title": "shows.title",
        "place": "name",
        "start": "shows.dates.at",
        "status": "shows.dates.state",
        "ticket_url": "shows.dates.link",
    }
    found = read_file(
        site, {"venue": venue}, fields=fields, records="venue", unnest=["shows", "shows.dates"]
    )
    assert (found["1"]["dates"], found["1"]["place"]) == (
        "2031-05-10 20:00 (sold out); 2031-05-11",
        "Hall",
    )
    show = site.events()["1"]
    assert [show.on(one).ticket_url for one in show.dates] == ["https://example.org/1", ""]
    assert [one.id for one in site.report.omitted if not one.output] == ["2"]


def test_places_in_the_same_file_and_people_in_another(site):
    (site.folder / "people.json").write_text('[{"id": "p", "name": "Anne Muster"}]')
    content = {"events": [event(1, at=7, by=["p"])], "venues": [{"id": 7, "name": "Hall"}]}
    named = {"id": "id", "name": "name"}
    source = {
        "places": {"records": "venues", "fields": named},
        "people": {"path": "people.json", "fields": named},
    }
    found = read_file(
        site,
        content,
        records="events",
        fields=BASIC | {"place": "at", "people": "by"},
        source=source,
    )
    assert (found["1"]["place"], found["1"]["people"]) == ("Hall", "Anne Muster")


def test_an_expression_that_is_not_valid(site):
    with pytest.raises(ConfigError, match=r"events\.fields\.title: not a JMESPath"):
        read_file(site, TWO, fields=BASIC | {"title": "a[?"})


def test_character_references_in_plain_texts(site):
    [one] = read_file(site, [event(1) | {"title": "Rock &amp; Roll &#8211; R&B &copy=1"}]).values()
    assert one["title"] == "Rock & Roll – R&B &copy=1"
