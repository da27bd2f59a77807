"""The functions that 2.sql calls, for the values that SQL cannot convert from format 1."""

from typing import Any
from zoneinfo import available_timezones

import msgspec

from ...model import Event, Organisation, Person, Place, Reason, causes
from ...model.values import fold
from ...pipes.languages import tagged
from ...pipes.links import Links
from ...support.packing import digest, pack
from ...support.sqlite import Db, as_json
from ..versions import content_of, encode_event

_ListedLinks = tuple[
    int | Place | None,
    int | Place | None,
    tuple[int | Organisation, ...],
    tuple[int | Person, ...],
    tuple[str, ...],
]
"""Place, meeting point, organisers, people and categories."""


def register(db: Db) -> None:
    for function in (
        named_links,
        data_with_categories,
        content_of,
        coded_notes,
        coded_rows,
        zone_of,
        is_timed,
        digest,
        fold,
    ):
        db.create_function(function.__name__, -1, function, deterministic=True)


def named_links(listed: bytes) -> str:
    place, meeting_point, organisers, people, _ = msgspec.json.decode(listed, type=_ListedLinks)
    return as_json(Links(place, meeting_point, organisers, people))


def data_with_categories(data: bytes, listed: bytes) -> bytes:
    event = msgspec.json.decode(data, type=Event)
    *_, event.categories = msgspec.json.decode(listed, type=_ListedLinks)
    return encode_event(event)


def is_timed(data: bytes) -> bool:
    return any(one.timed for one in msgspec.json.decode(data, type=Event).schedule)


def coded_notes(pairs: str | bytes | None) -> str | None:
    """Pairs of a cause and a sentence. The words stay until the record is normalised again."""
    if pairs is None:
        return None
    listed = msgspec.json.decode(pairs, type=list[tuple[str, str]])
    return as_json([Reason.OWN_WORDS(text=text, cause=cause) for cause, text in listed])


def coded_rows(raw: bytes, columns: str | None) -> bytes:
    """A row's number and its problem were sentences. A wiki's texts ended in their language."""
    names = msgspec.json.decode(columns or "[]")

    def coded(name: str, value: Any) -> object:
        if name == "\0origin" and (number := str(value).removeprefix("Row ")).isdecimal():
            return int(number)
        if isinstance(value, str) and name == "\0problem":
            return Reason.OWN_WORDS(text=value, cause=causes.BAD_ROW)
        return _with_languages(value) if "\0link base" in names else value

    rows = msgspec.msgpack.decode(raw)
    # A deleted record may have other columns than its source has now.
    return pack([list(map(coded, names, row)) for row in rows if len(row) == len(names)])


def _with_languages(value: object) -> object:
    if isinstance(value, list):
        return list(map(_with_languages, value))
    return (isinstance(value, str) and tagged(value)) or value


def zone_of(content: int, data: bytes, listed: bytes, state: str) -> str | None:
    """A record's time zone was kept only as a part of what its `content` was the digest of."""
    zones = available_timezones()
    return next((z for z in zones if digest(data + listed + (state + z).encode()) == content), None)
