"""The `sql` source: one query per table, read to its end, on one connection."""

import sqlite3
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol

import anyio

from ..config.fields import Layout
from ..config.settings import SqlSource
from ..errors import SourceError
from ..store.db import Db
from ..threads import Threads
from ..values import Row, Value
from .base import FIRST_BATCH, Reader, Send, next_size

Pick = Callable[[Sequence[Value]], Row]


class Connection(Protocol):
    """Its methods raise SourceError, and stop the database's work when cancelled."""

    async def open(self) -> None: ...
    async def execute(self, query: str) -> list[str]:
        """Start a query and return its column names."""

    async def fetch(self, size: int, pick: Pick) -> list[Row]: ...
    async def tables(self) -> list[str]:
        """Tables and views, quoted for a query."""

    async def aclose(self) -> None: ...


def connection_for(settings: SqlSource, threads: Threads, zone: str) -> Connection:
    if not settings.is_odbc:
        return SqliteFile(Path(settings.connection), threads)
    from .odbc import OdbcConnection

    return OdbcConnection(settings, threads, zone)


class SqlReader(Reader):
    async def read(self, send: Send) -> None:
        settings = self.context.settings
        assert isinstance(settings, SqlSource)
        db = connection_for(settings, self.context.threads, self.context.config.timezone.key)
        try:
            await db.open()
            for layout in self.tables():
                await _stream(db, layout, settings.timeout, self.sink(layout.kind, send))
        finally:
            await db.aclose()


async def _stream(db: Connection, layout: Layout, limit: float, send: Send) -> None:
    """Only the time spent waiting for the database counts against the limit."""
    with anyio.move_on_after(limit) as scope:
        pick = layout.picker(await db.execute(layout.section.query or ""))
        size = FIRST_BATCH
        while rows := await db.fetch(size, pick):
            size = next_size(rows)
            left, scope.deadline = scope.deadline - anyio.current_time(), float("inf")
            await send(rows)
            scope.deadline = anyio.current_time() + left
        return
    raise SourceError(f"the {layout.kind} query was stopped at its timeout of {limit:g} s")


class SqliteFile:
    def __init__(self, path: Path, threads: Threads) -> None:
        self._path, self._threads = path, threads
        self._db: Db | None = None

    async def _run(self, work: Callable[[], Any]) -> Any:
        try:
            return await self._threads.run(work, interrupt=self._db.interrupt if self._db else None)
        except sqlite3.Error as error:
            raise SourceError(f"{self._path}: {error}") from error

    async def open(self) -> None:
        def connect() -> None:
            self._db = Db.read_only(self._path)
            self._db.text_factory = lambda data: data.decode("utf-8", "replace")
            self._cursor = self._db.execute("BEGIN")  # all tables from one moment

        await self._run(connect)

    async def execute(self, query: str) -> list[str]:
        await self._run(lambda: self._cursor.execute(query))
        return [column[0] for column in self._cursor.description or ()]

    async def fetch(self, size: int, pick: Pick) -> list[Row]:
        rows: list[Row] = await self._run(lambda: list(map(pick, self._cursor.fetchmany(size))))
        return rows

    async def tables(self) -> list[str]:
        await self.execute("""SELECT name FROM sqlite_schema
            WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite%'""")
        return [quoted(str(name)) for (name,) in await self.fetch(1000, tuple)]

    async def aclose(self) -> None:
        await self._threads.close_with(lambda: self._db.close() if self._db else None)


def quoted(name: str, mark: str = '"') -> str:
    return mark + name.replace(mark, mark * 2) + mark
