"""An event's dates, gathered into runs that differ only in their day. Each is worded once."""

from collections.abc import Hashable, Sequence
from datetime import date
from typing import NamedTuple

from ...model import Occurrence, wall_seconds

MINUTES_A_DAY = 1440
_DAY_ZERO = date(1970, 1, 1).toordinal()


def day_number(day: date) -> int:
    """As the scripts count days. They count minutes on the wall clock from the same midnight."""
    return day.toordinal() - _DAY_ZERO


def numbered_day(number: int) -> date:
    return date.fromordinal(number + _DAY_ZERO)


def minutes_until_over(one: Occurrence) -> int:
    """From the midnight with which its first day begins."""
    return (one.over() - wall_seconds(one.first)) // 60


class RunDate(NamedTuple):
    first: date
    last: date
    over: int
    """The minute at which it has ended."""
    run: int
    """The position of its run."""


class Runs(NamedTuple):
    examples: list[Occurrence]
    """The first date of each."""
    dates: list[RunDate]


def runs_of(dates: Sequence[Occurrence]) -> Runs:
    """A date of several days is a run of its own."""
    runs = Runs([], [])
    positions: dict[Hashable, int] = {}
    lengths: list[int] = []
    for one in dates:
        is_one_day = one.first == one.last and not (one.week or one.unbroken)
        key = (one.start, one.end, one.folds, one.kind) if is_one_day else one
        position = positions.setdefault(key, len(positions))
        if position == len(lengths):
            runs.examples.append(one)
            lengths.append(minutes_until_over(one))
        over = day_number(one.first) * MINUTES_A_DAY + lengths[position]
        runs.dates.append(RunDate(one.first, one.last, over, position))
    return runs
