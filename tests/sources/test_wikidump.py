import bz2
import gzip
from html import escape

import pytest

from plurio_async.report.explain import event_facts
from plurio_async.sources.wikipages import facts


def page(title, *texts, key=None):
    revisions = (
        f"<revision><id>9</id><timestamp>{2030 - n}</timestamp>"
        f"<text>{escape(text)}</text></revision>"
        for n, text in enumerate(texts)
    )
    return (
        f"<page><title>{title}</title>{f'<id>{key}</id>' if key else ''}{''.join(revisions)}</page>"
    )


def dump(*pages):
    return f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.3/">{"".join(pages)}</mediawiki>'.encode()


def read(site, content, name="dump.xml", **settings):
    (site.folder / name).write_bytes(content)
    fields = {"start": ["start", "Has start"], "place": ["at", "Has place"], "categories": "type"}
    site.settings["sources"]["museum"] = settings | {
        "type": "wikidump",
        "path": name,
        "events": {"category": "Event", "template": "Event", "separator": ";", "fields": fields},
        "places": {"fields": {"city": "Has city"}},
    }
    report = site.run()
    return report.sources[0].error or {k: event_facts(e) for k, e in site.events().items()}


PAGES = [
    page(
        "A",
        "{{ event <!-- c -->| start = 2031-05-10 | at = [[old_name|here]] | type = R&amp;D; Talk}}",
        "{{Event|start=2031-01-09}}",
        key=1,
    ),
    page(
        "B",
        "[[Has_start::11 May 2031]] <!-- [[Has start::2031-01-01]] --> <nowiki>[[Has "
        "start::2031-01-02]]</nowiki> {{DISPLAYTITLE:''Bee''}} [[category:Deep|b]]",
        key=2,
    ),
    page(
        "C",
        "{{#set:\n Has start=2031-05-12,2031-05-13|+sep=,}}{{#subobject:Part one"
        "|Has start=2031-05-14|@category=Event}}[[Category:Event]]",
        key=3,
    ),
    page(
        "D",
        "{{#set_recurring_event:Of|property=Has start|start=January 7, 2031 20:00|unit=month"
        "|week number=1|limit=3|exclude=February 4, 2031}}[[Category:Event]]",
        key=4,
    ),
    page(
        "Hidden",
        "<!-- {{Event|start=2031-05-10}} [[Category:Event]] --> "
        "[[:Category:Event]] [[Has start::2031-05-10]]",
    ),
    page("User:Draft", "{{Event|start=2031-05-10}}", key=6),
    page("Old name", "#REDIRECT [[Hall]]"),
    page("Hall", "In [[Has city::7520 Mersch]]."),
    page("Category:Deep", "[[Category:Talk]]"),
    page("Category:Talk", "[[Category:Event]] [[Category:Deep]]"),
]


def test_what_pages_state_in_any_order(site):
    events = read(site, dump(*PAGES))
    assert {key: (event["title"], event["dates"]) for key, event in events.items()} == {
        "1": ("A", "2031-05-10"),
        "2": ("Bee", "2031-05-11"),
        "3": ("C", "2031-05-12; 2031-05-13"),
        "3#Part one": ("C: Part one", "2031-05-14"),
        "4": ("D", "2031-01-07 20:00; 2031-03-04 20:00; 2031-04-01 20:00"),
    }
    assert (events["1"]["place"], events["1"]["categories"]) == ("Hall, 7520 Mersch", "R&D, Talk")
    assert read(site, dump(*reversed(PAGES))) == events
    assert read(site, dump(*PAGES), namespaces=[0, 2])["6"]["title"] == "Draft"


@pytest.mark.parametrize(
    ("suffix", "pack"), [("xml", bytes), ("gz", gzip.compress), ("bz2", bz2.compress)]
)
def test_compression_and_truncation(site, suffix, pack):
    whole = pack(dump(*PAGES))
    assert len(read(site, whole, f"dump.{suffix}")) == 5
    for length in (0, len(whole) // 2, len(whole) - 5):
        assert f"dump.{suffix}: it " in read(site, whole[:length], f"dump.{suffix}")


def test_entities_are_not_loaded(site):
    (site.folder / "secret").write_text("hush")
    doctype = f'<!DOCTYPE m [<!ENTITY x SYSTEM "{site.folder}/secret">]>'.encode()
    assert "declares entities" in read(site, doctype + dump(*PAGES).replace(b">A<", b">&x;<"))


def test_only_pages_that_can_matter_are_parsed(site, monkeypatch):
    parsed, read_facts = [], facts.read_facts
    monkeypatch.setattr(
        facts, "read_facts", lambda text, *rest: parsed.append(text) or read_facts(text, *rest)
    )
    read(
        site,
        dump(PAGES[0], page("Essay", "{{Eventually|a=b}} [[Other::thing]] [[Category:Essay]]")),
    )
    assert len(parsed) == 1


def test_workers_parse_a_dump(site, at_once_in_workers):
    pages = (
        page(f"P{n}", f"{{{{Event|start=2031-05-10|type=t{n}}}}}" + " words" * 400)
        for n in range(600)
    )
    events = read(site, dump(*pages))
    assert [events[f"P{n}"]["categories"] for n in range(600)] == [f"t{n}" for n in range(600)]
    assert "ReadFacts" in at_once_in_workers
