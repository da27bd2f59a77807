"""Reading what is published."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from datetime import date, datetime, timedelta
from functools import cached_property
from itertools import chain, groupby, starmap
from operator import itemgetter
from typing import Any, NamedTuple

import msgspec

from ..model import Event, Kind, Note, State
from ..model.values import Row, fold
from ..pipes.rules import Rules
from ..support.packing import unpack
from ..support.sqlite import Db, as_json, scalar, stream
from ..support.stopping import checkpoint
from .db import UPCOMING, on_the_wall, standing
from .published_entries import Entries
from .versions import StoredEvent, StoredEvents, decode_event, decode_notes

_BATCH_EVENTS, _BATCH_BYTES = 256, 2**18
_EVENTS = """SELECT r.key, r.change, r.changed_at, r.ends, v.links, b.data FROM records r
    CROSS JOIN versions v ON v.id = r.version CROSS JOIN bodies b ON b.id = r.version
    WHERE r.source = :source"""


NEXT_DAY = """iif(r.starts > :now, date(r.starts, 'unixepoch'),
    next_day((SELECT data FROM bodies WHERE id = r.version AND r.starts NOT NULL), :now))"""
"""Of the record `r`, in ISO form; NULL if it has none to come."""


def _next_day(data: bytes | None, now: int) -> str | None:
    today = date(1970, 1, 1) + timedelta(seconds=now)
    to_come = (one for one in decode_event(data).dates if one.over() > now) if data else ()
    return next((str(max(one.first, today)) for one in to_come), None)


class NotedRecord(NamedTuple):
    key: str
    title: str
    state: State
    standing: str
    in_charge: str
    next_day: str | None
    notes: list[Note]


class Use(NamedTuple):
    """An upcoming event that links to an entry."""

    source: str
    key: str
    title: str
    next_day: str | None
    ref: int


class Snapshot:
    """The published records of the given sources, as they stand at one moment."""

    def __init__(
        self,
        db: Db,
        sources: Sequence[str],
        now: datetime,
        place_aliases: Mapping[str, str] | None = None,
    ) -> None:
        self.db, self.sources, self._place_aliases = db, list(sources), place_aliases or {}
        self.now = now
        db.create_function("next_day", 2, _next_day, deterministic=True)
        self._given = {"now": on_the_wall(now), "sources": as_json(self.sources)}

    def _rows(self, sql: str, **given: object) -> Iterator[Any]:
        return stream(self.db.execute(sql, self._given | given))

    @cached_property
    def entries(self) -> Entries:
        return Entries(self.db, self.sources, self._place_aliases)

    def batches(
        self, source: str, condition: str, given: Mapping[str, object]
    ) -> Iterator[StoredEvents]:
        """The events whose record `r` meets the condition, by key. Between two it holds no lock."""
        after = ""
        sql = f"{_EVENTS} AND r.key > :after AND {condition} ORDER BY r.key"
        while True:
            checkpoint()
            with closing(
                self.db.execute(sql, {**given, "source": source, "after": after})
            ) as found:
                rows = _batch(starmap(StoredEvent, found))
            if not rows:
                return
            after = rows[-1].key
            yield self._linked(rows)

    def _linked(self, rows: list[StoredEvent]) -> StoredEvents:
        linked = self.entries.linked_from([row.links for row in rows])
        return StoredEvents(rows, linked, self.entries.aliased)

    def events(self, source: str) -> Iterator[Event]:
        """Those that have not ended, cancelled ones included, in the order of their keys."""
        batches = self.batches(source, UPCOMING, self._given)
        return chain.from_iterable(map(StoredEvents.events, batches))

    def events_with_keys(self, source: str, keys: Sequence[str]) -> list[Event]:
        sql = f"{_EVENTS} AND r.key IN (SELECT value FROM json_each(:keys))"
        rows = self._rows(sql, source=source, keys=as_json(keys))
        return list(self._linked(list(starmap(StoredEvent, rows))).events())

    def counts(self, source: str) -> dict[str, int]:
        standings = ("live", "cancelled", "ended", "unpublished", "omitted")
        rows = self._rows(
            f"""SELECT {standing("r")}, count(*) FROM records r
            WHERE source = :source AND deleted_at IS NULL AND NOT (state = 'live' AND ends > :now)
            GROUP BY 1
            UNION ALL SELECT 'live', count(*) FROM records r
            WHERE source = :source AND state = 'live' AND {UPCOMING}""",
            source=source,
        )
        return dict.fromkeys(standings, 0) | dict(rows)

    def noted(self, source: str) -> Iterator[NotedRecord]:
        """The records that have notes and have not ended."""
        rows = self._rows(
            f"""SELECT r.key, v.title, r.state, {standing("r")}, v.in_charge, {NEXT_DAY}, v.notes
            FROM versions v CROSS JOIN records r USING (source, key)
            WHERE v.notes NOT NULL AND v.source = :source AND r.version = v.id
            AND r.deleted_at IS NULL AND (r.ends IS NULL OR r.ends > :now OR NOT r.sure)
            ORDER BY r.key""",
            source=source,
        )
        for *facts, notes in rows:
            yield NotedRecord._make([*facts, decode_notes(notes)])

    def uses(self, refs: Iterable[int]) -> Iterator[Use]:
        """Of these entries, in the order of the sources and then of the keys."""
        wanted = as_json(list(refs))
        for source in self.sources:
            rows = self._rows(
                f"""SELECT r.source, r.key, v.title, {NEXT_DAY}, link.atom FROM records r
                CROSS JOIN versions v ON v.id = r.version, json_tree(v.links) link
                WHERE r.source = :source AND {UPCOMING}
                AND link.atom IN (SELECT value FROM json_each(:wanted)) ORDER BY r.key""",
                source=source,
                wanted=wanted,
            )
            yield from starmap(Use, rows)

    def namesakes(self, title: str | None) -> Iterator[list[Event]]:
        """Groups of events from several sources with one folded title: all, or that one."""
        if len(self.sources) < 2:
            return
        self.db.create_function("fold", 1, fold, deterministic=True)
        rows = self._rows(
            f"""SELECT fold(v.title) AS folded, r.source, r.key
            FROM records r CROSS JOIN versions v ON v.id = r.version
            WHERE {UPCOMING} AND r.source IN (SELECT value FROM json_each(:sources))
            AND (:title IS NULL OR folded = fold(:title)) ORDER BY 1, 2, 3""",
            title=title,
        )
        for _, group in groupby(rows, key=itemgetter(0)):
            keys: dict[str, list[str]] = {}
            for _, source, key in group:
                keys.setdefault(source, []).append(key)
            if len(keys) > 1:
                yield [event for pair in keys.items() for event in self.events_with_keys(*pair)]

    def years(self) -> range:
        """From the first start to the last end."""
        ((first, last),) = self._rows(f"""SELECT strftime('%Y', min(starts), 'unixepoch'),
            strftime('%Y', max(ends), 'unixepoch') FROM records r WHERE {UPCOMING}""")
        return range(int(first), int(last) + 1) if first else range(0)

    def changes(self, kind: str, after_run: int, most: int) -> tuple[int, list[tuple[str, ...]]]:
        """How many upcoming events are "new" or "gone", and the first few."""
        condition = {
            "new": "r.since > :run AND r.ends > :now",
            "gone": "r.since IS NULL AND r.gone > :run",
        }[kind]
        ((count,),) = self._rows(f"SELECT count(*) FROM records r WHERE {condition}", run=after_run)
        sql = f"""SELECT r.source, r.key, v.title FROM records r
            CROSS JOIN versions v ON v.id = r.version WHERE {condition} LIMIT {min(count, most)}"""
        return count, list(self._rows(sql, run=after_run))


def _batch(events: Iterator[StoredEvent]) -> list[StoredEvent]:
    batch, size = [], 0
    for event in events:
        batch.append(event)
        size += len(event.data)
        if size >= _BATCH_BYTES or len(batch) == _BATCH_EVENTS:
            break
    return batch


def fetched_at(db: Db, source: str) -> str | None:
    found: str | None = scalar(db, "SELECT fetched_at FROM sources WHERE name = ?", (source,))
    return found


def stored_columns(db: Db, source: str) -> dict[Kind, list[str]]:
    found = scalar(db, "SELECT columns FROM sources WHERE name = ?", (source,))
    return msgspec.json.decode(found or "{}", type=dict[Kind, list[str]])


def stored_rows(db: Db, source: str) -> Iterator[Row]:
    """An empty row stands for a record that was too large to keep."""
    cursor = db.execute(
        """SELECT b.raw FROM records r JOIN bodies b ON b.id = r.version
        WHERE r.source = ? AND r.deleted_at IS NULL""",
        (source,),
    )
    for (raw,) in stream(cursor):
        yield from unpack(raw) or [()]


def has_these_columns(db: Db, rules: Rules) -> bool:
    """Whether the source's stored rows fit its present settings."""
    wanted = {kind: list(table.columns) for kind, table in rules.maps.items()}
    return stored_columns(db, rules.source) == wanted
