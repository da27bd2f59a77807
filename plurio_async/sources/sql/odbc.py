"""ODBC through aioodbc, with what each driver needs to give right values and to stop."""

import re
import struct
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from typing import Any, TypeVar

import anyio
import anyio.lowlevel

from ...errors import SourceError
from ...model.values import Row
from ...support.identifiers import quoted
from ...support.threads import Threads, interruptible
from .connection import CLOSING, Pick

T = TypeVar("T")

_DATETIMEOFFSET = -155
_LOGIN_SECONDS = 20
_PACKAGES = (
    "On Debian or Ubuntu, install tdsodbc for SQL Server, odbc-postgresql for PostgreSQL "
    "or libsqliteodbc for SQLite."
)


def connection_string(given: str, data_sources: dict[str, str]) -> str:
    """Adds the keywords without which a driver gives wrong values. Those given stay."""
    keywords = {
        key.strip().lower(): value.strip().strip("{}")
        for key, value in re.findall(r"([^=;]+)=(\s*\{[^}]*\}|[^;]*)", given)
    }
    driver = (keywords.get("driver") or data_sources.get(keywords.get("dsn", ""), "")).lower()
    needed = {}
    if re.search("postgres|psql", driver):
        needed = {"UseDeclareFetch": "1", "Fetch": "2000", "BoolsAsChar": "0"}
    elif "sqlite" in driver:
        needed = {"NoCreat": "1", "BigInt": "1"}
    elif "for sql server" not in driver and re.fullmatch(
        "yes|true|1|mandatory|strict", keywords.get("encrypt", "").lower()
    ):
        needed = {"Encryption": "require"}  # FreeTDS 1.3 ignores Encrypt and logs in without TLS
    added = "".join(f";{k}={v}" for k, v in needed.items() if k.lower() not in keywords)
    return given.rstrip("; ") + added


def _datetimeoffset(data: bytes | None) -> datetime | None:
    if data is None:
        return None
    *when, _, hours, minutes = struct.unpack("<6hI2h", data)
    return datetime(*when).replace(tzinfo=timezone(timedelta(hours=hours, minutes=minutes)))


def _decoder(encoding: str) -> Callable[[bytes | None], str | None]:
    return lambda data: None if data is None else data.decode(encoding, "replace")


class OdbcConnection:
    def __init__(self, given: str, timeout: float, threads: Threads, zone: str) -> None:
        self._given, self._timeout = given, timeout
        self._threads, self._zone = threads, zone
        self._canceller = Threads()
        self._db: Any = None
        self._cursor: Any = None

    async def _call(self, work: Awaitable[T]) -> T:
        import pyodbc

        def cancel() -> None:
            # Cancelling the task would leave the query running. This call blocks on the network.
            if self._cursor is not None:
                self._canceller.executor.submit(self._cursor._impl.cancel)

        try:
            return await interruptible(work, cancel)
        except (pyodbc.Error, UnicodeError) as error:
            text = " ".join(str(error.args[-1]).split())
            if re.search("IM002|Can't open lib", str(error)):
                installed = ", ".join(pyodbc.drivers()) or "none"
                text += (
                    f". The driver or DSN is missing; installed drivers: {installed}. {_PACKAGES}"
                )
        raise SourceError(text)  # out here, since the driver's own error may quote a password

    async def open(self) -> None:
        try:
            await self._threads.run(__import__, "aioodbc")
        except ImportError as error:
            raise SourceError(
                f"ODBC is not available ({error}). Install unixODBC: the package unixodbc on "
                f"Debian, Ubuntu or Homebrew. {_PACKAGES}"
            ) from None
        await self._call(self._connect())

    async def _connect(self) -> None:
        import aioodbc
        import pyodbc

        self._db = await aioodbc.connect(
            dsn=connection_string(self._given, pyodbc.dataSources()),
            timeout=max(1, min(_LOGIN_SECONDS, round(self._timeout))),
            executor=self._threads.executor,
        )
        self._cursor = await self._db.cursor()
        product = await self._db.getinfo(pyodbc.SQL_DBMS_NAME)
        if "SQL Server" in product:
            await self._db.add_output_converter(_DATETIMEOFFSET, _datetimeoffset)
            for wide in (pyodbc.SQL_WCHAR, pyodbc.SQL_WVARCHAR, pyodbc.SQL_WLONGVARCHAR):
                await self._db.add_output_converter(wide, _decoder("utf-16-le"))
            await self._cursor.execute("SET NOCOUNT ON; SET TEXTSIZE 2147483647")
        elif "PostgreSQL" in product:
            # The driver drops the offset of a timestamptz, so it must be in our zone.
            await self._cursor.execute(f"SET TIME ZONE {quoted(self._zone, chr(39))}")
            await self._cursor.execute("SET default_transaction_read_only = on")
            await self._db.commit()  # so that the next transaction starts with it
        elif "SQLite" in product:
            # As stored: the driver would drop offsets, and blank out what it cannot parse.
            for dated in (pyodbc.SQL_TYPE_DATE, pyodbc.SQL_TYPE_TIME, pyodbc.SQL_TYPE_TIMESTAMP):
                await self._db.add_output_converter(dated, _decoder("utf-8"))

    async def execute(self, query: str) -> list[str]:
        await self._call(self._cursor.execute(query))
        while self._cursor.description is None:  # a row count may come ahead of the rows
            if not await self._call(self._cursor.nextset()):
                raise SourceError("the query returns no rows")
        return [column[0] for column in self._cursor.description]

    async def fetch(self, size: int, pick: Pick) -> list[Row]:
        return list(map(pick, await self._call(self._cursor.fetchmany(size))))

    async def tables(self) -> list[str]:
        import pyodbc

        mark = await self._call(self._db.getinfo(pyodbc.SQL_IDENTIFIER_QUOTE_CHAR))
        await self._call(self._cursor.tables())
        return [
            ".".join(quoted(str(part), mark) for part in (schema, name) if part)
            for _, schema, name, kind, *_ in await self.fetch(5000, tuple)
            if kind in ("TABLE", "VIEW")
            and str(schema).lower() not in ("sys", "information_schema", "pg_catalog")
        ]

    async def aclose(self) -> None:
        async def close() -> None:
            import pyodbc

            for resource in (self._cursor, self._db):  # closing rolls back
                with suppress(pyodbc.Error):
                    await (
                        resource.close() if resource is not None else anyio.lowlevel.checkpoint()
                    )

        with self._canceller, anyio.move_on_after(CLOSING, shield=True):
            if self._db is not None:
                await close()
