"""Change feeds: one row for each item, which moves to the end whenever it changes."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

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


def delete_items(db: Db, output: str, ids: Sequence[str]) -> None:
    condition = "data NOT NULL AND output = :output AND id IN (SELECT value FROM json_each(:ids))"
    _delete(db, condition, output=output, ids=as_json(ids))


def delete_source(db: Db, source: str) -> None:
    _delete(db, "data NOT NULL AND source = :source", source=source)


def repeat_deletions(db: Db) -> None:
    _delete(db, "data IS NULL")


def prune(db: Db, keep_days: int) -> None:
    """Consumers live by the clock, whatever time a run pretends."""
    before = stamp(datetime.now(UTC) - timedelta(keep_days))
    db.execute("DELETE FROM feed WHERE deleted_at < ?", (before,))


def _delete(db: Db, condition: str, **given: str) -> None:
    deleted = db.execute(
        f"""INSERT OR REPLACE INTO feed (change, output, id, source, deleted_at)
        SELECT :first + row_number() OVER (ORDER BY change), output, id, source, :at
        FROM feed WHERE {condition}""",
        {"first": last_change(db), "at": stamp(datetime.now(UTC)), **given},
    )
    take_change_numbers(db, deleted.rowcount)


def page(db: Db, output: str, after: int, limit: int) -> list[tuple[int, str, bytes | None]]:
    """The change number, id and data of the next items. A deletion has no data."""
    sql = (
        "SELECT change, id, data FROM feed WHERE change > ? AND +output = ? ORDER BY change LIMIT ?"
    )
    return db.execute(sql, (after, output, limit)).fetchall()
