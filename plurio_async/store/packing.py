"""Objects as the store keeps them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct
from xxhash import xxh3_64_intdigest

from ..model import Event, Note, Occurrence, Organisation, Person, Place, State, wall_seconds
from ..values import Row, as_text

encode = msgspec.json.Encoder().encode
_pack_raw = msgspec.msgpack.Encoder(decimal_format="number", enc_hook=as_text).encode
_unpack_raw = msgspec.msgpack.Decoder().decode


Links = tuple[
    int | Place | None,
    int | Place | None,
    tuple[int | Organisation, ...],
    tuple[int | Person, ...],
    tuple[str, ...],
]
"""Place, meeting point, organisers, people and categories.

Guide entries stand by their `ref`, or in full where a user's pipe made them.
"""


class Findings(Struct, array_like=True):
    in_charge: str
    notes: list[Note]


Version = tuple[tuple[object, ...], tuple[bytes, bytes]]
"""The values of VERSION_COLUMNS, and those of its body: the raw rows and the data."""
VERSION_COLUMNS = "source, key, digest, content, state, title, starts, ends, sure, links, notes"


class PackedMentions(Struct, frozen=True, gc=False):
    """What a value refers to, in a quarter of the memory that the objects take."""

    fingerprint: int = 0
    refs: tuple[int, ...] = ()
    data: tuple[bytes, ...] = ()
    notes: tuple[Note, ...] = ()

    def entries(self) -> tuple[Any, ...]:
        return tuple(map(decode_entry, self.data))


class GuideRow(NamedTuple):
    kind: str
    key: str
    raw: bytes
    ref: int
    data: bytes | None
    notes: bytes | None


decode_event = msgspec.json.Decoder(Event).decode
decode_links = msgspec.json.Decoder(Links).decode
decode_entry = msgspec.json.Decoder(Place | Person | Organisation | str).decode
decode_findings = msgspec.json.Decoder(Findings).decode
decode_notes = msgspec.json.Decoder(list[Note]).decode


def digest(data: bytes, seed: int = 0) -> int:
    return xxh3_64_intdigest(data, seed) >> 1  # SQLite's integers are signed


def pack_raw(rows: object) -> bytes:
    try:
        return _pack_raw(rows)
    except (UnicodeEncodeError, OverflowError):  # half a surrogate pair, or a huge integer
        return _pack_raw(_storable(rows))


def _storable(value: object) -> object:
    if isinstance(value, tuple | list):
        return [_storable(item) for item in value]
    if isinstance(value, str) or type(value) is int:
        return str(value).encode(errors="replace").decode()
    return value


def unpack_raw(raw: bytes) -> list[Row]:
    return [_tuples(row) for row in _unpack_raw(raw)]


def unpack_row(raw: bytes) -> Row:
    (row,) = _unpack_raw(raw)
    return _tuples(row)


def _tuples(values: list[Any]) -> Row:
    if list not in map(type, values):
        return tuple(values)
    return tuple([_tuples(value) if type(value) is list else value for value in values])


def pack(
    event: Event,
    state: State,
    notes: Sequence[Note],
    sure: bool,
    made_of: int,
    raw: bytes,
    linked: tuple[object, ...],
    zone: str,
) -> Version:
    """Takes the links out of the event, so the caller must be done with it."""
    findings = encode(Findings(event.responsible(), list(notes))) if notes else None
    links = encode(linked)
    event.place = event.meeting_point = None
    event.organisers = event.people = event.categories = ()
    data = encode(event)
    starts = ends = None
    if schedule := event.schedule:
        first = schedule[0]
        starts = wall_seconds(first.first, first.start)
        ends = first.over() if len(schedule) == 1 else max(map(Occurrence.over, schedule))
    content = xxh3_64_intdigest(data + links + (state + zone).encode()) >> 1
    head = (event.source, event.key, made_of, content, state, event.title, starts, ends)
    return (*head, int(sure), links, findings), (raw, data)
