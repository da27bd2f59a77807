"""The pipes that make an event of one or more rows, in order."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from msgspec import Struct

from .. import causes
from ..config.fields import EventFields
from ..config.secrets import scrub
from ..errors import Omit, Unreadable, describe
from ..markup import plain
from ..model import FREE, Event, Note, Price, State
from ..values import Value, as_text, filled, name_key, quote, several, split
from .additions import add_paragraphs
from .ages import read_ages
from .contacts import each, read_contact, read_urls
from .flags import read_flag
from .guide import read_descriptions
from .identity import published_id
from .own import run_own_pipe
from .prices import read_prices
from .rules import Rules
from .schedule import in_order, read_schedule
from .text import description, line, one


class Mentions(Struct, frozen=True, gc=False):
    """What the value of one referring field turned out to be."""

    entries: tuple[Any, ...] = ()
    notes: tuple[Note, ...] = ()
    refs: tuple[int, ...] = ()
    """By which the store knows the entries."""


class Draft(Struct, gc=False):
    """An event on its way through the pipes."""

    event: Event
    row: EventFields
    dated_rows: Sequence[EventFields]
    """The rows that give dates: `row` itself, or the repeated rows of a join."""
    mentions: tuple[Mentions, ...]
    """For place, meeting point, organisers, people and pictures."""
    notes: list[Note]
    state: State = "live"


def link_guide(draft: Draft, rules: Rules) -> None:
    event = draft.event
    place, meeting_point, organisers, people, pictures = draft.mentions
    event.place = place.entries[0] if place.entries else None
    event.meeting_point = meeting_point.entries[0] if meeting_point.entries else None
    event.organisers, event.people = organisers.entries, people.entries
    event.pictures = pictures.entries
    draft.notes += (
        place.notes + meeting_point.notes + organisers.notes + people.notes + pictures.notes
    )


def read_title(draft: Draft, rules: Rules) -> None:
    draft.event.title = line(draft.row.title, "title", draft.notes)
    if draft.row.in_charge is not None:
        draft.event.in_charge = line(several(draft.row.in_charge)[:1], "name", [])


def read_status(draft: Draft, rules: Rules) -> None:
    """Rows that are unpublished or cancelled take their dates with them."""
    if problem := draft.row._problem:
        raise Omit(as_text(problem), causes.BAD_ROW)
    mapping, rows = rules.layouts["events"].mapping, draft.dated_rows
    if "published" in mapping:
        rows = [row for row in rows if is_published(row, draft.notes)]
        if not rows:
            draft.state = "unpublished"
            return
    if "cancelled" in mapping:
        called_off = [row for row in rows if _is_cancelled(row)]
        if len(called_off) == len(rows):
            draft.event.cancelled = True
        else:
            rows = [row for row in rows if row not in called_off]
            for row in called_off:
                reason = f"The date {quote(row.start)} is cancelled, so it is left out."
                draft.notes.append(Note(causes.CANCELLED, reason))
    draft.dated_rows = rows


def is_published(row: EventFields, notes: list[Note]) -> bool:
    try:
        return read_flag(row.published, "published")
    except Unreadable as error:
        reason = f"Published {quote(row.published)} {error}, so it stays unpublished."
        notes.append(Note(causes.BAD_FLAG, reason))
        return False


def _is_cancelled(row: EventFields) -> bool:
    try:
        return read_flag(row.cancelled, "cancelled")
    except Unreadable as error:
        raise Omit(f"Cancelled {quote(row.cancelled)} {error}.", causes.BAD_FLAG) from None


def read_dates(draft: Draft, rules: Rules) -> None:
    found, refusals = [], []
    for row in draft.dated_rows:
        try:
            found += read_schedule(row, rules, draft.notes)
        except Omit as error:
            refusals.append(error)
    if not found:
        raise refusals[0]
    for refusal in refusals:
        draft.notes.append(Note(refusal.cause, f"{refusal.reason} That date is left out."))
    draft.event.schedule = in_order(found) if found[1:] else (found[0],)


def read_texts(draft: Draft, rules: Rules) -> None:
    event, row, notes = draft.event, draft.row, draft.notes
    if not event.title:
        raise Omit("The title is empty.", causes.NO_TITLE)
    if (subtitle := row.subtitle) is not None:
        if rules.settings.is_wiki:
            subtitle = plain(description(one(subtitle, "subtitle", notes), "wikitext", "", notes))
        event.subtitle = line(subtitle, "subtitle", notes)
    event.descriptions = read_descriptions(row, "events", rules, notes)


def read_details(draft: Draft, rules: Rules) -> None:
    event, row, notes = draft.event, draft.row, draft.notes
    event.categories, category_notes = _categories(row.categories, rules.settings.events.separator)
    event.prices, price_notes = _prices(row.price)
    notes += category_notes + price_notes
    if filled(ages := one(row.ages, "age range", notes)):
        try:
            event.ages = read_ages(ages)
        except Unreadable as error:
            notes.append(Note(causes.BAD_AGES, f"{quote(ages)} {error}, so it is left out."))


@lru_cache(4096, typed=True)
def _categories(value: Value, separator: str | None) -> tuple[tuple[str, ...], tuple[Note, ...]]:
    notes: list[Note] = []
    names = filter(None, (line(part, "category", notes) for part in split(value, separator)))
    return tuple({name_key(name): name for name in names}.values()), tuple(notes)


@lru_cache(4096, typed=True)
def _prices(value: Value) -> tuple[tuple[Price, ...], tuple[Note, ...]]:
    prices: list[Price] = []
    notes: list[Note] = []
    for part in several(value):
        try:
            prices += (Price(p.amount, line(p.label, "price", notes)) for p in read_prices(part))
        except Unreadable as error:
            notes.append(
                Note(causes.BAD_PRICE, f"The price {quote(part)} {error}; it is left out.")
            )
    if notes and set(prices) == set(FREE):  # free for some, and unknown for the rest
        prices = []
    return tuple(dict.fromkeys(prices)), tuple(notes)


def read_contacts(draft: Draft, rules: Rules) -> None:
    draft.event.contact = read_contact(draft.row, rules.country, draft.notes)
    if draft.row.ticket_url is not None:
        links = each(read_urls, draft.row.ticket_url, "ticket link", draft.notes)
        draft.event.ticket_url = as_text(one(links, "ticket link", draft.notes))


def add_texts(draft: Draft, rules: Rules) -> None:
    if rules.settings.events.additions:
        add_paragraphs(draft.event, draft.row.row, rules, draft.notes)


# Dates come before what else can omit an event, so that a faulty event of the past counts as ended.
PIPES = (
    link_guide,
    read_title,
    read_status,
    read_dates,
    read_texts,
    read_details,
    read_contacts,
    add_texts,
)


def normalise(
    key: str,
    rows: Sequence[EventFields],
    row: EventFields,
    mentions: tuple[Mentions, ...],
    rules: Rules,
) -> Draft:
    """Never raises: an omission or a crash is the last of the draft's notes."""
    event = Event(rules.source, key, published_id(rules.settings.event_id, rules.source, key))
    draft = Draft(event, row, rows, mentions, [])
    pipe: Callable[..., object]
    try:
        for pipe in PIPES:
            pipe(draft, rules)
        if draft.state == "live":
            for pipe in rules.own_pipes:
                draft.event = run_own_pipe(pipe, draft.event, draft.notes)
            if draft.event.cancelled:
                draft.state = "cancelled"
    except Omit as omission:
        omit(draft, str(omission.cause), scrub(str(omission.reason), rules.passwords))
    except (Exception, SystemExit) as error:
        name = getattr(pipe, "__name__", type(pipe).__name__)
        omit(
            draft,
            causes.CRASH,
            scrub(f"The pipe {name} crashed with {describe(error)}", rules.passwords),
        )
    if draft.notes:
        draft.notes = list(dict.fromkeys(draft.notes))
        if origin := row._origin:
            draft.notes = [Note(note.cause, f"{origin}: {note.reason}") for note in draft.notes]
    return draft


def omit(draft: Draft, cause: str, reason: str) -> None:
    if draft.state != "unpublished":
        draft.state = "omitted"
        draft.notes.append(Note(line(cause, "", []), line(reason, "", [])))
