"""Change feeds: one row for each item, which moves to the end whenever it changes."""

from collections.abc import Sequence
from datetime import datetime

from ..support.sqlite import Db, as_json, insert
from .db import last_change, stamp, take_change_numbers
from .deliveries import Change


def put(db: Db, output: str, changes: Sequence[Change]) -> None:
    rows = [
        (number, output, change.id, change.source, change.body)
        for number, change in enumerate(changes, last_change(db) + 1)
    ]
    insert(db, "INSERT OR REPLACE INTO feed (change, output, id, source, data)", rows)
    take_change_numbers(db, len(rows))


def delete_items(db: Db, output: str, ids: Sequence[str], now: datetime) -> None:
    condition = "output = :output AND id IN (SELECT value FROM json_each(:ids))"
    _delete(db, now, condition, output=output, ids=as_json(ids))


def delete_source(db: Db, source: str, now: datetime) -> None:
    _delete(db, now, "source = :source", source=source)


def _delete(db: Db, now: datetime, condition: str, **given: str) -> None:
    deleted = db.execute(
        f"""INSERT OR REPLACE INTO feed (change, output, id, source, deleted_at)
        SELECT :first + row_number() OVER (ORDER BY change), output, id, source, :at
        FROM feed WHERE deleted_at IS NULL AND {condition}""",
        {"first": last_change(db), "at": stamp(now), **given},
    )
    take_change_numbers(db, deleted.rowcount)


def page(db: Db, output: str, after: int, limit: int) -> list[tuple[int, str, bytes | None]]:
    """The change number, id and data of the next items. A deletion has no data."""
    sql = (
        "SELECT change, id, data FROM feed WHERE change > ? AND +output = ? ORDER BY change LIMIT ?"
    )
    return db.execute(sql, (after, output, limit)).fetchall()
