"""Reading what is published."""

import sqlite3
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cached_property, lru_cache
from itertools import chain, groupby, starmap
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from ..model import Entry, Event, Kind, Note, Occurrence, Party, wall_seconds
from ..threads import checkpoint
from ..values import Row, fold
from .db import PUBLISHED, STANDING, UPCOMING, Db, as_json, scalar
from .packing import (
    Findings,
    decode_entry,
    decode_event,
    decode_findings,
    decode_links,
    decode_notes,
    unpack_raw,
)


class Noted(NamedTuple):
    key: str
    title: str
    state: str
    standing: str
    findings: Findings


class _Entries(dict[Any, Any]):
    """Guide entries by ref. A link that is no ref is the entry itself."""

    def __missing__(self, link: object) -> object:
        if isinstance(link, int):
            raise KeyError(link)
        return link


class Snapshot:
    """The published records of the given sources, as they stand at one moment."""

    def __init__(self, db: Db, sources: Sequence[str], now: datetime) -> None:
        self.db, self.sources = db, list(sources)
        self.now = wall_seconds(now.date(), now.time())
        self._parties = lru_cache(2**15)(lambda links: tuple(map(self.entries.__getitem__, links)))

    def _rows(self, sql: str, **given: object) -> Iterator[Any]:
        cursor = self.db.execute(sql, {"now": self.now, "sources": as_json(self.sources), **given})
        return chain.from_iterable(iter(lambda: _some(cursor), []))

    @cached_property
    def entries(self) -> dict[Any, Any]:
        """Mentions that share an id become one entity, whatever order they arrived in."""
        rows = self._rows("""SELECT ref, data FROM guide WHERE data NOT NULL AND deleted_at IS NULL
            AND +source IN (SELECT value FROM json_each(:sources))""")
        entries = _Entries({ref: decode_entry(data) for ref, data in rows})
        namesakes: dict[str, list[int]] = {}
        for ref, entry in entries.items():
            if isinstance(entry, Party):
                namesakes.setdefault(entry.id, []).append(ref)
        for refs in namesakes.values():
            if len(refs) > 1:
                best = entries[min(refs, key=lambda ref: (*_claim(entries[ref]), ref))]
                for ref in refs:
                    entries[ref] = replace(best, weak=entries[ref].weak)
        entries[None] = None
        return entries

    def _link(self, event: Event, packed: bytes) -> Event:
        place, meeting_point, organisers, people, event.categories = decode_links(packed)
        event.place, event.meeting_point = self.entries[place], self.entries[meeting_point]
        event.organisers, event.people = self._parties(organisers), self._parties(people)
        return event

    def _load(self, links: bytes, data: bytes, change: int, changed_at: str) -> Event:
        event = self._link(decode_event(data), links)
        event.change, event.changed_at = change, changed_at
        return event

    def events(self, source: str) -> Iterator[Event]:
        """Those that have not ended, cancelled ones included, in the order of their keys."""
        rows = self._rows(
            f"""SELECT v.links, b.data, r.change, r.changed_at FROM {PUBLISHED}
            JOIN bodies b ON b.id = v.id WHERE r.source = :source AND {UPCOMING} ORDER BY r.key""",
            source=source,
        )
        return starmap(self._load, rows)

    def outlines(self, source: str) -> Iterator[Event]:
        """The same events, quickly: only their keys, titles, links and whether they are off."""
        rows = self._rows(
            f"""SELECT r.key, v.title, v.state = 'cancelled', v.links FROM {PUBLISHED}
            WHERE r.source = :source AND {UPCOMING} ORDER BY r.key""",
            source=source,
        )
        for key, title, cancelled, links in rows:
            yield self._link(Event(source, key, "", title, cancelled=cancelled), links)

    def event(self, source: str, key: str) -> Event:
        row = self.db.execute(
            f"""SELECT v.links, b.data, r.change, r.changed_at FROM {PUBLISHED}
            JOIN bodies b ON b.id = v.id WHERE r.source = ? AND r.key = ?""",
            (source, key),
        ).fetchone()
        return self._load(*row)

    def counts(self, source: str) -> dict[str, int]:
        standings = ("live", "cancelled", "ended", "unpublished", "omitted")
        sums = ", ".join(f"total(standing = '{standing}')" for standing in standings)
        (row,) = self._rows(
            f"""SELECT {sums} FROM (
                SELECT {STANDING} AS standing FROM {PUBLISHED} WHERE r.source = :source)""",
            source=source,
        )
        return dict(zip(standings, map(int, row), strict=True))

    def noted(self, source: str) -> Iterator[Noted]:
        """The records that have notes and have not ended."""
        rows = self._rows(
            f"""SELECT r.key, v.title, v.state, {STANDING}, v.notes FROM {PUBLISHED}
            WHERE r.source = :source AND v.notes NOT NULL
            AND (v.ends IS NULL OR v.ends > :now OR NOT v.sure) ORDER BY r.key""",
            source=source,
        )
        for key, title, state, standing, notes in rows:
            yield Noted(key, title, state, standing, decode_findings(notes))

    def noted_entries(self) -> Iterator[tuple[str, str, Entry, list[Note]]]:
        rows = self._rows("""SELECT source, key, ref, notes FROM guide
            WHERE notes NOT NULL AND data NOT NULL AND deleted_at IS NULL
            AND source IN (SELECT value FROM json_each(:sources)) ORDER BY source, kind, key""")
        for source, key, ref, notes in rows:
            yield source, key, self.entries[ref], decode_notes(notes)

    def lookalikes(self, at: Occurrence | None) -> Iterator[list[Event]]:
        """Groups of events from several sources with one start and one folded title."""
        if len(self.sources) < 2:
            return
        self.db.create_function("fold", 1, fold, deterministic=True)
        starts = f"v.starts = {wall_seconds(at.first, at.start)}" if at else "true"
        upcoming = f"""{PUBLISHED}
            WHERE {starts} AND {UPCOMING} AND r.source IN (SELECT value FROM json_each(:sources))"""
        rows = self._rows(f"""SELECT v.starts, fold(v.title), r.source, r.key FROM {upcoming}
            AND v.starts IN (SELECT v.starts FROM {upcoming}
                GROUP BY v.starts HAVING min(r.source) != max(r.source))
            ORDER BY 1, 2, 3, 4""")
        for _, group in groupby(rows, key=lambda row: row[:2]):
            members = [row[2:] for row in group]
            if members[0][0] != members[-1][0]:
                yield [self.event(*member) for member in members]

    def years(self) -> range:
        """From the first start to the last end."""
        ((first, last),) = self._rows(f"""SELECT strftime('%Y', min(v.starts), 'unixepoch'),
            strftime('%Y', max(v.ends), 'unixepoch') FROM {PUBLISHED} WHERE {UPCOMING}""")
        return range(int(first), int(last) + 1) if first else range(0)

    def changes(self, kind: str, after_run: int, most: int) -> tuple[int, list[tuple[str, ...]]]:
        """How many upcoming events are "new", "changed" or "gone", and the first few."""
        condition = {
            "new": "r.since > :run AND v.ends > :now",
            "changed": "r.since <= :run AND r.run > :run AND v.ends > :now",
            "gone": "r.since IS NULL AND r.gone > :run",
        }[kind]
        found = f"records r CROSS JOIN versions v ON v.id = r.version WHERE {condition}"
        ((count,),) = self._rows(f"SELECT count(*) FROM {found}", run=after_run)
        sql = f"SELECT r.source, r.key, v.title FROM {found} LIMIT {min(count, most)}"
        return count, list(self._rows(sql, run=after_run))


def _some(cursor: sqlite3.Cursor) -> list[Any]:
    checkpoint()
    return cursor.fetchmany(100)


def _claim(party: Party) -> tuple[object, ...]:
    """Lowest for the mention that should name an entity: its own, and the fullest."""
    return party.aliased, -len(party.name), party.name.islower(), party.name.isupper(), party.name


def fetched_at(db: Db, source: str) -> str | None:
    found: str | None = scalar(db, "SELECT fetched_at FROM sources WHERE name = ?", (source,))
    return found


def stored_columns(db: Db, source: str) -> dict[Kind, list[str]]:
    found = scalar(db, "SELECT columns FROM sources WHERE name = ?", (source,))
    return msgspec.json.decode(found or "{}", type=dict[Kind, list[str]])


def stored_rows(db: Db, source: str) -> Iterator[list[Row]]:
    """An empty row stands for a record that was too large to keep."""
    cursor = db.execute(
        f"SELECT b.raw FROM {PUBLISHED} JOIN bodies b ON b.id = v.id WHERE r.source = ?", (source,)
    )
    while raws := cursor.fetchmany(500):
        yield [row for (raw,) in raws for row in unpack_raw(raw) or [()]]


def stored_guide(db: Db, source: str, kind: Kind, keys: Sequence[str]) -> dict[str, list[Row]]:
    rows = db.execute(
        """SELECT key, raw FROM guide WHERE source = ? AND kind = ? AND deleted_at IS NULL
        AND key IN (SELECT value FROM json_each(?))""",
        (source, kind, as_json(keys)),
    )
    return {key: unpack_raw(raw) for key, raw in rows}
