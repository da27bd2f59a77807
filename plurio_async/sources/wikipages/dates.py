"""What an editor meant by a typed date, in a form that the pipes read."""

import calendar
import re
from datetime import date, datetime, time, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

from msgspec import Struct

from ...model import Note, Reason, Unreadable
from ...model.values import SHORT, excerpt
from ...pipes.dates import Moment, read_dates
from ...pipes.occurrences import clock_text
from ...pipes.status import mentions_a_status
from ...pipes.when.cursor import WhenCursor
from .site import WikiSite
from .typed_date import TypedDate, month_named, taken_apart

PLAIN = re.compile(r"\d{4}([-/])\d\d\1\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?", re.A)
"""A date that the wiki and the pipes read alike."""

_NUMERIC = re.compile(
    r"(?<![\d./-])(?P<first>\d\d?)(?P<mark>[./-]) ?(?P<second>\d\d?)(?P=mark) ?"
    r"(?P<year>\d{4}|\d\d)(?![\d:])",
    re.A,
)
_ZONE_NAME = re.compile(r" ([A-Z][a-z]+/[A-Za-z_/-]{2,40})$")
_END_OR_OFFSET = re.compile(r"\dT(?P<start>\d\d:\d\d)-(?P<other>(?:0\d|1[0-4]):\d\d)$")
_HOURS_FROM_UTC = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6}
_HOURS_FROM_UTC |= {"PST": -8, "PDT": -7, "BST": 1, "WET": 0, "WEST": 1, "EET": 2, "EEST": 3}
"""Elsewhere some of these have two meanings, but on a wiki they have one."""
_ABBREVIATION = re.compile(rf"(?<= )(?:{'|'.join(_HOURS_FROM_UTC)})$")
_HAS_A_YEAR = re.compile(r"\d{4}|\d[./-]\d\d?[./-]\d")
_ERA = re.compile(r" (?:AD|CE)\b")
_WORD = re.compile(r"[^\W\d_]+")


class Meant(Struct, frozen=True):
    date: str | Note
    """A note if there is no telling."""
    remarks: tuple[Note, ...] = ()


class WikiDates:
    def __init__(self, site: WikiSite, zone: ZoneInfo, month_first: bool | None) -> None:
        """`month_first` is the source's setting, which counts before the wiki's language."""
        self.site, self.zone, self._month_first = site, zone, month_first
        self.meant = lru_cache(4096)(self._meant)

    def moment(self, text: str | Note, zone: tzinfo | None = None) -> Moment | None:
        """The first start in what `meant` gave, if the pipes can read it."""
        try:
            start = self._read(text, zone or self.zone)
        except Unreadable:
            return None
        return start if start.day else None

    def comparable(self, text: str | Note) -> object:
        """The same for two ways to write one date."""
        try:
            periods = read_dates(text, self.zone, month_first=bool(self._month_first))
        except Unreadable:
            return text
        return tuple(one and (one.day, one.clock) for period in periods for one in period)

    def _read(self, text: str | Note, zone: tzinfo) -> Moment:
        periods = read_dates(text, zone, month_first=bool(self._month_first))
        return periods[0][0] if periods else Moment(None)

    def _meant(self, typed: str, month_first: bool | None = None) -> Meant:
        """`month_first` is the order that the wiki has taken, if its stored value shows that."""
        if PLAIN.fullmatch(typed) or len(typed) > SHORT:
            return Meant(typed)
        if self._could_be_either(typed):
            return Meant(Reason.DATE_IN_DOUBT(value=typed, why=Reason.END_OR_OFFSET()))
        if month_first is None:
            month_first = self.site.month_first
        ordered = Meant(typed) if self._month_first is not None else _in_order(typed, month_first)
        text = _ZONE_NAME.sub(r"[\1]", _ERA.sub("", str(ordered.date)))
        text = _ABBREVIATION.sub(lambda zone: f"UTC{_HOURS_FROM_UTC[zone[0]]:+03}:00", text)
        try:
            self._read(text, self.zone)
        except Unreadable as error:
            if error.why.code not in (Reason.NOT_A_DATE.name, Reason.NOT_A_TIME.name):
                return Meant(text, ordered.remarks)
        else:
            return Meant(text, ordered.remarks)
        other = self._in_other_words(text, typed)
        return Meant(other.date, ordered.remarks + other.remarks)

    def _could_be_either(self, typed: str) -> bool:
        """In "2031-06-10T09:00-11:00", an editor may mean the end, and a program an offset."""
        found = _END_OR_OFFSET.search(typed)
        if not found or found["other"] <= found["start"]:
            return False
        as_an_offset = self.moment(typed)
        return not as_an_offset or clock_text(as_an_offset.clock) != found["start"]

    def _in_other_words(self, text: str, typed: str) -> Meant:
        """For a date that has words which the wiki knows or passes over, and the pipes do not."""
        language = self.site.language

        def in_english(word: re.Match[str]) -> str:
            month = month_named(word[0], language)
            return calendar.month_name[month] if month else word[0]

        if self.moment(english := _WORD.sub(in_english, text)):
            return Meant(english)
        parts = taken_apart(text, language, bool(self._month_first))
        if not (parts.day and _rest_is_harmless(parts)):
            return Meant(text)
        plain = iso_text(parts.day, parts.clock)
        if not any(map(str.isalpha, parts.rest)):
            return Meant(plain)
        return Meant(plain, (Reason.WORDS_IN_DATE(value=excerpt(typed), read=plain),))


def listed_dates(text: str) -> list[str]:
    """A comma divides dates too, but not "June 10, 2031", whose first half has no year."""
    found: list[str] = []
    for part in re.split("[;\n]", text):
        pieces = part.split(",")
        found += pieces if all(map(_HAS_A_YEAR.search, pieces)) else [part]
    return list(filter(None, map(str.strip, found)))


def iso_text(day: date, clock: int | None) -> str:
    return f"{day}T{clock_text(clock)}" if clock is not None else str(day)


def wall_time(day: date, clock: int | None) -> datetime:
    return datetime.combine(day, time(*divmod(clock or 0, 60)))


def _in_order(typed: str, month_first: bool) -> Meant:
    """With each date such as 10/05/2031 in ISO form, if the wiki takes the month to be first."""
    found = list(_NUMERIC.finditer(typed))
    numbers = [(int(one["first"]), int(one["second"])) for one in found]
    cannot_be_day_first = any(second > 12 for _, second in numbers)
    if any(first > 12 for first, _ in numbers) or not (month_first or cannot_be_day_first):
        return Meant(typed)

    def in_iso_form(one: re.Match[str]) -> str:
        year = one["year"] if len(one["year"]) == 4 else f"20{one['year']}"
        return f"{year}-{one['first']:0>2}-{one['second']:0>2}"

    text = _NUMERIC.sub(in_iso_form, typed)
    if cannot_be_day_first or all(first == second for first, second in numbers):
        return Meant(text)
    return Meant(text, (Reason.READ_MONTH_FIRST(value=excerpt(typed), read=excerpt(text)),))


def _rest_is_harmless(parts: TypedDate) -> bool:
    """Whether nothing in it could be another date, a time, a zone or a doubt."""
    text = " ".join(parts.rest)
    if parts.may_have_a_zone or re.search(r"[\d?]", text):
        return False
    changes_it = WhenCursor(text, month_first=False).has_any("until", "or", "and", "every")
    return not (changes_it or mentions_a_status(text))
