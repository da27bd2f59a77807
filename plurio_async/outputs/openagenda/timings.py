"""Dates as OpenAgenda's timings: each has an end, lasts at most a day, and overlaps no other."""

from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, time, timedelta
from itertools import islice
from typing import NamedTuple
from zoneinfo import ZoneInfo

from ...model import DAY, Occurrence

MOST_TIMINGS = 800
_WITHOUT_AN_END = timedelta(hours=1)
_LAST_MINUTE = time(23, 59)


class AgendaTiming(NamedTuple):
    begin: datetime
    end: datetime
    """Both in UTC."""


def timings(
    dates: Iterable[Occurrence], zone: ZoneInfo, since: date = date.min
) -> list[AgendaTiming]:
    """In order. Of two that overlap, the first ends when the second begins.

    A long period is followed only a little past `MOST_TIMINGS`.
    """
    ends: dict[datetime, datetime] = {}
    for one in dates:
        days = (day for day in _days(one) if day.last >= since)
        for day in islice(days, MOST_TIMINGS + 1):
            begin, end = _timing(day, zone)
            ends[begin] = max(end, ends.get(begin, end))
    begins = sorted(ends)
    following = [*begins[1:], datetime.max.replace(tzinfo=UTC)]
    return [
        AgendaTiming(begin, min(ends[begin], later))
        for begin, later in zip(begins, following, strict=False)
    ]


def _days(one: Occurrence) -> Iterator[Occurrence]:
    """Each of its openings, or each day of a span."""
    if one.week or one.daily or one.first == one.last:
        yield from one.sessions()
        return
    for day in one.days():
        start = one.start if day == one.first else time.min
        end = one.end if day == one.last and one.end else _LAST_MINUTE
        if end != (start or time.min):
            yield Occurrence(day, day, start or time.min, end)


def _timing(day: Occurrence, zone: ZoneInfo) -> AgendaTiming:
    start, end = day.starts_at(zone), day.ends_at(zone)
    if start is None:
        start, end = (
            datetime.combine(day.first, clock, zone) for clock in (time.min, _LAST_MINUTE)
        )
    begin = start.astimezone(UTC)
    if end is None or end.astimezone(UTC) <= begin:
        return AgendaTiming(begin, begin + _WITHOUT_AN_END)
    return AgendaTiming(begin, min(end.astimezone(UTC), begin + DAY))
