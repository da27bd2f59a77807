"""Which open problems each audience has been told of, by their digests."""

from collections.abc import Iterable

from ..support.sqlite import Db, as_json, insert
from .db import transaction


def known(db: Db, audience: str) -> set[int]:
    rows = db.execute("SELECT problem FROM mailed WHERE audience = ?", (audience,))
    return {problem for (problem,) in rows}


def add(db: Db, audience: str, problems: Iterable[int]) -> None:
    with transaction(db):
        insert(db, "INSERT OR IGNORE INTO mailed", ((audience, one) for one in problems))


def forget(db: Db, audience: str, problems: Iterable[int]) -> None:
    """Those that are solved. If one comes back, it is new."""
    db.execute(
        "DELETE FROM mailed WHERE audience = ? AND problem IN (SELECT value FROM json_each(?))",
        (audience, as_json(list(problems))),
    )
