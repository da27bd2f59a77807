"""The dates that a page's wikitext holds, wherever they stand."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product
from typing import Literal, NamedTuple

from ...model.values import fold
from ..wikipages.dates import listed_dates
from ..wikipages.markup import QUERY, unmarked, without_comments

Role = Literal["start", "end"]

_PIECE = re.compile(
    r"\{\{(?=(?P<call>[^|{}]{0,200}))(?:\s*#set\s*(?=:))?|\}\}"
    r"|(?:[|]|\[\[|(?<=#set):)(?:(?P<name>[^|=\[\]{}]{1,80}?)(?:=|::))?"
    r"(?P<value>[^|\[\]{}]{1,2000})(?=[|]|\}\}|\]\])"
)
_NOT_WIKITEXT = re.compile(r"<(nowiki|pre)>[^<]*[|\[{][^<]*</\1>")
_DATE = re.compile(r"\d{4}|\d[./-]\d\d?[./-]\d")
_TIME = re.compile(r"\d:\d\d")
_STRUCK = re.compile(r"(?i)<(?:s|del|strike)>([^<]*\d[^<]*)</")
_LONGEST, _MOST_JOINED = 100, 6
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
    """As the wiki reads it."""
    shown: str
    """As the page shows it, which is without what is struck out."""
    name: str
    """Of the argument or the property."""
    call: str
    """What stands first in the braces around it, such as "Event" or "#subobject:Talk"."""
    place: int
    """The same for all the arguments of one call."""


@dataclass
class _Call:
    name: str
    place: int
    days: list[Typed] = field(default_factory=list)
    times: list[Typed] = field(default_factory=list)
    """Those that stand without the other."""

    def joined(self) -> Iterator[Typed]:
        for day, time in product(self.days[:_MOST_JOINED], self.times[:_MOST_JOINED]):
            text = f"{day.text} {time.text}"
            yield Typed(text, text, f"{day.name} {time.name}", self.name, self.place)


class TypedDates(NamedTuple):
    dates: list[Typed]
    joined: list[Typed]
    """Each day with each time of its call, as a template that we do not have may join them."""


def typed_dates(wikitext: str) -> TypedDates:
    """Without a parser, which would take longer than all else that is done for a page."""
    text = _NOT_WIKITEXT.sub("", without_comments(wikitext)) if "<" in wikitext else wikitext
    found = TypedDates([], [])
    calls = [_Call("", -1)]
    for piece in _PIECE.finditer(text):
        opening, name, value = piece.groups()
        call = calls[-1]
        if opening is not None:
            calls.append(_Call(opening.strip(), piece.start()))
        elif value is None:
            found.joined.extend(calls.pop().joined() if calls[1:] else ())
        elif QUERY.match(call.name):
            continue
        elif _DATE.search(value):
            for read, shown in _listed(value):
                found.dates.append(Typed(read, shown, name or "", call.name, call.place))
                call.days += [] if _TIME.search(read) else found.dates[-1:]
        elif len(value) < _LONGEST and _TIME.search(value):
            call.times.append(Typed(unmarked(value), "", name or "", call.name, call.place))
    return found


def _listed(value: str) -> Iterator[tuple[str, str]]:
    """As the wiki reads each date, and as the page shows it. A value may list several."""
    if struck := _STRUCK.search(value):
        yield unmarked(struck[1]), unmarked(value)
    for text in listed_dates(unmarked(value)):
        if len(text) < _LONGEST and _DATE.search(text):
            yield text, text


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
