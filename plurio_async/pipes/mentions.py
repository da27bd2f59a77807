"""References from one record to another: the keys in a value, and what they turned out to be."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, cast

import msgspec
from msgspec import Struct

from ..model import Kind, Note, Organisation, Person, Place, Record
from ..model.values import Row, Value, as_text, filled, key_of, several, split
from .fields import Field
from .rules import Reading, Rules
from .text import one

decode_entry = msgspec.json.Decoder(Place | Person | Organisation | str).decode


class Mention(Struct, frozen=True, array_like=True, gc=False):
    """What one key stands for."""

    digest: int
    """Of all that went into it. A record that has the key is built again when this changes."""
    ref: int | None = None
    """By which the store knows the entry. None if the key gives no entry."""
    data: bytes = b""
    """The entry, or a picture's address, as JSON: a quarter of the memory that the object takes."""
    notes: tuple[Note, ...] = ()
    """For each record that has this key."""
    online: str | None = None
    """If the key says that the event is online: the link, which may be empty."""


encode_mention = msgspec.msgpack.Encoder().encode
decode_mention = msgspec.msgpack.Decoder(Mention).decode

Mentions = dict[Kind, dict[str, Mention]]
"""By kind and key."""


class Keys(Struct, frozen=True, gc=False):
    keys: tuple[str, ...]
    notes: tuple[Note, ...] = ()


def keys_in(field: Field, value: Value, owner: Kind, rules: Rules) -> Keys:
    """The keys in the value of a referring field. `owner` is the kind of record that has it."""
    if field.refers_to == "places" and "places" not in rules.maps:
        if isinstance(value, dict):  # as a correction has left it
            return _own_place(tuple(value), *value.values())
        if field.name == "place" and (parts := rules.maps[owner].flat_place):
            return _own_place(tuple(parts), *cast(Row, value))
        return _own_place(("name",), value)
    if type(value) is int:
        return Keys((str(value),))
    if field.several:
        return Keys(tuple(map(key_of, split(value, rules.maps["events"].separator))))
    notes: list[Note] = []
    key = key_of(one(value, field.noun, notes))
    return Keys((key,) if key else (), tuple(notes))


@lru_cache(4096, typed=True)
def _own_place(fields: tuple[str, ...], *values: Value) -> Keys:
    """With no table of places, a place's key is all that the row says of it, as JSON."""
    given = {
        field: list(map(as_text, several(value)))
        for field, value in zip(fields, values, strict=True)
        if filled(value)
    }
    return Keys((msgspec.json.encode(given).decode(),) if given else ())


def record_in_key(key: str) -> Record:
    """The reverse of `_own_place`."""
    given = msgspec.json.decode(key, type=dict[str, tuple[str, ...]])
    return Record({field: texts if texts[1:] else texts[0] for field, texts in given.items()})


def mentioned(field: Field, keys: Keys, mentions: Mentions, reading: Reading) -> dict[int, bytes]:
    """The entries that the keys stand for, as JSON by ref."""
    assert field.refers_to
    reading.notes += keys.notes
    entries = {}
    for key in keys.keys:
        mention = mentions[field.refers_to][key]
        reading.notes += mention.notes
        reading.mentioned.append(mention.digest)
        if mention.ref is not None:
            entries[mention.ref] = mention.data
    return entries


def online_link(keys: Keys, mentions: Mentions) -> str | None:
    """If the key of a place says that the event is online: the link, which may be empty."""
    return mentions["places"][keys.keys[0]].online if keys.keys else None


def as_attribute(field: Field, values: Iterable[Any]) -> Any:
    return tuple(values) if field.several else next(iter(values), None)
