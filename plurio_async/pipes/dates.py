"""The dates in a cell, as programs write them and as people type them."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta, tzinfo
from itertools import pairwise
from typing import NamedTuple
from zoneinfo import ZoneInfo

import msgspec

from ..model import MOST_DATES, Note, Reason, Unreadable
from ..model.values import NO_DAYS, Value, as_text
from .status import mentions_a_status
from .times import LONGEST_HOURS
from .tokens import typed_text
from .when.cursor import MONTHS, WhenCursor
from .when.days import DaySpan, TypedDay, TypedDays, lend_years, read_days
from .when.opening import NO_TIMES, Opening, opening_in
from .when.phrases import Mark, Phrase, read_phrases

LONGEST_LIST = 1_000_000
"""Characters. That is room for as many dates as an event may have."""

_PLAIN_ISO = re.compile(r"(\d{4})-(\d\d)-(\d\d)(?:[T ]([01]\d|2[0-3]):([0-5]\d)(?::\d\d)?)?", re.A)
_UNIX_TIME = re.compile(r"[1-6]\d{9}(?:\d{3})?", re.A)
"""In seconds or in milliseconds."""
_OF_DOT_NET = re.compile(r"/Date\((\d{13})(?:[+-]\d{4})?\)/")
_DAY_WITH_A_ZONE = re.compile(r"(\d{4}-\d\d-\d\d)(?:Z|\+\d\d:\d\d|-(?:0\d|1[0-2]):[03]0)", re.A)
"""As XML Schema has it. The offset is no time of day."""
_SPACED_PAIR = re.compile(r"(?:^|[;\n])\s*[\d-]{10}T[\d:.+Z-]+ [\d-]{10}T[\d:.+Z-]+\s*(?:$|[;\n])")
_DAY_AND_HOUR = re.compile(r"20\d\d[01]\d[0-3]\d[0-2]\d")
_NAMED_ZONE = re.compile(r"\[([\w/+-]{1,60})\]$")
_OF_THE_HOURS = {
    Reason.UNKNOWN_WORD.name,
    Reason.HOURS_UNCLEAR.name,
    Reason.MORNING_OR_EVENING.name,
}
"""Flaws that need not concern the days."""
_NEVER = {(2079, 6, 6), (2999, 12, 31), (9999, 1, 1), (9999, 12, 31)}


class Moment(NamedTuple):
    """A local date and time. A placeholder such as 1900-01-01 has no day."""

    day: date | None
    clock: int | None = None
    fold: int = 0
    typed_zone: tzinfo | None = None
    was_midnight: bool = False
    """It had the time 00:00, which was taken for no time."""
    daily: bool = False
    """Of an end: the hours hold on each day up to it."""
    opening: Opening | None = None
    """Of a start: what the cell says of its hours, if that is more than a start and an end."""


Period = tuple[Moment, Moment | None]


class _Group(NamedTuple):
    """Days, and what is said of them."""

    days: TypedDays
    opening: Opening


class _ListedDate(msgspec.Struct):
    """As OpenAgenda lists dates."""

    begin: str = ""
    start: str = ""
    end: str = ""


def read_dates(
    value: Value,
    zone: tzinfo,
    midnight_is_a_day: bool = False,
    month_first: bool = False,
    ends: date | None = None,
) -> tuple[Period, ...]:
    """Each date in a cell, with its end if the cell gives one: "du 3 au 5 mars 2031".

    If the cell `ends` what began on that day, it may say "until", and may leave out the year.
    """
    text, named = _text_of(value), None
    if found := _NAMED_ZONE.search(text[-62:]):
        text, named = text.removesuffix(found[0]), _named_zone(found[1])
    moments = _Moments(zone, named, midnight_is_a_day)
    if iso := _PLAIN_ISO.fullmatch(text):
        day = _day(TypedDay(int(iso[3]), int(iso[2]), int(iso[1])))
        return ((moments.at(day, int(iso[4]) * 60 + int(iso[5]) if iso[4] else None), None),)
    if _SPACED_PAIR.search(text):
        raise Unreadable(Reason.END_OR_NEXT_START())
    groups = _groups(WhenCursor(text, month_first), until=bool(ends))
    lend_years([span for group in groups for span in group.days.spans], ends)
    periods = [list(moments.periods(group)) for group in groups]
    _refuse_overlap(groups, periods)
    if sum(map(len, periods)) > MOST_DATES:
        raise Unreadable(Reason.TOO_MANY_DATES(limit=MOST_DATES))
    return tuple(period for own in periods for period in own)


def as_typed(value: Value) -> Value:
    """A source may give a note in place of a date that it doubts. The note quotes the date."""
    return dict(value.arguments).get("value") if isinstance(value, Note) else value


def _text_of(value: Value) -> str:
    if isinstance(value, Note):
        why = dict(value.arguments).get("why")
        raise Unreadable(why if isinstance(why, Note) else Reason.NOT_A_DATE())
    text = as_text(value).strip()
    if found := _OF_DOT_NET.fullmatch(text) or _DAY_WITH_A_ZONE.fullmatch(text):
        text = found[1]
    if _UNIX_TIME.fullmatch(text) and (isinstance(value, int) or not _DAY_AND_HOUR.fullmatch(text)):
        return datetime.fromtimestamp(int(text[:10]), UTC).isoformat()
    if text.startswith("[") and text.endswith("]") and len(text) <= LONGEST_LIST:
        try:
            listed = msgspec.json.decode(text, type=list[_ListedDate | str])
        except msgspec.DecodeError:
            raise Unreadable(Reason.NOT_A_DATE()) from None
        text = ";".join(map(_as_interval, listed))
    return typed_text(text, LONGEST_LIST)


def _as_interval(timing: _ListedDate | str) -> str:
    if isinstance(timing, str):
        return timing
    return f"{timing.begin or timing.start or '?'}_{timing.end}".rstrip("_")


def _named_zone(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise Unreadable(Reason.UNKNOWN_ZONE()) from None


def _groups(cursor: WhenCursor, until: bool) -> list[_Group]:
    if until:
        cursor.take("until")
    start = cursor.position
    try:
        parts = _split(read_phrases(cursor, begins_with_days=True))
        says_more = cursor.says_more or any(days.open_ended for days, _ in parts)
        return [_Group(days, opening_in(rest, cursor.text, says_more)) for days, rest in parts]
    except Unreadable as error:
        if error.why.code not in _OF_THE_HOURS:
            raise
        cursor.position = start
        days = read_days(cursor, expected=True)
        if not days or not _stand_alone(cursor):
            raise Unreadable(Reason.NOT_A_DATE()) from None
        return [_Group(days, Opening(typed=cursor.text, flaw=error.why))]


def _stand_alone(cursor: WhenCursor) -> bool:
    """Whether the dates before the cursor hold, whatever the rest of the text may mean."""
    rest = cursor.tokens[cursor.position :]
    changing = ("iso_date", "numeric_date", "day_and_month", *MONTHS, "or", "every")
    goes_on = cursor.peek().has("until", "and")
    return (
        len(cursor.text) <= LONGEST_HOURS
        and not cursor.peek(-1).has("iso_date")  # a program's, followed perhaps by a zone
        and any(token.has("word", "clock") for token in rest)
        and not (goes_on or any(token.has(*changing) or token.text == "?" for token in rest))
        and not mentions_a_status(cursor.text)
    )


def _split(phrases: list[Phrase]) -> list[tuple[TypedDays, list[Phrase]]]:
    """What follows some days is said of them. Closed days stay with the days before them."""
    lead: list[Phrase] = []
    parts: list[tuple[TypedDays, list[Phrase]]] = []
    for position, phrase in enumerate(phrases):
        closed = {Mark.CLOSED, Mark.EXCEPT}.intersection(
            one for one in phrases[max(position - 1, 0) : position] if isinstance(one, Mark)
        )
        closed_after = parts and phrases[position + 1 : position + 2] == [Mark.CLOSED]
        if isinstance(phrase, TypedDays) and not (closed or closed_after):
            parts.append((phrase, [] if parts else lead))
        else:
            (parts[-1][1] if parts else lead).append(phrase)
    if not parts or (parts[1:] and phrases[0] is not parts[0][0]):
        raise Unreadable(Reason.NOT_A_DATE())
    return parts


def _day(typed: TypedDay) -> date | None:
    if typed.year is None or typed.month is None:
        raise Unreadable(Reason.NOT_A_DATE())
    year, month, number = key = typed.year, typed.month, typed.number
    if key in NO_DAYS:
        return None
    if key in _NEVER:
        raise Unreadable(Reason.PLACEHOLDER_DATE())
    if 12 < month <= 31 and number <= 12:
        raise Unreadable(Reason.MONTH_FIRST())
    try:
        day = date(year, month, number)
    except ValueError:
        raise Unreadable(Reason.NOT_A_DAY()) from None
    if not 1900 < year < 2200:
        raise Unreadable(Reason.IMPLAUSIBLE_YEAR())
    if typed.weekdays and day.weekday() not in typed.weekdays:
        raise Unreadable(Reason.WRONG_WEEKDAY())
    return day


class _Moments(NamedTuple):
    """Puts typed days and times on the clock of `zone`."""

    zone: tzinfo
    named: tzinfo | None
    """The zone that the cell names as a whole."""
    midnight_is_a_day: bool

    def at(self, day: date | None, clock: int | None, zone: tzinfo | None = None) -> Moment:
        local = self._exactly(day, clock, zone)
        if self.midnight_is_a_day and local.clock == 0 and clock != 1440:
            return local._replace(clock=None, was_midnight=True)
        return local

    def _exactly(self, day: date | None, clock: int | None, zone: tzinfo | None) -> Moment:
        if day is None:
            return Moment(None, clock or None)
        if clock is None:
            return Moment(day, typed_zone=self.named)
        typed_zone = zone or self.named
        when = datetime(day.year, day.month, day.day, tzinfo=typed_zone) + timedelta(minutes=clock)
        if typed_zone:
            when = when.astimezone(self.zone)
        return Moment(when.date(), when.hour * 60 + when.minute, when.fold, self.named or zone)

    def _end_of_span(self, typed: TypedDay) -> Moment:
        if typed.clock is None:
            return self.at(_day(typed), None)
        return self.at(_day(typed), typed.clock.minutes, typed.clock.zone)

    def periods(self, group: _Group) -> Iterator[Period]:
        opening = group.opening
        rest = opening if opening.says_more or not opening.plain else None
        if _only_names_the_weekday(group):
            rest = None
        slots = (opening.usual if opening.plain else None) or NO_TIMES
        for span in group.days.spans:
            for opens, closes in slots:
                start, end = self._period(span, opens, closes, opening.zone)
                _check_weekdays(start, end, opening)
                yield start._replace(opening=rest) if rest else start, end

    def _period(
        self, span: DaySpan, opens: int | None, closes: int | None, zone: tzinfo | None
    ) -> Period:
        first = _day(span.first)
        if span.last is None:
            if closes is None:
                return self.at(first, opens, zone), None
            start, end = (self._exactly(first, clock, zone) for clock in (opens, closes))
            return start, Moment(None, end.clock)
        if (opens, closes) == (None, None):
            ends_at = span.last.clock.minutes if span.last.clock else 0
            if span.first.clock and ends_at not in (0, 1439):  # then a midnight is meant
                exactly = self._replace(midnight_is_a_day=False)
                return exactly._end_of_span(span.first), exactly._end_of_span(span.last)
            return self._end_of_span(span.first), self._end_of_span(span.last)
        if span.first.clock or zone or self.named:
            raise Unreadable(Reason.DAYS_WITH_HOURS())
        return Moment(first, opens), Moment(_day(span.last), closes, daily=True)


def _only_names_the_weekday(group: _Group) -> bool:
    """As in "Sunday - 17 March 2024", which gives no weekly hours."""
    (span, *others), opening = group.days.spans, group.opening
    if not opening.week or others or span.last or not (day := _day(span.first)):
        return False
    only_that_day = tuple(NO_TIMES if n == day.weekday() else () for n in range(7))
    return opening == Opening(week=only_that_day, typed=opening.typed)


def _check_weekdays(start: Moment, end: Moment | None, opening: Opening) -> None:
    """In "Sa-So 4.-6.4.2031", the weekdays describe the days, and must fit them."""
    if not (opening.week and start.day and end and end.day) or (end.day - start.day).days >= 7:
        return
    if not (opening.week[start.day.weekday()] and opening.week[end.day.weekday()]):
        raise Unreadable(Reason.WRONG_WEEKDAY())


def _refuse_overlap(groups: list[_Group], periods: list[list[Period]]) -> None:
    """A day with hours of its own, within a period that has others, may mean as well or instead."""
    if not groups[1:] or all(group.opening == groups[0].opening for group in groups):
        return
    spans = sorted(
        {
            (start.day, end.day if end and end.day else start.day, number)
            for number, own in enumerate(periods)
            for start, end in own
            if start.day and (end is None or end.daily or not end.day or end.clock is None)
        }
    )
    for (first, last, group), (next_first, next_last, next_group) in pairwise(spans):
        several_days = first < last or next_first < next_last
        if next_first <= last and several_days and group != next_group:
            raise Unreadable(Reason.DAYS_WITH_HOURS())
