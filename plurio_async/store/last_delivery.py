"""What the store remembers of each output's last delivery."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from ..model import Note
from ..support.sqlite import Db, as_json, scalar
from .db import UPCOMING, on_the_wall, stamp, transaction
from .versions import decode_notes

_LEFT_OUT = 2
_LAST_HARM = """coalesce((SELECT harm FROM output_notes n
    WHERE (n.source, n.key, n.output) = (r.source, r.key, o.name)), 0)"""
_DRAWN_ON = "r.source IN (SELECT value FROM json_each(o.sources))"


class Setback(NamedTuple):
    """The events of one source that an output's parts leave worse off than its last delivery."""

    source: str
    events: int
    of_upcoming: int
    """Those that the last delivery held."""
    example: list[Note]


def setbacks(db: Db, output: str, now: datetime) -> Iterator[Setback]:
    given = {"output": output, "now": on_the_wall(now)}
    was_there = f"o.name = :output AND r.since <= o.run AND {_DRAWN_ON}"
    worse = db.execute(
        f"""SELECT p.source, count(*), min(p.notes) FROM outputs o
        CROSS JOIN parts p INDEXED BY noted_parts CROSS JOIN records r USING (source, key)
        WHERE p.output = :output AND p.notes NOT NULL AND p.harm AND p.harm > {_LAST_HARM}
        AND {was_there} GROUP BY p.source""",
        given,
    ).fetchall()
    for source, events, notes in worse:
        held = scalar(
            db,
            f"""SELECT count(*) FROM outputs o CROSS JOIN records r WHERE r.source = :source
            AND r.state = 'live' AND {UPCOMING} AND {was_there} AND {_LAST_HARM} < {_LEFT_OUT}""",
            given | {"source": source},
        )
        yield Setback(source, events, held, decode_notes(notes))


class Export(NamedTuple):
    run: int
    at: datetime
    events: int
    sources: Sequence[str]
    """Those that it drew on."""


def remember(db: Db, output: str, export: Export) -> None:
    """Once the output's parts have been delivered."""
    with transaction(db):
        db.execute("DELETE FROM output_notes WHERE output = ?", (output,))
        db.execute(
            """INSERT INTO output_notes (output, source, key, omitted, harm, notes)
            SELECT output, source, key, content IS NULL, harm, notes
            FROM parts INDEXED BY noted_parts WHERE output = ? AND notes NOT NULL""",
            (output,),
        )
        db.execute(
            """INSERT OR REPLACE INTO outputs (name, run, published_at, exported, sources)
            VALUES (?, ?, ?, ?, ?)""",
            (output, export.run, stamp(export.at), export.events, as_json(export.sources)),
        )


def last_export(db: Db, output: str) -> tuple[str | None, int]:
    """When the output was last published, and with how many events."""
    row = db.execute("SELECT published_at, exported FROM outputs WHERE name = ?", (output,))
    return row.fetchone() or (None, 0)


def drew_on(db: Db, output: str, source: str, key: str) -> bool:
    """Whether the output's last publication had the record, as it is now, to work from."""
    sql = f"""SELECT 1 FROM outputs o, records r WHERE o.name = ? AND r.source = ? AND r.key = ?
        AND r.run <= o.run AND {_DRAWN_ON}"""
    return bool(scalar(db, sql, (output, source, key)))


def notes_on(db: Db, output: str, source: str, key: str) -> tuple[bool, list[Note]]:
    """Whether the output's last delivery left the event out, and what it said of it."""
    sql = "SELECT omitted, notes FROM output_notes WHERE (source, key, output) = (?, ?, ?)"
    omitted, notes = db.execute(sql, (source, key, output)).fetchone() or (False, "[]")
    return bool(omitted), decode_notes(notes)
