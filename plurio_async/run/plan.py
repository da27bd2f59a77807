"""What a caller can ask of a run, checked before anything starts."""

import os
import runpy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from importlib import import_module
from inspect import iscoroutinefunction
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypedDict

from ..config import Config
from ..config.checks import check_names, pipe_file
from ..errors import ConfigError, describe, require, suggest
from ..model import Contact, Note, sentence
from ..outputs.contract import OutputSettings
from ..outputs.own import Output, OwnOutput
from ..pipes import place_aliases
from ..pipes.contacts import each, read_emails, read_phones, read_urls
from ..pipes.identity import resolve_aliases
from ..pipes.own import Pipe
from ..pipes.rules import Rules
from ..publish.guard import Judge
from ..sources.contract import SourceSettings
from ..sources.mapping import field_maps
from ..sources.own import OwnSource, Source
from ..support.fingerprint import fingerprint

if TYPE_CHECKING:
    import aiohttp


class Options(TypedDict, total=False):
    only: Sequence[str]
    dry_run: bool
    force: bool
    offline: bool
    now: datetime | None
    session: "aiohttp.ClientSession | None"
    sources: Mapping[str, Source]
    pipes: Sequence[Pipe]
    outputs: Mapping[str, Output]


class PlannedSource(NamedTuple):
    settings: SourceSettings
    rules: Rules
    fingerprint: int
    """Of all that decides what its rows become."""


@dataclass(frozen=True)
class Plan:
    config: Config
    options: Options
    now: datetime
    sources: dict[str, PlannedSource]
    """All of them, in order, including those that this run does not fetch."""
    fetched: list[str]
    pipes: tuple[Pipe, ...]
    outputs: dict[str, OutputSettings]
    publisher: Contact
    ahead: bool
    """Whether `now` is later than the clock."""

    def rules(self) -> dict[str, Rules]:
        return {name: source.rules for name, source in self.sources.items()}

    @property
    def judge(self) -> Judge:
        return Judge(self.config.guard, self.now, bool(self.options.get("force")), self.ahead)


class _LoadedPipe(NamedTuple):
    function: Pipe
    code: bytes
    """Changes whenever the function may have."""


def make_plan(config: Config, options: Options) -> Plan:
    """Raises ConfigError."""
    for key in options:
        if key not in Options.__annotations__:
            raise ConfigError(f'"{key}" is not an option. {suggest(key, Options.__annotations__)}')
    sources, outputs = _sources(config, options), _outputs(config, options)
    only = options.get("only") or list(sources)
    only = [only] if isinstance(only, str) else only
    named = {f"outputs.{name}.only_sources": own.only_sources for name, own in outputs.items()}
    for key, names in ({"only": only} | named).items():
        for name in names or ():
            if name not in sources:
                raise ConfigError(f'{key}: there is no source "{name}". {suggest(name, sources)}')
    place_aliases.resolved(config.aliases.places)
    pipes = _pipes(config, options)
    planned = {}
    for name, settings in sources.items():
        rules = _rules(name, settings, config)
        planned[name] = PlannedSource(settings, rules, fingerprint(rules, [p.code for p in pipes]))
    now = local_now(config, options.get("now"))
    return Plan(
        config,
        options,
        now,
        planned,
        [name for name in sources if name in only],
        tuple(pipe.function for pipe in pipes),
        outputs,
        _publisher(config),
        ahead=now > local_now(config),
    )


def _sources(config: Config, options: Options) -> dict[str, SourceSettings]:
    sources = dict(config.sources)
    for name, own in options.get("sources", {}).items():
        require(name not in sources, f"sources.{name}", "the configuration has this name already.")
        sources[name] = OwnSource.of(own, config.language)
    check_names(sources)
    require(sources, "sources", "there is none to harvest.")
    return sources


def _outputs(config: Config, options: Options) -> dict[str, OutputSettings]:
    outputs = dict(config.outputs)
    for name, own in options.get("outputs", {}).items():
        require(name not in outputs, f"outputs.{name}", "the configuration has this name already.")
        outputs[name] = OwnOutput(output=own)
        outputs[name].check(f"outputs.{name}")
    return outputs


def _pipes(config: Config, options: Options) -> list[_LoadedPipe]:
    pipes = [_load_pipe(name, config.folder) for name in config.pipes]
    # Nothing tells what a function object depends on, so its results are never reused.
    pipes += (_LoadedPipe(given, os.urandom(8)) for given in options.get("pipes", ()))
    for pipe in pipes:
        require(not iscoroutinefunction(pipe.function), "pipes", "a pipe must not be async.")
    return pipes


def _rules(name: str, source: SourceSettings, config: Config) -> Rules:
    return Rules(
        source=name,
        dialect=source.own_dialect(),
        maps=field_maps(source, config.language),
        id_from=source.events.id_from,
        event_id=source.event_id,
        place_id=source.place_id,
        authority=source.authority,
        additions=source.events.additions,
        aliases={
            "people": resolve_aliases("people", config.aliases.people),
            "organisations": resolve_aliases("organisations", config.aliases.organisations),
        },
        zone=source.timezone or config.timezone,
        published_zone=config.timezone,
        country=source.country or config.country,
        own_country=source.country,
        month_first=source.month_first,
        horizon_days=config.horizon_days,
    )


def local_now(config: Config, now: datetime | None = None) -> datetime:
    """A time without a zone is one in the configured zone."""
    if now is None:
        return datetime.now(config.timezone).replace(microsecond=0)
    return now.astimezone(config.timezone) if now.tzinfo else now.replace(tzinfo=config.timezone)


def _publisher(config: Config) -> Contact:
    notes: list[Note] = []
    readers: dict[str, Callable[[object], tuple[str, ...]]] = {
        "website": read_urls,
        "email": read_emails,
        "phone": lambda value: read_phones(value, config.country),
    }
    found = {}
    for key, read in readers.items():
        found[key] = each(read, getattr(config.publisher, key), "value", notes)
        if notes:
            raise ConfigError(f"publisher.{key}: {sentence(notes[0]).partition(';')[0]}.")
    return Contact(urls=found["website"], emails=found["email"], phones=found["phone"])


def _load_pipe(name: str, folder: Path) -> _LoadedPipe:
    """From "file.py:function" beside the configuration, or from "package.module:function"."""
    where, _, function = name.rpartition(":")
    require(where and function, "pipes", f'"{name}" is not of the form file.py:function.')
    file = pipe_file(name, folder)
    imported = b""
    try:
        if where.endswith(".py") or file.is_file():
            names = runpy.run_path(str(file))
        else:
            names = vars(import_module(where))
            file = Path(names["__file__"])
            imported = _as_first_read(file)
        code = imported + file.read_bytes()
    except Exception as error:
        raise ConfigError(f'pipes: "{name}" cannot be loaded: {describe(error)}') from error
    require(callable(names.get(function)), "pipes", f'{where} has no function "{function}".')
    return _LoadedPipe(names[function], name.encode() + code)


@cache
def _as_first_read(file: Path) -> bytes:
    """Python goes on running a module as it imported it, whatever becomes of the file."""
    return file.read_bytes()
