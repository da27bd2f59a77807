"""Events and entries as the store keeps them. An event is kept apart from what it links to."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import msgspec
from msgspec import Struct

from ..model import NO_CONTACT, Event, Note, Place, State
from ..pipes import place_aliases
from ..pipes.links import Links, every_link, link
from ..pipes.mentions import decode_entry
from ..support.packing import digest

encode = msgspec.json.Encoder().encode
decode_notes = msgspec.json.Decoder(list[Note]).decode


class Version(Struct, array_like=True, gc=False, kw_only=True):
    """A row of `versions` with its row of `bodies`. migrations/2.sql describes the columns."""

    source: str
    key: str
    digest: int | None
    mentioned: bytes
    day: int | None
    content: int
    state: State
    public_id: str
    title: str
    called_off: int
    timed: int
    placed: int
    starts: int | None
    ends: int | None
    sure: int
    links: str
    notes: str | None
    in_charge: str
    raw: bytes
    data: bytes


class LookedUp(Struct, array_like=True, gc=False, kw_only=True):
    """A row of `lookups`. migrations/2.sql describes the columns."""

    key: str
    digest: int | None
    party: str | None
    weak: int
    notes: str | None
    ref: int | None
    data: bytes | None
    mention: bytes
    raw: bytes


class StoredEvent(Struct, array_like=True, gc=False):
    key: str
    change: int
    changed_at: str
    ends: int | None
    links: str
    data: bytes


class StoredEvents(Struct):
    """Some published events, with the entries that they link to."""

    rows: list[StoredEvent]
    entries: dict[int, bytes]
    """As JSON, by ref."""
    aliased: dict[str, Place]
    """By id: the place that stands for each that has an alias."""

    def events(self) -> Iterator[Event]:
        entries: dict[Any, Any] = {ref: decode_entry(data) for ref, data in self.entries.items()}
        for row in self.rows:
            event = decode_event(row.data)
            event.change, event.changed_at = row.change, row.changed_at
            link(event, _decode_links(row.links), entries)
            if self.aliased:
                place_aliases.apply(self.aliased, event)
            yield event


decode_event = msgspec.json.Decoder(Event).decode
_decode_links = msgspec.json.Decoder(Links).decode


def refs_in(links: Iterable[str]) -> set[int]:
    named = set(chain.from_iterable(map(every_link, map(_decode_links, links))))
    return {ref for ref in named if isinstance(ref, int)}


def encode_event(event: Event) -> bytes:
    """Equal events give equal bytes."""
    if event.contact == NO_CONTACT:
        event.contact = NO_CONTACT  # msgspec knows a default by identity
    return encode(event)


def encode_notes(notes: Sequence[Note]) -> str | None:
    return encode(notes).decode() if notes else None


def content_of(data: bytes, links: str, state: State) -> int:
    return digest(data, digest(f"{links} {state}".encode()))
