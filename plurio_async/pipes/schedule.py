"""From the start, end, time and recurrence fields of a row to occurrences."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, tzinfo
from functools import lru_cache
from typing import NamedTuple

from ..model import DAY, LeftOut, Note, Occurrence, Reason, Record, Unreadable
from ..model.values import Value, as_text, excerpt, filled, fold, several
from .dates import Moment, Period, read_dates
from .rules import Reading
from .times import read_times

_CLOCKS: dict[int | None, time | None] = {n: time(n // 60 % 24, n % 60) for n in range(1441)}
_CLOCKS[None] = None
_ONCE = re.compile(r"|0|no|non|none|nein|nee|aucune?|keine?|keng|once|einmalig|unique|false")
_NO_END = Moment(None)
_Hours = tuple[int | None, int | None]


class _Refused(NamedTuple):
    """A value in a date field that could not be read."""

    value: str
    why: Note


def read_schedule(record: Record, reading: Reading) -> list[Occurrence]:
    """Raises LeftOut where no start is certain. A doubtful end or time is dropped with a note."""
    zone, notes = reading.rules.zone, reading.notes
    periods = _periods(record["start"], record["end"], reading)
    hours, problems = _hours(record["start_time"], record["end_time"], zone)
    notes += problems
    if len(hours) == 1:
        found = [_occurrence(start, end, hours[0], reading) for start, end in periods]
    elif len(periods) == 1:
        found = [_occurrence(*periods[0], pair, reading) for pair in hours]
    else:
        found = _several_of_both(record, periods, hours, reading)
    recurrence = record["recurrence"]
    if recurrence is not None and not _ONCE.fullmatch(fold(as_text(recurrence))):
        from .recurrence import repeat

        found = repeat(found, recurrence, periods[0][0].typed_zone, reading)
    return [_on_the_clock(one, zone, notes) if _early(one) else one for one in found]


def in_order(occurrences: Iterable[Occurrence]) -> tuple[Occurrence, ...]:
    def position(one: Occurrence) -> tuple[object, ...]:
        start, end = (one.start is not None, one.start), (one.end is not None, one.end)
        return one.first, start, one.last, end, one.unbroken, one.folds

    return tuple(sorted(set(occurrences), key=position))


@lru_cache(8192, typed=True)
def _cell(
    value: Value, zone: tzinfo, midnight_is_a_day: bool
) -> tuple[tuple[Period, ...], tuple[_Refused, ...]]:
    """The periods in a field, and its unreadable values."""
    periods: list[Period] = []
    problems = []
    for one in several(value):
        try:
            periods += read_dates(one, zone, midnight_is_a_day)
        except Unreadable as error:
            problems.append(_Refused(excerpt(one), error.why))
    return tuple(dict.fromkeys(periods)), tuple(problems)


def _periods(start_field: Value, end_field: Value, reading: Reading) -> tuple[Period, ...]:
    rules = reading.rules
    starts, refusals = _cell(start_field, rules.zone, rules.dialect.midnight_is_a_day)
    if len(starts) != 1 or refusals or starts[0][0].day is None:
        starts = tuple(period for period in starts if period[0].day)
        for value, why in refusals:
            if not starts:
                raise LeftOut(Reason.START_UNREADABLE(value=value, why=why, cause=why.cause))
            reading.notes.append(Reason.ONE_START_UNREADABLE(value=value, why=why, cause=why.cause))
        if not starts and filled(start_field):
            raise LeftOut(Reason.START_PLACEHOLDER(value=excerpt(start_field)))
        if not starts:
            raise LeftOut(Reason.START_EMPTY())
    if end_field is None or not (ends := _ends(end_field, reading)):
        return starts
    if len(starts) == 1 == len(ends):
        return ((starts[0][0], _end_of(starts[0], ends[0])),)
    if len(ends) == 1 and ends[0].day is None:
        ends *= len(starts)
    if len(ends) != len(starts):
        reading.notes.append(Reason.ENDS_UNPAIRED(value=excerpt(end_field)))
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


def _ends(value: Value, reading: Reading) -> list[Moment]:
    rules = reading.rules
    periods, problems = _cell(value, rules.zone, rules.dialect.midnight_is_a_day)
    if not problems:
        return [end or start for start, end in periods if end or start != _NO_END]
    # A bare number in a date column is not a time of day.
    if not as_text(value).strip().replace(".", "", 1).isdigit():
        clocks, unreadable = _clocks(value, rules.zone)
        if clocks and not unreadable:
            return [Moment(None, start if end is None else end) for start, end in clocks]
    reading.notes.append(Reason.END_UNREADABLE(value=problems[0].value, why=problems[0].why))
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
                notes.append(Reason.TIME_UNREADABLE(value=excerpt(one), why=error.why))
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
        more.append(Reason.END_TIMES_UNPAIRED(value=excerpt(end)))
    return tuple(starts) or ((None, None),), (*notes, *more)


def _several_of_both(
    record: Record,
    periods: tuple[Period, ...],
    hours: tuple[_Hours, ...],
    reading: Reading,
) -> list[Occurrence]:
    """Two dates and two times may be two showings or four."""
    columns = record["start"], record["start_time"]
    if record["end"] is None and all(type(c) is tuple and len(c) == len(hours) for c in columns):
        dates = [
            Record({"start": day, "start_time": _shown(start), "end_time": _shown(end)})
            for day, (start, end) in zip(several(record["start"]), hours, strict=False)
        ]
        if len(dates) == len(periods) == len(hours):  # columns side by side: date 1, time 1, …
            return [one for part in dates for one in read_schedule(part, reading)]
    reading.notes.append(Reason.TIMES_WITHOUT_DATES(value=excerpt(record["start_time"])))
    return [_occurrence(start, end, (None, None), reading) for start, end in periods]


def _shown(clock: int | None) -> str:
    return "" if clock is None else f"{clock // 60:02}:{clock % 60:02}"


def _occurrence(start: Moment, end: Moment | None, hours: _Hours, reading: Reading) -> Occurrence:
    first, notes = start.day, reading.notes
    assert first is not None
    opens, closes = hours
    if end is None:
        if start.clock is None:
            return _with_hours(first, first, opens, closes, notes)
        end = _NO_END
    last = end.day or first
    if reading.rules.dialect.hides_offsets:
        _refuse_hidden_offset(start, end)
    for own, column in ((start.clock, opens), (end.clock, closes)):
        if own and column is not None and own != column and own != 1439:
            notes.append(Reason.TIMES_DISAGREE(in_date=_shown(own), in_field=_shown(column)))
    if last < first:
        raise LeftOut(Reason.DAYS_BACKWARDS(first=str(first), last=str(last)))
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
        raise LeftOut(Reason.HIDDEN_ZONE())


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
            Reason.HOURS_BACKWARDS(day=str(first), start=_shown(start.clock), end=_shown(end.clock))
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
        notes.append(Reason.END_TIME_ALONE(time=_shown(closes)))
        return Occurrence(first, last)
    hours = f"{_shown(opens)}–{_shown(closes)}"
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
            skipped, instead = f"{when:%H:%M}", f"{real:%H:%M}"
            notes.append(Reason.CLOCKS_SKIP(time=skipped, day=str(when.date()), instead=instead))
        return real.time().replace(fold=0)

    start, end = existing(one.starts_at(zone)), existing(one.ends_at(zone))
    if start != one.start and start and end and end <= start and not one.unbroken:
        end = None
    return Occurrence(one.first, one.last, start, end, one.unbroken, one.folds)
