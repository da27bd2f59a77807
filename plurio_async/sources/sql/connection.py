"""What the SQL source needs of a database, and a SQLite file that gives it."""

import sqlite3
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol

from ...errors import SourceError
from ...model.values import Row, Value, as_text
from ...support.identifiers import quoted
from ...support.sqlite import Db
from ...support.threads import Threads
from ..samples import DeclaredKey

CLOSING = 0.5
"""Seconds after which a connection that does not close is left behind."""

Pick = Callable[[Sequence[Value]], Row]


class Connection(Protocol):
    """Its methods raise SourceError, and stop the database's work when cancelled."""

    async def open(self) -> None: ...
    async def execute(self, query: str) -> list[str]:
        """Start a query and return its column names.

        Over ODBC the last is `PROBLEM`, which says why a picked cell could not be read.
        """

    async def fetch(self, size: int, pick: Pick) -> list[Row]:
        """Give the same `pick` until the next query."""

    async def tables(self) -> list[str]:
        """Tables and views, quoted for a query."""

    async def references(self, table: str) -> dict[str, DeclaredKey]:
        """The foreign keys of one column that a table declares."""

    async def aclose(self) -> None: ...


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
            self._db.text_factory = bytes  # decoding is half the cost of reading a row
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
        return [quoted(as_text(name)) for (name,) in await self.fetch(1000, tuple)]

    async def references(self, table: str) -> dict[str, DeclaredKey]:
        await self.execute(f"""SELECT "from", "table",
                coalesce("to", (SELECT name FROM pragma_table_info("table") WHERE pk))
            FROM pragma_foreign_key_list({quoted(table, "'")}) GROUP BY id HAVING count(*) = 1""")
        rows = [list(map(as_text, row)) for row in await self.fetch(1000, tuple)]
        return {column: DeclaredKey(parent, key) for column, parent, key in rows}

    async def aclose(self) -> None:
        await self._threads.close_with(lambda: self._db.close() if self._db else None, CLOSING)
