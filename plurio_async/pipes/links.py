"""An event's places, organisers and people, kept apart from it: many events share each."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from ..model import Event, Organisation, Person, Place


class Links(Struct, omit_defaults=True, gc=False):
    """An entry stands by its ref, or in full where a user's pipe made it."""

    place: int | Place | None = None
    meeting_point: int | Place | None = None
    organisers: tuple[int | Organisation, ...] = ()
    people: tuple[int | Person, ...] = ()
    elsewhere: tuple[int, ...] = ()
    """The places of single dates. Those dates hold them in full, so this is for reports alone."""


def every_link(of: Links | Event) -> tuple[Any, ...]:
    """With None for a place that it lacks."""
    return of.place, of.meeting_point, *of.organisers, *of.people


def link(event: Event, links: Links, entries: Mapping[int, Any]) -> None:
    """Give the event the entries that the links name. `entries` has them by ref."""
    _copy(links, event, entries)


def unlink(event: Event, entries: Mapping[int, Any]) -> Links:
    """The reverse: take the entries out of the event."""
    links = Links()
    _copy(event, links, {entry: ref for ref, entry in entries.items()})
    _copy(Links(), event, {})
    return links


def _copy(old: Links | Event, new: Links | Event, instead: Mapping[Any, Any]) -> None:
    new.place = instead.get(old.place, old.place)
    new.meeting_point = instead.get(old.meeting_point, old.meeting_point)
    new.organisers = tuple([instead.get(one, one) for one in old.organisers])
    new.people = tuple([instead.get(one, one) for one in old.people])
