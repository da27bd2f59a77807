"""The values in an answer to a query, as text, numbers and dates."""

import re
from contextlib import suppress
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple

from ...model.values import Value, as_text
from ...pipes.languages import tagged
from ..wikipages.dates import iso_text
from .api import Json

_FULL_DATE = re.compile(r"1/\+?(\d{4})/(\d\d?)/(\d\d?)(?:/(\d\d?)/(\d\d?)/[^/]*(?:/(.*))?)?", re.A)
_MARKER = re.compile(r"""\x7f?'"`UNIQ--([\w-]+?)-[0-9A-Fa-f]+-+QINU`"'\x7f?""")


class StoredDate(NamedTuple):
    """What the wiki has made of a typed date."""

    text: str
    day: date | None = None
    """None for less than a day, such as a month or a year."""
    clock: int | None = None
    zone: str = ""
    """The name or the wiki's number of a zone that was typed. The time is then in UTC.

    It may be in UTC without one, since "Z", "UTC" and "+02:00" leave no trace.
    """


class StoredSpan(NamedTuple):
    """A record of two dates."""

    first: StoredDate
    last: StoredDate


@lru_cache(4096)
def stored_date(raw: str) -> StoredDate:
    if found := _FULL_DATE.fullmatch(raw):
        with suppress(ValueError):
            day = date(int(found[1]), int(found[2]), int(found[3]))
            clock = int(found[4]) * 60 + int(found[5]) if found[4] else None
            zone = "" if found[6] in (None, "0") else found[6]
            if day.year > 1900 and (clock or 0) < 1440:
                return StoredDate(iso_text(day, clock) + ("Z" if zone else ""), day, clock, zone)
    return StoredDate("-".join(part.zfill(2) for part in raw.split("/")[1:4]))


def native(value: Any, type_id: str = "", keep_title: bool = False) -> Value:
    """One value of a printout. `keep_title` is for a page that is to be looked up."""
    if not isinstance(value, dict):
        return value
    if "fulltext" in value:
        return str(value["fulltext"]) if keep_title else shown_title(value)
    if "raw" in value:
        return stored_date(str(value["raw"]))
    if "lat" in value:
        return f"{value['lat']}, {value.get('lon')}"
    if "unit" in value:
        return f"{value.get('value')} {value['unit']}"
    fields = [field for field in value.values() if isinstance(field, dict)]
    if type_id == "_ref_rec":  # the other fields say where the value comes from
        fields = fields[:1]
    return _record(fields, keep_title and len(fields) == 1)


def _record(fields: list[Json], keep_title: bool) -> Value:
    # Labels are in the wiki's language, and keys are not.
    codes = [code for one in fields if one.get("key") == "_LCODE" for code in one.get("item", ())]
    items = [
        native(item, field.get("typeid", ""), keep_title)
        for field in fields
        if field.get("key") != "_LCODE"
        for item in field.get("item", ())
    ]
    dates = [field for field in fields if field.get("typeid") == "_dat"]
    if dates[1:] and not dates[0].get("item"):
        return None  # an end alone is no date
    match items:
        case [StoredDate() as first, StoredDate() as last]:
            return StoredSpan(first, last)
        case [only] if not codes:
            return only
    text = " ".join(as_text(plain(item)) for item in items)
    if not codes:
        return text
    # The same as a dump has it. No output could name a language that has no code.
    as_typed = f"{text}@{codes[0]}"
    return as_typed if tagged(as_typed) else None


def plain(value: Value) -> Value:
    """A date as text, taken at the wiki's word."""
    if isinstance(value, StoredSpan):
        return f"{value.first.text}_{value.last.text}"
    return value.text if isinstance(value, StoredDate) else value


def shown_title(page: Json) -> str:
    return str(page.get("displaytitle") or bare_title(page))


def bare_title(page: Json) -> str:
    """Without its namespace."""
    title = str(page["fulltext"])
    return title.partition(":")[2] if page.get("namespace") else title


def as_on_the_page(text: str, wikitext: str) -> str:
    """The wiki stores a marker in place of a tag such as <nowiki>, and "<b>" for "&lt;b>"."""
    if "<" in text and "&lt;" in wikitext:
        text = re.sub(r"</?\w+", lambda tag: _as_typed(tag[0], wikitext), text)
    return _MARKER.sub(lambda marker: _tag_behind(marker, wikitext), text)


def _as_typed(tag: str, wikitext: str) -> str:
    escaped = f"&lt;{tag[1:]}"
    return escaped if escaped in wikitext and tag not in wikitext else tag


def _tag_behind(marker: re.Match[str], wikitext: str) -> str:
    """Told by the text beside it, or by its position. One that a template made is dropped."""
    text, name = marker.string, re.escape(marker[1])
    if name not in ("nowiki", "pre", "code", "syntaxhighlight"):
        return ""  # a gallery, a footnote or a map has no words for an agenda
    tags = list(re.finditer(rf"<{name}\b[^<>]*>(?:(?!</?{name}\b).)*</{name}>", wikitext, re.S))
    markers = [one.start() for one in _MARKER.finditer(text) if one[1] == marker[1]]
    before = _MARKER.split(text[: marker.start()])[-1][-12:]
    after = _MARKER.split(text[marker.end() :])[0][:12]
    fitting = [
        tag[0]
        for tag in tags
        if wikitext.endswith(before, 0, tag.start()) and wikitext.startswith(after, tag.end())
    ]
    if len(set(fitting)) == 1:
        return fitting[0]
    return tags[markers.index(marker.start())][0] if len(tags) == len(markers) else ""
