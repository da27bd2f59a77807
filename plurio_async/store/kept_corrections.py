"""The last good copy of the editor's corrections, from whichever address they came."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from ..support.packing import pack, unpack
from ..support.sqlite import Db
from .db import stamp

_KEY = "corrections"
"""Among the listings, whose keys are digests."""


class KeptRows(NamedTuple):
    read_at: str
    rows: Sequence[Sequence[Any]]


def keep(db: Db, rows: Sequence[Sequence[object]], now: datetime) -> None:
    db.execute("INSERT OR REPLACE INTO listings VALUES (?, ?, ?)", (_KEY, stamp(now), pack(rows)))


def last_copy(db: Db) -> KeptRows | None:
    found = db.execute("SELECT fetched_at, body FROM listings WHERE key = ?", (_KEY,)).fetchone()
    return KeptRows(found[0], unpack(found[1])) if found else None


def forget(db: Db) -> None:
    db.execute("DELETE FROM listings WHERE key = ?", (_KEY,))
