"""What became of one record, and why."""

from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct

from ..config import Config
from ..errors import PlurioError
from ..model import Event, Occurrence, causes, sentence
from ..pipes.fields import FIELDS
from ..pipes.links import every_link
from ..publish.duplicates import find_duplicates
from ..store import last_delivery, views
from ..store.published import Snapshot
from ..support.sqlite import Db
from .findings import omission, repeats

_VERDICTS = {
    "live": "In: it is published and has not ended.",
    "cancelled": "Cancelled: it is in the outputs that can say so.",
    "ended": "Out: it has ended.",
    "unpublished": "Out: the source does not mark it as published.",
    "deleted": "Out: it is no longer in the source, or was reset.",
}


class Explanation(Struct):
    title: str
    status: str
    verdict: str
    raw: list[dict[str, Any]] = []
    referred: dict[str, dict[str, Any]] = {}
    """The raw rows of its places, people and organisations."""
    normalised: dict[str, Any] = {}
    notes: list[str] = []
    outputs: dict[str, str] = {}


def occurrence_text(one: Occurrence) -> str:
    start, end = (f"{clock:%H:%M}" if clock else "" for clock in (one.start, one.end))
    if one.unbroken:
        return f"{one.first} {start} to {one.last} {end}".strip()
    days = str(one.first) if one.last == one.first else f"{one.first} to {one.last}"
    return f"{days}{' daily' * one.daily} {start}{end and '–'}{end}".strip()


def event_facts(event: Event) -> dict[str, str]:
    """The filled fields, as text."""
    dates = [*map(occurrence_text, event.schedule[:10]), "…" * (len(event.schedule) > 10)]
    facts = {"id": event.id, "title": event.title, "dates": "; ".join(filter(None, dates))}
    for field in FIELDS["events"].values():
        if not (field.attribute and (value := field.of(event))):
            continue
        if field.by_language:
            facts |= {f"{field.name} ({code})": field.show(text) for code, text in value.items()}
        else:
            facts[field.name] = field.show(value)
    return {name: text for name, text in facts.items() if text}


def explanation(
    db: Db, config: Config, sources: list[str], source: str, key: str, now: datetime
) -> Explanation:
    views.create_views(db, now)
    if not (record := views.find_event(db, source, key)):
        raise PlurioError(
            f'The published data of {source} has no id "{key}". Find ids with: '
            'plurio sql "SELECT id, title FROM events"'
        )
    status = record["status"]
    found = Explanation(record["title"], status, _VERDICTS.get(status, ""))
    if status == "deleted":
        return found
    snapshot = Snapshot(db, sources, now)
    (event,) = snapshot.events_with_keys(source, [key])
    found.raw, found.normalised = msgspec.json.decode(record["raw"]), event_facts(event)
    found.notes = list(map(sentence, record["notes"]))
    for entry in filter(None, every_link(event)):
        for row in views.entries_with_id(db, source, entry.id):
            for raw in msgspec.json.decode(row["raw"]):
                found.referred[entry.name] = raw
            notes = msgspec.json.decode(row["notes"] or "[]")
            found.notes += (f"{entry.name}: {reason}" for _, reason in notes)
    if status == "omitted":
        found.verdict = f"Out: {sentence(omission(record['state'], record['notes']))}"
    elif status in ("live", "cancelled"):
        duplicates = find_duplicates(snapshot, event).items()
        if earlier := [
            first for copy, (first, *_) in duplicates if (copy.source, copy.key) == (source, key)
        ]:
            found.verdict = f"Out: {sentence(repeats(earlier[0]))}"
        else:
            found.outputs = {name: _in_output(db, name, event) for name in config.outputs}
    return found


def _in_output(db: Db, output: str, event: Event) -> str:
    if not last_delivery.drew_on(db, output, event.source, event.key):
        return "Not in: its last publication did not cover this source, or this change."
    omitted, notes = last_delivery.notes_on(db, output, event.source, event.key)
    reasons = " ".join(map(sentence, notes))
    if omitted:
        return f"Out. {reasons}"
    place = event.place or event.meeting_point
    if place and not any(note.cause in causes.STAND_INS for note in notes):
        return f"In, at {place.name}. {reasons}".strip()
    return f"In. {reasons}".strip()
