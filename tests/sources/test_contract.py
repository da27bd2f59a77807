"""What every type of source must do. Each builder stores the same events in its own way."""

import csv
import json
from contextlib import ExitStack
from html import escape

import pytest
from aiohttp import web

from plurio_async.model import causes
from tests.support.servers import serving
from tests.support.site import causes as causes_of
from tests.support.wiki import Wiki

FIELDS = {"title": "TITEL", "start": "Beginn", "description": "Info"}


def sql(site, events, stack):
    site.sql("DROP TABLE IF EXISTS t")
    site.sql("CREATE TABLE t (id, Titel, Beginn, Info)")
    site.sql("INSERT INTO t VALUES (?, ?, ?, ?)", *events)
    source = {"type": "sql", "connection": "museum.db"}
    source["events"] = {"query": "SELECT * FROM t", "fields": FIELDS | {"id": "id"}}
    return source, lambda: site.sql("DROP TABLE t")


def cut(path):
    return lambda: path.write_bytes(path.read_bytes()[:-30])


def table(site, events, stack):
    path = site.folder / "events.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "Titel", "Beginn", "Info"), *events])
    return {
        "type": "table",
        "path": path.name,
        "events": {"fields": FIELDS | {"id": "id"}},
    }, path.unlink


def ical(site, events, stack):
    lines = ["BEGIN:VCALENDAR"]
    for key, title, start, text in events:
        start = start.replace("-", "").replace(":", "").replace(" ", "T") + "00"
        lines += ["BEGIN:VEVENT", f"UID:{key}", f"SUMMARY:{title}", f"DTSTART:{start}"]
        lines += [f"DESCRIPTION:{text}", "END:VEVENT"]
    path = site.folder / "events.ics"
    path.write_text("\r\n".join([*lines, "END:VCALENDAR"]), encoding="utf-8")
    return {"type": "ical", "path": path.name}, cut(path)


def wikidump(site, events, stack):
    pages = (
        f"<page><title>P{key}</title><id>{key}</id><text>"
        + escape(f"{{{{Event|titel={title}|beginn={start}|info={text}}}}}")
        + "</text></page>"
        for key, title, start, text in events
    )
    path = site.folder / "dump.xml"
    path.write_text(f"<wiki>{''.join(pages)}</wiki>", encoding="utf-8")
    return {
        "type": "wikidump",
        "path": path.name,
        "events": {"template": "Event", "fields": FIELDS},
    }, cut(path)


def smw(site, events, stack):
    site.wiki = wiki = Wiki(sample=False)
    if not hasattr(site, "api"):

        async def handle(request):
            return await site.wiki.handle(request)

        site.api = stack.enter_context(serving(handle))
    wiki.types |= dict.fromkeys(("Titel", "Beginn", "Info"), "_txt")
    for key, title, start, text in events:
        values = {"Titel": [title], "Beginn": [start], "Info": [text]}
        wiki.put(f"P{key}", values=values, pageid=key)
    source = {"type": "smw", "api": f"{site.api}/api.php"}
    source["events"] = {"query": "[[Info::+]]", "fields": FIELDS}
    return source, lambda: setattr(wiki, "meddle", lambda *_: web.Response(status=403))


def json_file(site, events, stack):
    path = site.folder / "events.json"
    records = [dict(zip(("id", *FIELDS.values()), event, strict=True)) for event in events]
    path.write_text(json.dumps({"events": records}), encoding="utf-8")
    mapping = {"records": "events", "fields": FIELDS | {"id": "id"}}
    return {"type": "json", "path": path.name, "events": mapping}, cut(path)


def xml_file(site, events, stack):
    elements = (
        f'<event id="{key}"><TITEL>{escape(title)}</TITEL><Beginn>{start}</Beginn>'
        f"<Info>{escape(text)}</Info></event>"
        for key, title, start, text in events
    )
    path = site.folder / "events.xml"
    path.write_text(f"<events>{''.join(elements)}</events>", encoding="utf-8")
    mapping = {"records": "event", "fields": FIELDS | {"id": "@id"}}
    return {"type": "xml", "path": path.name, "events": mapping}, cut(path)


def schema_org(site, events, stack):
    keys = ("identifier", "name", "startDate", "description")
    nodes = [{"@type": "Event"} | dict(zip(keys, event, strict=True)) for event in events]
    path = site.folder / "events.jsonld"
    path.write_text(json.dumps(nodes), encoding="utf-8")
    return {"type": "schema_org", "path": path.name}, cut(path)


@pytest.fixture(params=[sql, table, ical, wikidump, smw, json_file, xml_file, schema_org])
def provide(request, site):
    """Makes these events the source's, and returns a function that breaks the source."""
    with ExitStack() as stack:

        def provide(events):
            site.settings["sources"]["museum"], spoil = request.param(site, events, stack)
            return spoil

        yield provide


EVENTS = [(n, f"Café & Co {n}", "2031-05-10 19:30", "1 < 2") for n in range(1, 11)]


def test_values_arrive_whole(site, provide):
    provide(EVENTS)
    assert site.run().exported == 10
    event = site.exported()["3"]
    assert event.findtext("name") == "Café & Co 3"
    assert (event.findtext("date/dateFrom"), event.findtext(".//timingFrom")) == (
        "2031-05-10",
        "19:30",
    )
    assert event.findtext(".//longDescription").startswith("1 &lt; 2")


def test_only_what_changed_is_redone(site, provide):
    provide(EVENTS)
    site.run()
    provide([(1, "Renamed", *EVENTS[0][2:]), *EVENTS[1:-1]])
    report = site.run()
    assert (
        report.sources[0].normalised,
        report.new.count,
        report.changed.count,
        report.gone.count,
    ) == (1, 0, 1, 1)


def test_a_bad_record_costs_only_itself(site, provide):
    provide([*EVENTS, (11, "Bad", "2031-02-30 19:30", "x")])
    report = site.run()
    assert (report.exit_code, report.exported) == (0, 10)
    assert [(one.id, one.title) for one in report.omitted] == [("11", "Bad")]
    assert causes_of(report.omitted)[0] in (causes.NO_START, causes.BAD_ROW)


def test_a_failure_deletes_nothing_even_when_forced(site, provide):
    spoil = provide(EVENTS)
    site.run()
    before = site.xml.read_bytes()
    spoil()
    report = site.run(force=True)
    assert (report.exit_code, report.sources[0].status, report.sources[0].upcoming) == (
        1,
        "failed",
        10,
    )
    assert site.xml.read_bytes() == before


def test_the_guard_holds_a_shrunken_source(site, provide):
    provide(EVENTS)
    site.run()
    provide(EVENTS[:2])
    report = site.run()
    assert (report.exit_code, report.exported) == (3, 10)


def test_normalising_again_needs_no_fetch(site, provide):
    spoil = provide(EVENTS)
    site.run()
    before = site.xml.read_bytes()
    spoil()
    report = site.run(offline=True)
    assert (report.exit_code, report.sources[0].normalised, report.changed.count) == (0, 10, 0)
    assert site.xml.read_bytes() == before
