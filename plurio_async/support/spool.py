"""Rows set aside in a temporary file, so that memory stays flat."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from .packing import pack_each, unpack
from .sqlite import Db, as_json, insert


class Spool:
    """A multimap from text to rows."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._db = Db("")
        self._db.executescript("""
            PRAGMA journal_mode = OFF;
            CREATE TABLE spool (key TEXT, row BLOB);
            CREATE INDEX by_key ON spool (key);
            BEGIN;
        """)

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def add(self, pairs: Iterable[tuple[str, object]]) -> None:
        listed = list(pairs)
        packed = pack_each(row for _, row in listed)
        rows = zip((key for key, _ in listed), packed, strict=True)
        with self._lock:
            insert(self._db, "INSERT OR FAIL INTO spool", rows)

    def get(self, keys: Sequence[str]) -> dict[str, list[Any]]:
        with self._lock:
            rows = self._db.execute(
                "SELECT key, row FROM spool WHERE key IN (SELECT value FROM json_each(?))",
                (as_json(keys),),
            ).fetchall()
        found: dict[str, list[Any]] = {}
        for key, raw in rows:
            found.setdefault(key, []).append(unpack(raw))
        return found

    def rows(self, key: str) -> list[Any]:
        """As they were added."""
        with self._lock:
            found = self._db.execute("SELECT row FROM spool WHERE key = ? ORDER BY rowid", (key,))
            return [unpack(raw) for (raw,) in found]

    def in_order(self, prefix: str = "") -> Iterator[tuple[str, Any]]:
        """The rows whose keys start with `prefix`, by key and then as they were added."""
        cursor = self._db.execute(
            "SELECT key, row FROM spool WHERE key >= ? AND key < ? ORDER BY key, rowid",
            (prefix, prefix + "\U0010ffff"),
        )
        return ((key, unpack(raw)) for key, raw in cursor)
