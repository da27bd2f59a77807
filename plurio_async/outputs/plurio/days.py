"""A schedule as the portal reads it: every day from first to last, less the exclusions."""

from collections import Counter
from collections.abc import Iterator
from datetime import date, time
from itertools import chain

from msgspec import Struct

from ...model import DAY, Occurrence

Timing = tuple[time, time | None]
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_MIDNIGHT, _END_OF_DAY = time(0, 0), time(23, 59)


class Days(Struct, frozen=True, gc=False):
    first: date
    last: date
    usual: tuple[Timing, ...] = ()
    exceptions: tuple[tuple[date | str, Timing], ...] = ()
    """For a weekday, by its name, or for a date, which beats that."""
    excluded_days: tuple[date, ...] = ()
    excluded_weekdays: tuple[str, ...] = ()


def portal_days(schedule: tuple[Occurrence, ...]) -> Days:
    if len(schedule) == 1 and not ((one := schedule[0]).unbroken or one.week):
        return Days(one.first, one.last, () if one.start is None else ((one.start, one.end),))
    timings: dict[date, tuple[Timing, ...]] = {}
    for occurrence in schedule:
        for day, timing in _timings(occurrence):
            known = timings.get(day, ())
            timings[day] = (*known, timing) if timing and timing not in known else known
    first, last = min(timings), max(timings)
    # A day without hours would inherit the usual ones, so then every timing is an exception.
    usual = Counter(timings.values()).most_common(1)[0][0] if all(timings.values()) else ()
    week = _by_weekday(timings) if usual and any(one.week for one in schedule) else {}
    exceptions: list[tuple[date | str, Timing]] = [
        (WEEKDAYS[number], t) for number, own in sorted(week.items()) if own != usual for t in own
    ]
    for day, own in sorted(timings.items()):
        if own != week.get(day.weekday(), usual):
            exceptions += ((day, timing) for timing in own)
    skipped = [day for day in Occurrence(first, last).days() if day not in timings]
    never = {day.weekday() for day in skipped} - {day.weekday() for day in timings}
    return Days(
        first,
        last,
        usual,
        tuple(exceptions),
        tuple(day for day in skipped if day.weekday() not in never),
        tuple(WEEKDAYS[number] for number in sorted(never)),
    )


def _by_weekday(timings: dict[date, tuple[Timing, ...]]) -> dict[int, tuple[Timing, ...]]:
    """The commonest timings of each weekday."""
    counts = Counter((day.weekday(), own) for day, own in timings.items())
    return {number: own for (number, own), _ in reversed(counts.most_common())}


def _timings(one: Occurrence) -> Iterator[tuple[date, Timing | None]]:
    if one.week:
        yield from chain.from_iterable(map(_timings, one.sessions()))
    elif one.start is None or not one.unbroken:
        timing = None if one.start is None else (one.start, one.end)
        yield from ((day, timing) for day in one.days())
    elif one.end is None:
        yield from ((day, (one.start, None) if day == one.first else None) for day in one.days())
    else:
        last, end = (one.last - DAY, _END_OF_DAY) if one.end == _MIDNIGHT else (one.last, one.end)
        for day in Occurrence(one.first, last).days():
            opens = one.start if day == one.first else _MIDNIGHT
            yield day, (opens, end if day == last else _END_OF_DAY)
