"""The dates of an event. They are on the wall clock of the configured time zone."""

from collections.abc import Hashable, Iterable, Iterator
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Literal

from msgspec import Struct

from .particulars import Particulars

DAY = timedelta(days=1)
MOST_DATES = 10_000
"""Of one event, from a list or from a rule."""
_EPOCH = date(1970, 1, 1).toordinal()

DateStatus = Literal["scheduled", "sold_out", "cancelled", "postponed"]


class Hours(Struct, frozen=True, array_like=True, gc=False):
    """An `end` before `start` is on the next morning. With no `start`, only the day is known."""

    start: time | None = None
    end: time | None = None

    def __str__(self) -> str:
        return "–".join(clock.isoformat("minutes") for clock in (self.start, self.end) if clock)


Week = tuple[tuple[Hours, ...], ...]
"""The hours of each weekday, from Monday on. A day with none is closed."""


class Occurrence(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """The days from `first` to `last`, inclusive.

    The hours apply to each of those days, and an `end` before `start` is on the following morning.
    If `unbroken`, it instead runs from `start` on the first day to `end` on the last.
    `folds` marks a start or an end in the second pass of the hour that a clock change repeats.

    A period whose hours depend on the weekday has a `week` in place of `start` and `end`.
    """

    first: date
    last: date
    start: time | None = None
    end: time | None = None
    unbroken: bool = False
    folds: tuple[int, int] = (0, 0)
    week: Week = ()
    closed: tuple[date, ...] = ()
    """The days on which its `week` does not hold."""
    status: DateStatus = "scheduled"
    own: Particulars | None = None
    """None if the event's values hold. `Event.on` gives the event with these."""

    @property
    def kind(self) -> Hashable:
        """Dates of one kind differ in nothing but when they are."""
        return self.status, self.own

    @property
    def takes_place(self) -> bool:
        return self.status in ("scheduled", "sold_out")

    @property
    def overnight(self) -> bool:
        if self.unbroken or self.start is None or self.end is None:
            return False
        return self.end <= self.start and self.folds != (0, 1)

    @property
    def daily(self) -> bool:
        """Whether the hours repeat on several days."""
        return self.start is not None and not self.unbroken and self.last > self.first

    @property
    def timed(self) -> bool:
        """Whether it has a time of day. A lone 00:00 is what programs write for none."""
        if self.week:
            return any(hours.start is not None for day in self.week for hours in day)
        return self.start is not None and (self.start != time.min or self.end is not None)

    def days(self) -> Iterator[date]:
        """Those on which it is open."""
        days = map(date.fromordinal, range(self.first.toordinal(), self.last.toordinal() + 1))
        if not self.week:
            return days
        closed = set(self.closed)
        return (day for day in days if self.week[day.weekday()] and day not in closed)

    def sessions(self) -> Iterator["Occurrence"]:
        """Each opening of a period with daily or weekly hours. Any other is one session."""
        if not (self.week or self.daily):
            yield self
            return
        for day in self.days():
            for hours in self.week[day.weekday()] if self.week else [Hours(self.start, self.end)]:
                yield Occurrence(day, day, hours.start, hours.end, status=self.status, own=self.own)

    def weekdays_by_hours(self) -> dict[Hours, list[int]]:
        """Its `week`, the other way round. Monday is 0."""
        found: dict[Hours, list[int]] = {}
        for weekday, day in enumerate(self.week):
            for hours in day:
                found.setdefault(hours, []).append(weekday)
        return found

    def starts_at(self, zone: tzinfo) -> datetime | None:
        if self.start is None:
            return None
        return datetime.combine(self.first, self.start, zone).replace(fold=self.folds[0])

    def ends_at(self, zone: tzinfo) -> datetime | None:
        if self.end is None:
            return None
        day = self.last + DAY if self.overnight else self.last
        return datetime.combine(day, self.end, zone).replace(fold=self.folds[1])

    def over(self) -> int:
        """When it has ended, in wall seconds. With no known end, that is the end of the day."""
        if self.week and (last_day := self.week[self.last.weekday()]):
            return Occurrence(self.last, self.last, last_day[-1].start, last_day[-1].end).over()
        if self.end is None:
            return wall_seconds(self.last) + 86400
        seconds = wall_seconds(self.last, self.end)
        same_day = self.start is not None and self.start < self.end
        return seconds if same_day or not self.overnight else seconds + 86400


def wall_seconds(day: date, clock: time | None = None) -> int:
    """A wall-clock moment as a number that SQLite compares, and prints with 'unixepoch'."""
    seconds = (day.toordinal() - _EPOCH) * 86400
    return seconds if clock is None else seconds + clock.hour * 3600 + clock.minute * 60


def in_order(occurrences: Iterable[Occurrence]) -> tuple[Occurrence, ...]:
    """Each once."""

    def position(one: Occurrence) -> tuple[object, ...]:
        start, end = (one.start is not None, one.start), (one.end is not None, one.end)
        rest = repr((one.week, one.closed, one.own)) if one.week or one.own else ""
        return one.first, start, one.last, end, one.unbroken, one.folds, one.status, rest

    return tuple(sorted(set(occurrences), key=position))
