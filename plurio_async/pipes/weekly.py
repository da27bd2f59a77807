"""Laying opening hours over a period. It stays one period, with its closed days."""

from collections.abc import Iterator
from datetime import date, time

from msgspec.structs import replace

from ..model import DAY, Hours, Occurrence, Reason, Unreadable
from .when.clocks import MIDNIGHT
from .when.opening import NO_TIMES, NamedDay, Opening, Slots

_LATEST_NIGHT = 6 * 60
_LONGEST_PART = 400
"""Days, of a season or of days with hours of their own."""
Day = tuple[Hours, ...]
"""The hours of one day. A closed one has none."""


def with_opening(period: Occurrence, opening: Opening) -> list[Occurrence]:
    """The period, and apart from it the days that have hours of their own. Raises Unreadable."""
    found = _in_seasons(period, opening) if opening.seasons else _all_through(period, opening)
    if not found:
        raise Unreadable(Reason.NEVER_OPEN())
    return found


def _in_seasons(period: Occurrence, opening: Opening) -> list[Occurrence]:
    parts = [
        (part, season.opening)
        for season in opening.seasons
        for part in _parts_within(season.first, season.last, period)
    ]
    joined: list[tuple[Occurrence, Opening]] = []
    for part, its_opening in sorted(parts, key=lambda pair: pair[0].first):
        if joined and part.first <= joined[-1][0].last:
            raise Unreadable(Reason.HOURS_UNCLEAR())
        first = part.first
        if joined and joined[-1][1] == its_opening and joined[-1][0].last + DAY == first:
            first = joined.pop()[0].first
        joined.append((replace(period, first=first, last=part.last), its_opening))
    # Closed days may be named once, at the end, for the whole year.
    dated = tuple(one for season in opening.seasons for one in season.opening.dated)
    return [one for part, own in joined for one in _all_through(part, replace(own, dated=dated))]


def _all_through(period: Occurrence, opening: Opening) -> list[Occurrence]:
    own = Hours() if period.unbroken else Hours(period.start, period.end)
    special = {
        day: _day(dated.slots, own)
        for dated in opening.dated
        for part in _parts_within(dated.first, dated.last, period)
        for day in part.days()
    }
    usual = opening.week or (opening.usual or NO_TIMES,) * 7
    if not (opening.week or opening.usual) and any(special.values()):
        if not (special.get(period.first) and special.get(period.last)):
            raise Unreadable(Reason.HOURS_UNCLEAR())
        usual = ((),) * 7  # it lists its days
    week = tuple(_day(slots, own) for slots in usual)
    differing = {day: hours for day, hours in special.items() if hours != week[day.weekday()]}
    found = simplest(Occurrence(period.first, period.last, week=week, closed=tuple(differing)))
    found += (Occurrence(day, day, h.start, h.end) for day, its in differing.items() for h in its)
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


def _parts_within(first: NamedDay, last: NamedDay, period: Occurrence) -> Iterator[Occurrence]:
    """The days from the one to the other, in each year that they may be in."""
    over_new_year = (last.month, last.number) < (first.month, first.number)
    known = first.year or (last.year and last.year - over_new_year)
    years = range(period.first.year - over_new_year, period.last.year + 1)
    for year in [known] if known else years:
        start, end = _date(first, year), _date(last, year + over_new_year, or_before=first != last)
        if end < start or (end - start).days > _LONGEST_PART:
            raise Unreadable(Reason.HOURS_UNCLEAR())
        if start <= period.last and end >= period.first:
            for named, day in ((first, start), (last, end)):
                if named.weekdays and day.weekday() not in named.weekdays:
                    raise Unreadable(Reason.WRONG_WEEKDAY())
            yield Occurrence(max(start, period.first), min(end, period.last))


def _date(named: NamedDay, year: int, or_before: bool = False) -> date:
    """`or_before` lets 29 February stand for the end of that month."""
    try:
        if or_before and (named.month, named.number) == (2, 29):
            return date(named.year or year, 3, 1) - DAY
        return date(named.year or year, named.month, named.number)
    except ValueError:
        raise Unreadable(Reason.NOT_A_DAY()) from None


def simplest(weekly: Occurrence) -> list[Occurrence]:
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
        return [
            replace(
                weekly, first=first, last=last, start=hours.start, end=hours.end, week=(), closed=()
            )
            for hours in days.pop()
        ]
    return [replace(weekly, first=first, last=last, week=week, closed=inside)]
