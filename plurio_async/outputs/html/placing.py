"""Where an event's card stands: once on the front page, and in each month in which it is open."""

from collections.abc import Iterator, Sequence
from datetime import date
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from ...model import DAY, Occurrence
from .runs import MINUTES_A_DAY, RunDate, Runs, day_number

FRONT = "front"
DATED, ONGOING = "0", "1"
"""The sections of a list."""
MOST_DATES = 3
"""On one card."""
MOST_MONTHS = 24
"""For one event. Its later dates are on its own page, and the search finds them."""


class Placement(NamedTuple):
    key: str
    """Its list, section, day and time, with a space between them. Lists are sorted by it."""
    dates: Sequence[RunDate]
    has_more: bool
    over: int
    """The minute from which the card is of no more use in that list."""


def placements(runs: Runs, today: date) -> Iterator[Placement]:
    def placement(name: str, begins: date, dates: Sequence[RunDate], over: int) -> Placement:
        first = dates[0]
        if first.first < begins and first.first < first.last:
            key = f"{name} {ONGOING} {first.last}"
        else:
            key = f"{name} {DATED} {first.first} {runs.examples[first.run].start or ''}"
        listed = dates[:MOST_DATES]
        return Placement(key, listed, len(dates) > MOST_DATES, over)

    yield placement(FRONT, today, runs.dates, max(one.over for one in runs.dates))
    months: dict[date, list[RunDate]] = {}
    for one in runs.dates:
        for month in _months_open(one, runs.examples[one.run], today):
            months.setdefault(month, []).append(one)
    for month in sorted(months)[:MOST_MONTHS]:
        dates = months[month]
        last_morning = (day_number(_month_after(month)) + 1) * MINUTES_A_DAY
        over = min(max(one.over for one in dates), last_morning)
        yield placement(month.isoformat()[:7], max(month, today), dates, over)


def _months_open(one: RunDate, example: Occurrence, today: date) -> list[date]:
    if one.first == one.last:
        return [one.first.replace(day=1)]
    return list(islice(_months_of_a_period(example, min(today, one.last)), MOST_MONTHS))


def _months_of_a_period(period: Occurrence, today: date) -> Iterator[date]:
    day = max(period.first, today)
    closed = set(period.closed)
    while day <= period.last:
        if period.week and (day in closed or not period.week[day.weekday()]):
            day += DAY
        else:
            yield day.replace(day=1)
            day = _month_after(day)


@lru_cache(1024)
def _month_after(day: date) -> date:
    return date(day.year + day.month // 12, day.month % 12 + 1, 1)
