"""The last good copies of the listings that outputs fetch."""

from datetime import datetime
from hashlib import sha256

from ..support.sqlite import Db, insert
from .db import stamp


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
