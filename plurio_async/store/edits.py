"""What has changed in upcoming events, run by run."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime
from typing import Any, NamedTuple

import msgspec

from ..model import Event
from ..pipes.links import Links, link
from ..pipes.mentions import decode_entry
from ..support.sqlite import Db, as_json, insert, scalar, stream
from .db import UPCOMING, on_the_wall
from .versions import decode_event, refs_in


class Difference(msgspec.Struct, frozen=True):
    field: str
    was: str = ""
    now: str = ""
    """Both are empty for a long text."""
    on: str = ""
    """The first day that it concerns, if it does not concern all."""


class Edited(NamedTuple):
    key: str
    old: Event
    new: Event
    rolled_from: date | None
    """If both have a rule with no end: the day on which the old one's dates were worked out."""


class ChangedEvent(NamedTuple):
    source: str
    key: str
    title: str
    differences: list[Difference]


def arriving_edits(db: Db, source: str, now: datetime) -> Iterator[Edited]:
    """After `records.compare`: the upcoming events that stay so, with other content."""
    rows = db.execute(
        f"""SELECT a.key, iif(new.day, old.day, NULL), old.links, new.links,
            (SELECT data FROM bodies WHERE id = old.id), (SELECT data FROM bodies WHERE id = new.id)
        FROM arriving a CROSS JOIN records r ON (r.source, r.key) = (:source, a.key)
        CROSS JOIN versions old ON old.id = r.version CROSS JOIN versions new ON new.id = a.version
        WHERE {UPCOMING} AND new.content != old.content
        AND new.state IN ('live', 'cancelled') AND new.ends > :now""",
        {"source": source, "now": on_the_wall(now)},
    )
    entries: dict[int, bytes] = {}

    def linked(data: bytes, links: str) -> Event:
        if not entries:
            sql = "SELECT ref, data FROM lookups WHERE source = ? AND data NOT NULL"
            entries.update(db.execute(sql, (source,)))
        event = decode_event(data)
        known: dict[int, Any] = {ref: decode_entry(entries[ref]) for ref in refs_in([links])}
        link(event, msgspec.json.decode(links, type=Links), known)
        return event

    for key, day, old_links, new_links, old, new in stream(rows):
        rolled_from = date.fromordinal(day) if day else None
        yield Edited(key, linked(old, old_links), linked(new, new_links), rolled_from)


def save(db: Db, run: int, source: str, edits: Iterable[tuple[str, list[Difference]]]) -> None:
    rows = ((run, source, key, as_json(differences)) for key, differences in edits)
    insert(db, "INSERT OR REPLACE INTO edits", rows)


def save_a_new_zone(db: Db, run: int, source: str, now: datetime) -> None:
    """If the source was published in another time zone, all its events have changed."""
    zone = scalar(db, "SELECT zone FROM sources WHERE name = ?", (source,))
    if zone and zone != str(now.tzinfo):
        db.execute(
            f"""INSERT OR IGNORE INTO edits SELECT :run, source, key, :differences
            FROM records r WHERE source = :source AND {UPCOMING}""",
            {
                "run": run,
                "source": source,
                "now": on_the_wall(now),
                "differences": as_json([Difference("timezone", zone, str(now.tzinfo))]),
            },
        )


def changed_since(db: Db, run: int, now: datetime, most: int) -> tuple[int, list[ChangedEvent]]:
    """How many upcoming events have changed after that run, and those that start first."""
    changed = """FROM edits e CROSS JOIN records r USING (source, key)
        WHERE e.run > :run AND r.since <= :run AND r.ends > :now GROUP BY source, key"""
    given = {"run": run, "now": on_the_wall(now), "most": most}
    rows = db.execute(
        f"""SELECT source, key, (SELECT title FROM versions WHERE id = r.version),
            json_group_array(json_array(e.run, json(e.differences)))
        {changed} ORDER BY r.starts, source, key LIMIT :most""",
        given,
    )
    first = []
    for source, key, title, listed in rows.fetchall():
        by_run = dict(msgspec.json.decode(listed, type=list[tuple[int, list[Difference]]]))
        differences = [one for number in sorted(by_run) for one in by_run[number]]
        first.append(ChangedEvent(source, key, title, differences))
    return scalar(db, f"SELECT count(*) FROM (SELECT 1 {changed})", given), first


def forget_until(db: Db, run: int) -> None:
    db.execute("DELETE FROM edits WHERE run <= ?", (run,))
