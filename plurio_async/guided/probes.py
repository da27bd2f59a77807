"""A first look at a source: its tables, with a sample of each column."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import aclosing, closing, suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import anyio

from ..config.settings import (
    CalendarSource,
    DumpSource,
    SourceSettings,
    SqlSource,
    TableSource,
    WikiSource,
)
from ..errors import SourceError
from ..http import Http
from ..sources.base import local_file, suffix
from ..sources.sql import connection_for, quoted
from ..threads import Threads
from ..values import Value, as_text, filled, several

SAMPLE = 200

# A wiki need not let us list its categories and properties, so the usual names are tried too.
_CATEGORIES = (
    "Event|Events|Veranstaltung|Termin|Événement|Évènement|Location|Locations|Venue|Place|Ort|Lieu"
)
_PROPERTIES = (
    "StartDate|EndDate|Start date|End date|Has start date|Has end date|Has date|Start|End|Beginn"
    "|Ende|Datum|Début|Fin|Has subtitle|Has description|Description|Beschreibung|Has location"
    "|Location|Has venue|Ort|Lieu|Has organizer|Has organiser|Veranstalter|Has speaker|Has cost"
    "|Has price|Preis|Prix|Is Event of Type|Has type of event|Has picture|Has image|Url"
    "|Has ticket url|Do Announce|Has address|Has street|Adresse|Has city|Ville|Stadt"
    "|Has postal code|PLZ|Has country"
)


@dataclass
class Table:
    name: str
    locator: dict[str, str]
    """The keys by which a section of the configuration finds it."""
    columns: dict[str, list[Value]]
    """The filled values among the first rows."""
    sql_name: str = ""


def joined(child: Table, reference: str, parent: Table, key: str) -> Table:
    """The parent's columns get its name as a prefix."""
    names = {f"{parent.name}_{name}": name for name in parent.columns if name != key}
    added = ", ".join(f"p.{quoted(name)} AS {quoted(alias)}" for alias, name in names.items())
    query = (
        f"SELECT * FROM (SELECT c.*, {added} FROM {child.sql_name} c "
        f"LEFT JOIN {parent.sql_name} p ON p.{quoted(key)} = c.{quoted(reference)}) j"
    )
    columns = child.columns | {alias: parent.columns[name] for alias, name in names.items()}
    return Table(child.name, {"query": query}, columns)


def _table(
    name: str, locator: dict[str, str], header: Sequence[str], rows: Iterable[Sequence[Value]]
) -> Table:
    columns: dict[str, list[Value]] = {title.strip(): [] for title in header if title.strip()}
    for row in rows:
        for title, value in zip(header, row, strict=False):
            columns.get(title.strip(), []).extend(several(value))
    return Table(name, locator, columns)


async def probe(settings: SourceSettings) -> list[Table]:
    async with aclosing(Http()) as http:
        if isinstance(settings, SqlSource):
            return await _database(settings)
        if isinstance(settings, WikiSource):
            return await _wiki(settings, http)
        assert isinstance(settings, TableSource | DumpSource | CalendarSource)
        async with local_file(settings.path, http, settings.timeout) as path:
            with Threads() as threads:
                if isinstance(settings, TableSource):
                    return await threads.run(_sheets, path, settings)
                if isinstance(settings, DumpSource):
                    return await threads.run(_templates, path, settings)
                return await threads.run(_calendar, path, settings)


async def _database(settings: SqlSource) -> list[Table]:
    tables = []
    with Threads() as threads:
        async with aclosing(connection_for(settings, threads, "UTC")) as db:
            await db.open()
            names = await db.tables()
        for name in names[:300]:
            # One that we may not read, or that takes too long, is passed over.
            async with aclosing(connection_for(settings, threads, "UTC")) as db:
                with suppress(SourceError), anyio.move_on_after(10):
                    await db.open()
                    header = await db.execute(query := f"SELECT * FROM {name}")
                    bare = name.rpartition(".")[2].strip('"`')
                    rows = await db.fetch(SAMPLE, tuple)
                    tables.append(
                        replace(_table(bare, {"query": query}, header, rows), sql_name=name)
                    )
    return tables


def _sheets(path: Path, settings: TableSource) -> list[Table]:
    from ..sources.table import HEADER_WITHIN, grids

    tables: dict[str, Table] = {}
    failure = None
    with closing(grids(path, settings.path, settings, None)) as candidates:
        for name, grid in candidates:
            try:
                rows = [cells for cells in islice(grid, SAMPLE) if isinstance(cells, list)]
            except SourceError as error:
                failure = error
                continue
            words = [
                sum(isinstance(c, str) and filled(c) for c in row) for row in rows[:HEADER_WITHIN]
            ]
            for at in [n for n, count in enumerate(words) if count >= max(words) * 0.7][:1]:
                header = list(map(as_text, rows[at]))
                table = _table(name, {"sheet": name} if name else {}, header, rows[at + 1 :])
                if name not in tables or len(table.columns) > len(tables[name].columns):
                    tables[name] = table  # of a text file's delimiters, the one that splits most
    if failure and not any(len(table.columns) > 1 for table in tables.values()):
        raise failure
    return list(tables.values())


def _calendar(path: Path, settings: CalendarSource) -> list[Table]:
    from ..sources.ical.components import components, properties

    found = (properties(c)[0] for c in components(path, settings.encoding) if c.name == "VEVENT")
    public = (event for event in islice(found, SAMPLE) if "CLASS" not in event)
    header = ("SUMMARY", "DTSTART", "LOCATION", "DESCRIPTION")
    rows = (
        [tuple(value for _, value in event.get(name, ())) for name in header] for event in public
    )
    return [_table("calendar", {}, header, rows)]


def _templates(path: Path, settings: DumpSource) -> list[Table]:
    from ..sources.wikidump.facts import read_facts, template_key
    from ..sources.wikidump.pages import Dump

    tables: dict[str, Table] = {}
    uses: Counter[str] = Counter()
    for page in Dump(path, suffix(settings.path)).pages():
        called = re.findall(r"\{\{\s*(\w[\w ]{0,60})\s*\|", page.text) if not page.namespace else []
        names = {template_key(name): name.strip() for name in called}
        uses.update(names.keys())
        if wanted := frozenset(key for key in names if uses[key] <= SAMPLE // 4):
            for key, arguments in read_facts(page.text, wanted).get("templates", ()):
                table = tables.setdefault(key, Table(names[key], {"template": names[key]}, {}))
                for name, values in arguments.items():
                    table.columns.setdefault(name, []).extend(filter(None, values))
    return list(tables.values())


async def _wiki(settings: WikiSource, http: Http) -> list[Table]:
    from ..sources.smw.api import Api, chunks, for_each
    from ..sources.smw.ask import ask
    from ..sources.smw.reader import plain_value
    from .vocabulary import TABLE_WORDS, says

    api = Api(settings, http)
    own = [
        name for name in await api.titles(14) if any(says(name, w) for w in TABLE_WORDS.values())
    ]
    declared = [name for name in await api.titles(102) if not re.search(r"[.|=\[\]#]", name)]
    names = list(dict.fromkeys([*declared[:400], *_PROPERTIES.split("|")]))

    async def sample(category: str) -> Table:
        table = Table(category, {"query": f"[[Category:{category}]]"}, {})
        for chunk in chunks(names, 50):
            if not (rows := (await ask(api, table.locator["query"], chunk, 50)).rows):
                break
            for number, name in enumerate(chunk):
                if values := [
                    plain_value(v) for row in rows for v in row["printouts"][f"p{number}"]
                ]:
                    table.columns[name] = values
        return table

    tables = await for_each(sample, list(dict.fromkeys([*_CATEGORIES.split("|"), *own[:20]])))
    return [table for table in tables if table.columns]
