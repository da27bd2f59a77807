"""What the store remembers of each output's last file, and of the listings."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from hashlib import sha256
from typing import NamedTuple

from .db import PUBLISHED, Db, as_json, insert, scalar, stamp


class Remark(NamedTuple):
    source: str
    key: str
    cause: str
    reason: str
    omitted: int
    loss: int


def start_output(db: Db) -> None:
    db.execute("CREATE TEMP TABLE IF NOT EXISTS draft (source, key, cause, reason, omitted, loss)")
    db.execute("DELETE FROM draft")


def add_remarks(db: Db, remarks: Sequence[Remark]) -> None:
    insert(db, "INSERT INTO draft", remarks)


def losses(db: Db, output: str, now: int) -> Iterator[tuple[str, int, int, str]]:
    """Per source: events worse off than in the last file, those it held, and one reason."""
    in_last_file = """r.since <= o.run AND r.source IN (SELECT value FROM json_each(o.sources))
        AND {} > coalesce((SELECT max(loss) FROM remarks m
            WHERE m.source = r.source AND m.key = r.key AND m.output = o.name), 0)"""
    worse = db.execute(
        f"""SELECT d.source, count(*), min(d.reason) FROM outputs o CROSS JOIN draft d
        CROSS JOIN records r ON r.source = d.source AND r.key = d.key
        WHERE o.name = ? AND d.loss AND {in_last_file.format("d.loss")} GROUP BY d.source""",
        (output,),
    ).fetchall()
    for source, lost, reason in worse:
        held = scalar(
            db,
            f"""SELECT count(*) FROM outputs o, {PUBLISHED} WHERE o.name = ? AND r.source = ?
            AND v.state = 'live' AND v.ends > ? AND {in_last_file.format(2)}""",
            (output, source, now),
        )
        yield source, lost, held, reason


def finish_output(
    db: Db, output: str, run: int, now: datetime, exported: int, sources: Sequence[str]
) -> None:
    db.execute("DELETE FROM remarks WHERE output = ?", (output,))
    db.execute("INSERT INTO remarks SELECT ?, * FROM draft", (output,))
    db.execute(
        "INSERT OR REPLACE INTO outputs VALUES (?, ?, ?, ?, ?)",
        (output, run, stamp(now), exported, as_json(sources)),
    )


def last_export(db: Db, output: str) -> tuple[str | None, int]:
    """When the output was last published, and with how many events."""
    row = db.execute("SELECT published_at, exported FROM outputs WHERE name = ?", (output,))
    return row.fetchone() or (None, 0)


def drew_on(db: Db, output: str, source: str, key: str) -> bool:
    """Whether the output's last publication had the record, as it is now, to work from."""
    sql = """SELECT 1 FROM outputs o, records r WHERE o.name = ? AND r.source = ? AND r.key = ?
        AND r.run <= o.run AND r.source IN (SELECT value FROM json_each(o.sources))"""
    return bool(scalar(db, sql, (output, source, key)))


def _listing_key(address: str) -> str:
    return sha256(address.encode()).hexdigest()


def keep_listing(db: Db, address: str, body: bytes, now: datetime) -> None:
    db.execute(
        "INSERT OR REPLACE INTO listings VALUES (?, ?, ?)",
        (_listing_key(address), stamp(now), body),
    )


def kept_listing(db: Db, address: str) -> tuple[str, bytes] | None:
    found: tuple[str, bytes] | None = db.execute(
        "SELECT fetched_at, body FROM listings WHERE key = ?", (_listing_key(address),)
    ).fetchone()
    return found


def copy_listings(source: Db, target: Db) -> None:
    insert(target, "INSERT INTO listings", source.execute("SELECT * FROM listings").fetchall())
