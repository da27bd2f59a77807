"""From the fields of a row that say when, to its dates."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import date, time, tzinfo
from functools import lru_cache
from typing import NamedTuple

from ..model import DAY, Hours, LeftOut, Note, Occurrence, Reason, Record, Unreadable
from ..model.values import SHORT, Value, as_text, excerpt, filled, several
from .dates import Moment, Period, as_typed, read_dates
from .flags import means_no, read_flag
from .midnights import as_meant
from .occurrences import NO_END, clock_text, occurrence
from .rules import Reading, Rules
from .text import wording
from .time_columns import opening_or_typed, read_time_columns, times_in
from .weekly import with_opening
from .when.opening import NO_TIMES, Opening, Slots
from .zones import converted, on_the_clock


class Schedule(NamedTuple):
    dates: list[Occurrence]
    wording: str = ""
    """The hours as typed, if the dates do not say it all."""


class _UnreadValue(NamedTuple):
    """A value in a date field that could not be read."""

    value: str
    why: Note


class _Cell(NamedTuple):
    periods: tuple[Period, ...]
    refused: tuple[_UnreadValue, ...]


def read_schedule(record: Record, reading: Reading) -> Schedule:
    """Raises LeftOut where no start is certain. Doubtful hours stay as typed, with a note."""
    rules, notes = reading.rules, reading.notes
    month_first = bool(rules.month_first)
    periods = _periods(record["start"], record["end"], reading)
    if rules.dialect.midnight_is_a_day:
        periods = tuple([as_meant(period, rules.zone) for period in periods])
    columns = read_time_columns(record["start_time"], record["end_time"], rules.zone, month_first)
    notes += columns.notes
    slots, openings = columns.slots, [columns.opening] if columns.opening else []
    if slots[1:] and periods[1:]:
        if side_by_side := _side_by_side(record, periods, slots):
            each = [read_schedule(row, reading) for row in side_by_side]
            wordings = dict.fromkeys(own.wording for own in each if own.wording)
            return Schedule([one for own in each for one in own.dates], "\n".join(wordings))
        # Two dates and two times may be two showings or four.
        typed = as_text(several(record["start_time"]))
        slots, openings = NO_TIMES, [Opening(typed=typed, flaw=Reason.HOURS_UNCLEAR())]
    if filled(record["hours"]):
        openings.append(opening_or_typed(as_text(record["hours"]), month_first))
    found: list[Occurrence] = []
    typed_hours: dict[str, None] = {}
    for own, alike in _by_opening(periods).items():
        dates = [occurrence(start, end, slot, reading) for start, end in alike for slot in slots]
        dates = _repeated(dates, record["recurrence"], alike[0][0].typed_zone, reading)
        if _is_all_day(record["all_day"], notes):
            dates = list(dict.fromkeys(map(_without_times, dates)))
        for opening in [own, *openings] if own else openings:
            dates, shown = _opened(dates, opening, notes)
            typed_hours[shown] = None
        found += dates
    found = [on_the_clock(one, rules.zone, notes) for one in found]
    if rules.zone.key != rules.published_zone.key:
        found = [new for one in found for new in converted(one, rules.zone, rules.published_zone)]
    return Schedule(found, wording("\n".join(typed_hours), "hours", notes) if typed_hours else "")


def _is_all_day(value: Value, notes: list[Note]) -> bool:
    try:
        return value is not None and read_flag(value)
    except Unreadable as error:
        notes.append(Reason.ALL_DAY_UNREADABLE(value=excerpt(value), why=error.why))
        return False


def _without_times(one: Occurrence) -> Occurrence:
    ends_as_the_day_begins = one.unbroken and one.end == time(0)
    return Occurrence(one.first, one.last - DAY if ends_as_the_day_begins else one.last)


def _by_opening(periods: Iterable[Period]) -> dict[Opening | None, list[Period]]:
    groups: dict[Opening | None, list[Period]] = {}
    for period in periods:
        groups.setdefault(period[0].opening, []).append(period)
    return groups


def _repeated(
    dates: list[Occurrence], rule: Value, zone: tzinfo | None, reading: Reading
) -> list[Occurrence]:
    if rule is None or means_no(rule, "recurring"):
        return dates
    from .recurrence import repeat

    return repeat(dates, rule, zone, reading)


def _opened(dates: list[Occurrence], opening: Opening, notes: list[Note]) -> Schedule:
    """The dates with these hours, or else with the hours as typed."""
    try:
        if opening.flaw:
            raise Unreadable(opening.flaw)
        each = [_one_opened(one, opening) for one in dates]
    except Unreadable as error:
        notes.append(Reason.HOURS_AS_TYPED(value=excerpt(opening.typed), why=error.why))
        return _as_typed(dates, opening.typed)
    says_more = opening.says_more or any(own.wording for own in each)
    return Schedule([one for own in each for one in own.dates], opening.typed if says_more else "")


def _one_opened(one: Occurrence, opening: Opening) -> Schedule:
    """A single day that has a time of its own keeps it. The wording then says what else holds."""
    is_only_a_remark = opening.plain and (opening.says_more or opening.usual is None)
    if is_only_a_remark and one.start is not None:
        return Schedule([one])
    opened = with_opening(one, opening)
    if one.first < one.last:
        return Schedule(opened)
    if one.start is None:
        return Schedule(opened, opening.typed if opening.week else "")
    return Schedule([one], "" if opened == [one] else opening.typed)


def _as_typed(dates: list[Occurrence], typed: str) -> Schedule:
    """The wording may name some days only, so a period's daily hours join it as words."""
    days = [Occurrence(one.first, one.last) if one.daily or one.week else one for one in dates]
    hours = dict.fromkeys(str(Hours(one.start, one.end)) for one in dates if one.daily)
    return Schedule(days, "\n".join([typed, *hours]))


def _side_by_side(record: Record, periods: tuple[Period, ...], slots: Slots) -> list[Record]:
    """From columns such as date 1, time 1, date 2, time 2: a record for each pair."""
    columns = record["start"], record["start_time"]
    days = several(record["start"])
    in_columns = all(type(column) is tuple and len(column) == len(slots) for column in columns)
    if record["end"] is not None or not in_columns or not len(days) == len(periods) == len(slots):
        return []
    pairs = (
        {"start": day, "start_time": clock_text(start), "end_time": clock_text(end)}
        for day, (start, end) in zip(days, slots, strict=True)
    )
    return [Record(record.fields | pair) for pair in pairs]


def _cell(value: Value, rules: Rules, ends: date | None = None) -> _Cell:
    is_long = type(value) is str and len(value) > SHORT  # the cache is not to hold long lists
    read = _read_cell.__wrapped__ if is_long else _read_cell
    return read(value, rules.zone, rules.dialect.midnight_is_a_day, bool(rules.month_first), ends)


@lru_cache(8192, typed=True)
def _read_cell(
    value: Value, zone: tzinfo, midnight_is_a_day: bool, month_first: bool, ends: date | None
) -> _Cell:
    periods: list[Period] = []
    refused = []
    for one in several(value):
        try:
            periods += read_dates(one, zone, midnight_is_a_day, month_first, ends)
        except Unreadable as error:
            refused.append(_UnreadValue(excerpt(as_typed(one)), error.why))
    return _Cell(tuple(dict.fromkeys(periods)), tuple(refused))


def _periods(start_field: Value, end_field: Value, reading: Reading) -> tuple[Period, ...]:
    starts, refusals = _cell(start_field, reading.rules)
    if len(starts) != 1 or refusals or starts[0][0].day is None:
        starts = tuple(period for period in starts if period[0].day)
        for value, why in refusals:
            if not starts:
                raise LeftOut(Reason.START_UNREADABLE(value=value, why=why, cause=why.cause))
            reading.notes.append(Reason.ONE_START_UNREADABLE(value=value, why=why, cause=why.cause))
        if not starts and filled(start_field):
            raise LeftOut(Reason.START_PLACEHOLDER(value=excerpt(several(start_field))))
        if not starts:
            raise LeftOut(Reason.START_EMPTY())
    if end_field is None or not (ends := _ends(end_field, starts[0][0].day, reading)):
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


def _ends(value: Value, first: date | None, reading: Reading) -> list[Moment]:
    periods, refused = _cell(value, reading.rules)
    if refused:
        periods, refused = _cell(value, reading.rules, ends=first)
    if not refused:
        return [end or start for start, end in periods if end or start != NO_END]
    # A bare number in a date column is not a time of day.
    if not as_text(value).strip().replace(".", "", 1).isdigit():
        with suppress(Unreadable):
            slots = [slot for one in several(value) for slot in times_in(one, reading.rules.zone)]
            if slots:
                return [Moment(None, start if end is None else end) for start, end in slots]
    reading.notes.append(Reason.END_UNREADABLE(value=refused[0].value, why=refused[0].why))
    return []
