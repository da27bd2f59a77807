"""Days of the calendar: one, a range, or a list of those, as in "3, 10 et 17 mars 2031"."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from ...model import MOST_DATES, Reason, Unreadable
from ..tokens import Token
from .clocks import TypedTime, read_clock
from .cursor import MONTHS, WhenCursor
from .weekdays import WEEKDAYS, weekdays_of

_FIXED_DAYS = {
    "december_24": (12, 24),
    "december_25": (12, 25),
    "december_26": (12, 26),
    "december_31": (12, 31),
    "january_1": (1, 1),
}
_IN_DIGITS = ("iso_date", "numeric_date", "dotted", "day_and_month")
_NAME_A_MONTH = (*_IN_DIGITS, "basic_date", *MONTHS, *_FIXED_DAYS)
_MOST_WITHOUT_MONTH = 31


@dataclass
class TypedDay:
    """Its month and its year may stand with another day of the text."""

    number: int
    month: int | None = None
    year: int | None = None
    weekdays: frozenset[int] = frozenset()
    """If it names one: those that the name may stand for."""
    sure: bool = True
    """False for "10" and "10.05", which are days only if a sure one follows."""
    introduced: bool = False
    """As "le 10" and "10." are."""
    dotted: bool = False
    """It is written as a time could be."""
    clock: TypedTime | None = None
    """Only at the ends of an unbroken span."""


@dataclass
class DaySpan:
    first: TypedDay
    last: TypedDay | None = None

    def ends(self) -> list[TypedDay]:
        return [self.first, self.last] if self.last else [self.first]


@dataclass
class TypedDays:
    spans: list[DaySpan]
    open_ended: bool
    """As "from 10 May" is."""


def read_days(cursor: WhenCursor, expected: bool) -> TypedDays | None:
    """Unless days are `expected`, "10-18, 24 December" begins with hours."""
    if not cursor.has_any(*_NAME_A_MONTH):
        return None
    start, lead = cursor.position, cursor.peek()
    between = bool(cursor.take("between"))
    spans: list[DaySpan] = []
    sure_spans, sure_position = 0, start
    while len(spans) - sure_spans < _MOST_WITHOUT_MONTH and (day := _read_day(cursor)):
        if not (spans or expected or day.sure or day.introduced):
            break
        spans.append(span := _read_span(cursor, day, between))
        if span.ends()[-1].sure:
            sure_spans, sure_position = len(spans), cursor.position
        if sure_spans > MOST_DATES:
            raise Unreadable(Reason.TOO_MANY_DATES(limit=MOST_DATES))
        if not cursor.skip("comma", "and", "or", "slash"):
            break
    cursor.position = sure_position
    if not (spans := spans[:sure_spans]):
        return None
    _lend_months(spans)
    return TypedDays(spans, open_ended=lead.has("from") and not spans[0].last)


def read_months(cursor: WhenCursor) -> TypedDays | None:
    """Whole ones, in any year: "d'avril à octobre", "July and August"."""
    spans = []
    position = cursor.position
    while True:
        cursor.skip("article", "from")
        if not (first := _take_month(cursor)):
            break
        last, position = first, cursor.position
        if cursor.take("to", "dash") and (month := _take_month(cursor)):
            last, position = month, cursor.position
        cursor.position = position
        spans.append(DaySpan(TypedDay(1, first), TypedDay(monthrange(2000, last)[1], last)))
        cursor.skip("comma", "and", "slash")
    cursor.position = position
    return TypedDays(spans, open_ended=False) if spans else None


def _read_span(cursor: WhenCursor, first: TypedDay, between: bool) -> DaySpan:
    position = cursor.position
    by_iso = cursor.peek(-1).has("iso_date")
    clock = _read_its_clock(cursor) if first.sure else None
    link = cursor.peek()
    iso_interval = by_iso and link.has("slash") and link.glued and cursor.peek(1).has("iso_date")
    if iso_interval or link.has("to", "dash", "underscore") or (between and link.has("and")):
        cursor.position += 1
        last = _read_day(cursor)
        if last and (last.sure or not (first.year or clock)):
            if clock:
                first.clock, last.clock = clock, _read_its_clock(cursor)
            if iso_interval and cursor.peek().has("slash"):
                raise Unreadable(Reason.NOT_A_DATE())
            return DaySpan(first, last)
    cursor.position = position
    return DaySpan(first)


def _read_its_clock(cursor: WhenCursor) -> TypedTime | None:
    position = cursor.position
    cursor.skip("comma", "dash", "at", "iso_time")
    is_a_day = cursor.peek(1).has(*MONTHS) or cursor.peek(2).has(*MONTHS)
    is_a_day |= cursor.peek().has("dotted") and cursor.peek(1).has("dot")
    clock = None if is_a_day else _clock(cursor)
    if clock is None or clock.bare:
        cursor.position = position
        return None
    return clock


def _clock(cursor: WhenCursor) -> TypedTime | None:
    try:
        return read_clock(cursor)
    except Unreadable:  # such as the 30 in "10.05. - 30.05."
        return None


def _read_day(cursor: WhenCursor) -> TypedDay | None:
    position = cursor.position
    lead = cursor.skip("article", "from")
    weekdays: frozenset[int] = frozenset()
    if not (day := _month_then_number(cursor)):
        if name := cursor.take(*WEEKDAYS):
            weekdays = weekdays_of(name)
            cursor.take_dot()
            cursor.skip("comma", "article")
        day = _in_digits(cursor) or _number_then_month(cursor) or _month_then_number(cursor)
    if not day:
        cursor.position = position
        return None
    if day.sure and cursor.peek().has("open") and cursor.peek(1).has(*WEEKDAYS):
        length = 4 if cursor.peek(2).has("dot") else 3
        if cursor.peek(length - 1).has("close"):
            weekdays = weekdays_of(cursor.peek(1))
            cursor.position += length
    day.weekdays = weekdays
    day.introduced |= any(token.has("article") for token in lead)
    return day


def _in_digits(cursor: WhenCursor) -> TypedDay | None:
    token = cursor.peek()
    if cursor.take(*_FIXED_DAYS):
        month, number = next(day for role, day in _FIXED_DAYS.items() if token.has(role))
        return TypedDay(number, month)
    if cursor.take("basic_date"):
        return TypedDay(int(token.text[6:]), int(token.text[4:6]), int(token.text[:4]))
    if not cursor.take(*_IN_DIGITS):
        return None
    digits = re.findall(r"\d+", token.text)
    if token.has("iso_date"):
        return TypedDay(int(digits[2]), int(digits[1]), int(digits[0]))
    number, month = map(int, digits[1::-1] if cursor.month_first else digits[:2])
    if digits[2:]:
        return TypedDay(number, month, _year(digits[2]))
    if not 1 <= month <= 12:  # as in "19.30"
        cursor.position -= 1
        return None
    dotted = token.has("dotted")
    return TypedDay(number, month, sure=not dotted or cursor.take_dot(), dotted=dotted)


def _number_then_month(cursor: WhenCursor) -> TypedDay | None:
    if not (token := _take_day_number(cursor)):
        return None
    day = TypedDay(int(token.text), sure=False)
    day.introduced = bool(cursor.take("ordinal")) or cursor.take_dot()
    position = cursor.position
    joined = cursor.peek().glued and cursor.take("dash", "slash")
    cursor.take("of")
    if month := _take_month(cursor):
        if joined and _is_short(cursor.peek(1)) and cursor.peek().text == joined.text:
            day.year = _year(cursor.peek(1).text)  # "04-Mar-31"
            cursor.position += 2
        elif _is_short(cursor.peek()) and cursor.position == len(cursor.tokens) - 1:
            day.year = _year(cursor.peek().text)
            cursor.position += 1
        day.month, day.sure = month, True
    else:
        cursor.position = position
    if not day.year and (year := _take_year(cursor)):
        day.year, day.sure = year, True
    return day


def _month_then_number(cursor: WhenCursor) -> TypedDay | None:
    position = cursor.position
    may_be_one = not cursor.peek().has(*WEEKDAYS) or cursor.may_mean("march")
    if may_be_one and (month := _take_month(cursor)) and (token := _take_day_number(cursor)):
        cursor.take("ordinal")
        if not cursor.peek().has("hour", *MONTHS):
            return TypedDay(int(token.text), month, _take_year(cursor))
    cursor.position = position
    return None


def _take_day_number(cursor: WhenCursor) -> Token | None:
    return cursor.take("number") if len(cursor.peek().text) <= 2 else None


def _take_month(cursor: WhenCursor) -> int | None:
    if not (token := cursor.take(*MONTHS)):
        return None
    if cursor.peek(1).has("number", "to", "dash", "comma", "colon"):
        cursor.take_dot()
    return next(number for number, month in enumerate(MONTHS, 1) if token.has(month))


def _take_year(cursor: WhenCursor) -> int | None:
    ahead = int(cursor.peek().has("comma", "dash", "slash", "dot"))
    token = cursor.peek(ahead)
    if not token.has("number") or len(token.text) != 4:
        return None
    cursor.position += ahead + 1
    return int(token.text)


def _is_short(token: Token) -> bool:
    return token.has("number") and len(token.text) == 2


def _year(digits: str) -> int:
    year = int(digits)
    return year if len(digits) == 4 else year + (2000 if year < 70 else 1900)


def _lend_months(spans: list[DaySpan]) -> None:
    """ "3, 10 et 17 mars" names its month last, and "May 10-12" first."""
    days = [day for span in spans for day in span.ends()]
    if days[0].month and days[-1].month is None:
        for earlier, later in pairwise(days):
            if later.month is None and later.number > earlier.number:
                later.month = earlier.month
    for earlier, later in reversed(list(pairwise(days))):
        if earlier.month is None and earlier.number < later.number:
            earlier.month = later.month
    if any(day.month is None for day in days):
        raise Unreadable(Reason.NOT_A_DATE())


def lend_years(spans: list[DaySpan], ends: date | None) -> None:
    """A day with no year takes its neighbour's, or the next one to it: "28.11. - 4.1.2032"."""
    days = [day for span in spans for day in span.ends()]
    in_a_range = {id(span.first) for span in spans if span.last}
    if ends and not any(day.year for day in days):
        days.insert(0, TypedDay(ends.day, ends.month, ends.year))
        in_a_range.add(id(days[0]))

    def turn_of_the_year(earlier: TypedDay, later: TypedDay) -> int:
        months_back = (earlier.month or 0) - (later.month or 0)
        if (earlier.month, earlier.number) <= (later.month, later.number):
            return 0
        if months_back < (1 if id(earlier) in in_a_range else 6):  # more likely out of order
            raise Unreadable(Reason.NOT_A_DATE())
        return 1

    for earlier, later in reversed(list(pairwise(days))):
        if earlier.year is None and later.year:
            earlier.year = later.year - turn_of_the_year(earlier, later)
    for earlier, later in pairwise(days):
        if later.year is None and earlier.year and (ends or not later.dotted):
            later.year = earlier.year + turn_of_the_year(earlier, later)
