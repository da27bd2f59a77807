"""Making a source's pending versions its published records."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from ..model import Kind
from ..support.sqlite import Db, as_json, scalar
from .db import UPCOMING, last_change, on_the_wall, stamp, take_change_numbers


def compare(db: Db, source: str) -> None:
    """List the versions that are `arriving`, and the records whose version is `leaving`."""
    db.execute("CREATE TEMP TABLE IF NOT EXISTS arriving (key TEXT UNIQUE, version)")
    db.execute("CREATE TEMP TABLE IF NOT EXISTS leaving (key TEXT PRIMARY KEY) WITHOUT ROWID")
    db.execute("DELETE FROM arriving")
    db.execute("DELETE FROM leaving")
    seen = "EXISTS (SELECT 1 FROM seen WHERE id = version AND NOT merged)"
    db.execute(
        f"""INSERT OR IGNORE INTO arriving
        SELECT key, version FROM pending WHERE source = ? AND {seen} ORDER BY key""",
        (source,),
    )
    db.execute(
        f"""INSERT INTO leaving
        SELECT key FROM records WHERE source = ? AND deleted_at IS NULL AND NOT {seen}""",
        (source,),
    )


def publish(db: Db, source: str, run: int, now: datetime) -> None:
    """After `compare`. Change numbers go only to changed content, or to all in a new time zone."""
    given = _given(source, run, now) | {"first": last_change(db), "zone": str(now.tzinfo)}
    db.execute(
        """INSERT INTO pending SELECT source, key, version FROM records
        WHERE source = :source AND key IN (SELECT key FROM arriving)""",
        given,
    )
    given["same_zone"] = not scalar(
        db, "SELECT zone != :zone FROM sources WHERE name = :source", given
    )
    same = "content = excluded.content AND deleted_at IS NULL AND :same_zone"
    arrived = db.execute(
        f"""INSERT INTO records AS r
            (source, key, version, content, state, starts, ends, sure,
            change, changed_at, run,
            since)
        SELECT :source, a.key, v.id, v.content, v.state, v.starts, v.ends, v.sure,
            :first + a.rowid, :at, :run,
            iif(v.state IN ('live', 'cancelled') AND v.ends > :now, :run, NULL)
        FROM arriving a CROSS JOIN versions v ON v.id = a.version WHERE true
        ON CONFLICT (source, key) DO UPDATE SET
            (version, content, state, starts, ends, sure) = (excluded.version, excluded.content,
                excluded.state, excluded.starts, excluded.ends, excluded.sure),
            change = iif({same}, change, excluded.change),
            changed_at = iif({same}, changed_at, :at),
            run = iif({same}, run, :run),
            since = iif(excluded.since IS NULL, NULL, coalesce(since, :run)),
            gone = iif(excluded.since IS NULL AND {UPCOMING}, :run, gone),
            deleted_at = NULL""",
        given,
    )
    take_change_numbers(db, arrived.rowcount)
    db.execute(
        "DELETE FROM pending WHERE source = :source AND +version IN (SELECT version FROM arriving)",
        given,
    )
    soft_delete(db, source, run, now, "key IN leaving AND key NOT IN (SELECT key FROM arriving)")


def _given(source: str, run: int, now: datetime) -> dict[str, object]:
    return {"source": source, "run": run, "at": stamp(now), "now": on_the_wall(now)}


def soft_delete(db: Db, source: str, run: int, now: datetime, condition: str = "true") -> None:
    """Their versions are never reused: one may be a single event of the several that a key gave."""
    given = _given(source, run, now) | {"first": last_change(db)}
    chosen = f"records WHERE source = :source AND deleted_at IS NULL AND {condition}"
    db.execute(
        f"UPDATE versions SET digest = NULL WHERE id IN (SELECT version FROM {chosen})", given
    )
    deleted = db.execute(
        f"""UPDATE records AS r SET deleted_at = :at, changed_at = :at, run = :run, since = NULL,
            change = :first + doomed.number, gone = iif({UPCOMING}, :run, gone)
        FROM (SELECT key, row_number() OVER (ORDER BY key) AS number FROM {chosen}) doomed
        WHERE r.source = :source AND r.key = doomed.key""",
        given,
    )
    take_change_numbers(db, deleted.rowcount)


def renumber(db: Db) -> None:
    """Give every record a change number above all that were ever given out."""
    renumbered = db.execute(
        """UPDATE records AS r SET change = ? + numbered.number
        FROM (
            SELECT source, key, row_number() OVER (ORDER BY change) AS number FROM records
        ) numbered
        WHERE (r.source, r.key) = (numbered.source, numbered.key)""",
        (last_change(db),),
    )
    take_change_numbers(db, renumbered.rowcount)


def describe_source(
    db: Db, source: str, columns: Mapping[Kind, Sequence[str]], now: datetime, fetched: bool
) -> None:
    db.execute(
        """INSERT INTO sources VALUES (:name, :columns, :zone, :at) ON CONFLICT (name) DO UPDATE
        SET columns = :columns, zone = :zone, fetched_at = iif(:fetched, :at, fetched_at)""",
        {
            "name": source,
            "columns": as_json(columns),
            "zone": str(now.tzinfo),
            "at": stamp(now),
            "fetched": fetched,
        },
    )
