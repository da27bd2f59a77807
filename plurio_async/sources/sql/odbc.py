"""A connection through aioodbc, whose work stops when it is cancelled."""

import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar
from zoneinfo import ZoneInfo

import anyio

from ...errors import SourceError
from ...model.values import Row
from ...support.identifiers import quoted
from ...support.threads import Threads, interruptible
from ..mapping import PROBLEM
from ..samples import DeclaredKey
from .connection import CLOSING, Pick
from .drivers import connection_string
from .native import Result

if TYPE_CHECKING:  # they need pyodbc, whose absence `open` explains
    from .databases import Database
    from .rows import RowReader

T = TypeVar("T")

_LOGIN_SECONDS = 20
_PACKAGES = (
    "On Debian or Ubuntu, install tdsodbc for SQL Server, odbc-postgresql for PostgreSQL, "
    "odbc-mariadb for MariaDB or libsqliteodbc for SQLite."
)


class OdbcConnection:
    def __init__(self, given: str, timeout: float, threads: Threads, zone: str) -> None:
        self._given, self._timeout = given, timeout
        self._threads, self._zone = threads, ZoneInfo(zone)
        self._canceller = Threads()
        self._db: Any = None
        self._cursor: Any = None
        self._database: Database | None = None
        self._result: Result | None = None
        self._rows: RowReader | None = None

    def _cancel(self) -> None:
        """Cancelling the task would leave the query running. This call blocks on the network."""
        if self._database is not None and not self._canceller.executor.busy:
            self._canceller.executor.submit(self._database.cancel)

    async def _call(self, work: Awaitable[T]) -> T:
        import pyodbc

        try:
            return await interruptible(work, self._cancel)
        except (pyodbc.Error, UnicodeError) as error:
            text = " ".join(str(error.args[-1]).split())
            if re.search("IM002|Can't open lib", str(error)):
                installed = ", ".join(pyodbc.drivers()) or "none"
                text += (
                    f". The driver or DSN is missing; installed drivers: {installed}. {_PACKAGES}"
                )
        raise SourceError(text)  # out here, since the driver's own error may quote a password

    async def _in_thread(self, work: Callable[[], T]) -> T:
        return await self._call(self._threads.run(work))

    async def open(self) -> None:
        try:
            await self._threads.run(__import__, "aioodbc")
        except ImportError as error:
            raise SourceError(
                f"ODBC is not available ({error}). Install unixODBC: the package unixodbc on "
                f"Debian, Ubuntu or Homebrew. {_PACKAGES}"
            ) from None
        await self._call(self._connect(await self._threads.run(connection_string, self._given)))

    async def _connect(self, complete: str) -> None:
        import aioodbc
        import pyodbc

        from .databases import Session, database_for

        self._db = await aioodbc.connect(
            dsn=complete,
            timeout=max(1, min(_LOGIN_SECONDS, round(self._timeout))),
            executor=self._threads.executor,
        )
        self._cursor = await self._db.cursor()
        product = await self._db.getinfo(pyodbc.SQL_DBMS_NAME)
        session = Session(self._cursor._impl.connection, self._cursor._impl, complete)
        self._database = database_for(product, session, self._zone)
        await self._threads.run(self._database.prepare)

    async def execute(self, query: str) -> list[str]:
        self._result = await self._in_thread(lambda: Result(self._cursor._impl, query))
        self._rows = None
        return [*(column.name for column in self._result.columns), PROBLEM]

    async def fetch(self, size: int, pick: Pick) -> list[Row]:
        from .rows import RowReader

        def read() -> list[Row]:
            assert self._database and self._result
            self._rows = self._rows or RowReader(self._database, self._result, pick)
            return self._rows.read(size)

        return await self._in_thread(read)

    async def tables(self) -> list[str]:
        import pyodbc

        mark = await self._call(self._db.getinfo(pyodbc.SQL_IDENTIFIER_QUOTE_CHAR))
        await self._call(self._cursor.tables())
        return [
            ".".join(quoted(str(part), mark) for part in (schema, name) if part)
            for _, schema, name, kind, *_ in await self._call(self._cursor.fetchmany(5000))
            if kind in ("TABLE", "VIEW")
            and str(schema).lower() not in ("sys", "information_schema", "pg_catalog")
        ]

    async def references(self, table: str) -> dict[str, DeclaredKey]:
        await self._call(self._cursor.foreignKeys(foreignTable=table))
        rows = await self._call(self._cursor.fetchmany(1000))
        # ODBC fixes the order of these columns, and drivers differ in their names.
        keys = [(str(row[7]), DeclaredKey(str(row[2]), str(row[3])), row[8]) for row in rows]
        composite = {key.table for _, key, position in keys if position > 1}
        return {column: key for column, key, _ in keys if key.table not in composite}

    async def aclose(self) -> None:
        with self._canceller, anyio.move_on_after(CLOSING, shield=True):
            if self._db is not None:
                await self._close()

    async def _close(self) -> None:
        import pyodbc

        # Closing queues behind this, on the source's one thread.
        self._threads.executor.submit(self._let_cancelling_end)
        for resource in filter(None, (self._cursor, self._db)):  # closing rolls back
            with suppress(pyodbc.Error):
                await resource.close()

    def _let_cancelling_end(self) -> None:
        """Microsoft's driver crashes the process if a statement is freed while it is cancelled."""
        self._canceller.executor.shutdown(wait=True)
