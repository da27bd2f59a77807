"""Laying opening hours over a period. It stays one period, with its closed days."""

from collections.abc import Iterator
from datetime import date, time

from msgspec.structs import replace

from ..model import DAY, Hours, Occurrence, Reason, Unreadable
from .when.clocks import MIDNIGHT
from .when.opening import NO_TIMES, Dated, NamedDay, Opening, Slots

_LATEST_NIGHT = 6 * 60
_MOST_SPECIAL_DAYS = 400
Day = tuple[Hours, ...]
"""The hours of one day. A closed one has none."""


def with_opening(period: Occurrence, opening: Opening) -> list[Occurrence]:
    """The period, and apart from it the days that have hours of their own. Raises Unreadable."""
    own = Hours() if period.unbroken else Hours(period.start, period.end)
    special = {
        day: _day(dated.slots, own)
        for dated in opening.dated
        for day in _days_of(dated, period.first, period.last)
    }
    usual = opening.week or (opening.usual or NO_TIMES,) * 7
    if not (opening.week or opening.usual) and any(special.values()):
        if not (special.get(period.first) and special.get(period.last)):
            raise Unreadable(Reason.HOURS_UNCLEAR())
        usual = ((),) * 7  # it lists its days
    week = tuple(_day(slots, own) for slots in usual)
    differing = {day: hours for day, hours in special.items() if hours != week[day.weekday()]}
    found = _period(Occurrence(period.first, period.last, week=week, closed=tuple(differing)))
    found += (Occurrence(day, day, h.start, h.end) for day, its in differing.items() for h in its)
    if not found:
        raise Unreadable(Reason.NEVER_OPEN())
    return found


def _day(slots: Slots, own: Hours) -> Day:
    """`own` stands in where the text names a day but no times."""
    if slots == NO_TIMES:
        return (own,)
    found = []
    for start, end in slots:
        overnight = start is not None and end is not None and end <= start
        if start in (None, MIDNIGHT) or (overnight and (end or 0) > _LATEST_NIGHT):
            raise Unreadable(Reason.HOURS_UNCLEAR())
        all_day = start == 0 and end in (0, MIDNIGHT)
        found.append(Hours() if all_day else Hours(_clock(start), _clock(end)))
    return tuple(found)


def _clock(minutes: int | None) -> time | None:
    return None if minutes is None else time(minutes // 60 % 24, minutes % 60)


def _days_of(dated: Dated, first: date, last: date) -> Iterator[date]:
    """Those within the period."""
    over_new_year = (dated.last.month, dated.last.number) < (dated.first.month, dated.first.number)
    known = dated.first.year or (dated.last.year and dated.last.year - over_new_year)
    for year in [known] if known else range(first.year - over_new_year, last.year + 1):
        start, end = _date(dated.first, year), _date(dated.last, year + over_new_year)
        if end < start or (end - start).days > _MOST_SPECIAL_DAYS:
            raise Unreadable(Reason.HOURS_UNCLEAR())
        if start <= last and end >= first:
            for named, day in ((dated.first, start), (dated.last, end)):
                if named.weekdays and day.weekday() not in named.weekdays:
                    raise Unreadable(Reason.WRONG_WEEKDAY())
            yield from Occurrence(max(start, first), min(end, last)).days()


def _date(named: NamedDay, year: int) -> date:
    try:
        return date(named.year or year, named.month, named.number)
    except ValueError:
        raise Unreadable(Reason.NOT_A_DAY()) from None


def _period(weekly: Occurrence) -> list[Occurrence]:
    """From its first open day to its last, in the simplest form that says the same."""
    first = next(weekly.days(), None)
    if first is None:
        return []
    last, closed = weekly.last, set(weekly.closed)
    while not weekly.week[last.weekday()] or last in closed:
        last -= DAY
    met = {(first + DAY * n).weekday() for n in range(min((last - first).days + 1, 7))}
    week = tuple(day if number in met else () for number, day in enumerate(weekly.week))
    inside = tuple(day for day in sorted(closed) if first < day < last and week[day.weekday()])
    days = {week[number] for number in met}
    if len(days) == 1 and not inside:
        return [Occurrence(first, last, hours.start, hours.end) for hours in days.pop()]
    return [replace(weekly, first=first, last=last, week=week, closed=inside)]
