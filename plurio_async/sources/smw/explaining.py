"""Finding the typed date that a stored one came from, since only that says what was meant."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta, tzinfo
from functools import cached_property, lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from ...model import Note, Reason
from ...model.values import excerpt
from ..wikipages.dates import PLAIN, Meant, WikiDates, wall_time
from ..wikipages.typed_date import TypedDate, taken_apart
from .typed import Role, Typed, TypedDates, likeness
from .values import StoredDate

_HOURS_EAST = dict(zip("ZABCDEFGHIKLM", range(13), strict=True))
_HOURS_EAST |= dict(zip("NOPQRSTUVWXY", range(-1, -13, -1), strict=True))
"""To the wiki, a letter after the time is a military zone, as in "19:00 h" and "7:00 p.m."."""
_LETTER_ZONES = {2, 13, 15, 22, 23, 29, 30, 32, 49, 51, 52, 53, 60, 64, 65, *range(68, 75), 80, 81}
"""Its numbers for those zones, but for Z."""


class Explained(NamedTuple):
    stored: StoredDate
    meant: Meant
    typed: Typed | None = None
    """None if a template has computed it."""


class Shape(NamedTuple):
    """What the wiki may have stored for a typed text."""

    parts: TypedDate
    shifts: frozenset[int]
    """The minutes that it may have taken off, for a zone or for what it took for one."""

    def day_behind(self, stored: StoredDate) -> date | None:
        """The day that gives the stored date, if it is typed with this time and zone."""
        clock = self.parts.clock
        if stored.day is None or stored.clock is None or clock is None:
            return None
        for shift in self.shifts - ({0} if stored.zone and not self.parts.rest else set()):
            days, minutes = divmod(stored.clock + shift, 1440)
            if minutes == clock:
                return stored.day + timedelta(days)
        return None


class Explainer:
    """For one wiki."""

    def __init__(self, dates: WikiDates) -> None:
        self.dates = dates
        self.shape = lru_cache(4096)(self._shape)

    def _shape(self, text: str, month_first: bool) -> Shape:
        named = re.search(r" ([A-Z][a-z]+/\S+)$", text)
        bare = text.removesuffix(named[0]) if named else text
        parts = taken_apart(bare, self.dates.site.language, month_first)
        if parts.offset is not None:
            # Before version 7, it takes "-22:30" for 21½ hours.
            slip = 60 if parts.offset < 0 and parts.offset % 60 == 30 else 0
            return Shape(parts, frozenset({parts.offset, parts.offset + slip}))
        if named and parts.day:
            return Shape(parts._replace(rest=(named[1],)), _offsets(named[1], parts.day.year))
        return Shape(parts, frozenset(self._shifts_for_words(text, parts) if parts.rest else {0}))

    def _shifts_for_words(self, text: str, parts: TypedDate) -> Iterator[int]:
        after_the_time = re.findall(r"[^\W\d_]+", text.partition(":")[2])
        letters = [word.upper() for word in after_the_time if word.upper() in _HOURS_EAST]
        yield from (_HOURS_EAST[letter] * 60 for letter in letters)
        ours = self.dates.moment(self.dates.meant(text).date)
        offset = ours.typed_zone.utcoffset(None) if ours and ours.typed_zone else None
        if offset is not None:
            yield offset // timedelta(minutes=1)
        if (offset is None and not letters) or re.search(r"[ A-Z][+-]\d", text):
            yield 0  # it does not know "UTC+2", nor an offset after a space

    def as_local_time(self, text: str, stored_zone: str = "") -> Shape | None:
        """A template may put a zone after the local time that the editor typed."""
        parts = self.shape(text, self.dates.site.month_first).parts
        if not parts.day or parts.may_have_a_zone:
            return None
        zone = self.dates.zone
        if stored_zone:  # "CET" may stand there all year
            shifts = _offsets(stored_zone if "/" in stored_zone else zone.key, parts.day.year)
        else:
            shifts = frozenset({_in_minutes(zone, wall_time(parts.day, parts.clock))})
        return Shape(parts._replace(rest=(zone.key,)), shifts)

    def has_unknown_zone(self, typed: Typed) -> bool:
        parts = self.shape(typed.text, self.dates.site.month_first).parts
        return parts.may_have_a_zone and not self.dates.moment(self.dates.meant(typed.text).date)

    def moves(self, one: Explained) -> bool:
        """Whether the stored time is not the local time that was meant."""
        meant = self.dates.moment(one.meant.date)
        return not meant or (meant.day, meant.clock) != (one.stored.day, one.stored.clock)


class PageDates:
    """The typed dates that may be those of one page or subobject."""

    def __init__(self, explainer: Explainer, typed: TypedDates) -> None:
        self._explainer, self._dates, self.typed = explainer, explainer.dates, typed

    @cached_property
    def _joined(self) -> list[Typed]:
        return self.typed.joined()

    def explain(self, stored: StoredDate, name: str, role: Role) -> Explained:
        """`name` is the property's."""
        if typed := self._typed_just_so(stored, name, role):
            return Explained(stored, Meant(stored.text), typed)
        usual = self._dates.site.month_first
        for month_first in (usual, not usual):  # a template may have its own way
            for candidates in self._candidates():
                fitting = [
                    one for one in candidates if self._fits(one, stored, name, role, month_first)
                ]
                if likeliest := _likeliest(fitting, name, role):
                    return self._chosen(stored, likeliest, month_first)
        return self._with_a_zone_added(stored, name, role) or _computed(stored)

    def _typed_just_so(self, stored: StoredDate, name: str, role: Role) -> Typed | None:
        """Quickly, for the usual page, all of whose dates are plain."""
        found = None
        for one in self.typed.dates:
            if not PLAIN.fullmatch(one.text):
                return None
            is_the_same = one.text[:16].replace("/", "-").replace(" ", "T") == stored.text
            if is_the_same and likeness(one.name, name, role) > 0:
                found = one
        return found

    def _candidates(self) -> Iterator[list[Typed]]:
        yield self.typed.dates
        if self.typed.times:
            yield self._joined

    def _fits(
        self, typed: Typed, stored: StoredDate, name: str, role: Role, month_first: bool
    ) -> bool:
        shape = self._explainer.shape(typed.text, month_first)
        day, clock = shape.parts.day, shape.parts.clock
        if stored.day is None:  # of "1er juin 2031", it keeps the year 1
            year = stored.text.partition("-")[0].lstrip("0")
            numbers = (number.lstrip("0") for number in re.findall(r"\d+", typed.text))
            return len(year) <= 2 and year in numbers and not PLAIN.fullmatch(typed.text)
        if stored.clock is not None:
            return day is not None and shape.day_behind(stored) == day
        if day is None or (
            clock is not None and not _could_lose_its_time(shape, typed, name, role)
        ):
            return False
        shifts = shape.shifts if clock is None else {0}
        return any(stored.day == day + timedelta(-shift // 1440) for shift in shifts)

    def _chosen(self, stored: StoredDate, fitting: list[Typed], month_first: bool) -> Explained:
        meanings = {self._dates.meant(one.text, month_first): one for one in fitting}
        (meant, typed), *others = meanings.items()
        if not others or len(set(map(self._dates.comparable, (one.date for one in meanings)))) == 1:
            return Explained(stored, meant, typed)
        if stored.day and stored.clock is None:  # they agree on the day
            return Explained(stored, Meant(stored.text), typed)
        why = Reason.TYPED_TWICE(one=excerpt(typed.text), other=excerpt(others[0][1].text))
        return Explained(stored, in_doubt(stored.text, why), typed)

    def _with_a_zone_added(self, stored: StoredDate, name: str, role: Role) -> Explained | None:
        zone_name = stored.zone if "/" in stored.zone else ""
        fitting = []
        for one in (one for candidates in self._candidates() for one in candidates):
            shape = self._explainer.as_local_time(one.text, stored.zone)
            is_for_it = stored.zone or likeness(one.name, name, role) > 0
            if shape and is_for_it and shape.day_behind(stored) == shape.parts.day:
                fitting.append(one._replace(text=f"{one.text} {zone_name}".strip()))
        likeliest = _likeliest(fitting, name, role)
        return self._chosen(stored, likeliest, self._dates.site.month_first) if likeliest else None

    def contradiction(
        self, stored: StoredDate, name: str, role: Role, among: Iterable[Typed]
    ) -> Note | None:
        """For a date that nothing explains: whether the editor has typed another one for it.

        One without a telling name counts if it is near, and has what may pass for a zone.
        """
        for one in among:
            parts = self._explainer.shape(one.text, self._dates.site.month_first).parts
            if not (parts.day and stored.day):
                continue
            rank = likeness(one.name, name, role)
            is_near = abs(parts.day - stored.day).days <= 2
            is_for_it = rank > 0 or (rank == 0 and is_near and parts.may_have_a_zone)
            has_two_times = parts.clock is not None and stored.clock is not None
            if is_for_it and (parts.day != stored.day or has_two_times):
                why = Reason.STORED_OTHERWISE(stored=stored.text)
                return Reason.DATE_IN_DOUBT(value=excerpt(one.text), why=why)
        return None


def in_doubt(value: str, why: Note) -> Meant:
    return Meant(Reason.DATE_IN_DOUBT(value=excerpt(value), why=why))


def _computed(stored: StoredDate) -> Explained:
    """For a named zone, the wiki takes the offset of the day on which the page was saved."""
    if stored.zone and (not stored.zone.isdecimal() or int(stored.zone) in _LETTER_ZONES):
        return Explained(stored, in_doubt(stored.text, Reason.ZONE_BY_ACCIDENT()))
    return Explained(stored, Meant(stored.text))


def _could_lose_its_time(shape: Shape, typed: Typed, name: str, role: Role) -> bool:
    """The wiki drops all of "19:00-22:15", and a template may keep the day alone."""
    return bool((shape.parts.offset or 0) % 30) or likeness(typed.name, name, role) > 0


def _likeliest(fitting: Sequence[Typed], name: str, role: Role) -> list[Typed]:
    ranks = [likeness(one.name, name, role) for one in fitting]
    best = max([0, *ranks])
    return [one for one, rank in zip(fitting, ranks, strict=True) if rank == best]


def _offsets(zone_name: str, year: int) -> frozenset[int]:
    """In minutes, those of winter and of summer."""
    with suppress(KeyError, ValueError, OSError):
        zone = ZoneInfo(zone_name)
        return frozenset(_in_minutes(zone, datetime(year, month, 1)) for month in (1, 7))
    return frozenset()


def _in_minutes(zone: tzinfo, when: datetime) -> int:
    return (zone.utcoffset(when) or timedelta()) // timedelta(minutes=1)
