"""Looking into the store: the views of `plurio sql`, and what `status` and `explain` show."""

import sqlite3
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import msgspec

from ..errors import ConfigError
from ..model import Note, sentence
from ..model.values import decoded
from ..support.packing import unpack
from ..support.sqlite import Db, as_json
from .db import on_the_wall, standing
from .versions import decode_notes

# Temporary, so that they can change without a migration. They hide the tables of the same name.
_VIEWS = f"""
CREATE TEMP VIEW IF NOT EXISTS events AS SELECT r.source, r.key AS id, v.title,
    iif(r.deleted_at IS NULL, {standing("r")}, 'deleted') AS status,
    datetime(r.starts, 'unixepoch') AS starts, datetime(r.ends, 'unixepoch') AS ends,
    coalesce(json_extract(v.links, '$.place.name'), (
        SELECT name FROM place_names WHERE ref = json_extract(v.links, '$.place')
    )) AS place,
    (SELECT coalesce(json_extract(CAST(data AS TEXT), '$.categories'), '[]')
        FROM bodies WHERE id = v.id) AS categories,
    r.change, r.changed_at, r.deleted_at,
    (SELECT CAST(data AS TEXT) FROM bodies WHERE id = v.id) AS data,
    (SELECT named((SELECT json_extract(columns, '$.events') FROM sources WHERE name = r.source),
        raw)
        FROM bodies WHERE id = v.id AND r.deleted_at IS NULL) AS raw
FROM records r JOIN versions v ON v.id = r.version;

CREATE TEMP VIEW IF NOT EXISTS notes AS
SELECT r.source, r.key AS id, v.title, NULL AS output,
    v.state = 'omitted' AND n.key = json_array_length(v.notes) - 1 AS omitted,
    json_extract(n.value, '$.cause') AS cause, sentence(n.value) AS reason
FROM records r JOIN versions v ON v.id = r.version, json_each(v.notes) n
WHERE r.deleted_at IS NULL
UNION ALL
SELECT r.source, r.key, v.title, o.output, o.omitted AND n.key = json_array_length(o.notes) - 1,
    json_extract(n.value, '$.cause'), sentence(n.value)
FROM output_notes o JOIN records r USING (source, key) JOIN versions v ON v.id = r.version,
    json_each(o.notes) n;

CREATE TEMP VIEW IF NOT EXISTS entries AS SELECT source, kind, key,
    json_extract(CAST(data AS TEXT), '$.id') AS id,
    json_extract(CAST(data AS TEXT), '$.name') AS name,
    deleted_at, CAST(data AS TEXT) AS data, in_words(notes) AS notes,
    named((SELECT json_extract(columns, '$.' || kind) FROM sources WHERE name = source), raw)
        AS raw
FROM lookups WHERE published AND data NOT NULL;

CREATE TEMP VIEW IF NOT EXISTS runs AS SELECT id, as_of, started_at, finished_at, exit_code,
    exported, omitted, problems FROM main.runs
"""
_READING = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}


def _named(columns: str | None, raw: bytes) -> str:
    names = [name.strip("\0") for name in msgspec.json.decode(columns or "[]")]
    shown = (
        [sentence(v) if isinstance(v, Note) else v for v in decoded(row)] for row in unpack(raw)
    )
    return as_json([dict(zip(names, values, strict=False)) for values in shown])


def _sentence(note: str) -> str:
    return sentence(msgspec.json.decode(note, type=Note))


def _in_words(notes: str | None) -> str | None:
    return notes and as_json([(note.cause, sentence(note)) for note in decode_notes(notes)])


def create_views(db: Db, now: datetime) -> None:
    db.create_function("named", 2, _named, deterministic=True)
    db.create_function("sentence", 1, _sentence, deterministic=True)
    db.create_function("in_words", 1, _in_words, deterministic=True)
    db.execute("CREATE TEMP TABLE IF NOT EXISTS place_names (ref INTEGER PRIMARY KEY, name)")
    db.execute("""INSERT OR IGNORE INTO place_names
        SELECT ref, json_extract(CAST(data AS TEXT), '$.name')
        FROM lookups WHERE kind = 'places' AND data NOT NULL""")
    seconds = str(on_the_wall(now))
    for statement in _VIEWS.replace(":now", seconds).split(";"):
        db.execute(statement)


def query(db: Db, sql: str) -> Iterator[tuple[Any, ...]]:
    """The column names, then the rows, of a user's query, which may only read."""
    db.execute("SELECT * FROM json_each('[]')")  # its first use counts as a change of the schema
    db.set_authorizer(
        lambda action, *_: sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY
    )
    try:
        cursor = db.execute(sql)
        yield tuple(column[0] for column in cursor.description or ())
        yield from cursor
    except sqlite3.Error as error:
        raise ConfigError(
            f"The query failed: {error}. It may only read the "
            f"views events, notes, entries and runs."
        ) from None


def _dicts(db: Db, sql: str, *parameters: object) -> list[dict[str, Any]]:
    cursor = db.execute(sql, parameters)
    return [dict(zip((c[0] for c in cursor.description), row, strict=True)) for row in cursor]


def recent_runs(db: Db, count: int) -> list[dict[str, Any]]:
    return _dicts(db, "SELECT * FROM runs ORDER BY id DESC LIMIT ?", count)


def last_good_run(db: Db) -> str | None:
    finished: str | None = db.execute(
        "SELECT max(finished_at) FROM runs WHERE exit_code = 0"
    ).fetchone()[0]
    return finished


def find_event(db: Db, source: str, key: str) -> dict[str, Any] | None:
    """One row of the view `events`, with the record's `state` and `notes`."""
    sql = """SELECT e.*, v.state, v.notes FROM events e
        JOIN records r ON r.source = e.source AND r.key = e.id JOIN versions v ON v.id = r.version
        WHERE e.source = ? AND e.id = ?"""
    for found in _dicts(db, sql, source, key):
        return found | {"notes": decode_notes(found["notes"] or "[]")}
    return None


def entries_with_id(db: Db, source: str, entry_id: str) -> list[dict[str, Any]]:
    sql = "SELECT * FROM entries WHERE source = ? AND id = ? AND deleted_at IS NULL"
    return _dicts(db, sql, source, entry_id)
