"""Fitting an event into a format that has one place, one list of prices and one link for it."""

from msgspec.structs import replace

from ...model import Event, Occurrence, Place
from ...pipes.identity import derived_key
from ...pipes.text import escaped
from ..facts import Facts, access_text, dated_lines, facts_by_date, lines
from . import elements


def by_place(event: Event) -> list[Event]:
    """An event for each of its places. The one at its own `place` keeps the id."""
    groups: dict[Place | None, list[Occurrence]] = {}
    for one in event.schedule:
        groups.setdefault(one.own.place if one.own else event.place, []).append(one)
    main = event.place if event.place in groups else next(iter(groups))
    found = []
    for place, dates in groups.items():
        own_id = (
            event.id if place == main else f"{event.id[:240]}~{derived_key(place and place.id)[:8]}"
        )
        found.append(replace(_with_shared_values(event, dates), id=own_id))
    return found


def _with_shared_values(event: Event, dates: list[Occurrence]) -> Event:
    """A value that holds for some dates only is left to `with_remarks`."""
    first, *others = map(event.on, {one.own: one for one in dates}.values())
    shared = replace(first, schedule=tuple(dates))
    for name, unknown in (("prices", ()), ("ages", None), ("ticket_url", "")):
        if any(getattr(other, name) != getattr(first, name) for other in others):
            setattr(shared, name, unknown)
    # A date without values of its own had the event's, which `shared` no longer has.
    own = [one if one.own else replace(one, own=event.particulars()) for one in dates]
    return replace(shared, schedule=tuple(own)) if others else shared


def with_remarks(event: Event, language: str, stands_in: bool) -> Event:
    """Its descriptions get a paragraph for each thing that the format has no room for."""
    typed = event.hours_text or event.price_text or event.ages_text or event.accessibility
    plain_dates = not any(one.own or one.status != "scheduled" for one in event.schedule)
    if plain_dates and not (typed or stands_in or event.online or event.accessible):
        return event
    texts = {code: text for code, text in event.descriptions.items() if code in elements.LANGUAGES}
    fallback = language if language in elements.LANGUAGES else "en"
    for code in list(texts) or [fallback]:
        paragraphs = "".join(f"<p>{escaped(line)}</p>" for line in _remarks(event, code, stands_in))
        if text := texts.get(code, "") + paragraphs:
            texts[code] = text
    return replace(event, descriptions=texts)


def _remarks(event: Event, language: str, stands_in: bool) -> list[str]:
    facts = facts_by_date(event, event.schedule, language)
    has_an_element = {
        "place": not stands_in,
        "price": not event.price_text,
        "ages": not event.ages_text,
        "tickets": True,
    }
    shared: Facts = {key: text for key, text in facts.shared.items() if not has_an_element.get(key)}
    found = lines(shared | {"accessibility": access_text(event, language)}, language)
    return found + dated_lines(facts, language)
