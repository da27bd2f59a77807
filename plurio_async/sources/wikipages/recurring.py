"""`#set_recurring_event` as a recurrence rule, which goes on where the wiki stops counting."""

import re
from collections.abc import Iterator
from datetime import date, datetime, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo

from dateutil.rrule import rrulestr

from ...model import Note
from ...pipes.dates import Moment
from .dates import WikiDates, iso_text, listed_dates, wall_time
from .facts import Values
from .markup import unmarked

_FREQUENCIES = {"day": "DAILY", "week": "WEEKLY", "month": "MONTHLY", "year": "YEARLY"}
_WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_LAST = -1


class Rhythm(NamedTuple):
    unit: str
    period: str
    week: int | None = None
    """Of a month: the start's weekday for the first, second or, at -1, last time."""

    def rule(self, first: date) -> str:
        rule = f"FREQ={_FREQUENCIES.get(self.unit, self.unit)};INTERVAL={self.period}"
        if self.week:
            return f"{rule};BYDAY={self.week}{_WEEKDAYS[first.weekday()]}"
        if self.unit not in ("month", "year") or first.day <= 28:
            return rule
        # A month that is too short has the event on its last day.
        days = ",".join(map(str, range(28, first.day + 1)))
        month = f";BYMONTH={first.month}" if self.unit == "year" else ""
        return f"{rule}{month};BYMONTHDAY={days};BYSETPOS=-1"

    def in_the_first_month(self, first: date) -> date:
        """The day that the rule gives there. The wiki takes the start in its place."""
        if not self.week:
            return first
        rule = self._replace(period="1").rule(first)
        found: datetime = rrulestr(rule, dtstart=wall_time(first.replace(day=1), 0))[0]
        return found.date()


class Repeating(NamedTuple):
    start: str | Note
    rule: str
    remarks: tuple[Note, ...]


def argument(call: Values, name: str, default: str = "") -> str:
    return next(filter(None, reversed(call.get(f"#{name}", ()))), default)


def listed(call: Values, name: str) -> list[str]:
    """The dates in `include` or `exclude`."""
    return [one for text in call.get(f"#{name}", ()) for one in listed_dates(text)]


def repeating(call: Values, dates: WikiDates) -> Repeating:
    """What cannot be read goes into the rule as typed, so that the pipes report it."""
    start = dates.meant(unmarked(argument(call, "start")))
    first = dates.moment(start.date)
    if first is None:
        return Repeating(start.date, "", start.remarks)
    text = str(start.date)
    if _keeps_another_clock(first, dates.zone):
        text += "[UTC]"
        first = first._replace(typed_zone=ZoneInfo("UTC"))
    home = first.typed_zone if isinstance(first.typed_zone, ZoneInfo) else dates.zone
    writer = _RuleWriter(call, dates, home, dates.moment(text, home) or first)
    rule = "\n".join(writer.lines())
    return Repeating(text, rule, (*start.remarks, *writer.remarks))


def _keeps_another_clock(first: Moment, zone: ZoneInfo) -> bool:
    """After "19:00 CEST", Berlin's next dates are at 19:00. After "17:00 UTC", at 17:00 UTC."""
    if not (first.day and first.typed_zone) or isinstance(first.typed_zone, ZoneInfo):
        return False
    return first.typed_zone.utcoffset(None) != zone.utcoffset(wall_time(first.day, first.clock))


class _RuleWriter:
    """All its times are on the clock of `home`."""

    def __init__(self, call: Values, dates: WikiDates, home: tzinfo, first: Moment) -> None:
        assert first.day
        self._call, self._dates, self._home = call, dates, home
        self._day, self._clock = first.day, first.clock
        self.remarks: list[Note] = []

    def lines(self) -> Iterator[str]:
        rhythm = self._rhythm()
        replaced = rhythm.in_the_first_month(self._day)
        if (ending := self._ending(replaced)) is not None:
            yield rhythm.rule(self._day) + ending
        if replaced != self._day:
            yield f"RDATE:{self._day}"
            yield f"EXDATE:{iso_text(replaced, self._clock)}"
        for typed in listed(self._call, "include"):
            yield f"RDATE:{self._local(typed, self._clock)}"
        for typed in listed(self._call, "exclude"):
            # The wiki ignores a day without the time, but nobody types one to no end.
            yield f"EXDATE:{self._local(typed, self._clock)}"

    def _rhythm(self) -> Rhythm:
        unit = argument(self._call, "unit", "day").lower()
        period = argument(self._call, "period", "1")
        week = argument(self._call, "week number")
        if unit != "dayofweekinmonth" and not (unit == "month" and week):
            return Rhythm(unit, period)
        number = int(week) if re.fullmatch("-[1-4]|[1-5]", week) else (self._day.day + 6) // 7
        return Rhythm("month", period, _LAST if number == 5 else number)

    def _ending(self, replaced: date) -> str | None:
        """None if the start is the only date."""
        if end := argument(self._call, "end"):
            until = self._local(end, 0)  # as on the wiki, a bare day is its midnight
            on_the_first_day = until.startswith(str(self._day))
            return None if on_the_first_day else f";UNTIL={until}"
        limit = argument(self._call, "limit")
        if not re.fullmatch(r"[0-9]{1,9}", limit):
            return limit and f";COUNT={limit}"
        # The wiki counts the dates after the start.
        return f";COUNT={int(limit) + (replaced >= self._day)}" if int(limit) else None

    def _local(self, typed: str, usual_clock: int | None) -> str:
        meant = self._dates.meant(typed)
        self.remarks += meant.remarks
        moment = self._dates.moment(meant.date, self._home)
        if not (moment and moment.day):
            return " ".join(typed.split())
        return iso_text(moment.day, usual_clock if moment.clock is None else moment.clock)
