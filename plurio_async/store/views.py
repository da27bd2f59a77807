"""Looking into the store: the views of `plurio sql`, and what `status` and `explain` show."""

import sqlite3
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import msgspec

from ..errors import ConfigError
from ..model import wall_seconds
from .db import STANDING, Db
from .packing import unpack_raw

# Temporary, so that they can change without a migration. They hide the tables of the same name.
_VIEWS = f"""
CREATE TEMP VIEW IF NOT EXISTS events AS SELECT r.source, r.key AS id, v.title,
    iif(r.deleted_at IS NULL, {STANDING}, 'deleted') AS status,
    datetime(v.starts, 'unixepoch') AS starts, datetime(v.ends, 'unixepoch') AS ends,
    coalesce(json_extract(CAST(v.links AS TEXT), '$[0].name'), (
        SELECT name FROM place_names WHERE ref = json_extract(CAST(v.links AS TEXT), '$[0]')
    )) AS place,
    json_extract(CAST(v.links AS TEXT), '$[4]') AS categories,
    r.change, r.changed_at, r.deleted_at,
    (SELECT CAST(data AS TEXT) FROM bodies WHERE id = v.id) AS data,
    (SELECT named((SELECT json_extract(columns, '$.events') FROM sources WHERE name = r.source),
        raw)
        FROM bodies WHERE id = v.id AND r.deleted_at IS NULL) AS raw
FROM records r JOIN versions v ON v.id = r.version;

CREATE TEMP VIEW IF NOT EXISTS notes AS
SELECT r.source, r.key AS id, v.title, NULL AS output,
    v.state = 'omitted' AND n.key = json_array_length(CAST(v.notes AS TEXT), '$[1]') - 1 AS omitted,
    json_extract(n.value, '$[0]') AS cause, json_extract(n.value, '$[1]') AS reason
FROM records r JOIN versions v ON v.id = r.version, json_each(CAST(v.notes AS TEXT), '$[1]') n
WHERE r.deleted_at IS NULL
UNION ALL
SELECT r.source, r.key, v.title, m.output, m.omitted, m.cause, m.reason
FROM remarks m JOIN records r USING (source, key) JOIN versions v ON v.id = r.version;

CREATE TEMP VIEW IF NOT EXISTS entries AS SELECT source, kind, key,
    json_extract(CAST(data AS TEXT), '$.id') AS id,
    json_extract(CAST(data AS TEXT), '$.name') AS name,
    deleted_at, CAST(data AS TEXT) AS data, CAST(notes AS TEXT) AS notes,
    named((SELECT json_extract(columns, '$.' || kind) FROM sources WHERE name = source), raw)
        AS raw
FROM guide WHERE data NOT NULL;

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
    rows = [dict(zip(names, row, strict=False)) for row in unpack_raw(raw)]
    return msgspec.json.encode(rows).decode()


def create_views(db: Db, now: datetime) -> None:
    db.create_function("named", 2, _named, deterministic=True)
    db.execute("CREATE TEMP TABLE IF NOT EXISTS place_names (ref INTEGER PRIMARY KEY, name)")
    db.execute("""INSERT OR IGNORE INTO place_names
        SELECT ref, json_extract(CAST(data AS TEXT), '$.name')
        FROM guide WHERE kind = 'places' AND data NOT NULL""")
    seconds = str(wall_seconds(now.date(), now.time()))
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


def record(db: Db, source: str, key: str) -> dict[str, Any] | None:
    """One row of the view `events`, with its notes."""
    for found in _dicts(db, "SELECT * FROM events WHERE source = ? AND id = ?", source, key):
        sql = "SELECT output, omitted, cause, reason FROM notes WHERE source = ? AND id = ?"
        return found | {"notes": _dicts(db, sql, source, key)}
    return None


def entries_with_id(db: Db, source: str, entry_id: str) -> list[dict[str, Any]]:
    sql = "SELECT * FROM entries WHERE source = ? AND id = ? AND deleted_at IS NULL"
    return _dicts(db, sql, source, entry_id)
