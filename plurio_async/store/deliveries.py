"""What an output has been given, so that it can be given only what has changed since."""

from collections.abc import Iterator, Sequence
from itertools import starmap
from typing import NamedTuple

from ..support.sqlite import Db, as_json, insert, stream


class Change(NamedTuple):
    """A part that is new to the output, or differs from the one that it has."""

    id: str
    source: str
    content: int
    body: bytes


def changes(db: Db, output: str, source: str) -> Iterator[Change]:
    cursor = db.execute(
        """SELECT id, source, content, body FROM parts p
        WHERE output = ? AND source = ? AND content NOT NULL AND NOT EXISTS (
            SELECT 1 FROM deliveries d
            WHERE (d.output, d.id, d.source, d.content) = (p.output, p.id, p.source, p.content)
        ) ORDER BY key""",
        (output, source),
    )
    return starmap(Change, stream(cursor))


def withdrawn(db: Db, output: str) -> list[str]:
    rows = db.execute(
        """SELECT id FROM deliveries WHERE output = :output
        AND id NOT IN (SELECT id FROM parts WHERE output = :output AND content NOT NULL)""",
        {"output": output},
    )
    return [event_id for (event_id,) in rows]


def confirm(db: Db, output: str, delivered: Sequence[Change]) -> None:
    rows = ((output, change.id, change.source, change.content) for change in delivered)
    insert(db, "INSERT OR REPLACE INTO deliveries (output, id, source, content)", rows)


def forget(db: Db, output: str, ids: Sequence[str]) -> None:
    db.execute(
        "DELETE FROM deliveries WHERE output = ? AND id IN (SELECT value FROM json_each(?))",
        (output, as_json(ids)),
    )
