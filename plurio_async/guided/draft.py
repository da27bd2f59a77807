"""Writing the demo, or a commented configuration for a user's own data."""

import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from ..config.secrets import Location, Secret, passwords_in, scrub, without_passwords
from ..config.settings import (
    SOURCE_TYPES,
    CalendarSource,
    DumpSource,
    SourceSettings,
    SqlSource,
    TableSource,
    WikiSource,
)
from ..errors import ConfigError, SourceError
from ..sources.base import suffix
from ..sources.sql import quoted
from ..values import as_text, printable
from .matching import Match, match_source
from .probes import Table, probe
from .vocabulary import DELETED, PRIVATE, WITHHELD, says

DEMO = Path(__file__).parent.parent / "demo"
_DEMO_FILES = ("config.toml", "museum.db", "localisations.xml")
_NAMES = {
    "sql": "database",
    "smw": "wiki",
    "wikidump": "wiki",
    "table": "sheet",
    "ical": "calendar",
}


def refuse_existing(folder: Path, *names: str) -> None:
    for name in names:
        if (folder / name).exists():
            raise ConfigError(
                f"{folder / name} exists, and is not overwritten. Choose another folder."
            )


def write_demo(folder: Path) -> None:
    refuse_existing(folder, *_DEMO_FILES)
    folder.mkdir(parents=True, exist_ok=True)
    for name in _DEMO_FILES:
        shutil.copyfile(DEMO / name, folder / name)


def source_settings(source: str, encoding: str) -> SourceSettings:
    """The type of source, by the form of its address."""
    if (database := SqlSource(connection=Secret(source))).is_odbc:
        return database
    location = Location(re.sub("^webcal://", "https://", source))
    if not location.is_url:
        if not Path(source).is_file():
            raise ConfigError(
                "--from: expected a file, a URL, or an ODBC string with Driver= or DSN=."
            )
        location = Location(Path(source).absolute())
    ending = suffix(location)
    if location.is_url and ending == "php":
        return WikiSource(api=location)
    if ending in ("ics", "ical") or source.startswith("webcal://"):
        return CalendarSource(path=location, encoding=encoding)
    if ending in ("xml", "gz", "bz2"):
        return DumpSource(path=location)
    if location.is_url or ending in ("csv", "tsv", "txt", "xlsx", "xlsm", "xls", "ods"):
        return TableSource(path=location, encoding=encoding)
    return SqlSource(connection=Secret(location))


async def draft(settings: SourceSettings, localisations: Path | None) -> str:
    tables = await probe(settings)
    kind = next(name for name, known in SOURCE_TYPES.items() if known is type(settings))
    prefix = f"sources.{_NAMES[kind]}"
    lines = [*_head(), f"[{prefix}]", f'type = "{kind}"', *_address(settings)]
    if isinstance(settings, CalendarSource):
        lines += ["", f"[{prefix}.events]  # a calendar needs no mapping"]
        lines += _format(tables[0].columns["DESCRIPTION"])
        lines += (f"#   {name}: {_samples(tables[0], name)}" for name in tables[0].columns)
    elif matches := match_source(tables, settings.is_wiki):
        for name, match in matches.items():
            lines += _section(f"{prefix}.{name}", match, name == "events" or kind != "smw")
        used = [match.table for match in matches.values()]
        if others := [table.name for table in tables if table not in used]:
            lines += ["", _comment(f"Not used: {', '.join(others)}")]
    else:
        seen = "; ".join(
            f"{table.name or 'the file'}: {', '.join(table.columns)}" for table in tables
        )
        raise SourceError(
            f"Nothing there has a title and dates that can be "
            f"recognised. Found {seen or 'nothing'}."
        )
    return "\n".join([*lines, *_outputs(localisations), ""])


def _toml(text: str) -> str:
    text = text.replace("${", "$${").replace("$${PLURIO_", "${PLURIO_")
    literal = re.search(r'["\\]', text) and "'" not in text and text.isprintable()
    return f"'{text}'" if literal else json.dumps(text, ensure_ascii=False)


def _comment(text: str) -> str:
    return f"# {printable(text)}"


def _head() -> Iterator[str]:
    yield "# Drafted from a look at the data. Lines that start with # are guesses or options."
    yield "# `plurio check` shows what this would publish."
    yield from ('timezone = "Europe/Luxembourg"', 'store = "out/plurio.db"', "", "[publisher]")
    yield from ('# name = "Our museum"', '# email = "info@example.org"', "")


def _address(settings: SourceSettings) -> Iterator[str]:
    key = next(key for key in ("connection", "api", "path") if hasattr(settings, key))
    given = getattr(settings, key)
    text = without_passwords(given, "${PLURIO_PASSWORD}")
    if scrub(text, passwords_in(given)) != text and isinstance(given, Location):
        text = "${PLURIO_URL}"  # the address itself is the secret
    for variable in re.findall(r"\$\{(PLURIO_\w+)\}", text):
        yield f"# Set the environment variable {variable}."
    yield f"{key} = {_toml(text)}"
    if (encoding := getattr(settings, "encoding", "utf-8-sig")) != "utf-8-sig":
        yield f"encoding = {_toml(encoding)}"


def _samples(table: Table, column: str) -> str:
    if says(column, PRIVATE):
        return "not shown"
    texts = dict.fromkeys(" ".join(as_text(value)[:200].split()) for value in table.columns[column])
    shown = (text if len(text) <= 28 else f"{text[:27]}…" for text in list(texts)[:3])
    return printable(" | ".join(shown)) or "empty so far"


def _format(descriptions: list[object]) -> Iterator[str]:
    tagged = sum(bool(re.search(r"</(p|div|a|b|strong|li)>|<br", as_text(d))) for d in descriptions)
    if tagged:
        yield "# " * (tagged <= len(descriptions) / 2) + 'description_format = "html"'


def _locator(match: Match) -> Iterator[str]:
    """Rows marked as private, as drafts or as deleted must not go out by default."""
    table, conditions = match.table, []
    for column in match.free_columns():
        flags = all(
            as_text(value) in ("0", "1", "-1", "true", "false") for value in table.columns[column]
        )
        if says(column, WITHHELD) or says(column, DELETED):
            yield _comment(f"Check that rows marked in {column} are kept out.")
            if says(column, r"\b(at|on|am|le|date)\b"):
                conditions.append(f"{quoted(column)} IS NULL")
            elif flags:
                conditions.append(f"COALESCE(CAST({quoted(column)} AS INTEGER), 0) = 0")
    for key, value in table.locator.items():
        where = conditions and value.startswith("SELECT")
        yield f"{key} = {_toml(value + ' WHERE ' + ' AND '.join(conditions) if where else value)}"


def _section(prefix: str, match: Match, locate: bool) -> Iterator[str]:
    table = match.table
    yield from ("", f"[{prefix}]")
    yield from _locator(match) if locate else ()
    yield from _format([v for name in match.descriptions.values() for v in table.columns[name]])
    yield from ("", f"[{prefix}.fields]")
    order = list(table.columns).index
    for name, column in sorted(match.sure.items(), key=lambda pair: order(pair[1])):
        yield f"{name} = {_toml(column)}  # {_samples(table, column)}"
    for language, column in match.descriptions.items():
        yield (
            f"description.{language} = {_toml(column)}  # check "
            f"the language: {_samples(table, column)}"
        )
    for name, column in match.unsure:
        yield _comment(f"{name} = {_toml(column)}  # {_samples(table, column)}")
    for column in match.free_columns():
        yield _comment(f"? = {_toml(column)}  # {_samples(table, column)}")


def _outputs(localisations: Path | None) -> Iterator[str]:
    for name, file in (
        ("html", "agenda.html"),
        ("ical", "agenda.ics"),
        ("jsonld", "events.jsonld"),
    ):
        yield from ("", f"[outputs.{name}]", f'path = "out/{file}"')
    yield ""
    if not localisations:
        yield "# The plurio.net file needs the portal's listing of towns."
    off = "" if localisations else "# "
    yield from (f"{off}[outputs.plurio]", f'{off}path = "out/plurio.xml"')
    listing = str(localisations.absolute()) if localisations else "localisations.xml"
    yield f"{off}localisations = {_toml(listing)}"
    yield '# common_place = { name = "Our museum", plurio_id = 1001 }  # for events with no address'
    yield "# category_ids = { workshop = [449] }"
