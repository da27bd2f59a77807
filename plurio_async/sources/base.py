"""What all sources share."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from ..config import Config
from ..config.fields import Layout
from ..config.secrets import Location
from ..config.settings import SourceSettings
from ..errors import SourceError
from ..http import Http, HttpError
from ..model import Kind, Note
from ..store.packing import pack_raw
from ..store.spool import Spool
from ..threads import Threads
from ..values import Row, key_of, name_key
from .pictures import PictureServer

T = TypeVar("T")
Send = Callable[[list[Row]], Awaitable[None]]

FIRST_BATCH = 32
LARGEST_DOWNLOAD = 2 * 2**30


@dataclass
class Context:
    name: str
    settings: SourceSettings
    layouts: dict[Kind, Layout]
    config: Config
    http: Http
    threads: Threads
    """The source's one thread, for all its blocking work."""
    scanned: Callable[[int], None] = lambda _: None
    """Reports progress through a file whose events come only later."""
    notes: list[Note] = field(default_factory=list)


class Reader(ABC):
    def __init__(self, context: Context) -> None:
        self.context = context
        self.spool = Spool()
        self._pictures = PictureServer(context.settings.pictures, context.http, context.notes)

    @abstractmethod
    async def read(self, send: Send) -> None:
        """Send every current event row, or raise: only a clean end permits deletions."""

    async def look_up(self, kind: Kind, keys: Sequence[str]) -> dict[str, list[Row]]:
        """The rows for each key that has any. By default, from what `keep` set aside."""
        if kind == "pictures":
            return await self._pictures.look_up(keys)
        return await self.context.threads.run(self._kept, kind, keys)

    async def aclose(self) -> None:
        await self.context.threads.close_with(self.spool.close)

    def keep(self, kind: Kind, rows: list[Row]) -> None:
        """Set a table of places, people or organisations aside for lookups."""
        key = self._key_of(kind)
        self.spool.add((f"{kind} {name_key(key(row))}", row) for row in rows)

    def _key_of(self, kind: Kind) -> Callable[[Row], str]:
        getters = self.context.layouts[kind].getters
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

    def sink(self, kind: Kind, send: Send) -> Send:
        """Where rows of this kind go: events onward, and the rest aside."""
        if kind == "events":
            return send
        return lambda rows: self.context.threads.run(self.keep, kind, rows)

    def tables(self) -> list[Layout]:
        """In reading order: what events refer to comes first."""
        return sorted(self.context.layouts.values(), key=lambda layout: layout.kind == "events")

    async def pump(self, rows: Iterator[Row], send: Send) -> None:
        """Run a blocking iterator in the source's thread, and send its rows in batches."""
        size = FIRST_BATCH
        while batch := await self.context.threads.run(list, islice(rows, size)):
            size = next_size(batch)
            await send(batch)


def next_size(batch: Sequence[Row]) -> int:
    """Rows for up to 2 MB, so that long descriptions do not raise the memory in use."""
    sample = batch[:: len(batch) // 16 + 1]
    fitting = min(len(batch) * 8, 2**21 * len(sample) // len(pack_raw(sample)))
    return 1 << min(max(fitting.bit_length() - 1, 1), 10)  # few sizes, so statements are reused


@asynccontextmanager
async def local_file(location: Location, http: Http, timeout: float) -> AsyncIterator[Path]:
    """The file itself, or a temporary copy of what a URL serves."""
    if not location.is_url:
        yield Path(location)
        return
    with TemporaryDirectory(prefix="plurio-") as folder:
        path = Path(folder, "download")
        try:
            with path.open("wb") as file:
                answer = await http.request(
                    "GET", str(location), timeout=timeout, into=file, largest=LARGEST_DOWNLOAD
                )
        except HttpError as error:
            raise SourceError(f"{location.shown}: {error}") from None
        if answer.status != 200:
            raise SourceError(f"{location.shown}: HTTP {answer.status}")
        yield path


def suffix(location: Location) -> str:
    name = location.partition("?")[0] if location.is_url else location
    return name.rpartition(".")[2].lower()


@contextmanager
def decoding(encoding: str, line: Callable[[], int]) -> Iterator[None]:
    """Turns bytes that do not fit the encoding into a message that names the setting."""
    try:
        yield
    except UnicodeError as error:
        # The decoder reads ahead, so the lines in its buffer count too.
        ahead = (
            error.object[: error.start].count(10) if isinstance(error, UnicodeDecodeError) else 0
        )
        raise SourceError(
            f"line {line() + ahead} is not {encoding.removesuffix('-sig')} text. Set `encoding` "
            'to that of the file, such as "cp1252" or "utf-16", or save it as UTF-8.'
        ) from None
