"""What became of one record, and why."""

from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct, field

from ..config import Config
from ..errors import PlurioError
from ..model import Event, Note, Occurrence
from ..store import exports, views
from ..store.db import Db
from ..store.published import Snapshot
from .duplicates import find_duplicates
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
    raw: list[dict[str, Any]] = field(default_factory=list)
    referred: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The raw rows of its places, people and organisations."""
    normalised: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    outputs: dict[str, str] = field(default_factory=dict)


def occurrence_text(one: Occurrence) -> str:
    start, end = (f"{clock:%H:%M}" if clock else "" for clock in (one.start, one.end))
    if one.unbroken:
        return f"{one.first} {start} to {one.last} {end}".strip()
    days = str(one.first) if one.last == one.first else f"{one.first} to {one.last}"
    return f"{days}{' daily' * one.daily} {start}{end and '–'}{end}".strip()


def event_facts(event: Event) -> dict[str, str]:
    """The filled fields, as text."""
    prices = (f"{price.amount:.2f} € {price.label}".strip() for price in event.prices)
    dates = [*map(occurrence_text, event.schedule[:10]), "…" * (len(event.schedule) > 10)]
    low, high = event.ages or (0, 0)
    facts = {
        "id": event.id,
        "title": event.title,
        "subtitle": event.subtitle,
        "dates": "; ".join(filter(None, dates)),
        "place": event.place,
        "meeting point": event.meeting_point,
        "price": "free" if event.free else "; ".join(prices),
        "categories": ", ".join(event.categories),
        "ages": event.ages and (f"{low}+" if high is None else f"{low}–{high}"),
        "organisers": ", ".join(party.name for party in event.organisers),
        "people": ", ".join(party.name for party in event.people),
        "contact": ", ".join((*event.contact.urls, *event.contact.emails, *event.contact.phones)),
        "tickets": event.ticket_url,
        "pictures": ", ".join(event.pictures),
    } | {f"description ({code})": text for code, text in event.descriptions.items()}
    return {name: str(value) for name, value in facts.items() if value}


def explanation(
    db: Db, config: Config, sources: list[str], source: str, key: str, now: datetime
) -> Explanation:
    views.create_views(db, now)
    if not (record := views.record(db, source, key)):
        raise PlurioError(
            f'The published data of {source} has no id "{key}". Find ids with: '
            'plurio sql "SELECT id, title FROM events"'
        )
    status = record["status"]
    found = Explanation(record["title"], status, _VERDICTS.get(status, ""))
    if status == "deleted":
        return found
    snapshot = Snapshot(db, sources, now)
    event = snapshot.event(source, key)
    found.raw, found.normalised = msgspec.json.decode(record["raw"]), event_facts(event)
    own = [note for note in record["notes"] if not note["output"]]
    found.notes = [note["reason"] for note in own]
    for entry in filter(None, (event.place, event.meeting_point, *event.organisers, *event.people)):
        for row in views.entries_with_id(db, source, entry.id):
            for raw in msgspec.json.decode(row["raw"]):
                found.referred[entry.name] = raw
            found.notes += (
                f"{entry.name}: {n[1]}" for n in msgspec.json.decode(row["notes"] or "[]")
            )
    if status == "omitted":
        state = "omitted" if own[-1]["omitted"] else "live"
        found.verdict = (
            f"Out: {omission(state, [Note(n['cause'], n['reason']) for n in own]).reason}"
        )
    elif status in ("live", "cancelled"):
        if earlier := find_duplicates(snapshot, event).get((source, key)):
            found.verdict = f"Out: {repeats(earlier[1]).reason}"
        else:
            found.outputs = _in_outputs(db, config, event, record["notes"])
    return found


def _in_outputs(
    db: Db, config: Config, event: Event, notes: list[dict[str, Any]]
) -> dict[str, str]:
    outputs = {}
    for name in config.outputs.configured():
        remarks = [note for note in notes if note["output"] == name]
        reasons = " ".join(note["reason"] for note in remarks)
        if not exports.drew_on(db, name, event.source, event.key):
            outputs[name] = (
                "Not in: its last publication did not cover this source, or this change."
            )
        elif any(note["omitted"] for note in remarks):
            outputs[name] = f"Out. {reasons}"
        elif "stands in" in reasons:
            outputs[name] = f"In. {reasons}"
        else:
            place = event.place or event.meeting_point
            outputs[name] = f"In{f', at {place.name}' if place else ''}. {reasons}".strip()
    return outputs
