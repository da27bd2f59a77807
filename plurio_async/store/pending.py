"""A run's work while it is pending: what can be reused, and what is new."""

from array import array
from collections.abc import Callable, Sequence
from datetime import date
from itertools import islice
from operator import attrgetter, itemgetter
from typing import NamedTuple

import msgspec

from ..support.sqlite import Db, as_json, insert, scalar, stream
from .db import transaction
from .versions import Version

_BODY = ("raw", "data")
_HEAD = tuple(column for column in Version.__struct_fields__ if column not in _BODY)
_AMONG = "IN (SELECT value FROM json_each(?))"


def start_run(db: Db, sources: Sequence[str], today: date, afresh: bool) -> None:
    """With `afresh`, nothing that is stored of these sources is ever reused."""
    if afresh:
        for source in sources:
            forbid_reuse(db, source)
    db.executescript("""
        CREATE TEMP TABLE reusable (digest, version, PRIMARY KEY (digest, version)) WITHOUT ROWID;
        -- The versions that this run has met. A merged one is one of an event's several rows.
        CREATE TEMP TABLE seen (id INTEGER PRIMARY KEY, merged INTEGER NOT NULL DEFAULT 0);
        CREATE TEMP TABLE seen_lookups (id INTEGER PRIMARY KEY);
        CREATE TEMP TABLE repeated (source, key, ids, PRIMARY KEY (source, key));
    """)
    db.execute(
        f"""INSERT INTO reusable SELECT digest, id FROM versions
        WHERE digest NOT NULL AND (day IS NULL OR day = ?) AND source {_AMONG} ORDER BY 1, 2""",
        (today.toordinal(), as_json(sources)),
    )


def forbid_reuse(db: Db, source: str) -> None:
    with transaction(db):
        for table in ("versions", "lookups"):
            db.execute(f"UPDATE {table} SET digest = NULL WHERE source = ?", (source,))


def reuse(db: Db, digests: Sequence[int | None]) -> list[int]:
    """Count the versions with these digests as seen, and return the positions of the rest."""
    given = (as_json(digests),)
    db.execute(
        """INSERT OR IGNORE INTO seen (id)
        SELECT version FROM json_each(?) CROSS JOIN reusable ON digest = +value""",
        given,
    )
    unknown = """SELECT json_group_array(key) FROM json_each(?)
        WHERE NOT EXISTS (SELECT 1 FROM reusable WHERE digest = +value)"""
    return msgspec.json.decode(scalar(db, unknown, given), type=list[int])


def save(db: Db, versions: Sequence[Version]) -> None:
    with transaction(db):
        last = scalar(db, "SELECT coalesce(max(id), 0) FROM versions")
        for table, columns in (("versions", _HEAD), ("bodies", _BODY)):
            values = enumerate(map(attrgetter(*columns), versions), last + 1)
            rows = ((number, *row) for number, row in values)
            insert(db, f"INSERT OR FAIL INTO {table} (id, {', '.join(columns)})", rows)
        db.execute(
            "INSERT OR FAIL INTO pending SELECT source, key, id FROM versions WHERE id > ?", (last,)
        )
        db.execute("INSERT OR FAIL INTO seen (id) SELECT id FROM versions WHERE id > ?", (last,))


# Those of a source that this run has met, but did not build. What it builds has higher ids.
_REUSED = """versions WHERE source = ? AND +id IN (SELECT id FROM seen)
    AND id <= (SELECT max(version) FROM reusable)"""


def mentioned_by_reused(db: Db, source: str) -> set[int]:
    """The digests of the lookups that went into the source's reused versions."""
    digests: set[int] = set()
    blobs = map(itemgetter(0), stream(db.execute(f"SELECT mentioned FROM {_REUSED}", (source,))))
    while some := list(islice(blobs, 10_000)):
        digests.update(array("q", b"".join(some)))
    return digests


def give_up_outdated(
    db: Db, source: str, is_outdated: Callable[[str, Sequence[int]], bool]
) -> list[int]:
    """Stop reusing some versions. Each is judged by its key and the lookups that went into it.

    Returns the ids of those whose rows must be built again.
    """
    rows = stream(db.execute(f"SELECT id, key, mentioned FROM {_REUSED}", (source,)))
    ids = (as_json([n for n, key, mentioned in rows if is_outdated(key, array("q", mentioned))]),)
    db.execute(f"DELETE FROM seen WHERE id {_AMONG}", ids)
    # An earlier run that was held or stopped may have built the row anew already.
    lacking = db.execute(
        f"""SELECT min(id) FROM versions v WHERE id {_AMONG} AND NOT EXISTS (
            SELECT 1 FROM reusable r CROSS JOIN seen ON seen.id = r.version
            WHERE r.digest = +v.digest
        ) GROUP BY digest ORDER BY 1""",
        ids,
    )
    return [version for (version,) in lacking]


class Repeated(NamedTuple):
    """The versions of several rows that have one key."""

    key: str
    ids: list[int]
    inputs: list[str | None]
    """What went into each. None for one that must not be reused."""


def find_repeated(db: Db, source: str) -> None:
    """Once the source has been read. Those rows' own versions then count as merged."""
    db.execute(
        """INSERT INTO repeated SELECT :source, key, json_group_array(version) FROM (
            SELECT key, version FROM pending WHERE source = :source
            UNION ALL
            SELECT key, version FROM records WHERE source = :source
            AND key IN (SELECT key FROM pending WHERE source = :source)
        ) WHERE +version IN (SELECT id FROM seen) GROUP BY key HAVING count(*) > 1""",
        {"source": source},
    )
    db.execute(
        """UPDATE seen SET merged = 1
        WHERE id IN (SELECT value FROM repeated, json_each(ids) WHERE source = ?)""",
        (source,),
    )


def repeated(db: Db, source: str, after: str, most: int) -> list[Repeated]:
    rows = db.execute(
        """SELECT key, ids, (SELECT json_group_array(digest || hex(mentioned)) FROM versions
            WHERE id IN (SELECT value FROM json_each(ids)))
        FROM repeated WHERE source = ? AND key > ? ORDER BY key LIMIT ?""",
        (source, after, most),
    )
    decode = msgspec.json.decode
    return [Repeated(key, decode(ids), decode(inputs)) for key, ids, inputs in rows]


def raws(db: Db, ids: Sequence[int]) -> dict[int, bytes]:
    return dict(db.execute(f"SELECT id, raw FROM bodies WHERE id {_AMONG}", (as_json(ids),)))


def let_stand(db: Db, ids: Sequence[int]) -> None:
    """Publish one of these rows' own versions for their key, in place of a merged one."""
    first = f"SELECT id FROM versions WHERE id {_AMONG} ORDER BY title, notes LIMIT 1"
    db.execute(f"UPDATE seen SET merged = 0 WHERE id = ({first})", (as_json(ids),))


def discard(db: Db, source: str, keep_seen: bool) -> None:
    """Drop the source's pending versions and lookups, or those that this run has not met."""
    versions = lookups = "source = ?"
    if keep_seen:
        versions += " AND +version NOT IN (SELECT id FROM seen)"
        lookups += " AND id NOT IN seen_lookups"
    for table in ("bodies", "versions"):
        sql = f"DELETE FROM {table} WHERE id IN (SELECT version FROM pending WHERE {versions})"
        db.execute(sql, (source,))
    db.execute(f"DELETE FROM pending WHERE {versions}", (source,))
    db.execute(f"DELETE FROM lookups WHERE {lookups} AND NOT published", (source,))
