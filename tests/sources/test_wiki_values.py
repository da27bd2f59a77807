"""Texts, languages, records and names, through a wiki's API and from its dump."""

import pytest

from tests.support.wiki.both import Both

START = "[[StartDate::2031-05-10]]"


@pytest.fixture
def both(tmp_path):
    return Both(tmp_path)


def fields(**items):
    """A record as the API gives it. Each item is a key, a type and a value."""
    return {
        label: {"label": label, "key": key, "typeid": kind, "item": [value]}
        for label, (key, kind, value) in items.items()
    }


def in_languages(**texts):
    return [
        fields(Text=("_TEXT", "_txt", text), Sprachcode=("_LCODE", "__lcode", code))
        for code, text in texts.items()
    ]


def marker(name, number):
    return f"\x7f'\"`UNIQ--{name}-{number:08}-QINU`\"'\x7f"


def only(events):
    (event,) = events.values()
    return event


def test_a_german_wiki(tmp_path):
    both = Both(tmp_path, "de")
    both.wiki.types |= dict.fromkeys(["Titel", "Text", "Art"], "_mlt_rec")
    texts = {
        "Titel": {"de": "Lötabend", "it": "Saldatura"},
        "Text": {"de": "Wir löten.", "it": "Saldiamo.", "gsw": "Mir lööted."},
        "Art": {"de": "Kurs", "en": "Course"},
    }
    typed = "|".join(f"{k}={text}@{code}" for k, own in texts.items() for code, text in own.items())
    values = {name: in_languages(**own) for name, own in texts.items()}
    text = f"{START}{{{{#set:{typed}}}}}[[Kategorie:Werkstatt]]"
    both.put("A", text, "2031-05-10", **values, Category=["Werkstatt", "Event"])
    both.fields |= {"title": "Titel", "description": "Text", "categories": ["Art", "Kategorie"]}
    both.source["language"] = both.site.settings["language"] = "de"
    for read in (lambda: both.by_api("[[Kategorie:Werkstatt]]"), both.by_dump):
        read()
        event = only(both.events)
        assert (event.title, event.descriptions) == ("Lötabend", texts["Text"])
        assert set(event.categories) == {"Kurs", "Werkstatt", "Event"}


def test_a_text_in_another_language_spoils_none(both):
    both.wiki.types["Text"] = "_mlt_rec"
    typed = "[[Text::Musique.@fr]] [[Text::Musica.@it]]"
    both.put(
        "Jazz@bar", START + typed, "2031-05-10", Text=in_languages(fr="Musique.", it="Musica.")
    )
    both.fields["description"] = {"fr": "Text", "de": "Text"}
    both.read()
    assert (only(both.events).title, only(both.events).descriptions) == (
        "Jazz@bar",
        {"fr": "Musique."},
    )


@pytest.mark.parametrize(
    ("typed", "stored", "right"),
    [
        (
            "Type <nowiki>[[ls]]</nowiki>, <nowiki>{{x}}</nowiki> or <pre>cd</pre>.",
            f"Type {marker('nowiki', 2)}, {marker('nowiki', 3)} or {marker('pre', 4)}.",
            "Type [[ls]], {{x}} or cd.",
        ),
        ("Look.<gallery>\nFile:A.png\n</gallery>", f"Look.{marker('gallery', 1)}", "Look."),
        ("True.<ref>Private</ref>", f"True.{marker('ref', 1)}", "True."),
        ("Use &lt;b&gt; tags.", "Use <b> tags.", "Use &lt;b&gt; tags."),
    ],
)
def test_no_parser_marker_is_published(both, typed, stored, right):
    text = f"<nowiki>other</nowiki>{START}{{{{#set:Description={typed}}}}}"
    both.put("A", text, "2031-05-10", Description=[stored])
    both.fields["description"] = "Description"
    both.read()
    assert only(both.events).descriptions == {"en": right}


def test_references_and_records(both):
    day = {"raw": "1/2031/5/10/17/0/0/0", "timestamp": "0"}
    source = ("Source", "_txt", "flyer of 2030")
    both.wiki.types |= {"When": "_ref_rec", "Cost": "_ref_rec", "Tariff": "_rec", "Span": "_rec"}
    for name, kind in (
        ("When", "Reference"),
        ("Cost", "Reference"),
        ("Tariff", "Record"),
        ("Span", "Record"),
    ):
        both.wiki.put(f"Property:{name}", f"[[Has type::{kind}]]")
    both.put(
        "A",
        "[[When::2031-05-10 17:00 UTC;flyer of 2030]] [[Cost::12;flyer of 2030]]",
        When=[fields(Start=("Start", "_dat", day), Source=source)],
        Cost=[fields(Amount=("Amount", "_num", 12), Source=source)],
    )
    later = day | {"raw": "1/2031/5/10/21/0/0/0"}
    both.put(
        "B",
        "[[Span::2031-05-10 17:00;2031-05-10 21:00]] [[Tariff::Adults;8]]",
        Span=[fields(Start=("Start", "_dat", day), End=("End", "_dat", later))],
        Tariff=[fields(Who=("Who", "_txt", "Adults"), Amount=("Amount", "_num", 8))],
    )
    both.fields = {"start": ["When", "Span"], "price": ["Cost", "Tariff"]}
    assert [(one["dates"], one["price"]) for one in both.read().values()] == [
        ("2031-05-10 19:00", "12.00 €"),
        ("2031-05-10 17:00–21:00", "8.00 € Adults"),
    ]


def test_the_free_text_as_the_description(tmp_path):
    both = Both(tmp_path, "es")
    text = """{{Event
|start=2031-05-10
|note={{Small|secret}}
}}{{Banner}}
Hola <!-- private -->''a todos''{{#set:Hidden=1}}.
<span style="display: none">4711</span>__KEIN_INHALT__[[Archivo:A.png|thumb|Caption]]

== Lista ==
{{#ask:[[Category:Person]]}}
[[Categoría:Otra]]
[[en:Hello]]"""
    both.put("A", text, "2031-05-10")
    both.put(
        "B",
        "{{Event|start=2031-05-11|Description=Own.}} Notes.",
        "2031-05-11",
        Description=["Own."],
    )
    both.fields["description"] = ["Description", "#text"]
    both.read()
    assert [e.descriptions["en"] for e in both.events.values()] == ["Hola <i>a todos</i>.", "Own."]
    assert not [note for note in both.notes() if "template" in note]
    del both.fields["description"]
    assert not any("description" in key for event in both.read().values() for key in event)


@pytest.mark.parametrize("mapping", ["own page", "beside a name", "as the place"])
def test_coordinates(both, mapping):
    both.wiki.types["Where"] = "_geo"
    point, typed = {"Where": [{"lat": 49.61, "lon": 6.13}]}, "[[Where::49.61, 6.13]]"
    both.put("A", f"{START}[[Room::Hall]]{typed}", "2031-05-10", Room=["Hall"], **point)
    both.wiki.put("Hall", typed, point)
    both.fields["place"] = "Where" if mapping == "as the place" else "Room"
    if mapping == "own page":
        both.source["places"] = {"fields": {"coordinates": "Where"}}
    if mapping == "beside a name":
        both.fields["place_coordinates"] = "Where"
    for read in (both.by_api, both.by_dump):
        read()
        assert (only(both.events).place.latitude, only(both.events).place.longitude) == (
            49.61,
            6.13,
        )


def test_a_query_that_finds_nothing_says_what_is_unknown(both):
    both.put("A", START, "2031-05-10")
    both.fields = {"start": "StartDate"}
    both.by_api("[[Category:Evnt||Event]] [[StartDate::+]] [[Anounce::+]]")
    assert sorted(both.notes()) == [
        'No page has the property "Anounce".',
        'No page is in the category "Evnt".',
    ]
    both.by_dump(category="Evnt", template="Evnt")
    assert sorted(both.notes()) == [
        'No page is in the category "Evnt".',
        'No page uses the template "Evnt".',
    ]


def test_a_dump_takes_the_wikis_own_names_of_namespaces(tmp_path):
    both = Both(tmp_path, "es")
    text = "{{Plantilla:Evento|start=2031-05-10|image=Archivo:A.png|at=Old}}"
    both.wiki.put("A", text)
    both.wiki.put("B", "[[start::2031-05-11]] [[categoría:Taller]]")
    both.wiki.put("Categoría:Taller", "[[Categoría:Agenda]]")
    both.wiki.put("Archivo:C", "{{Evento|start=2031-05-12}}")
    both.wiki.put("Old", "#REDIRECCIÓN [[Hall]]", redirect="Hall")
    both.wiki.put("Hall")
    both.fields |= {"pictures": "image", "place": "at"}
    both.source = {
        "namespaces": [0, "Archivo"],
        "pictures": {"base": "https://wiki.example.org/f/", "check": False},
        "places": {"fields": {"city": "city"}},
    }
    both.by_dump(category="Categoría:Agenda", template="Plantilla:Evento")
    assert sorted(event.title for event in both.events.values()) == ["A", "B", "C"]
    first = both.events["1"]
    assert (first.pictures, first.place.name) == (("https://wiki.example.org/f/A.png",), "Hall")
