"""One start, its end and its hours as an occurrence: a day, a night, daily hours, or a span."""

from datetime import date, time

from ..model import DAY, LeftOut, Note, Occurrence, Reason
from .dates import Moment
from .rules import Reading
from .when.clocks import Slot

_CLOCKS: dict[int | None, time | None] = {n: time(n // 60 % 24, n % 60) for n in range(1441)}
_CLOCKS[None] = None
NO_END = Moment(None)


def clock_text(clock: int | None) -> str:
    return "" if clock is None else f"{clock // 60:02}:{clock % 60:02}"


def occurrence(start: Moment, end: Moment | None, hours: Slot, reading: Reading) -> Occurrence:
    first, notes = start.day, reading.notes
    assert first is not None
    opens, closes = hours
    if end is None:
        if start.clock is None:
            return _with_hours(first, first, opens, closes, notes)
        end = NO_END
    last = end.day or first
    for own, column in ((start.clock, opens), (end.clock, closes)):
        if own and column is not None and own != column and own != 1439:
            notes.append(
                Reason.TIMES_DISAGREE(in_date=clock_text(own), in_field=clock_text(column))
            )
    if last < first:
        raise LeftOut(Reason.DAYS_BACKWARDS(first=str(first), last=str(last)))
    if hours == (None, None) and start.clock is not None and end.day and not end.daily:
        return _unbroken(first, last, start, end, notes)
    if opens is None:
        opens = start.clock
    if closes is None and end.clock != 1439:  # 23:59 on a date is how programs say "all that day"
        closes = end.clock
    if end.daily and opens and closes in (0, 1440):  # typed days, each until midnight
        return Occurrence(first, last, _CLOCKS[opens], _CLOCKS[0])
    found = _with_hours(first, last, opens, closes, notes)
    if start.fold and hours[0] is None:
        return Occurrence(found.first, found.last, found.start, found.end, found.unbroken, (1, 1))
    return found


def _unbroken(first: date, last: date, start: Moment, end: Moment, notes: list[Note]) -> Occurrence:
    """Two date-times, or a date-time and a last day."""
    assert start.clock is not None
    opens, folds = _CLOCKS[start.clock], (start.fold, end.fold)
    if end.was_midnight and last == first + DAY:
        end = end._replace(clock=0)
    if end.clock is None or (first, start.fold, start.clock) == (last, end.fold, end.clock):
        if last == first + DAY and start.clock >= 16 * 60:
            # An evening whose end is the next day, without a time.
            notes.append(Reason.END_OF_THE_NIGHT(day=str(last)))
            last = first
        return Occurrence(first, last, opens, None, last > first, (start.fold, 0))
    if last == first and end.clock <= start.clock and folds != (0, 1):
        raise LeftOut(
            Reason.HOURS_BACKWARDS(
                day=str(first), start=clock_text(start.clock), end=clock_text(end.clock)
            )
        )
    if last == first + DAY and end.clock < start.clock:
        last = first
    return Occurrence(first, last, opens, _CLOCKS[end.clock], last > first, folds)


def _with_hours(
    first: date, last: date, opens: int | None, closes: int | None, notes: list[Note]
) -> Occurrence:
    """Days, with hours that hold on each of them."""
    if opens == 1440:
        first, last, opens = first + DAY, max(last, first + DAY), 0
    if opens is not None and (closes is None or opens < closes < 1440):
        return Occurrence(first, last, _CLOCKS[opens], _CLOCKS[closes])
    if closes is None or (opens == 0 and closes == 1440) or (opens is None and closes == 0):
        return Occurrence(first, last)

    if opens is None:
        notes.append(Reason.END_TIME_ALONE(time=clock_text(closes)))
        return Occurrence(first, last)
    hours = f"{clock_text(opens)}–{clock_text(closes)}"
    if opens == closes == 0:
        notes.append(Reason.NO_HOURS(hours=hours))
        return Occurrence(first, last)
    one_night = closes % 1440 + 1440 - opens <= 12 * 60
    if closes in (0, 1440) or (one_night and opens != closes):
        # The last day is the morning after the last night, unless the nights end at midnight.
        if last == first + DAY or (last > first and closes % 1440):
            last -= DAY
            if last > first:
                notes.append(Reason.NIGHTS(hours=hours, day=str(last + DAY)))
        return Occurrence(first, last, _CLOCKS[opens], _CLOCKS[closes])
    if last > first and opens != closes:
        notes.append(Reason.UNBROKEN_SPAN(hours=hours))
        return _unbroken(first, last, Moment(first, opens), Moment(last, closes), notes)
    notes.append(Reason.NEITHER_DAY_NOR_NIGHT(hours=hours))
    return Occurrence(first, last, _CLOCKS[opens])
