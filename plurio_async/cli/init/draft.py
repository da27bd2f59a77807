"""Writing the demo, or a commented configuration for a user's own data."""

import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import aclosing
from itertools import product
from pathlib import Path
from typing import get_args, get_type_hints

import msgspec

from ...errors import ConfigError, SourceError
from ...model.values import as_text, printable
from ...sources import SOURCE_TYPES
from ...sources.contract import SourceSettings
from ...sources.deadline import Deadline
from ...sources.downloads import Downloads
from ...sources.fetching import suffix
from ...sources.samples import Origin, Probing, Table
from ...support.http import Http
from ...support.identifiers import quoted
from ...support.secrets import Location, Secret, passwords_in, scrub, without_passwords
from ...support.threads import Threads
from .matching import Match, match_source
from .vocabulary import DELETED, PRIVATE, TABLE_WORDS, WITHHELD, says

DEMO = Path(__file__).parent.parent.parent / "demo"
_DEMO_FILES = ("config.toml", "museum.db", "localisations.xml")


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


def source_at(typed: str, encoding: str) -> tuple[str, SourceSettings]:
    """The type of source, by the form of its address, and the settings that reach it."""
    location: Location | None = Location(re.sub("^webcal://", "https://", typed))
    if location is not None and not location.is_url:
        location = Location(Path(typed).absolute()) if os.path.isfile(typed) else None  # noqa: PTH113
    origin = Origin(typed, location, suffix(location) if location else "", encoding)
    for guess, name in product((False, True), SOURCE_TYPES.names):
        if settings := SOURCE_TYPES[name].at(origin, guess):
            return name, settings
    raise ConfigError("--from: expected a file, a URL, or an ODBC string with Driver= or DSN=.")


async def _probe(settings: SourceSettings) -> list[Table]:
    def promising(name: str) -> bool:
        return any(says(name, pattern) for pattern in TABLE_WORDS.values())

    with Threads() as thread:
        deadline = Deadline()
        async with aclosing(Http()) as http, deadline.within(settings.patience()):
            downloads = Downloads(http, thread, deadline)
            tables = await settings.probe(Probing(http, downloads, thread, deadline, promising))
    return tables


async def draft(type_name: str, settings: SourceSettings, localisations: Path | None) -> str:
    tables = await _probe(settings)
    prefix = f"sources.{settings.usual_name}"
    lines = [*_head(), f"[{prefix}]", f'type = "{type_name}"', *_address(settings)]
    if "start" in settings.mapped("events", {}):  # the format says what is what
        lines += ["", f"[{prefix}.events]  # a {settings.usual_name} needs no mapping"]
        for table in tables:
            lines += _format(
                [v for n in table.columns if says(n, "description") for v in table.columns[n]]
            )
            lines += (f"#   {name}: {_samples(table, name)}" for name in table.columns)
    elif matches := match_source(tables, settings.dialect.has_pages):
        for name, match in matches.items():
            lines += _section(f"{prefix}.{name}", match, _keys_of(settings, name))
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
    yield from ('timezone = "Europe/Luxembourg"', 'store = "private/plurio.db"', "", "[publisher]")
    yield from ('# name = "Our museum"', '# email = "info@example.org"', "")


def _keys_of(settings: SourceSettings, section: str) -> tuple[str, ...]:
    """Those that this type of source takes in that section."""
    declared = get_type_hints(type(settings))[section]
    keys: tuple[str, ...] = (get_args(declared) or [declared])[0].__struct_fields__
    return keys


def _address(settings: SourceSettings) -> Iterator[str]:
    """The settings that `at` has given another value than the default."""
    for field in msgspec.structs.fields(settings):
        value = getattr(settings, field.name)
        if isinstance(value, Secret):
            yield from _secret(field.name, value)
        elif isinstance(value, str) and value != field.default:
            yield f"{field.name} = {_toml(value)}"


def _secret(key: str, given: Secret) -> Iterator[str]:
    text = without_passwords(given, "${PLURIO_PASSWORD}")
    if scrub(text, passwords_in(given)) != text and isinstance(given, Location):
        text = "${PLURIO_URL}"  # the address itself is the secret
    for variable in re.findall(r"\$\{(PLURIO_\w+)\}", text):
        yield f"# Set the environment variable {variable}."
    yield f"{key} = {_toml(text)}"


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


def _section(prefix: str, match: Match, keys: tuple[str, ...]) -> Iterator[str]:
    table = match.table
    yield from ("", f"[{prefix}]")
    yield from _locator(match) if table.locator.keys() <= set(keys) else ()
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
