"""From an address to a commented configuration for the data there."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import aclosing
from pathlib import Path
from typing import Any, NamedTuple, get_args, get_type_hints

import msgspec

from ...errors import SourceError
from ...sources.contract import SourceSettings
from ...sources.deadline import Deadline
from ...sources.downloads import Downloads
from ...sources.samples import Login, Origin, Probing, Table
from ...support.http import Http
from ...support.secrets import Location, Password, Secret, passwords_in, scrub, without_passwords
from ...support.threads import Threads
from .columns import MOST, columns_of
from .layout import SourceLayout, find_layout, is_promising
from .match import Match
from .matching import match_events
from .origin import look_at, sources_at
from .region import Region, doubt_other_currencies, find_region
from .writing import comment, head, outputs, proposed, section, toml_key, toml_value

_OF_DETAILS = ("query", "key", "monday")


class DraftedConfig(NamedTuple):
    text: str
    source: SourceSettings
    questions: list[str]
    """What the user must look into before publishing."""

    def variables(self) -> list[str]:
        """Those that stand for secrets."""
        shown = " ".join(map(_without_secret, _secrets(self.source).values()))
        return re.findall(r"(?<!\$)\$\{(PLURIO_\w+)\}", shown)

    def settings(self) -> dict[str, Any]:
        """What the text says, with the secrets back in their places."""
        settings = tomllib.loads(self.text)
        for key, secret in _secrets(self.source).items():
            settings["sources"][self.source.usual_name][key] = secret.replace("${", "$${")
        return settings


async def draft(
    typed: str,
    encoding: str | None = None,
    login: Login | None = None,
    localisations: Path | None = None,
) -> DraftedConfig:
    """By the first type of source that finds events there."""
    failures: list[Exception] = []
    with Threads() as thread:
        async with aclosing(Http()) as http:

            def probing() -> Probing:
                deadline = Deadline()
                downloads = Downloads(http, thread, deadline)
                return Probing(http, downloads, thread, deadline, is_promising)

            origin = await look_at(typed, encoding, login, probing())
            for name, settings in sources_at(origin):
                try:
                    tables = await _probe(settings, probing())
                    return _drafted(name, settings, tables, origin, localisations)
                except* SourceError as group:
                    failures.append(group)
    failure = failures[0]
    while isinstance(failure, ExceptionGroup):
        failure = failure.exceptions[0]
    raise failure


async def _probe(settings: SourceSettings, probing: Probing) -> list[Table]:
    async with probing.deadline.within(settings.patience()):
        tables = await settings.probe(probing)
    return tables  # noqa: RET504, since the deadline raises only when its block has ended


def _drafted(
    type_name: str,
    settings: SourceSettings,
    tables: list[Table],
    origin: Origin,
    localisations: Path | None,
) -> DraftedConfig:
    needs_mapping = "start" not in settings.mapped("events", {})
    layout = _mapped_layout(settings, tables) if needs_mapping else _given_layout(tables)
    region = find_region(layout, origin.text)
    doubt_other_currencies(layout, region)
    prefix = f"sources.{settings.usual_name}"
    lines = [*head(region), f"[{prefix}]", f'type = "{type_name}"', *_address(settings)]
    lines += (f"{key} = {toml_value(one)}" for key, one in layout.events.table.source_keys.items())
    lines += _regional(region, settings)
    if not needs_mapping:
        markup = {k: v for k, v in layout.events.settings.items() if k == "description_format"}
        bare = Match(layout.events.table, [], settings=markup, remarks=["It needs no mapping."])
        layout, tables = SourceLayout(bare), []
    lines += (*_sections(prefix, settings, layout, tables), *outputs(localisations), "")
    questions = [one.question for one in (region.timezone, region.month_first) if one]
    questions += (question for match in layout.matches() for question in match.questions)
    questions += _about_unread_events(layout, tables)
    return DraftedConfig("\n".join(lines), settings, list(filter(None, questions)))


def _about_unread_events(layout: SourceLayout, tables: list[Table]) -> Iterator[str]:
    """No run would report the events in another list or sheet."""
    own = layout.events.table
    for table in tables:
        shared = table.columns.keys() & own.columns.keys()
        is_used = any(match.table is table for match in layout.matches())
        if not is_used and len(shared) >= MOST * len(own.columns):
            yield f"{table.name} seems to hold events too, and is not read."


def _sections(
    prefix: str, settings: SourceSettings, layout: SourceLayout, tables: list[Table]
) -> Iterator[str]:
    yield from section(f"{prefix}.events", layout.events, _keys_of(settings, "events"))
    for name, match in layout.details.items():
        yield from section(f"{prefix}.events.details.{toml_key(name)}", match, _OF_DETAILS)
    for kind, match in layout.entries.items():
        yield from section(f"{prefix}.{kind}", match, _keys_of(settings, kind))
    queries = " ".join(str(match.settings.get("query", "")) for match in layout.matches())
    used = [match.table.name for match in layout.matches()]
    joined = [table.name for table in tables if table.sql_name and table.sql_name in queries]
    if others := [table.name for table in tables if table.name not in used + joined]:
        yield from ("", comment(f"Not used: {', '.join(others)}"))


def _mapped_layout(settings: SourceSettings, tables: list[Table]) -> SourceLayout:
    if layout := find_layout(tables, settings.dialect.has_pages):
        return layout
    seen = "; ".join(f"{t.name or 'the file'}: {', '.join(list(t.columns)[:40])}" for t in tables)
    raise SourceError(
        "No column clearly holds the dates of events, each with its day, month and year. "
        f"Found {seen[:2000] or 'nothing'}."
    )


def _given_layout(tables: list[Table]) -> SourceLayout:
    """Where the format says what is what, the sample only shows the region and the markup."""
    table = tables[0] if tables else Table("", {}, {})
    if not (any(table.columns.values()) or table.source_keys):
        raise SourceError("No events were found there.")
    match = Match(table, columns_of(table))
    match_events(match)
    return SourceLayout(match)


def _regional(region: Region, settings: SourceSettings) -> Iterator[str]:
    if region.times_are_utc:
        yield 'timezone = "UTC"  # as the name of the column of dates says'
    if region.country.is_sure:
        yield proposed("country", region.country._replace(why="of addresses that name none"))
    if region.month_first:
        sure = region.month_first.is_sure and not settings.dialect.has_pages
        yield proposed("month_first", region.month_first._replace(is_sure=sure))


def _keys_of(settings: SourceSettings, section: str) -> tuple[str, ...]:
    """Those that this type of source takes in that section."""
    declared = get_type_hints(type(settings))[section]
    keys: tuple[str, ...] = (get_args(declared) or [declared])[0].__struct_fields__
    return keys


def _secrets(settings: SourceSettings) -> dict[str, Secret]:
    values = msgspec.structs.asdict(settings)
    return {key: value for key, value in values.items() if isinstance(value, Secret)}


def _address(settings: SourceSettings) -> Iterator[str]:
    """The settings that `at` has given another value than the default."""
    for field in msgspec.structs.fields(settings):
        value = getattr(settings, field.name)
        if isinstance(value, Secret):
            yield f"{field.name} = {toml_value(_without_secret(value), expands=True)}"
        elif isinstance(value, str) and value != field.default:
            yield f"{field.name} = {toml_value(value)}"


def _without_secret(given: Secret) -> str:
    variable = "${PLURIO_PASSWORD}"
    if isinstance(given, Password):
        return variable
    text = without_passwords(given.replace("${", "$${"), variable)
    if isinstance(given, Location) and scrub(text, passwords_in(given)) != text:
        return "${PLURIO_URL}"  # the address itself is the secret
    return text
