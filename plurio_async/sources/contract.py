"""What a type of source provides: its settings and their checks, a reader, and a probe.

A source only fetches. It sends rows of native values, in the order of a field map's columns.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Annotated, ClassVar, Self
from zoneinfo import ZoneInfo

import msgspec

from ..model import Kind, Note
from ..model.values import Row, key_of, name_key
from ..pipes.fieldmap import FieldMap, Markup
from ..pipes.rules import Addition, Dialect
from ..support.http import Http
from ..support.packing import pack
from ..support.routes import origin
from ..support.secrets import Location, Password
from ..support.settings import Country, HeaderName, HeaderValue, Language, Seconds, Settings, Text
from ..support.spool import Spool
from ..support.threads import Threads
from ..support.workers import Workers
from .deadline import Deadline
from .downloads import Downloads
from .pictures import Pictures, PictureServer
from .samples import Origin, Probing, Table

Send = Callable[[list[Row]], Awaitable[None]]
ColumnNames = Text | list[Text]
Constant = str | int | float | bool
Mapped = dict[str, list[str]]
"""The names of the columns of each field."""

FIRST_BATCH = 32


class Section(Settings, kw_only=True, frozen=True):
    """One kind of record. A type of source adds the keys that say where it keeps them."""

    fields: dict[str, ColumnNames | dict[Language, ColumnNames]] = msgspec.field(
        default_factory=dict
    )
    description_format: Markup | None = None
    separator: Text | None = None


class EventSection(Section, kw_only=True, frozen=True):
    id_from: Annotated[list[Text], msgspec.Meta(min_length=1)] | None = None
    additions: list[Addition] = msgspec.field(default_factory=list)
    defaults: dict[str, Constant | list[Constant]] = msgspec.field(default_factory=dict)
    only: dict[Text, Constant | list[Constant]] = msgspec.field(default_factory=dict)


class SourceSettings(Settings, kw_only=True, frozen=True):
    """`[sources.NAME]`. A type of source is a subclass, which needs only `reader`."""

    events: EventSection = msgspec.field(default_factory=EventSection)
    places: Section | None = None
    people: Section | None = None
    organisations: Section | None = None
    pictures: Pictures | None = None
    language: Language | None = None
    timezone: ZoneInfo | None = None
    country: Country | None = None
    month_first: bool | None = None
    user_agent: HeaderValue | None = None
    authority: Text | None = None
    mail_to: Text | list[Text] | None = None
    event_id: Text = "{source}-event-{id}"
    place_id: Text = "{source}-place-{id}"

    dialect: ClassVar[Dialect] = Dialect()
    usual_name: ClassVar[str] = "source"
    """What `plurio init` calls it."""
    locating_keys: ClassVar[str] = "the settings"
    """What `plurio check` asks the user to look at if it fails."""

    def reader(self, context: "Context") -> "Reader":
        """Called off the event loop, so it may import libraries."""
        raise NotImplementedError

    def patience(self) -> float:
        """The seconds for which the source may keep a run waiting, all told."""
        return math.inf

    def own_dialect(self) -> Dialect:
        """The type's, unless the settings change it."""
        return self.dialect

    def mapped(self, kind: Kind, configured: Mapped) -> Mapped:
        """The configured fields, with those for which this type supplies columns itself."""
        return configured

    def in_any_language(self, kind: Kind) -> Mapped:
        """Columns that it supplies for fields with languages. Each text names its own."""
        return {}

    def checked(self, key: str, folder: Path) -> Self:
        """Raise ConfigError for what types cannot express. Relative paths start at `folder`."""
        return self

    def files(self) -> Iterator[str]:
        """What it reads, which no output may replace."""
        return iter(())

    @classmethod
    def at(cls, address: Origin, guess: bool) -> Self | None:
        """For `plurio init`: settings for an address of this type.

        A type is sure of content that has its format. Then each is asked again, to `guess` from the
        name. They are tried in that order, until one finds events.
        """
        return None

    async def probe(self, probing: Probing) -> list[Table]:
        """For `plurio init`: the tables that it has, with a sample of each column."""
        return []

    def sections(self) -> dict[Kind, Section]:
        kinds: tuple[Kind, ...] = ("events", "places", "people", "organisations")
        return {kind: section for kind in kinds if (section := getattr(self, kind))}


class FileSource(SourceSettings, kw_only=True, frozen=True):
    """A source that is a file, or the URL of one."""

    path: Location
    timeout: Seconds = 300
    headers: dict[HeaderName, Password] = msgspec.field(default_factory=dict)

    locating_keys = "`path`"

    def patience(self) -> float:
        return self.timeout

    def files(self) -> Iterator[str]:
        yield self.path

    def headers_for(self, url: str) -> dict[str, Password]:
        """They may hold a key, which no other origin is to see."""
        with suppress(ValueError):
            if self.path.is_url and origin(url) == origin(self.path):
                return self.headers
        return {}


@dataclass
class Context:
    """What a run gives a reader."""

    maps: dict[Kind, FieldMap]
    zone: ZoneInfo
    http: Http
    downloads: Downloads
    deadline: Deadline
    """Wrap each wait for the source in its `waiting`."""
    thread: Threads
    """The source's one thread, for all its blocking work."""
    workers: Workers
    scanned: Callable[[int], None]
    """Reports progress through a file whose events come only later."""
    was_published: bool
    """Whether an earlier run has left events of this source, which a gap would delete."""
    notes: list[Note] = field(default_factory=list)
    """On the source as a whole."""


class Reader(ABC):
    """One reading of one source."""

    def __init__(self, settings: SourceSettings, context: Context) -> None:
        self.settings, self.context = settings, context
        self.spool = Spool()
        self._pictures = PictureServer(settings.pictures, context.http, context.notes)

    @abstractmethod
    async def read(self, send: Send) -> None:
        """Send every current event row, or raise: only a clean end permits deletions."""

    async def look_up(self, kind: Kind, keys: Sequence[str]) -> dict[str, list[Row]]:
        """The rows for each key that has any. By default, from what `sink` set aside."""
        if kind == "pictures":
            return await self._pictures.look_up(keys)
        return await self.context.thread.run(self._kept, kind, keys)

    async def aclose(self) -> None:
        await self.context.thread.close_with(self.spool.close)

    def tables(self) -> list[FieldMap]:
        """In reading order: what events refer to comes first."""
        return sorted(self.context.maps.values(), key=lambda table: table.kind == "events")

    def sink(self, kind: Kind, send: Send) -> Send:
        """Where rows of this kind go: events onward, and the rest aside for lookups."""
        if kind == "events":
            return send
        return lambda rows: self.context.thread.run(self._keep, kind, rows)

    async def pump(self, rows: Iterator[Row], send: Send) -> None:
        """Run a blocking iterator in the source's thread, and send its rows in batches."""
        size = FIRST_BATCH
        while batch := await self.context.thread.run(list, islice(rows, size)):
            size = next_size(batch)
            await send(batch)

    def _keep(self, kind: Kind, rows: list[Row]) -> None:
        key = self._key_of(kind)
        self.spool.add((f"{kind} {name_key(key(row))}", row) for row in rows)

    def _key_of(self, kind: Kind) -> Callable[[Row], str]:
        getters = self.context.maps[kind].getters
        if get := getters.get("id") or getters.get("name"):
            return lambda row: key_of(get(row))
        names = [getters[name] for name in ("first_name", "last_name") if name in getters]
        return lambda row: " ".join(key_of(name(row)) for name in names)

    def _kept(self, kind: Kind, keys: Sequence[str]) -> dict[str, list[Row]]:
        """Keys match in any letter case, as in SQL Server, but an exact match wins."""
        folded = {key: f"{kind} {name_key(key)}" for key in keys}
        kept, key_of_row = self.spool.get(list(folded.values())), self._key_of(kind)
        found = {key: kept[fold] for key, fold in folded.items() if fold in kept}
        for key, rows in found.items():
            if len(rows) > 1:
                found[key] = [row for row in rows if key_of_row(row) == key] or rows
        return found


def next_size(batch: Sequence[Row]) -> int:
    """Rows for up to 2 MB, so that long descriptions do not raise the memory in use."""
    sample = batch[:: len(batch) // 16 + 1]
    fitting = min(len(batch) * 8, 2**21 * len(sample) // len(pack(sample)))
    return 1 << min(max(fitting.bit_length() - 1, 1), 9)  # few sizes, so statements are reused
