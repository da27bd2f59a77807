"""What the store remembers of each output's last delivery."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from ..model import Note
from ..support.files import FileMark
from ..support.sqlite import Db, as_json, scalar
from .db import stamp, transaction
from .versions import decode_notes


class Export(NamedTuple):
    run: int
    at: datetime
    events: int
    sources: Sequence[str]
    """Those that it drew on."""
    file: FileMark | None


def remember(db: Db, output: str, export: Export) -> None:
    """Once the output's parts have been delivered."""
    file_time, file_digest = export.file or (None, None)
    with transaction(db):
        for table in ("output_notes", "replaced"):
            db.execute(f"DELETE FROM {table} WHERE output = ?", (output,))
        db.execute(
            """INSERT INTO output_notes (output, source, key, omitted, notes)
            SELECT output, source, key, content IS NULL, notes
            FROM parts INDEXED BY noted_parts WHERE output = ? AND notes NOT NULL""",
            (output,),
        )
        db.execute(
            """INSERT OR REPLACE INTO outputs
                (name, run, guarded, published_at, exported, sources, file_time, file_digest)
            VALUES (:name, :run, :run, :at, :events, :sources, :file_time, :file_digest)""",
            {
                "name": output,
                "run": export.run,
                "at": stamp(export.at),
                "events": export.events,
                "sources": as_json(export.sources),
                "file_time": file_time,
                "file_digest": file_digest,
            },
        )


def hold(db: Db, output: str) -> None:
    db.execute("UPDATE outputs SET held = 1 WHERE name = ?", (output,))


def is_held(db: Db, output: str) -> bool:
    return bool(scalar(db, "SELECT held FROM outputs WHERE name = ?", (output,)))


def last_export(db: Db, output: str) -> tuple[str | None, int]:
    """When the output was last published, and with how many events."""
    row = db.execute("SELECT published_at, exported FROM outputs WHERE name = ?", (output,))
    return row.fetchone() or (None, 0)


def last_file(db: Db, output: str) -> FileMark | None:
    sql = "SELECT file_time, file_digest FROM outputs WHERE name = ? AND file_digest NOT NULL"
    found = db.execute(sql, (output,)).fetchone()
    return FileMark(*found) if found else None


def is_from_the_future(db: Db, output: str, now: datetime) -> bool:
    return (last_export(db, output)[0] or "") > stamp(now)


def drew_on(db: Db, output: str, source: str, key: str) -> bool:
    """Whether the output's last publication had the record, as it is now, to work from."""
    sql = """SELECT 1 FROM outputs o, records r WHERE o.name = ? AND r.source = ? AND r.key = ?
        AND r.run <= o.run AND r.source IN (SELECT value FROM json_each(o.sources))"""
    return bool(scalar(db, sql, (output, source, key)))


def notes_on(db: Db, output: str, source: str, key: str) -> tuple[bool, list[Note]]:
    """Whether the output's last delivery left the event out, and what it said of it."""
    sql = "SELECT omitted, notes FROM output_notes WHERE (source, key, output) = (?, ?, ?)"
    omitted, notes = db.execute(sql, (source, key, output)).fetchone() or (False, "[]")
    return bool(omitted), decode_notes(notes)
