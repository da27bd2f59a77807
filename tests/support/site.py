"""A museum database and its configuration, in a temporary folder."""

import asyncio
import json
import re
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta

from lxml import etree

import plurio_async
from plurio_async.store import feed
from plurio_async.store.db import open_for_reading
from tests.support import ROOT, plurio

NOW = datetime(2031, 1, 1, 4)
ENDLESS = (
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM "
    "n) SELECT e.* FROM n CROSS JOIN events e WHERE i < 0"
)
LISTING = ROOT / "plurio_async" / "demo" / "localisations.xml"
FIELDS = [
    *("id", "title", "subtitle", "description", "start", "start_time", "end", "end_time"),
    *("recurrence", "cancelled", "published", "categories", "ages", "price", "place"),
    *("meeting_point", "organisers", "people", "url", "ticket_url", "email", "phone", "pictures"),
]
PLACE_FIELDS = ["id", "name", "plurio_id", "street", "number", "postcode", "city", "country"]
PEOPLE_FIELDS = ["id", "first_name", "last_name", "identifier", "email"]
TABLES = {"events": FIELDS, "places": PLACE_FIELDS, "people": PEOPLE_FIELDS}
DEFAULTS = {
    "events": {"title": "Atelier", "start": "2031-05-10", "published": 1, "place": 1},
    "places": {
        "name": "Haus",
        "street": "25, rue Münster",
        "postcode": "2160",
        "city": "Luxembourg",
    },
    "people": {},
}
ALL_OUTPUTS = {
    "ical": {"path": "out/agenda.ics"},
    "jsonld": {"path": "out/events.jsonld"},
    "html": {"path": "out/agenda.html"},
    "rpde": {"license": "https://example.org/licence"},
}


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(k)} = {toml(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


class Site:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(exist_ok=True)
        self.xml = folder / "out" / "plurio.xml"
        self.settings = {
            "store": "store/plurio.db",
            "publisher": {"name": "Musée", "email": "info@example.org"},
            "sources": {"museum": self.database("museum.db")},
            "outputs": {
                "plurio": {
                    "path": "out/plurio.xml",
                    "localisations": str(LISTING),
                    "common_place": {"name": "Musée", "plurio_id": 1001},
                    "category_ids": {"workshop": [449]},
                }
            },
        }
        self.source = self.settings["sources"]["museum"]
        self.plurio = self.settings["outputs"]["plurio"]

    def database(self, name):
        for table, columns in TABLES.items():
            self.sql(f"CREATE TABLE {table} ({', '.join(map(json.dumps, columns))})", file=name)
        self.add("places", file=name, id=1)
        return {"type": "sql", "connection": name} | {
            table: {"query": f"SELECT * FROM {table}", "fields": {c: c for c in columns}}
            for table, columns in TABLES.items()
        }

    def sql(self, statement, *rows, file="museum.db"):
        with closing(sqlite3.connect(self.folder / file)) as db, db:
            db.execute("PRAGMA synchronous = OFF")
            db.executemany(statement, rows) if rows else db.execute(statement)

    def add(self, table="events", *rows, file="museum.db", **values):
        columns = TABLES[table]
        full = [DEFAULTS[table] | values | row for row in rows or [{}]]
        assert all(row.keys() <= set(columns) for row in full)
        marks = ",".join("?" * len(columns))
        self.sql(
            f"INSERT INTO {table} VALUES ({marks})",
            *([r.get(c) for c in columns] for r in full),
            file=file,
        )

    def add_many(self, count, first=1, **values):
        self.add(
            "events",
            *({"id": n, "title": f"Event {n}"} for n in range(first, first + count)),
            **values,
        )

    def with_all_outputs(self):
        self.settings["outputs"] |= {name: dict(own) for name, own in ALL_OUTPUTS.items()}
        return self

    def config(self):
        return plurio_async.parse_config(self.settings, self.folder)

    async def harvest(self, **options):
        return await plurio_async.harvest(self.config(), **{"now": NOW} | options)

    def run(self, **options):
        return asyncio.run(self.harvest(**options))

    def events(self, now=NOW):
        """The normalised events in the store, by key."""

        async def read():
            return {e.key: e async for e in plurio_async.events(self.config(), now=now)}

        return asyncio.run(read())

    def one(self, **values):
        """Publish a single event, and return it with the report."""
        self.add(id=1, **values)
        report = self.run()
        assert report.exit_code == 0, report.problems()
        return self.events().get("1"), report

    def exported(self):
        root = etree.parse(self.xml)
        return {
            e.findtext("userspecific/entityId").partition("-event-")[2]: e
            for e in root.iter("event")
        }

    def public(self):
        """The published files, by their paths within out/."""
        out = self.folder / "out"
        files = (file for file in out.rglob("*") if file.is_file() and file.name != ".plurio-files")
        return {file.relative_to(out).as_posix(): file.read_bytes() for file in files}

    def calendar(self):
        """Each published id's SEQUENCE and SUMMARY."""
        text = (self.folder / "out" / "agenda.ics").read_text()
        found = re.findall(r"(?s)\nUID:([^~@]*).*?\nSEQUENCE:(\d+)\nSUMMARY:(.*?)\n", text)
        return {key: (int(number), title) for key, number, title in found}

    def feed(self, after=0):
        with closing(open_for_reading(self.config().store)) as store:
            return feed.page(store, "rpde", after, 100_000)

    def write_config(self):
        lines = (f"{key} = {toml(value)}\n" for key, value in self.settings.items())
        (self.folder / "config.toml").write_text("".join(lines), encoding="utf-8")

    def cli(self, *arguments, **options):
        self.write_config()
        return plurio(*arguments, cwd=self.folder, **options)


def night(number):
    return NOW + timedelta(number)


def unnumbered(content):
    """A calendar's SEQUENCE depends on the clock, and a page says when it was written."""
    return re.sub(rb'SEQUENCE:\d+|class="updated">[^<]*|data-made-on="\d+"', b"", content)


def causes(findings):
    return [one.cause for one in findings]
