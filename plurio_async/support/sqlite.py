"""SQLite, as the store, the spools and the SQL source use it."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any
from weakref import WeakSet

import msgspec

from .stopping import checkpoint


class Db(sqlite3.Connection):
    """Closes its cursors with itself. One left unread after a cancel would keep its locks."""

    def __init__(self, database: str | Path, **options: Any) -> None:
        super().__init__(database, isolation_level=None, check_same_thread=False, **options)
        self._cursors = WeakSet[sqlite3.Cursor]()

    @classmethod
    def read_only(cls, path: Path) -> "Db":
        return cls(f"{path.absolute().as_uri()}?mode=ro", uri=True)

    def execute(self, sql: str, parameters: Any = (), /) -> sqlite3.Cursor:
        self._cursors.add(cursor := self.cursor())
        return cursor.execute(sql, parameters)

    def close(self) -> None:
        while self._cursors:
            self._cursors.pop().close()
        super().close()


def scalar(db: Db, sql: str, parameters: Any = ()) -> Any:
    row = db.execute(sql, parameters).fetchone()
    return row and row[0]


def insert(db: Db, statement: str, rows: Iterable[Sequence[object]]) -> None:
    """Many rows a statement. `executemany` would wait for the GIL again after each row.

    In a transaction that is undone on any error, say `INSERT OR FAIL`. SQLite then keeps no journal
    to undo the one statement.
    """
    remaining = iter(rows)
    while chunk := list(islice(remaining, 128)):
        marks = ",".join([f"({','.join('?' * len(chunk[0]))})"] * len(chunk))
        db.execute(f"{statement} VALUES {marks}", tuple(chain.from_iterable(chunk)))


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def stream(cursor: sqlite3.Cursor) -> Iterator[Any]:
    """The rows of a long query. Cancelling ends them."""

    def some() -> list[Any]:
        checkpoint()
        return cursor.fetchmany(100)

    return chain.from_iterable(iter(some, []))
