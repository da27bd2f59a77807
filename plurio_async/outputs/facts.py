"""What an output puts into words, where its format has no room of its own for it."""

from collections.abc import Sequence
from typing import NamedTuple

from ..model import Event, Hours, Occurrence
from .words import labelled, price_text, word

Facts = dict[str, str]
"""By the key of each one's label in `words`."""


def title_in(event: Event, language: str) -> str:
    return event.titles.get(language) or event.title


def subtitle_in(event: Event, language: str) -> str:
    return event.subtitles.get(language) or event.subtitle


def ages_text(event: Event) -> str:
    if event.ages_text or not event.ages:
        return event.ages_text
    low, high = event.ages
    return f"{low}+" if high is None else str(low) if low == high else f"{low}–{high}"


def access_text(event: Event, language: str) -> str:
    return event.accessibility or (word("yes", language) if event.accessible else "")


def facts_of(event: Event, language: str) -> Facts:
    """Those that may differ from one date to the next."""
    status = event.status
    return {
        "status": event.status_text or ("" if status == "scheduled" else word(status, language)),
        "hours": event.hours_text,
        "place": str(event.place or ""),
        "price": price_text(event, language),
        "ages": ages_text(event),
        "tickets": tickets_of(event),
        "online": event.online_url or (word("yes", language) if event.online else ""),
    }


def tickets_of(event: Event) -> str:
    """No link where nothing can be booked."""
    return event.ticket_url if event.status == "scheduled" else ""


class FactsByDate(NamedTuple):
    shared: Facts
    own: dict[Occurrence, Facts]
    """For each date, those in which the dates differ."""


def facts_by_date(event: Event, dates: Sequence[Occurrence], language: str) -> FactsByDate:
    examples = {one.kind: one for one in dates}
    each = {kind: facts_of(event.on(one), language) for kind, one in examples.items()}
    first, *others = each.values()
    shared = {key: text for key, text in first.items() if all(o[key] == text for o in others)}
    if len(shared) == len(first):
        return FactsByDate(shared, {})
    own = {
        kind: {key: text for key, text in facts.items() if text and key not in shared}
        for kind, facts in each.items()
    }
    return FactsByDate(shared, {one: own[one.kind] for one in dates})


def lines(facts: Facts, language: str) -> list[str]:
    return [labelled(key, language, text) for key, text in facts.items() if text]


def dated_lines(facts: FactsByDate, language: str) -> list[str]:
    """One for each date that has anything of its own."""
    return [
        " · ".join([f"{one.first:%d.%m.%Y} {Hours(one.start)}".strip(), *lines(own, language)])
        for one, own in facts.own.items()
        if own
    ]
