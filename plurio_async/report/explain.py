"""What became of one record, and why."""

from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct

from ..config import Config
from ..errors import PlurioError
from ..model import Event, Hours, Occurrence, causes, sentence
from ..pipes.fields import FIELDS
from ..pipes.links import every_link
from ..publish.amendments import amend
from ..publish.duplicates import find_copies
from ..store import last_delivery, postings, views
from ..store.published import Snapshot
from ..support.sqlite import Db
from .findings import omission

_WEEKDAYS = ("Mo", "Tu", "We", "Th", "Fr", "Sa", "Su")
_VERDICTS = {
    "live": "In: it is published and has not ended.",
    "cancelled": "Cancelled or postponed: it is in the outputs that can say so.",
    "ended": "Out: it has ended.",
    "unpublished": "Out: it is not marked as published.",
    "deleted": "Out: it is no longer in the source, or was reset.",
}


class Explanation(Struct):
    title: str
    status: str
    verdict: str
    raw: list[dict[str, Any]] = []
    referred: dict[str, dict[str, Any]] = {}
    """The raw rows of its places, people and organisations."""
    corrections: list[str] = []
    normalised: dict[str, Any] = {}
    notes: list[str] = []
    outputs: dict[str, str] = {}
    postings: list[str] = []
    """What each portal has of it."""


def occurrence_text(one: Occurrence) -> str:
    status = "" if one.status == "scheduled" else f" ({one.status.replace('_', ' ')})"
    if one.unbroken:
        start, end = (f"{clock:%H:%M}" if clock else "" for clock in (one.start, one.end))
        return f"{one.first} {start} to {one.last} {end}".strip() + status
    days = str(one.first) if one.last == one.first else f"{one.first} to {one.last}"
    hours = [
        f"{','.join(_WEEKDAYS[number] for number in weekdays)} {own}".strip()
        for own, weekdays in one.weekdays_by_hours().items()
    ]
    hours += [f"except {', '.join(map(str, one.closed))}"] if one.closed else []
    usual = "daily " * one.daily + str(Hours(one.start, one.end))
    return f"{days} {' / '.join(hours) or usual}".strip() + status


def _own_values(event: Event, one: Occurrence) -> str:
    shown = event.on(one)
    differing = (f for f in FIELDS["events"].values() if f.attribute and f.of(shown) != f.of(event))
    return "; ".join(
        f"{f.name}: {f.show(f.of(shown)) if f.of(shown) else 'none'}" for f in differing
    )


def event_facts(event: Event) -> dict[str, str]:
    """The filled fields, as text."""
    dates = [*map(occurrence_text, event.dates[:10]), "…" * (len(event.dates) > 10)]
    facts = {"id": event.id, "title": event.title, "dates": "; ".join(filter(None, dates))}
    for field in FIELDS["events"].values():
        if not (field.attribute and (value := field.of(event))):
            continue
        if field.by_language:
            facts |= {f"{field.name} ({code})": field.show(text) for code, text in value.items()}
        else:
            facts[field.name] = field.show(value)
    facts |= {
        f"on {occurrence_text(one)}": _own_values(event, one) for one in event.dates[:10] if one.own
    }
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
    posted = (one for name in config.outputs for one in postings.of_event(db, name, source, key))
    found.postings = list(map(_posting_text, posted))
    if status == "deleted":
        return found
    snapshot = Snapshot(db, sources, now, config.aliases.places)
    (event,) = snapshot.events_with_keys(source, [key])
    found.raw, found.normalised = msgspec.json.decode(record["raw"]), event_facts(event)
    for note in record["notes"]:
        _sort_in(found, note.cause, sentence(note))
    for entry in filter(None, every_link(event)):
        for row in views.entries_with_id(db, source, entry.id):
            for raw in msgspec.json.decode(row["raw"]):
                found.referred[entry.name] = raw
            notes = msgspec.json.decode(row["notes"] or "[]")
            for cause, reason in notes:
                _sort_in(found, cause, f"{entry.name}: {reason}")
    if status == "omitted":
        found.verdict = f"Out: {sentence(omission(record['state'], record['notes']))}"
    elif status in ("live", "cancelled"):
        _add_outputs(found, db, config, snapshot, event)
    return found


def _posting_text(one: postings.Posted) -> str:
    state = f"{one.output}, {one.day}: {postings.STATES[one.state]}."
    return " ".join(filter(None, (state, *map(sentence, one.said()), one.link)))


def _sort_in(found: Explanation, cause: str, text: str) -> None:
    on_a_correction = cause in (causes.CORRECTED, causes.LAPSED)
    (found.corrections if on_a_correction else found.notes).append(text)


def _add_outputs(
    found: Explanation, db: Db, config: Config, snapshot: Snapshot, event: Event
) -> None:
    """Of an event that several sources have, each output may have chosen another copy."""
    found.outputs = {name: _in_output(db, name, event) for name in config.outputs}
    amendment = amend(find_copies(snapshot, event), lambda _: True).get((event.source, event.key))
    if amendment and amendment.disagreement:
        found.notes.append(sentence(amendment.disagreement))
        if amendment.applied_to(event).cancelled:
            found.verdict = _VERDICTS["cancelled"]
    in_an_output = any(text.startswith("In") for text in found.outputs.values())
    if amendment and amendment.instead and not in_an_output:
        found.verdict = f"Out: {sentence(amendment.instead)}"


def _in_output(db: Db, output: str, event: Event) -> str:
    if not last_delivery.drew_on(db, output, event.source, event.key):
        return "Not in: its last publication did not cover this source, or this change."
    posted = postings.of_event(db, output, event.source, event.key)
    if posted and not any(one.state == "live" for one in posted):
        return f"Not public there: {postings.STATES[posted[-1].state]}."
    omitted, notes = last_delivery.notes_on(db, output, event.source, event.key)
    reasons = " ".join(map(sentence, notes))
    if omitted:
        return f"Out. {reasons}"
    place = event.place or event.meeting_point
    if place and not any(note.cause in causes.STAND_INS for note in notes):
        return f"In, at {place.name}. {reasons}".strip()
    return f"In. {reasons}".strip()
