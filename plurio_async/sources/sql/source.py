"""A database as a type of source: the checks of its settings, its reader and its probe."""

import re
from collections.abc import Iterator
from contextlib import aclosing, suppress
from pathlib import Path
from typing import Self

import anyio
import msgspec

from ...errors import SourceError, require
from ...model import Kind
from ...model.values import decoded
from ...pipes.rules import Dialect
from ...support.secrets import Secret
from ...support.threads import Threads
from ..contract import (
    Context,
    Mapped,
    Reader,
)
from ..mapping import PROBLEM, REMARKS
from ..samples import SAMPLE, Origin, Probing, Table, sampled
from .connection import Connection, SqliteFile
from .detail_fields import added_columns, check_details
from .reader import SqlReader
from .settings import SqlSettings


class SqlSource(SqlSettings, kw_only=True, frozen=True):
    dialect = Dialect(midnight_is_a_day=True)
    usual_name = "database"
    locating_keys = "`connection` and the queries"

    def reader(self, context: Context) -> Reader:
        return SqlReader(self, context, self.connect(context.thread, context.zone.key))

    def patience(self) -> float:
        return self.timeout

    def own_dialect(self) -> Dialect:
        return msgspec.structs.replace(self.dialect, rows_are_whole=bool(self.events.details))

    def mapped(self, kind: Kind, configured: Mapped) -> Mapped:
        mapped = (
            configured | {"problem": [PROBLEM]} if _is_odbc(self.connection) else {**configured}
        )
        if kind == "events" and self.events.details:
            mapped["remarks"] = [REMARKS]
            for field, columns in added_columns(self.events.details, translated=False).items():
                mapped[field] = [*columns, *configured.get(field, ())]
        return mapped

    def in_any_language(self, kind: Kind) -> Mapped:
        return added_columns(self.events.details, translated=True) if kind == "events" else {}

    def checked(self, key: str, folder: Path) -> Self:
        for kind in self.sections():
            require(getattr(self, kind).query, f"{key}.{kind}.query", "this key is required.")
        check_details(f"{key}.events", self.events)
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
        is_a_file = address.location and not address.location.is_url
        if is_a_file and address.head.startswith(b"SQLite format 3\0"):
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
                    tables[-1].references = await db.references(tables[-1].name)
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
