"""One wiki, read through its API and from its dump."""

from plurio_async.report.explain import event_facts
from tests.support.servers import serving
from tests.support.site import NOW, Site

from .server import Wiki

TYPES = {"StartDate": "_dat", "EndDate": "_dat", "Subtitle": "_txt", "Description": "_txt"}
WHEN = {"start": ["StartDate", "start"], "end": ["EndDate", "end"]}


def raw(text, zone=0):
    """The wiki's own form of "2031-06-10 17:00"."""
    day, _, clock = text.partition(" ")
    numbers = [*day.split("-"), *(clock.split(":") if clock else ())]
    return "/".join(["1", *(str(int(n)) for n in numbers), *([f"0/{zone}"] if clock else [])])


class Both:
    def __init__(self, folder, language="en"):
        self.wiki = Wiki(sample=False, language=language)
        self.wiki.types |= TYPES
        self.site = Site(folder)
        self.site.settings["outputs"] = {"jsonld": {"path": "out/events.jsonld"}}
        self.fields = dict(WHEN)
        self.source = {}
        self.now = NOW

    def put(self, title, text, start=(), end=(), **values):
        """A page is put into the category Event. Dates are as `raw` takes them, or in that form."""
        for name, dates in (("StartDate", start), ("EndDate", end)):
            listed = [dates] if isinstance(dates, str) else dates
            values[name] = [one if "/" in one else raw(one) for one in listed]
        if "#" not in title:
            text += "\n[[Category:Event]]"
            values.setdefault("Category", ["Event"])
        self.wiki.put(title, text, values)

    def by_api(self, query="[[Category:Event]]", **events):
        with serving(self.wiki.handle) as address:
            return self._read("smw", {"api": f"{address}/w/api.php"}, events | {"query": query})

    def by_dump(self, **events):
        (self.site.folder / "dump.xml").write_bytes(self.wiki.dump())
        events = {"category": "Event", "template": "Event"} | events
        return self._read("wikidump", {"path": "dump.xml"}, events)

    def read(self, **events):
        """What both give, which must be the same. `events` are the API source's settings."""
        by_dump, by_api = self.by_dump(), self.by_api(**events)
        assert by_api == by_dump
        return by_api

    def _read(self, kind, where, events):
        source = {"type": kind, "events": events | {"fields": self.fields}} | where | self.source
        self.site.settings |= {"sources": {"wiki": source}, "store": f"store/{kind}.db"}
        self.report = self.site.run(force=True, now=self.now)
        assert self.report.sources[0].error is None
        self.events = self.site.events(self.now)
        left_out = {finding.id for finding in self.report.omitted}
        return {key: event_facts(e) for key, e in self.events.items() if key not in left_out}

    def omitted(self):
        return [finding.reason for finding in self.report.omitted]

    def notes(self):
        return [finding.reason for finding in self.report.notes]


def dates_of(events):
    """Of the only event, without the year 2031."""
    assert len(events) <= 1
    return next((one["dates"].replace("2031-", "") for one in events.values()), None)
