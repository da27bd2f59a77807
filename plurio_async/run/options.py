"""What a caller can ask of a run, checked before anything starts."""

import os
import runpy
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from importlib import import_module
from inspect import iscoroutinefunction
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeAlias, TypedDict

import msgspec

from ..config import Config
from ..config.checks import check_names, pipe_file, require
from ..config.settings import SourceSettings
from ..errors import ConfigError, describe, suggest
from ..model import Contact, Event, Note
from ..pipes.contacts import each, read_emails, read_phones, read_urls
from ..pipes.identity import resolve_aliases
from ..pipes.rules import Rules
from ..sources.own import Source as Source
from ..sources.own import settings_for
from ..store.packing import digest

if TYPE_CHECKING:
    import aiohttp

Pipe: TypeAlias = Callable[[Event], Event | None]
"""Changes its event or returns another, and raises Omit to leave it out."""


class Output(Protocol):
    def write(self, events: Iterator[Event]) -> None:
        """Take every published event that has not ended. Runs in a worker thread."""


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


@dataclass(frozen=True)
class Plan:
    config: Config
    options: Options
    now: datetime
    sources: dict[str, SourceSettings]
    """All of them, in order, including those that this run does not fetch."""
    fetched: list[str]
    pipes: tuple[Pipe, ...]
    publisher: Contact
    code: bytes
    """Changes whenever the code that normalises does."""

    def rules(self, name: str) -> Rules:
        config, settings = self.config, self.sources[name]
        return Rules(
            name,
            settings,
            config.language,
            config.timezone,
            self.now.date(),
            config.horizon_days,
            config.country,
            config.aliases,
            self.pipes,
            config.passwords if self.pipes else (),
        )

    def fingerprint(self, name: str) -> int:
        """Of the settings and the code that decide what a source's rows become."""
        config, source = self.config, self.sources[name]
        events = msgspec.structs.replace(source.events, query=None, path=None)
        settings = (type(source).__name__, name, events, source.event_id, source.language)
        shared = (config.timezone.key, config.language, config.country, config.horizon_days)
        return digest(msgspec.json.encode((settings, shared, bool(source.places))) + self.code)


def make_plan(config: Config, options: Options) -> Plan:
    """Raises ConfigError."""
    for key in options.keys() - Options.__annotations__.keys():
        raise ConfigError(f'"{key}" is not an option. {suggest(key, Options.__annotations__)}')
    sources = dict(config.sources)
    for name in options.get("sources", {}):
        require(name not in sources, f"sources.{name}", "the configuration has this name already.")
        sources[name] = settings_for(config.language)
    check_names(sources)
    for name, own in options.get("outputs", {}).items():
        require(not iscoroutinefunction(own.write), f"outputs.{name}", "`write` must not be async.")
        taken = name in config.outputs.__struct_fields__
        require(not taken, f"outputs.{name}", "a built-in output has this name.")
    require(sources, "sources", "there is none to harvest.")
    only = options.get("only") or list(sources)
    only = [only] if isinstance(only, str) else only
    named = {"only": only} | {
        f"outputs.{name}.only_sources": output.only_sources or ()
        for name, output in config.outputs.configured().items()
    }
    for key, names in named.items():
        for name in names:
            if name not in sources:
                raise ConfigError(f'{key}: there is no source "{name}". {suggest(name, sources)}')
    resolve_aliases("people", config.aliases.people)
    resolve_aliases("organisations", config.aliases.organisations)
    loaded = [_load_pipe(name, config.folder) for name in config.pipes]
    given = tuple(options.get("pipes", ()))
    for pipe in (*(pipe for pipe, _ in loaded), *given):
        require(not iscoroutinefunction(pipe), "pipes", "a pipe must not be async.")
    # Nothing tells what a function object depends on, so its results are never reused.
    code = _own_code() + b"".join(code for _, code in loaded) + os.urandom(8 if given else 0)
    return Plan(
        config,
        options,
        local_now(config, options.get("now")),
        sources,
        [name for name in sources if name in only],
        (*(pipe for pipe, _ in loaded), *given),
        _publisher(config),
        code,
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
    found = []
    for key, read in readers.items():
        found.append(each(read, getattr(config.publisher, key), "value", notes))
        for note in notes:
            raise ConfigError(f"publisher.{key}: {note.reason.partition(';')[0]}.")
    return Contact(*found)


@cache
def _own_code() -> bytes:
    package = Path(__file__).parent.parent
    folders = (package, package / "pipes", package / "config", package / "run", package / "store")
    files = sorted(file for folder in folders for file in folder.glob("*.py"))
    return str(digest(b"".join(file.read_bytes() for file in files))).encode()


def _load_pipe(name: str, folder: Path) -> tuple[Pipe, bytes]:
    """From "file.py:function" beside the configuration, or from "package.module:function"."""
    where, _, function = name.rpartition(":")
    require(where and function, "pipes", f'"{name}" is not of the form file.py:function.')
    file = pipe_file(name, folder)
    try:
        if where.endswith(".py") or file.is_file():
            names = runpy.run_path(str(file))
        else:
            names = vars(import_module(where))
            file = Path(names["__file__"])
        code = file.read_bytes()
    except Exception as error:
        raise ConfigError(f'pipes: "{name}" cannot be loaded: {describe(error)}') from error
    require(callable(names.get(function)), "pipes", f'{where} has no function "{function}".')
    return names[function], name.encode() + code
