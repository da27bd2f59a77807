"""From the start, end, time and recurrence fields of a row to occurrences."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, tzinfo
from functools import lru_cache

from .. import causes
from ..config.fields import EventFields
from ..config.settings import WikiSource
from ..errors import Omit, Unreadable
from ..model import DAY, Note, Occurrence
from ..values import Value, as_text, filled, fold, quote, several
from .dates import Moment, MonthFirst, Period, read_dates
from .rules import Rules
from .times import read_times

_CLOCKS: dict[int | None, time | None] = {n: time(n // 60 % 24, n % 60) for n in range(1441)}
_CLOCKS[None] = None
_ONCE = re.compile(r"|0|no|non|none|nein|nee|aucune?|keine?|keng|once|einmalig|unique|false")
_NO_END = Moment(None)
_Hours = tuple[int | None, int | None]


def read_schedule(row: EventFields, rules: Rules, notes: list[Note]) -> list[Occurrence]:
    """Raises Omit where no start is certain. A doubtful end or time is left out with a note."""
    periods = _periods(row, rules, notes)
    hours, problems = _hours(row.start_time, row.end_time, rules.zone)
    notes += problems
    if len(hours) == 1:
        found = [_occurrence(start, end, hours[0], rules, notes) for start, end in periods]
    elif len(periods) == 1:
        found = [_occurrence(*periods[0], pair, rules, notes) for pair in hours]
    else:
        found = _several_of_both(row, periods, hours, rules, notes)
    if row.recurrence is not None and not _ONCE.fullmatch(fold(as_text(row.recurrence))):
        from .recurrence import repeat

        found = repeat(found, row.recurrence, periods[0][0].typed_zone, rules, notes)
    return [_on_the_clock(one, rules.zone, notes) if _early(one) else one for one in found]


def in_order(occurrences: Iterable[Occurrence]) -> tuple[Occurrence, ...]:
    def position(one: Occurrence) -> tuple[object, ...]:
        start, end = (one.start is not None, one.start), (one.end is not None, one.end)
        return one.first, start, one.last, end, one.unbroken, one.folds

    return tuple(sorted(set(occurrences), key=position))


@lru_cache(8192, typed=True)
def _cell(
    value: Value, zone: tzinfo, midnight_is_a_day: bool
) -> tuple[tuple[Period, ...], tuple[tuple[bool, str], ...]]:
    """The periods in a field, and for each unreadable value whether the month is first, and why."""
    periods: list[Period] = []
    problems = []
    for one in several(value):
        try:
            periods += read_dates(one, zone, midnight_is_a_day)
        except Unreadable as error:
            problems.append((isinstance(error, MonthFirst), f"{quote(one)} {error}"))
    return tuple(dict.fromkeys(periods)), tuple(problems)


def _periods(row: EventFields, rules: Rules, notes: list[Note]) -> tuple[Period, ...]:
    starts, problems = _cell(row.start, rules.zone, rules.settings.midnight_is_a_day)
    if len(starts) != 1 or problems or starts[0][0].day is None:
        starts = tuple(period for period in starts if period[0].day)
        for month_first, problem in problems:
            cause = causes.MONTH_FIRST if month_first else causes.NO_START
            if not starts:
                raise Omit(f"The start {problem}.", cause)
            notes.append(Note(cause, f"The start {problem}, so that date is left out."))
        if not starts:
            shown = f"{quote(row.start)} is a placeholder" if filled(row.start) else "is empty"
            raise Omit(f"The start {shown}.", causes.NO_START)
    if row.end is None or not (ends := _ends(row.end, rules, notes)):
        return starts
    if len(starts) == 1 == len(ends):
        return ((starts[0][0], _end_of(starts[0], ends[0])),)
    if len(ends) == 1 and ends[0].day is None:
        ends *= len(starts)
    if len(ends) != len(starts):
        reason = f"The ends {quote(row.end)} do not pair up with the starts, so they are left out."
        notes.append(Note(causes.BAD_END, reason))
        return starts
    # A wiki keeps values in no particular order.
    firsts = sorted((start for start, _ in starts), key=_position)
    lasts = sorted(ends, key=_position) if all(end.day for end in ends) else ends
    return tuple(zip(firsts, lasts, strict=True))


def _end_of(period: Period, end: Moment) -> Moment:
    """Hours typed with the start, as in "10.05.2031 10h-18h", hold until a last day."""
    closes = period[1].clock if period[1] and not period[1].day else None
    return end._replace(clock=closes, daily=True) if closes and end.clock is None else end


def _position(moment: Moment) -> tuple[date, int]:
    return moment.day or date.min, moment.clock or 0


def _ends(value: Value, rules: Rules, notes: list[Note]) -> list[Moment]:
    periods, problems = _cell(value, rules.zone, rules.settings.midnight_is_a_day)
    if not problems:
        return [end or start for start, end in periods if end or start != _NO_END]
    # A bare number in a date column is not a time of day.
    if not as_text(value).strip().replace(".", "", 1).isdigit():
        clocks, unreadable = _clocks(value, rules.zone)
        if clocks and not unreadable:
            return [Moment(None, start if end is None else end) for start, end in clocks]
    notes.append(Note(causes.BAD_END, f"The end {problems[0][1]}, so it is left out."))
    return []


def _clocks(value: Value, zone: tzinfo) -> tuple[list[_Hours], list[Note]]:
    """The times in a time column, which may stand on a date, as in 1899-12-30 19:00."""
    found: list[_Hours] = []
    notes = []
    for one in several(value):
        try:
            found += read_times(one)
        except Unreadable as error:
            periods, problems = _cell(one, zone, True)
            found += [(at.clock, end and end.clock) for at, end in periods if at.clock is not None]
            if problems:
                reason = f"The time {quote(one)} {error}, so it is left out."
                notes.append(Note(causes.BAD_TIME, reason))
    return found, notes


@lru_cache(4096, typed=True)
def _hours(start: Value, end: Value, zone: tzinfo) -> tuple[tuple[_Hours, ...], tuple[Note, ...]]:
    (starts, notes), (ends, more) = _clocks(start, zone), _clocks(end, zone)
    if not starts and notes:
        ends = []  # the note on the start covers its end
    if len(ends) == max(len(starts), 1):
        pairs = zip(starts or [(None, None)], ends, strict=True)
        starts = [(first[0], last[0] if last[1] is None else last[1]) for first, last in pairs]
    elif ends:
        reason = f"The end times {quote(end)} do not pair up with the starts, so they are left out."
        more.append(Note(causes.BAD_TIME, reason))
    return tuple(starts) or ((None, None),), (*notes, *more)


def _several_of_both(
    row: EventFields,
    periods: tuple[Period, ...],
    hours: tuple[_Hours, ...],
    rules: Rules,
    notes: list[Note],
) -> list[Occurrence]:
    """Two dates and two times may be two showings or four."""
    reason = f"It is not clear on which dates the times {quote(row.start_time)} apply."
    columns = row.start, row.start_time
    if row.end is None and all(isinstance(c, tuple) and len(c) == len(hours) for c in columns):
        rows = [
            EventFields(start=day, start_time=f"{_shown(start)}", end_time=_shown(end))
            for day, (start, end) in zip(several(row.start), hours, strict=False)
        ]
        if len(rows) == len(periods) == len(hours):  # columns side by side: date 1, time 1, …
            return [one for part in rows for one in read_schedule(part, rules, notes)]
    notes.append(Note(causes.BAD_TIME, f"{reason} They are left out."))
    return [_occurrence(start, end, (None, None), rules, notes) for start, end in periods]


def _shown(clock: int | None) -> str:
    return "" if clock is None else f"{clock // 60:02}:{clock % 60:02}"


def _occurrence(
    start: Moment, end: Moment | None, hours: _Hours, rules: Rules, notes: list[Note]
) -> Occurrence:
    first = start.day
    assert first is not None
    opens, closes = hours
    if end is None:
        if start.clock is None:
            return _with_hours(first, first, opens, closes, notes)
        end = _NO_END
    last = end.day or first
    if isinstance(rules.settings, WikiSource):
        _refuse_hidden_offset(start, end)
    for own, column in ((start.clock, opens), (end.clock, closes)):
        if own and column is not None and own != column and own != 1439:
            reason = f"The date says {_shown(own)}; the time field's {_shown(column)} is used."
            notes.append(Note(causes.BAD_TIME, reason))
    if last < first:
        raise Omit(f"It starts on {first} and ends on {last}.", causes.BACKWARDS)
    if hours == (None, None) and start.clock is not None and end.day and not end.daily:
        return _unbroken(first, last, start, end, notes)
    if opens is None:
        opens = start.clock
    if closes is None and end.clock != 1439:  # 23:59 on a date is how programs say "all that day"
        closes = end.clock
    found = _with_hours(first, last, opens, closes, notes)
    if start.fold and hours[0] is None:
        return Occurrence(found.first, found.last, found.start, found.end, found.unbroken, (1, 1))
    return found


def _refuse_hidden_offset(start: Moment, end: Moment) -> None:
    if None not in (start.clock, end.clock) and bool(start.typed_zone) != bool(end.typed_zone):
        raise Omit(
            "Only one of its dates shows a time zone. The wiki hides numeric offsets, "
            "so the other may be local time or UTC.",
            causes.HIDDEN_ZONE,
        )


def _unbroken(first: date, last: date, start: Moment, end: Moment, notes: list[Note]) -> Occurrence:
    """Two date-times, or a date-time and a last day."""
    assert start.clock is not None
    opens, folds = _CLOCKS[start.clock], (start.fold, end.fold)
    if end.was_midnight and last == first + DAY:
        end = end._replace(clock=0)
    if end.clock is None or (first, start.fold, start.clock) == (last, end.fold, end.clock):
        if last == first + DAY and start.clock >= 16 * 60:
            # An evening whose end is the next day, without a time.
            reason = f"The end {last} has no time, so it is read as the end of that night."
            notes.append(Note(causes.BAD_TIME, reason))
            last = first
        return Occurrence(first, last, opens, None, last > first, (start.fold, 0))
    if last == first and end.clock <= start.clock and folds != (0, 1):
        reason = f"On {first} it starts at {_shown(start.clock)} and ends at {_shown(end.clock)}."
        raise Omit(reason, causes.BACKWARDS)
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

    def doubt(reason: str) -> None:
        notes.append(Note(causes.BAD_TIME, reason))

    if opens is None:
        doubt(f"The end time {_shown(closes)} has no start time, so it is left out.")
        return Occurrence(first, last)
    hours = f"{_shown(opens)}–{_shown(closes)}"
    if opens == closes == 0:
        doubt(f"The hours {hours} are read as no hours.")
        return Occurrence(first, last)
    one_night = closes % 1440 + 1440 - opens <= 12 * 60
    if closes in (0, 1440) or (one_night and opens != closes):
        # The last day is the morning after the last night, unless the nights end at midnight.
        if last == first + DAY or (last > first and closes % 1440):
            last -= DAY
            if last > first:
                doubt(f"The nights {hours} are read as ending on the morning of {last + DAY}.")
        return Occurrence(first, last, _CLOCKS[opens], _CLOCKS[closes])
    if last > first and opens != closes:
        doubt(f"The hours {hours} cannot be daily hours, so they are read as one unbroken span.")
        return _unbroken(first, last, Moment(first, opens), Moment(last, closes), notes)
    doubt(f"The hours {hours} are neither a day nor a night, so the end time is left out.")
    return Occurrence(first, last, _CLOCKS[opens])


def _early(one: Occurrence) -> bool:
    """Clocks change in the small hours."""
    return (one.start is not None and one.start.hour < 4) or (
        one.end is not None and one.end.hour < 4
    )


def _on_the_clock(one: Occurrence, zone: tzinfo, notes: list[Note]) -> Occurrence:
    """A time that the clocks skip moves forward by the gap, as in RFC 5545."""
    if one.daily:
        return one

    def existing(when: datetime | None) -> time | None:
        if when is None:
            return None
        real = when.astimezone(UTC).astimezone(zone)
        if real.time() != when.time():
            reason = f"The clocks skip {when:%H:%M} on {when:%Y-%m-%d}, so it is {real:%H:%M}."
            notes.append(Note(causes.BAD_TIME, reason))
        return real.time().replace(fold=0)

    start, end = existing(one.starts_at(zone)), existing(one.ends_at(zone))
    if start != one.start and start and end and end <= start and not one.unbroken:
        end = None
    return Occurrence(one.first, one.last, start, end, one.unbroken, one.folds)
