"""Users' own pipes. What they return is held to the same standard as what sources give."""

from collections.abc import Callable
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from .. import causes
from ..errors import Omit
from ..model import Contact, Entry, Event, Note, Person, Place, Price
from ..threads import checkpoint
from .contacts import each, read_emails, read_phones, read_urls
from .identity import derived_key
from .schedule import in_order
from .text import clean, line, sanitised

E = TypeVar("E", bound=Entry)


def run_own_pipe(pipe: Callable[[Event], Event | None], event: Event, notes: list[Note]) -> Event:
    """The pipe changes its event or returns another, and raises Omit to leave it out."""
    checkpoint()  # it may be slow
    given = replace(event, descriptions=dict(event.descriptions))
    result = pipe(given) or given
    if result == event:
        return event
    if not isinstance(result, Event):
        raise TypeError(f"a pipe returns an Event or None, not {type(result).__name__}")
    new = msgspec.json.decode(msgspec.json.encode(result), type=Event)  # checks every type
    new.source, new.key, new.id = event.source, event.key, event.id
    new.title, new.subtitle = line(new.title, "title", notes), line(new.subtitle, "title", notes)
    if not new.title:
        raise Omit("A pipe emptied the title.", causes.NO_TITLE)
    if not new.schedule or any(one.last < one.first for one in new.schedule):
        raise Omit("A pipe left no sound date.", causes.NO_START)
    new.schedule = in_order(new.schedule)
    new.descriptions = {
        language: text if text == event.descriptions.get(language) else _markup(text, notes)
        for language, text in new.descriptions.items()
        if language.isalpha()
    }
    new.categories = tuple(filter(None, (line(c, "category", notes) for c in new.categories)))
    if any(price.amount < 0 for price in new.prices):
        raise ValueError("a price is negative")
    new.prices = tuple(Price(p.amount, line(p.label, "price", notes)) for p in new.prices)
    new.contact = _contact(new.contact, notes)
    new.pictures = each(read_urls, new.pictures, "picture", notes)
    new.ticket_url = "".join(each(read_urls, new.ticket_url, "ticket link", notes)[:1])
    known: set[Entry | None] = {event.place, event.meeting_point, *event.organisers, *event.people}
    new.place = new.place and _entry(new.place, known, notes)
    new.meeting_point = new.meeting_point and _entry(new.meeting_point, known, notes)
    new.organisers = tuple(_entry(party, known, notes) for party in new.organisers)
    new.people = tuple(_entry(party, known, notes) for party in new.people)
    return new


def _markup(text: str, notes: list[Note]) -> str:
    return sanitised(clean(text, "description", notes), notes)


def _contact(contact: Contact, notes: list[Note]) -> Contact:
    return Contact(
        each(read_urls, contact.urls, "link", notes),
        each(read_emails, contact.emails, "e-mail address", notes),
        each(lambda number: read_phones(number, "ZZ"), contact.phones, "phone number", notes),
    )


def _entry(entry: E, known: set[Entry | None], notes: list[Note]) -> E:
    if entry in known:
        return entry
    lines = [entry.id, entry.name]
    if isinstance(entry, Place):
        lines += msgspec.structs.astuple(entry.address)
        # Other events keep the place as it was, so the changed one needs an id of its own.
        entry = replace(entry, id=f"{entry.id[:200]}-{derived_key(repr(entry))}")
    if isinstance(entry, Person):
        lines += [entry.first_name, entry.last_name]
    if not (entry.id and entry.name) or any(line(text, "", []) != text for text in lines):
        raise ValueError(f"{entry.name!r} needs an id, a name, and one-line values")
    if entry.plurio_id is not None and entry.plurio_id < 1:
        raise ValueError("a plurio id is a positive number")
    return replace(
        entry,
        contact=_contact(entry.contact, notes),
        descriptions=tuple((code, _markup(text, notes)) for code, text in entry.descriptions),
        pictures=each(read_urls, entry.pictures, "picture", notes),
    )
