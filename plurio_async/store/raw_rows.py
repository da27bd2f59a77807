"""The published rows of single events and entries, as their source gave them."""

from collections.abc import Iterator

from ..model import Kind
from ..model.values import Row
from ..support.packing import unpack
from ..support.sqlite import Db, scalar, stream
from .lookups import LIVE


def of_event(db: Db, source: str, key: str) -> list[Row] | None:
    """None if the source has no such event."""
    sql = """SELECT b.raw FROM records r JOIN bodies b ON b.id = r.version
        WHERE r.source = ? AND r.key = ? AND r.deleted_at IS NULL"""
    raw = scalar(db, sql, (source, key))
    return list(unpack(raw)) if raw else None


def of_entries(db: Db, source: str, kind: Kind) -> Iterator[tuple[str, list[Row]]]:
    """By key."""
    sql = f"SELECT key, raw FROM lookups WHERE source = ? AND kind = ? AND {LIVE}"
    return ((key, list(unpack(raw))) for key, raw in stream(db.execute(sql, (source, kind))))
