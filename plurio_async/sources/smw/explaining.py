"""Finding the typed date that a stored one came from, since only that says what was meant."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta, tzinfo
from functools import cached_property, lru_cache
from itertools import filterfalse, product
from typing import NamedTuple
from zoneinfo import ZoneInfo

from ...model import Note, Reason
from ...model.values import excerpt
from ..wikipages.dates import PLAIN, Meant, WikiDates
from ..wikipages.typed_date import TypedDate, taken_apart
from .typed import Role, Typed, TypedDates, likeness
from .values import StoredDate

_HOURS_EAST = dict(zip("ZABCDEFGHIKLM", range(13), strict=True))
_HOURS_EAST |= dict(zip("NOPQRSTUVWXY", range(-1, -13, -1), strict=True))
"""To the wiki, a letter after the time is a military zone, as in "19:00 h" and "7:00 p.m."."""
_LETTER_ZONES = {2, 13, 15, 22, 23, 29, 30, 32, 49, 51, 52, 53, 60, 64, 65, *range(68, 75), 80, 81}
"""Its numbers for those zones, but for Z."""


_Key = tuple[date | None, int | None]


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

    def stored_for(self, typed: Typed, month_first: bool) -> Iterator[_Key]:
        """The days and times of which one is stored for it."""
        parts, shifts = self.shape(typed.text, month_first)
        if not PLAIN.fullmatch(typed.text):
            yield None, None
        if parts.day:
            yield parts.day, None
            for shift in shifts:
                days, minutes = divmod((parts.clock or 0) - shift, 1440)
                yield parts.day + timedelta(days), None if parts.clock is None else minutes

    def is_computed_from(self, typed: Typed) -> bool:
        """As is "2031-06-10 +2 hours" in a call of #time."""
        if not typed.call.lower().startswith("#time"):
            return False
        return bool(re.search(r"(?i)[+-] ?\d+ ?[a-z]|\b(?:next|last|ago)\b", typed.text))

    def moves(self, one: Explained) -> bool:
        """Whether the stored time is not the local time that was meant."""
        meant = self.dates.moment(one.meant.date)
        return not meant or (meant.day, meant.clock) != (one.stored.day, one.stored.clock)


class PageDates:
    """The typed dates that may be those of one page, or of some of its subobjects."""

    def __init__(self, explainer: Explainer, typed: TypedDates) -> None:
        self._explainer, self._dates, self._typed = explainer, explainer.dates, typed
        self._explained: dict[tuple[StoredDate, str], Explained] = {}
        self._indexes: dict[tuple[bool, bool], dict[_Key, list[Typed]]] = {}

    def explain(self, stored: StoredDate, name: str, role: Role) -> Explained:
        """`name` is the property's."""
        if (stored, name) not in self._explained:
            self._explained[stored, name] = self._explain(stored, name, role)
        return self._explained[stored, name]

    def _explain(self, stored: StoredDate, name: str, role: Role) -> Explained:
        if typed := self._typed_just_so(stored, name, role):
            return Explained(stored, Meant(stored.text), typed)
        usual = self._dates.site.month_first
        # A template may have its own order of day and month.
        for month_first, is_joined in product((usual, not usual), (False, True)):
            near = self._index(month_first, is_joined).get((stored.day, stored.clock), ())
            fitting = [one for one in near if self._fits(one, stored, name, role, month_first)]
            if likeliest := _likeliest(fitting, name, role):
                return self._chosen(stored, likeliest, month_first)
        return _computed(stored)

    def _typed_just_so(self, stored: StoredDate, name: str, role: Role) -> Typed | None:
        """Quickly, for the usual page, which has a few plain dates."""
        found = None
        for one in self._typed.dates if len(self._typed.dates) < 10 else ():
            if not PLAIN.fullmatch(one.text) or one.shown != one.text:
                return None
            is_the_same = one.text[:16].replace("/", "-").replace(" ", "T") == stored.text
            if is_the_same and likeness(one.name, name, role) > 0:
                found = one
        return found

    def _index(self, month_first: bool, is_joined: bool) -> dict[_Key, list[Typed]]:
        if (month_first, is_joined) not in self._indexes:
            index = self._indexes[month_first, is_joined] = {}
            every = self._typed.joined if is_joined else self._typed.dates
            distinct = {(one.text, one.shown, one.name, one.call): one for one in every}
            for one in filterfalse(self._explainer.is_computed_from, distinct.values()):
                for key in set(self._explainer.stored_for(one, month_first)):
                    index.setdefault(key, []).append(one)
        return self._indexes[month_first, is_joined]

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
        meanings = {self._dates.meant(one.shown, month_first): one for one in fitting}
        (meant, typed), *others = meanings.items()
        if not others or len(set(map(self._dates.comparable, (one.date for one in meanings)))) == 1:
            return Explained(stored, meant, typed)
        if stored.day and stored.clock is None:  # they agree on the day
            return Explained(stored, Meant(stored.text), typed)
        why = Reason.TYPED_TWICE(one=excerpt(typed.text), other=excerpt(others[0][1].text))
        return Explained(stored, in_doubt(stored.text, why), typed)

    def others(self, used: Sequence[Typed], is_shared: bool) -> list[Typed]:
        """Those that may contradict. Among those of several subobjects, the ones beside `used`."""
        if not is_shared:
            return [one for one in self._typed.dates if one not in used]
        beside = (one for typed in used for one in self._beside.get(typed.text, ()))
        return [one for one in beside if one not in used]

    @cached_property
    def _beside(self) -> dict[str, list[Typed]]:
        """For each text that stands only once: the dates of its call."""
        by_place: dict[int, list[Typed]] = {}
        for one in self._typed.dates:
            by_place.setdefault(one.place, []).append(one)
        counts = Counter(one.text for one in self._typed.dates)
        return {one.text: by_place[one.place] for one in self._typed.dates if counts[one.text] == 1}

    def contradiction(
        self, stored: StoredDate, name: str, role: Role, among: Iterable[Typed]
    ) -> Note | None:
        """For a date that nothing explains: whether the editor has typed another one for it.

        One without a telling name counts if it is near, and has what may pass for a zone.
        """
        for one in (one for one in among if not one.call.lower().startswith("#time")):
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

    def may_repeat_a_misreading(self, stored: StoredDate) -> bool:
        """The wiki works out each date of a series from what it has made of the first."""
        return any(one is None or one.day_behind(stored) for one in self._misread_starts)

    @cached_property
    def _misread_starts(self) -> list[Shape | None]:
        """None for one whose zone we do not know."""
        found = {}
        for one in (*self._typed.dates, *self._typed.joined):
            shape = self._explainer.shape(one.text, self._dates.site.month_first)
            if not shape.parts.may_have_a_zone or likeness(one.name, "start", "start") <= 0:
                continue
            is_unknown = not self._dates.moment(self._dates.meant(one.shown).date)
            found[shape.parts.clock, shape.shifts, is_unknown] = None if is_unknown else shape
        return list(found.values())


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
