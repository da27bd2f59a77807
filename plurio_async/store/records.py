"""Making a source's pending versions its published records, and what that would cost."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from ..model import Kind, Note, causes
from ..support.sqlite import Db, as_json, scalar
from .db import UPCOMING, last_change, on_the_wall, stamp, standing, take_change_numbers
from .versions import decode_notes

_SUCCESSOR = "arriving a JOIN versions v ON v.id = a.version WHERE a.key = old.key"


class Loss(NamedTuple):
    """What publishing a source's pending work would take away."""

    upcoming: int = 0
    lost: int = 0
    renumbered: int = 0
    """Lost events that are back under a new id."""
    example: Note | None = None
    """Why one of them is now omitted, if any is."""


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


def loss(db: Db, source: str, now: datetime) -> Loss:
    """After `compare`. Events that ended, or that the source cancels or unpublishes, are no loss.

    One that ran for days and is suddenly over has more likely lost its end date than ended.
    """
    given = {"source": source, "now": on_the_wall(now), "doubt": causes.BAD_FLAG}
    upcoming = f"r.source = :source AND r.state = 'live' AND {UPCOMING}"
    accounted_for = f"""CASE {standing("v")}
        WHEN 'omitted' THEN false
        WHEN 'ended' THEN old.ends - old.starts < 2 * 86400
        WHEN 'unpublished' THEN :doubt NOT IN (
            SELECT json_extract(value, '$.cause') FROM json_each(v.notes))
        ELSE true END"""
    db.execute("DROP TABLE IF EXISTS temp.lost")
    db.execute(
        f"""CREATE TEMP TABLE lost AS SELECT * FROM (
            SELECT r.key, v.title, r.starts, r.ends FROM records r JOIN versions v ON v.id = version
            WHERE r.key IN leaving AND {upcoming}
        ) old WHERE NOT EXISTS (SELECT 1 FROM {_SUCCESSOR} AND {accounted_for})""",
        given,
    )
    if not (lost := scalar(db, "SELECT count(*) FROM lost")):
        return Loss()
    renumbered = scalar(
        db,
        """SELECT count(*) FROM lost WHERE (title, starts) IN (
            SELECT v.title, v.starts FROM arriving a JOIN versions v ON v.id = a.version
            WHERE v.state = 'live' AND a.key NOT IN leaving)""",
        given,
    )
    notes = scalar(
        db, f"SELECT (SELECT v.notes FROM {_SUCCESSOR}) AS n FROM lost old WHERE n NOT NULL LIMIT 1"
    )
    return Loss(
        upcoming=scalar(db, f"SELECT count(*) FROM records r WHERE {upcoming}", given),
        lost=lost,
        renumbered=renumbered,
        example=decode_notes(notes)[-1] if notes else None,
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
