"""The history of runs, and forgetting: pruning and resets."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from ..support.sqlite import Db, scalar
from . import edits, feed, losses, pending, postings, records, undo
from .db import stamp, transaction


def next_run(db: Db) -> int:
    return int(scalar(db, "SELECT seq FROM sqlite_sequence WHERE name = 'runs'") or 0) + 1


def record_start(db: Db, run: int, now: datetime) -> None:
    db.execute(
        "INSERT INTO runs (id, as_of, started_at) VALUES (?, ?, ?)",
        (run, stamp(now), stamp(datetime.now(UTC))),
    )


class Ending(NamedTuple):
    exit_code: int
    exported: int
    omitted: int
    problems: str | None
    told: bool
    """False if the report is yet to be mailed."""


def record_end(db: Db, run: int, ending: Ending) -> None:
    db.execute(
        """UPDATE runs SET finished_at = :at, exit_code = :exit_code, exported = :exported,
        omitted = :omitted, problems = :problems, told = :told WHERE id = :run""",
        ending._asdict() | {"at": stamp(datetime.now(UTC)), "run": run},
    )


def record_mailed(db: Db, run: int) -> None:
    db.execute("UPDATE runs SET told = 1 WHERE id = ?", (run,))


def last_reported_run(db: Db) -> int:
    """The last run that published something, and whose news was not lost in the mail."""
    sql = "SELECT coalesce(max(id), 0) FROM runs WHERE exit_code IN (0, 3) AND told"
    return int(scalar(db, sql))


def owes_a_mail(db: Db) -> bool:
    sql = "SELECT 1 FROM runs WHERE exit_code IN (0, 3) AND id > ?"
    return bool(scalar(db, sql, (last_reported_run(db),)))


def published_sources(db: Db) -> list[str]:
    return [name for (name,) in db.execute("SELECT name FROM sources")]


def known_sources(db: Db) -> list[str]:
    tables = (f"SELECT DISTINCT source FROM {table}" for table in ("records", "pending", "lookups"))
    names = " UNION ".join(["SELECT name FROM sources", *(f"SELECT * FROM ({t})" for t in tables)])
    return [name for (name,) in db.execute(names)]


def _erase(db: Db, condition: str, value: str) -> None:
    doomed = db.execute(
        f"SELECT json_group_array(version) FROM records WHERE {condition}", (value,)
    )
    if (ids := doomed.fetchone()) != ("[]",):
        for table in ("bodies", "versions"):
            db.execute(f"DELETE FROM {table} WHERE id IN (SELECT value FROM json_each(?))", ids)
        db.execute(f"DELETE FROM records WHERE {condition}", (value,))
    db.execute(f"DELETE FROM lookups WHERE {condition}", (value,))


def prune(db: Db, now: datetime, keep_days: int) -> None:
    before = stamp(now - timedelta(keep_days))
    _erase(db, "deleted_at < ?", before)
    feed.prune(db, keep_days)
    edits.forget_until(db, last_reported_run(db))
    db.execute(
        """DELETE FROM runs WHERE as_of < ?
        AND id < (SELECT coalesce(max(id), 0) FROM runs WHERE exit_code = 0 AND told)""",
        (before,),
    )


def retire(db: Db, source: str, run: int, now: datetime) -> None:
    """Mark all that a source gave as deleted."""
    records.soft_delete(db, source, run, now)
    db.execute(
        "UPDATE lookups SET deleted_at = ? WHERE source = ? AND deleted_at IS NULL",
        (stamp(now), source),
    )
    db.execute("DELETE FROM sources WHERE name = ?", (source,))
    losses.forget(db, losses.Subject("source", source))
    for table in ("output_notes", "parts", "replaced"):
        db.execute(f"DELETE FROM {table} WHERE source = ?", (source,))
    pending.discard(db, source, keep_seen=False)


def catch_up(db: Db, now: datetime) -> None:
    """For a store that is older than what the public has: every item goes out again."""
    records.renumber(db)
    db.execute("UPDATE records SET changed_at = ?", (stamp(now),))
    db.execute("UPDATE deliveries SET content = NULL")
    feed.repeat_deletions(db)
    postings.distrust(db)


def reset(db: Db, sources: Sequence[str], hard: bool, now: datetime) -> int:
    """Forget the sources' work, and return how many records that was. The counter stays."""
    count = 0
    with transaction(db):
        undo.forget(db)
        postings.distrust(db)
        for source in sources:
            sql = "SELECT count(*) FROM records WHERE source = ? AND deleted_at IS NULL"
            count += scalar(db, sql, (source,))
            if hard:
                _erase(db, "source = ?", source)
            db.execute("DELETE FROM edits WHERE source = ?", (source,))
            retire(db, source, last_reported_run(db), now)
            feed.delete_source(db, source)
            pending.forbid_reuse(db, source)
            db.execute("UPDATE deliveries SET content = NULL WHERE source = ?", (source,))
        if hard:  # pieces hold places and people too, and no part can do without them
            db.execute("DELETE FROM pieces")
            db.execute("DELETE FROM parts")
    return count
