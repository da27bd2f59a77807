"""What the fields `start_time` and `end_time` say together."""

import re
from datetime import date, tzinfo
from functools import lru_cache
from typing import NamedTuple

from ..model import Note, Reason, Unreadable
from ..model.values import Value, as_text, excerpt, several
from .dates import read_dates
from .times import read_opening, read_times
from .when.opening import NO_TIMES, Opening, Slots

_ON_A_DATE = re.compile(r"\s*\d{4}-\d\d-\d\d|.*\b(?:1899|1900|1904|1970)\b")
"""A program's way to write a time, as in 1899-12-30 19:00."""


class TimeColumns(NamedTuple):
    slots: Slots = NO_TIMES
    """The times that hold on any day."""
    opening: Opening | None = None
    """If they say more than that, or cannot be read."""
    notes: tuple[Note, ...] = ()


@lru_cache(4096, typed=True)
def read_time_columns(start: Value, end: Value, zone: tzinfo, month_first: bool) -> TimeColumns:
    starts, ends = several(start), several(end)
    if starts in ((0,), ("0",)) and ends in ((), starts):  # a spreadsheet's formula on a blank
        return TimeColumns()
    if together := _as_one_range(starts, ends, month_first):
        return _columns(together)
    try:
        slots = [slot for one in starts for slot in times_in(one, zone)]
    except Unreadable:
        typed = " – ".join("\n".join(map(as_text, column)) for column in (starts, ends) if column)
        return _columns(
            opening_or_typed(starts[0] if len(starts + ends) == 1 else typed, month_first)
        )
    remark = _remark(starts)
    try:
        closing = [slot for one in ends for slot in times_in(one, zone)]
    except Unreadable as error:
        note = Reason.TIME_UNREADABLE(value=excerpt(end), why=error.why)
        typed = f"{as_text(starts)} – {as_text(ends)}".strip()
        return TimeColumns(tuple(slots) or NO_TIMES, Opening(typed=typed, says_more=True), (note,))
    if closing and any(own[1] is not None for own in slots) and slots != closing:
        ends_again = [own[1] for own in slots] == [own[1] or own[0] for own in closing]
        if not ends_again or any(None not in own for own in closing):  # "9h-12h" and "14h-17h"
            return _columns(opening_or_typed(f"{as_text(starts)}\n{as_text(ends)}", month_first))
    if len(closing) == max(len(slots), 1):
        pairs = zip(slots or NO_TIMES, closing, strict=True)
        slots = [(first[0], last[0] if last[1] is None else last[1]) for first, last in pairs]
    elif closing:
        return TimeColumns(tuple(slots), remark, (Reason.END_TIMES_UNPAIRED(value=excerpt(end)),))
    return TimeColumns(tuple(slots) or NO_TIMES, remark)


def opening_or_typed(value: Value, month_first: bool) -> Opening:
    try:
        return read_opening(value, month_first)
    except Unreadable as error:
        return Opening(typed=as_text(value), flaw=error.why)


def times_in(value: Value, zone: tzinfo) -> Slots:
    if not (isinstance(value, date) or _ON_A_DATE.match(as_text(value)[:40])):
        return read_times(value)
    periods = read_dates(value, zone, midnight_is_a_day=True)
    if periods[1:] or periods[0][0].opening:
        raise Unreadable(Reason.NOT_A_TIME())
    return tuple((at.clock, end and end.clock) for at, end in periods if at.clock is not None)


def _columns(opening: Opening) -> TimeColumns:
    if not opening.plain:
        return TimeColumns(opening=opening)
    return TimeColumns(opening.usual or NO_TIMES, opening if opening.says_more else None)


def _as_one_range(
    starts: tuple[Value, ...], ends: tuple[Value, ...], month_first: bool
) -> Opening | None:
    """Read together, "7.30" and "9.30pm" are an evening."""
    if len(starts) != 1 or len(ends) != 1 or not all(type(v) in (str, int) for v in starts + ends):
        return None
    opening = opening_or_typed(f"{as_text(starts[0]).strip()} – {ends[0]}", month_first)
    slots = {slot for day in opening.week or [opening.usual or ()] for slot in day}
    is_one_range = len(slots) == 1 and None not in slots.pop()
    return opening if is_one_range and not (opening.dated or opening.seasons) else None


def _remark(starts: tuple[Value, ...]) -> Opening | None:
    """Such as when the doors open."""
    openings = (opening_or_typed(one, False) for one in starts if isinstance(one, str))
    return next((one for one in openings if one.plain and one.says_more), None)
