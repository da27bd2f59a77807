"""Taking back what runs did at a pretended, later time.

While a run is ahead of the clock, triggers copy each row that it changes into a table `before_…`.
A run at an earlier time puts those rows back. Once the clock has caught up, they are dropped.

What outputs were given is not taken back, since it did go out. A migration that changes one of
these tables must change its `before_…` table too, if there is one.
"""

from datetime import datetime

from ..support.sqlite import Db, scalar
from . import records
from .db import stamp, transaction

_TABLES = (
    "runs",
    "sources",
    "records",
    "pending",
    "versions",
    "bodies",
    "lookups",
    "losses",
    "edits",
)


def _is_kept(db: Db) -> bool:
    return bool(scalar(db, "SELECT 1 FROM sqlite_schema WHERE name = 'before_runs'"))


def is_due(db: Db, now: datetime) -> bool:
    """Whether a run at this time would take anything back."""
    later = (f"SELECT 1 FROM before_{table} WHERE undo_at > :now" for table in _TABLES)
    return _is_kept(db) and bool(scalar(db, " UNION ALL ".join(later), {"now": stamp(now)}))


def start_run(db: Db, now: datetime, ahead: bool, dry_run: bool) -> None:
    """Before a run writes anything."""
    with transaction(db):
        if is_due(db, now):
            _take_back(db, now)
        if not ahead:
            forget(db)
        # Before the first run there is nothing to lose, and a dry run publishes nothing.
        elif _is_kept(db) or (not dry_run and scalar(db, "SELECT 1 FROM sources")):
            _keep_rows(db, now)


def forget(db: Db) -> None:
    for table in _TABLES:
        db.execute(f"DROP TABLE IF EXISTS before_{table}")


def _columns(db: Db, table: str, condition: str = "true") -> list[str]:
    rows = db.execute(f"SELECT name FROM pragma_table_info('{table}') WHERE {condition}")
    return [name for (name,) in rows]


def _keep_rows(db: Db, now: datetime) -> None:
    for table in _TABLES:
        db.execute(f"""CREATE TABLE IF NOT EXISTS before_{table}
            AS SELECT '' AS undo_at, 0 AS existed, * FROM {table} WHERE false""")
        keys, columns = _columns(db, table, "pk"), _columns(db, table)
        for event, row, copied in (
            ("INSERT", "new", keys),
            ("UPDATE", "old", columns),
            ("DELETE", "old", columns),
        ):
            values = ", ".join(f"{row}.{column}" for column in copied)
            db.execute(f"""CREATE TEMP TRIGGER undo_{event}_{table} AFTER {event} ON main.{table}
                BEGIN
                    INSERT INTO before_{table} (undo_at, existed, {", ".join(copied)})
                    VALUES ('{stamp(now)}', {row == "old"}, {values});
                END""")


def _take_back(db: Db, now: datetime) -> None:
    given = {"now": stamp(now)}
    # No output is to miss, or to keep, what only those runs gave it.
    for table in ("parts", "replaced"):
        db.execute(
            f"""DELETE FROM {table}
            WHERE (source, key) IN (SELECT source, key FROM before_records WHERE undo_at > :now)""",
            given,
        )
    for table in _TABLES:
        keys, columns = ", ".join(_columns(db, table, "pk")), ", ".join(_columns(db, table))
        later = f"before_{table} WHERE undo_at > :now"
        db.execute(f"DELETE FROM {table} WHERE ({keys}) IN (SELECT {keys} FROM {later})", given)
        db.execute(
            f"""INSERT INTO {table} SELECT {columns} FROM before_{table}
            WHERE existed AND rowid IN (SELECT min(rowid) FROM {later} GROUP BY {keys})""",
            given,
        )
        db.execute(f"DELETE FROM {later}", given)
    records.renumber(db)
