"""One query for each table, read to its end, on one connection."""

import re
from collections.abc import Iterator
from contextlib import aclosing, suppress
from functools import partial
from pathlib import Path
from typing import Self

import anyio
import msgspec

from ...errors import SourceError, require
from ...model import Kind
from ...model.values import decoded
from ...pipes.fieldmap import FieldMap
from ...pipes.rules import Dialect
from ...support.secrets import Secret
from ...support.settings import Seconds
from ...support.threads import Threads
from ..contract import (
    FIRST_BATCH,
    Context,
    EventSection,
    Mapped,
    Reader,
    Section,
    Send,
    SourceSettings,
    next_size,
)
from ..mapping import PROBLEM
from ..samples import SAMPLE, Origin, Probing, Table, sampled
from .connection import Connection, SqliteFile


class SqlSection(Section, kw_only=True, frozen=True):
    query: str = ""


class SqlEvents(EventSection, kw_only=True, frozen=True):
    query: str = ""


class SqlSource(SourceSettings, kw_only=True, frozen=True):
    connection: Secret
    timeout: Seconds = 300
    events: SqlEvents = msgspec.field(default_factory=SqlEvents)
    places: SqlSection | None = None
    people: SqlSection | None = None
    organisations: SqlSection | None = None

    dialect = Dialect(midnight_is_a_day=True)
    usual_name = "database"
    locating_keys = "`connection` and the queries"

    def reader(self, context: Context) -> Reader:
        return SqlReader(self, context)

    def patience(self) -> float:
        return self.timeout

    def mapped(self, kind: Kind, configured: Mapped) -> Mapped:
        return configured | {"problem": [PROBLEM]} if _is_odbc(self.connection) else configured

    def checked(self, key: str, folder: Path) -> Self:
        for kind in self.sections():
            require(getattr(self, kind).query, f"{key}.{kind}.query", "this key is required.")
        if _is_odbc(self.connection):
            return self
        require(
            not re.search(r"://|=.*;|(?i:pwd|password)\s*=", self.connection),
            f"{key}.connection",
            "expected a SQLite file, or an ODBC connection string with Driver= or DSN=.",
        )
        file = folder / Path(self.connection).expanduser()
        return msgspec.structs.replace(self, connection=Secret(file))

    def files(self) -> Iterator[str]:
        if not _is_odbc(self.connection):
            yield self.connection

    @classmethod
    def at(cls, address: Origin, guess: bool) -> Self | None:
        if _is_odbc(address.typed):
            return cls(connection=Secret(address.typed))
        if guess and address.location and not address.location.is_url:
            return cls(connection=Secret(address.location))
        return None

    async def probe(self, probing: Probing) -> list[Table]:
        async with aclosing(self.connect(probing.thread, "UTC")) as db:
            with probing.deadline.waiting("connecting"):
                await db.open()
                names = await db.tables()
        tables = []
        for name in names[:300]:
            # One that we may not read, or that takes too long, is passed over.
            async with aclosing(self.connect(probing.thread, "UTC")) as db:
                with suppress(SourceError), anyio.move_on_after(10):
                    tables.append(await _sample(db, name))
        return tables

    def connect(self, thread: Threads, zone: str) -> Connection:
        if not _is_odbc(self.connection):
            return SqliteFile(Path(self.connection), thread)
        from .odbc import OdbcConnection

        return OdbcConnection(self.connection, self.timeout, thread, zone)


def _is_odbc(connection: str) -> bool:
    return bool(re.search(r"(?i)(^|;)\s*(driver|dsn|filedsn)\s*=", connection))


async def _sample(db: Connection, name: str) -> Table:
    await db.open()
    query = f"SELECT * FROM {name}"
    header = [name for name in await db.execute(query) if name != PROBLEM]
    rows = map(decoded, await db.fetch(SAMPLE, tuple))
    table = sampled(name.rpartition(".")[2].strip('"`'), {"query": query}, header, rows)
    table.sql_name = name
    return table


class SqlReader(Reader):
    settings: SqlSource

    async def read(self, send: Send) -> None:
        settings, context = self.settings, self.context
        async with aclosing(settings.connect(context.thread, context.zone.key)) as db:
            with context.deadline.waiting("connecting"):
                await db.open()
            for table in self.tables():
                await self._stream(db, table, self.sink(table.kind, send))

    async def _stream(self, db: Connection, table: FieldMap, send: Send) -> None:
        waiting = partial(self.context.deadline.waiting, f"the {table.kind} query")
        with waiting():
            pick = table.picker(await db.execute(getattr(self.settings, table.kind).query))
        size = FIRST_BATCH
        while True:
            with waiting():
                rows = await db.fetch(size, pick)
            if not rows:
                return
            size = next_size(rows)
            await send(rows)
