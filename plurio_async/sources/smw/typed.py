"""The dates that a page's wikitext holds, wherever they stand."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from ...model.values import fold
from ..wikipages.markup import unmarked, without_comments

Role = Literal["start", "end"]

_PIECE = re.compile(
    r"\{\{(?=(?P<call>[^|{}]{0,200}))(?:\s*#set\s*(?=:))?|\}\}"
    r"|(?:[|]|\[\[|(?<=#set):)(?:(?P<name>[^|=\[\]{}]{1,80}?)(?:=|::))?"
    r"(?P<value>[^|\[\]{}]{1,2000})(?=[|]|\}\}|\]\])"
)
_NOT_WIKITEXT = re.compile(r"<(nowiki|pre)>[^<]*[|\[{][^<]*</\1>")
_DATE = re.compile(r"\d{4}|\d[./-]\d\d?[./-]\d")
_TIME = re.compile(r"\d:\d\d")
_LONGEST = 100
_WORDS: dict[Role, set[str]] = {
    "start": {
        "start",
        "starts",
        "begin",
        "begins",
        "from",
        "beginn",
        "anfang",
        "von",
        "debut",
        "du",
    },
    "end": {"end", "ends", "to", "until", "ende", "bis", "fin", "au"},
}


class Typed(NamedTuple):
    text: str
    name: str
    """Of the argument or the property."""
    call: str
    """What stands first in the braces around it, such as "Event" or "#subobject:Talk"."""
    place: int
    """The same for all the arguments of one call."""


class _Call(NamedTuple):
    name: str
    place: int


class TypedDates(NamedTuple):
    dates: list[Typed]
    times: list[Typed]
    """Those that stand without a day."""

    def joined(self) -> list[Typed]:
        """Each day with each time of its call, as a template may put them together."""
        return [
            day._replace(text=f"{day.text} {time.text}", name=f"{day.name} {time.name}")
            for day in self.dates
            if not _TIME.search(day.text)
            for time in self.times
            if time.place == day.place
        ]


def typed_dates(wikitext: str) -> TypedDates:
    """Without a parser, which would take longer than all else that is done for a page."""
    text = _NOT_WIKITEXT.sub("", without_comments(wikitext)) if "<" in wikitext else wikitext
    found = TypedDates([], [])
    calls = [_Call("", -1)]
    for piece in _PIECE.finditer(text):
        call, name, value = piece.groups()
        if call is not None:
            calls.append(_Call(call.strip(), piece.start()))
        elif value is None:
            calls = calls[:-1] or calls
        elif _DATE.search(value):
            found.dates.extend(Typed(one, name or "", *calls[-1]) for one in _listed(value))
        elif len(value) < _LONGEST and _TIME.search(value):
            found.times.append(Typed(unmarked(value), name or "", *calls[-1]))
    return found


def _listed(value: str) -> Iterator[str]:
    """A value may list several dates, or be a record."""
    value = unmarked(value)
    parts = re.split("[;\n]", value)
    if "," in value:  # "June 10, 2031" stays whole, since its first half has no year
        each = (part.split(",") for part in parts)
        parts = [one for own in each for one in (own if _are_dates(own) else [",".join(own)])]
    return (part.strip() for part in parts if len(part) < _LONGEST and _DATE.search(part))


def _are_dates(parts: list[str]) -> bool:
    return all(_DATE.search(part) for part in parts)


@lru_cache(1024)
def likeness(name: str, property_name: str, role: Role) -> int:
    """How surely an argument gives the property: 2, 1 or 0, and -1 if it is for the other role."""
    words, wanted = _words(name), _words(property_name)
    if words == wanted:
        return 2
    roles = {one for one, own in _WORDS.items() if _has_any(words, own)}
    if roles == {role}:
        return 1
    return -1 if len(roles) == 1 else 0


def _words(name: str) -> set[str]:
    return set(fold(re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", name)).split()) - {"has"}


def _has_any(words: set[str], wanted: set[str]) -> bool:
    """Also as the first half of "startdate" or "Endzeit"."""
    stems = {re.sub("(date|datum|time|zeit)$", "", word) for word in words}
    return not stems.isdisjoint(wanted)
