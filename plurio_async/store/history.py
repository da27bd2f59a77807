"""The history of runs, and forgetting: pruning and resets."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from . import feed
from .db import Db, scalar, stamp, transaction
from .pending import discard_unused, soft_delete


def next_run(db: Db) -> int:
    return int(scalar(db, "SELECT seq FROM sqlite_sequence WHERE name = 'runs'") or 0) + 1


def record_start(db: Db, run: int, now: datetime) -> None:
    db.execute(
        "INSERT INTO runs (id, as_of, started_at) VALUES (?, ?, ?)",
        (run, stamp(now), stamp(datetime.now(UTC))),
    )


def record_end(
    db: Db, run: int, exit_code: int, exported: int, omitted: int, problems: str
) -> None:
    db.execute(
        """UPDATE runs SET finished_at = ?, exit_code = ?, exported = ?, omitted = ?, problems = ?
        WHERE id = ?""",
        (stamp(datetime.now(UTC)), exit_code, exported, omitted, problems or None, run),
    )


def last_reported_run(db: Db) -> int:
    """The last run that published something, and so told what had changed."""
    return int(scalar(db, "SELECT coalesce(max(id), 0) FROM runs WHERE exit_code IN (0, 3)"))


def known_sources(db: Db) -> list[str]:
    rows = db.execute("SELECT name FROM sources UNION SELECT DISTINCT source FROM versions")
    return [name for (name,) in rows]


def prune(db: Db, now: datetime, keep_days: int) -> None:
    """A deleted record's version goes with its source's next run."""
    before = (stamp(now - timedelta(keep_days)),)
    for table in ("records", "guide", "feed"):
        db.execute(f"DELETE FROM {table} WHERE deleted_at < ?", before)
    db.execute(
        """DELETE FROM runs WHERE as_of < ?
        AND id < (SELECT coalesce(max(id), 0) FROM runs WHERE exit_code = 0)""",
        before,
    )


def retire(db: Db, source: str, run: int, now: datetime) -> None:
    """Mark all that a source gave as deleted."""
    soft_delete(db, source, run, now)
    db.execute(
        "UPDATE guide SET deleted_at = ? WHERE source = ? AND deleted_at IS NULL",
        (stamp(now), source),
    )
    db.execute("DELETE FROM sources WHERE name = ?", (source,))
    db.execute("DELETE FROM remarks WHERE source = ?", (source,))
    discard_unused(db, source, seen=False)


def reset(db: Db, sources: Sequence[str], hard: bool, now: datetime) -> int:
    """Forget the sources' work, and return how many records that was. The counter stays."""
    count = 0
    with transaction(db):
        for source in sources:
            sql = "SELECT count(*) FROM records WHERE source = ? AND deleted_at IS NULL"
            count += scalar(db, sql, (source,))
            if hard:
                for table in ("records", "guide", "feed"):
                    db.execute(f"DELETE FROM {table} WHERE source = ?", (source,))
            retire(db, source, last_reported_run(db), now)
            feed.delete_source(db, source, now)
            db.execute("UPDATE versions SET digest = 0 WHERE source = ?", (source,))
    return count
