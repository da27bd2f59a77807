"""The change feed: one row per item, which moves to the end whenever its data changes."""

from collections.abc import Iterable
from datetime import datetime
from itertools import islice

from .db import Db, as_json, insert, last_change, stamp, take_change_numbers
from .packing import digest

Item = tuple[str, str, bytes]
"""The id, the source and the JSON data."""


def replace_items(db: Db, items: Iterable[Item], now: datetime) -> None:
    """Make these the live items. Every other item becomes a deletion."""
    db.execute("CREATE TEMP TABLE IF NOT EXISTS current (id PRIMARY KEY) WITHOUT ROWID")
    db.execute("DELETE FROM current")
    stream = iter(items)
    while batch := list(islice(stream, 500)):
        ids = as_json([item[0] for item in batch])
        db.execute("INSERT INTO current SELECT value FROM json_each(?)", (ids,))
        known = dict(
            db.execute(
                "SELECT id, digest FROM feed WHERE id IN (SELECT value FROM json_each(?))", (ids,)
            )
        )
        changed = [item for item in batch if known.get(item[0]) != _digest(*item[1:])]
        rows = [
            (change, key, source, _digest(source, data), None, data)
            for change, (key, source, data) in enumerate(changed, last_change(db) + 1)
        ]
        insert(db, "INSERT OR REPLACE INTO feed", rows)
        take_change_numbers(db, len(rows))
    _delete(db, now, "id NOT IN (SELECT id FROM current)", None)


def _digest(source: str, data: bytes) -> int:
    return digest(data + source.encode())


def delete_source(db: Db, source: str, now: datetime) -> None:
    _delete(db, now, "source = :source", source)


def _delete(db: Db, now: datetime, condition: str, source: str | None) -> None:
    deleted = db.execute(
        f"""INSERT OR REPLACE INTO feed
        SELECT :first + row_number() OVER (ORDER BY change), id, source, NULL, :at, NULL
        FROM feed WHERE deleted_at IS NULL AND {condition}""",
        {"first": last_change(db), "at": stamp(now), "source": source},
    )
    take_change_numbers(db, deleted.rowcount)


def page(db: Db, after: int, limit: int) -> list[tuple[int, str, bytes | None]]:
    """The change number, id and data of the next items. A deletion has no data."""
    sql = "SELECT change, id, data FROM feed WHERE change > ? ORDER BY change LIMIT ?"
    return db.execute(sql, (after, limit)).fetchall()
