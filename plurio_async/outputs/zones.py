"""When a time zone's clocks change."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from functools import cache
from itertools import pairwise
from zoneinfo import ZoneInfo


def clock_changes(zone: ZoneInfo, years: range) -> Iterator[datetime]:
    """The first instant, in UTC, of each new offset. zoneinfo does not list them, so bisect."""

    def offset(minute: int) -> timedelta | None:
        return datetime.fromtimestamp(minute * 60, zone).utcoffset()

    first, last = (
        int(datetime(y, 1, 1, tzinfo=UTC).timestamp()) // 60 for y in (years.start, years.stop)
    )
    for low, high in pairwise(range(first, last + 7 * 1440, 7 * 1440)):
        if offset(low) != offset(high):
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (middle, high) if offset(middle) == offset(low) else (low, middle)
            yield datetime.fromtimestamp(high * 60, UTC)


@cache
def days_of_change(zone: ZoneInfo, year: int) -> tuple[date, ...]:
    return tuple(at.astimezone(zone).date() for at in clock_changes(zone, range(year, year + 1)))
