"""Made-up inputs, unlike the museum generator's: the product is not tuned to them."""

import csv
import json
import random
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from datetime import date, timedelta
from html import escape
from pathlib import Path

from lxml import etree

from tests.support.site import toml

from .measure import SHARED

COLUMNS = (
    *("id", "title", "start", "start_time", "recurrence", "description", "price", "url", "phone"),
    *("categories", "people", "place", "place_street", "place_postcode", "place_city"),
)
SHAPES = (
    "plain",
    "long descriptions",
    "all values distinct",
    "a place per event",
    "many recurrences",
)
PLURIO_OUTPUT = {
    "path": "out/plurio.xml",
    "localisations": str(SHARED / "plurio/localisations-luxembourg.xml"),
}


def configure(folder: Path, source: object, outputs: object, **more: object) -> Path:
    settings = {"store": "out/plurio.db", "sources": {"s": source}, "outputs": outputs} | more
    (path := folder / "config.toml").write_text(
        "".join(f"{k} = {toml(v)}\n" for k, v in settings.items())
    )
    return path


def _words(chance: random.Random, count: int) -> str:
    return " ".join(f"wörd{chance.randrange(9999)}" for _ in range(count))


def rows(shape: str, count: int) -> Iterator[tuple[object, ...]]:
    chance = random.Random(7)
    text = _words(chance, 3000)
    for n in range(count):
        distinct = shape == "all values distinct"
        day = date(2040, 1, 1) + timedelta(n % 14_000 if distinct else n % 300)
        place = n if distinct or shape == "a place per event" else n % 40
        yield (
            n,
            f"{_words(chance, 3)} {n}",
            f"{day.day} {day:%B %Y}" if distinct else str(day),
            f"{n // 60 % 12 + 6}h{n % 60:02}-20h{n // 720 % 60:02}" if distinct else "19:00",
            "FREQ=WEEKLY;COUNT=52" if shape == "many recurrences" else None,
            f"{n} {text}" if shape == "long descriptions" else _words(chance, 40),
            f"Adults {n / 100 + 1:.2f} €, children 2 €" if distinct else "5",
            f"example.org/{n}" if distinct else None,
            f"+352 26{n:06}" if distinct else None,
            f"kind {n if distinct else n % 5}",
            f"Person {n if distinct else n % 30}",
            f"Hall {place}",
            f"{place % 200 + 1}, rue des Exemples",
            2160,
            "Luxembourg",
        )


def write_sql(path: Path, shape: str, count: int) -> dict[str, object]:
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(f"CREATE TABLE t ({', '.join(COLUMNS)})")
        db.executemany(f"INSERT INTO t VALUES ({','.join('?' * len(COLUMNS))})", rows(shape, count))
    events = {"query": "SELECT * FROM t", "fields": {name: name for name in COLUMNS}}
    return {"type": "sql", "connection": str(path), "events": events}


def write_table(path: Path, count: int) -> dict[str, object]:
    lines = [COLUMNS, *rows("plain", count)]
    if path.suffix == ".xlsx":
        import openpyxl

        sheet = (book := openpyxl.Workbook(write_only=True)).create_sheet()
        for line in lines:
            sheet.append(line)
        book.save(path)
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=";").writerows(lines)
    return {"type": "table", "path": str(path), "events": {"fields": {n: n for n in COLUMNS}}}


def write_json(path: Path, count: int) -> dict[str, object]:
    records = [dict(zip(COLUMNS, row, strict=True)) for row in rows("plain", count)]
    path.write_text(json.dumps({"events": records}, ensure_ascii=False), encoding="utf-8")
    events = {"records": "events", "fields": {name: name for name in COLUMNS}}
    return {"type": "json", "path": str(path), "events": events}


def write_xml(path: Path, count: int) -> dict[str, object]:
    root = etree.Element("events")
    for row in rows("plain", count):
        event = etree.SubElement(root, "event")
        for name, value in zip(COLUMNS, row, strict=True):
            etree.SubElement(event, name).text = None if value is None else str(value)
    path.write_bytes(etree.tostring(root, encoding="utf-8"))
    events = {"records": "event", "fields": {name: name for name in COLUMNS}}
    return {"type": "xml", "path": str(path), "events": events}


def write_schema_org(path: Path, count: int) -> dict[str, object]:
    nodes = []
    for key, title, day, _, _, text, *_, place, street, code, city in rows("plain", count):
        address = {"streetAddress": street, "postalCode": str(code), "addressLocality": city}
        node = {"@type": "Event", "identifier": key, "name": title, "description": text}
        node["startDate"] = f"{day}T19:00"
        node["location"] = {"@type": "Place", "name": place, "address": address}
        nodes.append(node)
    path.write_text(json.dumps(nodes, ensure_ascii=False), encoding="utf-8")
    return {"type": "schema_org", "path": str(path)}


def write_calendar(path: Path, count: int) -> dict[str, object]:
    with path.open("w", encoding="utf-8", newline="\r\n") as file:
        file.write("BEGIN:VCALENDAR\n")
        for key, title, day, _, _, text, *_, place, street, code, city in rows("plain", count):
            file.write(
                f"BEGIN:VEVENT\nUID:{key}\nSUMMARY:{title}\nDESCRIPTION:{text}\n"
                f"DTSTART;TZID=Europe/Luxembourg:{str(day).replace('-', '')}T190000\n"
                f"DURATION:PT2H\nLOCATION:{place}, {street}, {code} {city}\nEND:VEVENT\n"
            )
        file.write("END:VCALENDAR\n")
    return {"type": "ical", "path": str(path)}


def write_dump(path: Path, megabytes: float) -> int:
    """Pages of about 2 kB, of which one in twenty is an event. Returns how many are."""
    chance, count = random.Random(7), int(megabytes * 1e6 / 2050)

    def prose(sentences: int) -> str:
        return " ".join(
            f"{_words(chance, 9)} '''{_words(chance, 1)}''' "
            f"[[{_words(chance, 2)}|{_words(chance, 1)}]]"
            f" [https://example.org/{chance.randrange(999)} {_words(chance, 2)}]."
            for _ in range(sentences)
        )

    essays = [
        f"== Notes ==\n{{{{Infobox|a={n}}}}}\n{prose(10)}\n[[Category:Essay]]" for n in range(500)
    ]
    with path.open("w", encoding="utf-8") as file:
        file.write('<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">\n')
        for n in range(1, count + 1):
            text = essays[n % 500]
            if n <= 19:
                text = "{{Location|address=25, rue Münster|city=2160, Luxembourg}}"
            elif n % 20 == 0:
                day = date(2040, 1, 1) + timedelta(n % 301)
                text = (
                    f"{{{{Event\n|start={day} 19:00\n|announce=yes"
                    f"\n|location=Page {n % 19 + 1}\n|description={prose(3)}\n}}}}\n{prose(7)}"
                )
            file.write(
                f"<page><title>Page {n}</title><ns>0</ns><id>{n}</id><revision><id>{n}</id>"
                f"<timestamp>2027-01-01T00:00:00Z</timestamp><text>{escape(text, quote=False)}"
                "</text></revision></page>\n"
            )
        file.write("</mediawiki>\n")
    return count // 20
