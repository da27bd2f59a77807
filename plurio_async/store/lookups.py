"""What the keys of places, people, organisations and pictures stood for."""

from collections.abc import Sequence
from datetime import datetime

import msgspec

from ..model import Kind
from ..model.values import Row
from ..pipes.mentions import Mention, decode_mention
from ..support.packing import unpack
from ..support.sqlite import Db, as_json, insert, scalar, stream
from .db import stamp, transaction
from .versions import LookedUp

LIVE = "published AND deleted_at IS NULL"


def reuse(db: Db, source: str, kind: Kind, digests: dict[str, int]) -> dict[str, Mention]:
    """What is stored for those keys that have the same digest. It then counts as seen."""
    rows = db.execute(
        """SELECT l.id, l.key, l.mention FROM json_each(?) wanted CROSS JOIN lookups l
        ON (l.source, l.kind, l.key, l.digest) = (?, ?, wanted.key, wanted.value)""",
        (as_json(digests), source, kind),
    ).fetchall()
    ids = as_json([number for number, _, _ in rows])
    db.execute("INSERT OR IGNORE INTO seen_lookups SELECT value FROM json_each(?)", (ids,))
    return {key: decode_mention(mention) for _, key, mention in rows}


def keys_of(db: Db, source: str, digests: set[int]) -> dict[Kind, list[str]]:
    """Those that had these digests, by kind."""
    keys: dict[Kind, list[str]] = {}
    sql = "SELECT kind, key, digest FROM lookups WHERE source = ?"
    for kind, key, digest in stream(db.execute(sql, (source,))):
        if digest in digests:
            keys.setdefault(kind, []).append(key)
    return keys


def save(db: Db, source: str, kind: Kind, built: Sequence[LookedUp]) -> None:
    columns = ", ".join(("source", "kind", "published", *LookedUp.__struct_fields__))
    rows = ((source, kind, 0, *msgspec.structs.astuple(one)) for one in built)
    with transaction(db):
        last = scalar(db, "SELECT coalesce(max(id), 0) FROM lookups")
        insert(db, f"INSERT OR FAIL INTO lookups ({columns})", rows)
        db.execute("INSERT INTO seen_lookups SELECT id FROM lookups WHERE id > ?", (last,))


def publish(db: Db, source: str, now: datetime) -> None:
    """Those that this run has seen replace their keys' last. The rest are marked as deleted."""
    given = {"source": source, "at": stamp(now)}
    unseen = "source = :source AND id NOT IN seen_lookups"
    db.execute(
        f"""DELETE FROM lookups AS old WHERE {unseen} AND EXISTS (
            SELECT 1 FROM lookups new WHERE +new.id IN seen_lookups
            AND (new.source, new.kind, new.key) = (old.source, old.kind, old.key))""",
        given,
    )
    db.execute(f"UPDATE lookups SET deleted_at = :at WHERE {unseen} AND {LIVE}", given)
    db.execute(
        f"""UPDATE lookups SET published = 1, deleted_at = NULL
        WHERE +source = :source AND id IN seen_lookups AND NOT ({LIVE})""",
        given,
    )


def published_rows(db: Db, source: str, kind: Kind, keys: Sequence[str]) -> dict[str, list[Row]]:
    rows = db.execute(
        f"""SELECT key, raw FROM lookups WHERE source = ? AND kind = ? AND {LIVE}
        AND key IN (SELECT value FROM json_each(?))""",
        (source, kind, as_json(keys)),
    )
    return {key: list(unpack(raw)) for key, raw in rows}
