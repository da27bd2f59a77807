"""Rows as bytes and back, with every value as it was; and the digests of bytes."""

from collections.abc import Callable, Iterable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

import msgpack
import msgspec
from xxhash import xxh3_64_intdigest

from ..model import Note
from ..model.labelled import InLanguage, Labelled
from ..model.values import as_text

_DATE, _TIME, _DATETIME, _DURATION, _DECIMAL, _NOTE, _LABELLED, _IN_LANGUAGE = range(1, 9)
"""The MessagePack extension types. The store keeps these numbers."""


def _extension(value: object) -> object:
    """What stands for a value that MessagePack has no type for."""
    if type(value) is datetime:
        zone = getattr(value.tzinfo, "key", None) or ""
        return msgpack.ExtType(_DATETIME, f"{value.isoformat()} {zone}".encode())
    if type(value) is date:
        return msgpack.ExtType(_DATE, value.isoformat().encode())
    if type(value) is time:
        return msgpack.ExtType(_TIME, value.isoformat().encode())
    if isinstance(value, timedelta):
        return msgpack.ExtType(_DURATION, b"%d" % (value // timedelta.resolution))
    if isinstance(value, Decimal):
        return msgpack.ExtType(_DECIMAL, str(value).encode())
    if isinstance(value, Note):
        return msgpack.ExtType(_NOTE, msgspec.json.encode(value))
    if isinstance(value, Labelled):
        return msgpack.ExtType(_LABELLED, pack((value.label, value.value)))
    if isinstance(value, InLanguage):
        return msgpack.ExtType(_IN_LANGUAGE, pack((value.language, value.text)))
    return as_text(value)


def _datetime(text: str) -> datetime:
    moment, _, zone = text.partition(" ")
    parsed = datetime.fromisoformat(moment)
    return parsed.astimezone(ZoneInfo(zone)) if zone else parsed


_FROM_TEXT: dict[int, Callable[[str], object]] = {
    _DATE: date.fromisoformat,
    _TIME: time.fromisoformat,
    _DATETIME: _datetime,
    _DURATION: lambda text: timedelta(microseconds=int(text)),
    _DECIMAL: Decimal,
    _NOTE: msgspec.json.Decoder(Note).decode,
}


def _native(extension: int, data: bytes) -> object:
    if extension == _LABELLED:
        return Labelled(*unpack(data))
    if extension == _IN_LANGUAGE:
        return InLanguage(*unpack(data))
    return _FROM_TEXT[extension](data.decode())


def pack_each(values: Iterable[object]) -> list[bytes]:
    packer = msgpack.Packer(default=_extension, unicode_errors="replace")
    return list(map(packer.pack, values))


def pack(value: object) -> bytes:
    return pack_each([value])[0]


def unpack(packed: bytes) -> Any:
    """Sequences come back as tuples."""
    return msgpack.unpackb(packed, use_list=False, ext_hook=_native)


def digest(data: bytes, seed: int = 0) -> int:
    return xxh3_64_intdigest(data, seed) >> 1  # SQLite's integers are signed
