"""A typed date, taken apart as Semantic MediaWiki does it.

The wiki reads the first numbers and month as the day, and the first "19:00" as the time. It passes
over all else in silence, unless that looks like a time zone: "-22:00" does, and so does the "h" of
"19:00 h".
"""

import re
from contextlib import suppress
from datetime import date
from functools import cache
from typing import NamedTuple

from ...model.values import unaccented

_CLOCK = re.compile(
    r"T?(?<![\d:])(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)(?::[0-5]\d(?:\.\d+)?)?"
    r"(?P<offset>[+-]\d\d?(?::?\d\d)?)?(?!\d)",
    re.A,
)
_PIECE = re.compile(r"[0-9]+|[^\W\d_]+|[^\s.,/-]")
_COULD_BE_A_ZONE = re.compile("[A-Z]{2,5}|[A-Za-z]")
_PART_OF_A_DATE = {"st", "nd", "rd", "th", "AD", "CE", "年", "月", "日"}


class TypedDate(NamedTuple):
    day: date | None
    """None if the wiki finds no full date in it."""
    clock: int | None
    """Minutes since midnight."""
    offset: int | None
    """The minutes in what follows the time at once, as in "19:00+02:00" or "19:00-22:00"."""
    rest: tuple[str, ...]
    """The words, numbers and signs that are neither the day nor the time."""

    @property
    def may_have_a_zone(self) -> bool:
        return self.offset is not None or any(map(_COULD_BE_A_ZONE.fullmatch, self.rest))


def taken_apart(text: str, language: str, month_first: bool) -> TypedDate:
    time = _CLOCK.search(text)
    pieces = _PIECE.findall(text.replace(time[0], " @ ", 1) if time else text)
    of_the_day: list[str] = []
    rest: list[str] = []
    has_ended = False
    for piece in pieces:
        if of_the_day and piece in _PART_OF_A_DATE:
            continue
        if not has_ended and (_is_number(piece) or month_named(piece, language)):
            of_the_day.append(piece)
        else:
            has_ended = bool(of_the_day)
            rest.append(piece)
    day = _day(of_the_day, language, month_first)
    if not time:
        return TypedDate(day, None, None, tuple(rest))
    rest.remove("@")
    hour = int(time["hour"])
    if half := next((word for word in rest if word.lower() in ("am", "pm")), None):
        rest.remove(half)
        hour = hour % 12 + (12 if half.lower() == "pm" else 0)
    return TypedDate(day, hour * 60 + int(time["minute"]), _minutes(time["offset"]), tuple(rest))


def _is_number(piece: str) -> bool:
    return piece.isascii() and piece.isdigit() and len(piece) <= 4


def _minutes(offset: str | None) -> int | None:
    if not offset:
        return None
    digits = offset[1:].replace(":", "")
    hours, minutes = (digits[:-2], digits[-2:]) if len(digits) > 2 else (digits, "0")
    return (int(hours) * 60 + int(minutes)) * (-1 if offset[0] == "-" else 1)


def _day(pieces: list[str], language: str, month_first: bool) -> date | None:
    years = [piece for piece in pieces if piece.isdigit() and len(piece) == 4]
    if len(pieces) != 3 or len(years) != 1 or not 1900 < int(years[0]) < 2200:
        return None
    first, second = (piece for piece in pieces if piece != years[0])
    begins_with_the_month = not first.isdigit() or (
        second.isdigit() and int(first) <= 12 and (month_first or pieces[0] == years[0])
    )
    if begins_with_the_month or (second.isdigit() and int(second) > 12):
        first, second = second, first
    with suppress(ValueError):
        return date(int(years[0]), month_named(second, language) or int(second), int(first))
    return None


def month_named(word: str, language: str) -> int | None:
    """In the wiki's language or in English, in full or cut short."""
    if len(word) < 3 or not word.isalpha():
        return None
    return _months(language).get(unaccented(word))


@cache
def _months(language: str) -> dict[str, int]:
    from babel import localedata
    from babel.dates import get_month_names

    found: dict[str, int] = {}
    for locale in filter(localedata.exists, ("en", language)):
        for context in ("format", "stand-alone"):
            for number, name in get_month_names("wide", context, locale).items():
                word = unaccented(name.split()[-1])
                found |= {word: number, word[:4]: number, word[:3]: found.get(word[:3], number)}
    return found
