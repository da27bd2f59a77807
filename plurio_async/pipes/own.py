"""Users' own pipes. What they return is held to the same standard as what sources give."""

import re
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import msgspec
from msgspec.structs import replace

from ..model import Entry, Event, Hours, Kind, LeftOut, Occurrence, Particulars, Place, Reason
from ..support.stopping import checkpoint
from .by_date import put_dates
from .fields import FIELDS, Field, with_contact
from .identity import derived_key
from .links import every_link
from .rules import Reading
from .text import line

Pipe: TypeAlias = Callable[[Event], Event | None]
"""Changes its event or returns another, and raises Omit to leave it out."""

_LANGUAGE = re.compile("[A-Za-z]+(-[A-Za-z0-9]+)*")
_COMPANIONS = {
    "title": "titles",
    "subtitle": "subtitles",
    "prices": "price_text",
    "ages": "ages_text",
}
"""If a pipe changes the one and not the other, that other is out of date and goes."""

E = TypeVar("E", bound=Entry)


def run_own_pipe(pipe: Pipe, event: Event, reading: Reading) -> Event:
    checkpoint()  # it may be slow
    texts = (field for field in FIELDS["events"].values() if field.by_language)
    given = replace(event, **{field.attribute: dict(field.of(event)) for field in texts})
    result = pipe(given) or given
    if result == event:
        return event
    if not isinstance(result, Event):
        raise TypeError(f"a pipe returns an Event or None, not {type(result).__name__}")
    new = msgspec.json.decode(msgspec.json.encode(result), type=Event)  # checks every type
    new.source, new.key, new.id = event.source, event.key, event.id
    known = set(every_link(event))
    changes = {
        field.attribute: _rechecked(field, field.of(new), known, reading)
        for field in FIELDS["events"].values()
        if field.attribute and field.of(new) != field.of(event)
    }
    for attribute, companion in _COMPANIONS.items():
        if attribute in changes and companion not in changes:
            changes[companion] = type(getattr(new, companion))()
    new = replace(new, **with_contact(changes, new.contact))
    new.online |= bool(new.online_url)
    if not new.title:
        raise LeftOut(Reason.PIPE_EMPTIED_TITLE())
    if not new.schedule or not all(map(_is_sound, new.schedule + new.cancelled_dates)):
        raise LeftOut(Reason.PIPE_LEFT_NO_DATE())
    owned = {one.own for one in event.dates}
    dates = [_with_sound_values(one, owned, known, reading) for one in new.schedule]
    if event.cancelled and not new.cancelled:
        dates = [replace(one, status="scheduled") for one in dates]
    for one in new.cancelled_dates:
        off = replace(one, status="cancelled") if one.takes_place else one
        dates.append(_with_sound_values(off, owned, known, reading))
    # What a pipe empties is to go from the dates that have their own too.
    emptied = {
        name: changes[name]
        for name in Particulars.__struct_fields__
        if name in changes and not changes[name]
    }
    dates = [replace(one, own=replace(one.own, **emptied)) if one.own else one for one in dates]
    cancelled = new.cancelled
    put_dates(new, dates)
    new.cancelled |= cancelled
    return new


def _with_sound_values(
    one: Occurrence, owned: set[Particulars | None], known: set[Any], reading: Reading
) -> Occurrence:
    """`owned` has the values that the event's dates had before."""
    if one.own is None or one.own in owned:
        return one
    fields = (f for f in FIELDS["events"].values() if f.attribute in Particulars.__struct_fields__)
    checked = {
        f.attribute: _rechecked(f, f.of(one.own), known, reading) for f in fields if f.of(one.own)
    }
    return replace(one, own=replace(one.own, **checked))


def _is_sound(one: Occurrence) -> bool:
    """Its times are on the wall clock, and every output can count with its years."""
    hours = [Hours(one.start, one.end), *(hours for day in one.week for hours in day)]
    with_a_zone = any(clock and clock.tzinfo for own in hours for clock in (own.start, own.end))
    if one.week and (len(one.week) != 7 or one.start or one.unbroken or not any(one.days())):
        return False
    plausible = one.first.year > 1900 and one.last.year < 9900
    return one.first <= one.last and plausible and not with_a_zone and {*one.folds} <= {0, 1}


def _rechecked(field: Field, value: Any, known: set[Any], reading: Reading) -> Any:
    """`known` has the entries that the event had before."""
    check = field.recheck or field.parse
    if value is None:
        return None
    if check and field.by_language:
        texts = dict(value).items()
        return {
            code: check(text, field.noun, reading)
            for code, text in texts
            if _LANGUAGE.fullmatch(code)
        }
    if check:
        return check(value, field.noun, reading)
    assert field.refers_to
    if field.several:
        return tuple(_entry(field.refers_to, entry, known, reading) for entry in value)
    return _entry(field.refers_to, value, known, reading)


def _for_its_id(place: Place) -> str:
    """Published ids derive from this text, so an optional attribute is in it only if it is set."""
    return re.sub(r", typed=''|, (latitude|longitude)=None", "", repr(place))


def _entry(kind: Kind, entry: E, known: set[Any], reading: Reading) -> E:
    if entry in known:
        return entry
    lines = [entry.id]
    if isinstance(entry, Place):
        lines += msgspec.structs.astuple(entry.address)
        if abs(entry.latitude or 0) > 90 or abs(entry.longitude or 0) > 180:
            raise ValueError(f"{entry.name!r} has coordinates that are not on Earth")
    if not (entry.id and entry.name) or any(line(text, "", []) != text for text in lines):
        raise ValueError(f"{entry.name!r} needs an id, a name, and one-line values")
    if entry.plurio_id is not None and entry.plurio_id < 1:
        raise ValueError("a plurio id is a positive number")
    # A copy is encoded alike whether or not the pipe kept the default contact.
    changes: dict[str, Any] = {"contact": replace(entry.contact)}
    if isinstance(entry, Place):
        # Other events keep the place as it was, so the changed one needs an id of its own.
        changes["id"] = f"{entry.id[:200]}-{derived_key(_for_its_id(entry))}"
    known = known | {getattr(other, "place", None) for other in known}
    for field in FIELDS[kind].values():
        if field.attribute and field.of(entry):
            value = _rechecked(field, field.of(entry), known, reading)
            changes[field.attribute] = tuple(value.items()) if field.by_language else value
    checked = replace(entry, **with_contact(changes, entry.contact))
    if not checked.name:
        raise ValueError(f"{entry.name!r} is no name")
    return checked
