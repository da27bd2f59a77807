"""A run's work on its way from pending to published."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

import msgspec

from .. import causes
from ..model import wall_seconds
from ..values import Row
from .db import (
    PUBLISHED,
    STANDING,
    UPCOMING,
    Db,
    as_json,
    insert,
    last_change,
    scalar,
    stamp,
    take_change_numbers,
    transaction,
)
from .packing import (
    VERSION_COLUMNS,
    GuideRow,
    Version,
    decode_findings,
    digest,
    pack_raw,
    unpack_raw,
)

_SEEN = "versions v CROSS JOIN seen ON seen.id = v.id AND NOT seen.part"
_UNSEEN = "NOT EXISTS (SELECT 1 FROM seen WHERE seen.id = version AND NOT part)"
_WAS_UPCOMING = f"(SELECT {UPCOMING} FROM versions v WHERE v.id = records.version)"


class Loss(NamedTuple):
    """What publishing a source's pending work would take away."""

    upcoming: int = 0
    lost: int = 0
    renumbered: int = 0
    """Lost events that are back under a new id."""
    example: str = ""
    """Why one of them is now omitted, if any is."""


def start_run(db: Db) -> None:
    """`seen` lists the versions that this run met. A part is one of an event's several rows."""
    db.execute("CREATE TEMP TABLE seen (id INTEGER PRIMARY KEY, part INTEGER NOT NULL DEFAULT 0)")
    db.execute("CREATE TEMP TABLE repeated (source, key, ids, PRIMARY KEY (source, key))")


def reuse(db: Db, source: str, keys: Sequence[str], digests: Sequence[int]) -> list[int]:
    """Count the stored versions with these digests as seen; return the positions of the rest."""
    pairs = scalar(
        db,
        """SELECT json_group_array(json_array(digest, id)) FROM (SELECT digest, id FROM versions
        WHERE source = ? AND key IN (SELECT value FROM json_each(?)) ORDER BY id DESC)""",
        (source, as_json(keys)),
    )
    ids = list(map(dict(msgspec.json.decode(pairs)).get, digests))
    db.execute(
        "INSERT OR IGNORE INTO seen (id) SELECT value FROM json_each(?) WHERE value NOT NULL",
        (as_json(ids),),
    )
    return [position for position, known in enumerate(ids) if known is None]


def save(db: Db, versions: Sequence[Version]) -> None:
    """SQLite numbers the rows of both tables alike, since they only ever change together."""
    heads, bodies = zip(*versions, strict=True)
    with transaction(db):
        insert(db, f"INSERT INTO versions ({VERSION_COLUMNS})", heads)
        insert(db, "INSERT INTO bodies (raw, data)", bodies)
        db.execute(
            "INSERT INTO seen (id) SELECT id FROM versions ORDER BY id DESC LIMIT ?", (len(heads),)
        )


def repeated(db: Db, source: str) -> Iterator[list[tuple[str, list[Row]]]]:
    """Batches of the keys that several rows share. Those rows' own versions become parts."""
    db.execute(
        f"""INSERT INTO repeated SELECT v.source, v.key, json_group_array(v.id) FROM {_SEEN}
        WHERE v.source = ? GROUP BY v.key HAVING count(*) > 1""",
        (source,),
    )
    after = ""
    while groups := db.execute(
        "SELECT key, ids FROM repeated WHERE source = ? AND key > ? ORDER BY key LIMIT 200",
        (source, after),
    ).fetchall():
        after = groups[-1][0]
        batch = []
        for key, ids in groups:
            among = "id IN (SELECT value FROM json_each(?))"
            raws = db.execute(f"SELECT DISTINCT raw FROM bodies WHERE {among} ORDER BY 1", (ids,))
            parts = [unpack_raw(raw) for (raw,) in raws]
            if all(parts):
                db.execute(f"UPDATE seen SET part = 1 WHERE {among}", (ids,))
                batch.append((key, [row for rows in parts for row in rows]))
            else:  # one row was too large to keep, and its omission stands for the event
                kept = f"SELECT id FROM bodies WHERE {among} ORDER BY length(raw), data LIMIT 1"
                db.execute(f"UPDATE seen SET part = id != ({kept}) WHERE {among}", (ids, ids))
        if batch:
            yield batch


def loss(db: Db, source: str, now: int) -> Loss:
    """Events that ended, or that the source cancels or unpublishes, are no loss.

    One that ran for days and is suddenly over has more likely lost its end date than ended.
    """
    given = {"source": source, "now": now, "doubt": causes.BAD_FLAG}
    upcoming = f"{PUBLISHED} WHERE r.source = :source AND v.state = 'live' AND v.ends > :now"
    successor = f"{_SEEN} WHERE v.source = :source AND v.key = old.key"
    accounted_for = f"""CASE {STANDING}
        WHEN 'omitted' THEN false
        WHEN 'ended' THEN old.ends - old.starts < 2 * 86400
        WHEN 'unpublished' THEN v.notes IS NULL OR NOT instr(CAST(v.notes AS TEXT), :doubt)
        ELSE true END"""
    db.execute("DROP TABLE IF EXISTS temp.lost")
    db.execute(
        f"""CREATE TEMP TABLE lost AS SELECT * FROM (
            SELECT r.key, v.title, v.starts, v.ends FROM {upcoming} AND {_UNSEEN}
        ) old WHERE NOT EXISTS (SELECT 1 FROM {successor} AND {accounted_for})""",
        given,
    )
    if not (lost := scalar(db, "SELECT count(*) FROM lost")):
        return Loss()
    renumbered = scalar(
        db,
        f"""SELECT count(*) FROM lost WHERE (title, starts) IN (
            SELECT v.title, v.starts FROM {_SEEN} WHERE v.source = :source AND v.state = 'live'
            AND NOT EXISTS (SELECT 1 FROM records r
                WHERE r.source = v.source AND r.key = v.key AND r.deleted_at IS NULL))""",
        given,
    )
    notes = scalar(
        db,
        f"SELECT (SELECT v.notes FROM {successor}) AS n FROM lost old WHERE n NOT NULL LIMIT 1",
        given,
    )
    example = decode_findings(notes).notes[-1].reason if notes else ""
    return Loss(scalar(db, f"SELECT count(*) FROM {upcoming}", given), lost, renumbered, example)


def publish(db: Db, source: str, run: int, now: datetime) -> None:
    """Make what was seen the source's records. Change numbers go only to changed content."""
    given = _given(source, run, now)
    first = last_change(db)
    db.execute("DROP TABLE IF EXISTS temp.changed")
    db.execute(
        f"""CREATE TEMP TABLE changed AS
        SELECT v.key, v.id, v.content, {UPCOMING} AS fit FROM {_SEEN}
        LEFT JOIN records r ON r.source = v.source AND r.key = v.key AND r.deleted_at IS NULL
        WHERE v.source = :source AND r.version IS NOT v.id ORDER BY v.key""",
        given,
    )
    same = "content = excluded.content AND deleted_at IS NULL"
    changed = db.execute(
        f"""INSERT INTO records
        SELECT :source, key, id, content, :first + rowid, :at, :run, iif(fit, :run, NULL),
            NULL, NULL FROM changed WHERE true
        ON CONFLICT (source, key) DO UPDATE SET
            version = excluded.version,
            content = excluded.content,
            change = iif({same}, change, excluded.change),
            changed_at = iif({same}, changed_at, :at),
            run = iif({same}, run, :run),
            since = iif(excluded.since IS NULL, NULL, coalesce(since, :run)),
            gone = iif(excluded.since IS NULL AND {_WAS_UPCOMING}, :run, gone),
            deleted_at = NULL""",
        given | {"first": first},
    )
    take_change_numbers(db, changed.rowcount)
    soft_delete(db, source, run, now, _UNSEEN)


def _given(source: str, run: int, now: datetime) -> dict[str, object]:
    return {
        "source": source,
        "run": run,
        "at": stamp(now),
        "now": wall_seconds(now.date(), now.time()),
    }


def soft_delete(db: Db, source: str, run: int, now: datetime, condition: str = "true") -> None:
    deleted = db.execute(
        f"""UPDATE records SET deleted_at = :at, changed_at = :at, run = :run, change = :first + n,
            gone = iif({_WAS_UPCOMING}, :run, gone), since = NULL
        FROM (SELECT key AS k, row_number() OVER () AS n FROM records
            WHERE source = :source AND deleted_at IS NULL AND {condition})
        WHERE source = :source AND key = k""",
        _given(source, run, now) | {"first": last_change(db)},
    )
    take_change_numbers(db, deleted.rowcount)


def publish_guide(
    db: Db, source: str, rows: list[GuideRow], columns: object, now: datetime, fetched: bool
) -> None:
    """Entries that nothing refers to any more are marked as deleted."""
    content = sum(digest(pack_raw(row)) for row in rows) % 2**63  # whatever their order
    if content != scalar(db, "SELECT guide FROM sources WHERE name = ?", (source,)):
        db.execute(
            "UPDATE guide SET deleted_at = ? WHERE source = ? AND deleted_at IS NULL",
            (stamp(now), source),
        )
        insert(db, "INSERT OR REPLACE INTO guide", ((source, *row, None) for row in rows))
    db.execute(
        """INSERT INTO sources VALUES (:name, :columns, :guide, :at) ON CONFLICT (name) DO UPDATE
        SET columns = :columns, guide = :guide, fetched_at = iif(:fetched, :at, fetched_at)""",
        {"name": source, "columns": as_json(columns), "guide": content}
        | {"at": stamp(now), "fetched": fetched},
    )


def discard_unused(db: Db, source: str, seen: bool = True) -> None:
    """Drop the versions that no record points to, except those that this run has seen."""
    unused = f"""SELECT id FROM versions v WHERE source = ?
        {"AND id NOT IN (SELECT id FROM seen)" if seen else ""} AND NOT EXISTS (
            SELECT 1 FROM records r WHERE r.source = v.source AND r.key = v.key AND r.version = v.id
        )"""
    if db.execute(f"DELETE FROM bodies WHERE id IN ({unused})", (source,)).rowcount:
        db.execute(f"DELETE FROM versions WHERE id IN ({unused})", (source,))
