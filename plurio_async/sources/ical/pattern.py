"""The dates on which one entry repeats, as the text of a `recurrence` field."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time
from itertools import takewhile

from ...model import Reason, Unreadable
from ...pipes.recurrence import read_recurrence
from .clock import Clock, Timing, zone_of
from .content import Parameters, Properties

_UNTIL_A_TIME = re.compile(r"(?<=UNTIL=)\d{8}T\d{6}Z?", re.I)


class Pattern:
    """Its dates are on the wall clock of the entry's start, or are days."""

    def __init__(self, event: Properties, start: date, clock: Clock) -> None:
        self._event, self.start, self._clock = event, start, clock
        self.origin = moment(start)
        self.deleted = {self.date_named(event, *one) for one in _values(event, "EXDATE")}
        self.periods: dict[date, Timing] = {}
        """The added dates that have an end of their own."""
        self._lines = [*self._rules("RRULE"), *self._rules("EXRULE")]
        for parameters, value in _values(event, "RDATE"):
            begins, _, ends = value.partition("/")
            when = clock.beside(start, event, parameters, begins)
            self._lines.append(f"RDATE:{when.isoformat()}")
            if ends:
                self.periods[when] = self._period(parameters, begins, ends)

    def _rules(self, name: str) -> Iterator[str]:
        def as_day(until: re.Match[str]) -> str:
            return f"{self._clock.until_day(until[0].upper(), self._event):%Y%m%d}"

        for _, rule in self._event.get(name, ()):
            timed = isinstance(self.start, datetime)
            yield f"{name}:{rule if timed else _UNTIL_A_TIME.sub(as_day, rule)}"

    def _period(self, parameters: Parameters, begins: str, ends: str) -> Timing:
        end = "DURATION" if "P" in ends else "DTEND"
        timing = self._clock.timing(
            {"DTSTART": [(parameters, begins)], end: [(parameters, ends)]}, self.start
        )
        if timing.remark:
            raise Unreadable(Reason.CALENDAR_PERIODS())
        return timing

    def date_named(self, event: Properties, parameters: Parameters, value: str) -> date:
        """The date that an EXDATE or a RECURRENCE-ID means. A stray midnight means its day."""
        when = self._clock.beside(self.start, event, parameters, value)
        if isinstance(when, datetime) and when.time() == time() != self.origin.time():
            return when.date()
        return when

    def text(self, replaced: Iterable[date], limits: Iterable[str] = ()) -> str | None:
        """None for an entry that does not repeat."""
        if not self._lines:
            return None
        excluded = sorted(when.isoformat() for when in self.deleted.union(replaced))
        lines = [*self._lines, *(f"EXDATE:{when}" for when in excluded), *limits]
        definition = self._clock.zones.definition(zone_of(self.start))
        return "\n".join([*lines, definition] if definition else lines)

    def _instances(self, text: str | None) -> Iterator[datetime]:
        recurrence = read_recurrence(text or "", zone_of(self.start) or self._clock.local)
        return recurrence.instances(self.origin.replace(second=0))

    def is_empty(self, text: str) -> bool:
        """A rule that cannot be read is not: the pipes report it."""
        try:
            return not any(self._instances(text))
        except Unreadable:
            return False

    def among(self, dates: list[date]) -> set[date]:
        """Those on which it falls; all of them if its rule cannot be read."""
        if not dates:
            return set()
        last = datetime.combine(max(map(moment, dates)), time.max)
        try:
            own = set(takewhile(last.__ge__, self._instances(self.text(()))))
        except Unreadable:
            return set(dates)
        days = {one.date() for one in own}
        return {when for when in dates if when in days or moment(when).replace(second=0) in own}


def _values(event: Properties, name: str) -> Iterator[tuple[Parameters, str]]:
    for parameters, values in event.get(name, ()):
        yield from ((parameters, value) for value in values.split(",") if value.strip())


def moment(when: date) -> datetime:
    """On its own wall clock, so that days and times can be compared."""
    if isinstance(when, datetime):
        return when.replace(tzinfo=None)
    return datetime.combine(when, time())


def is_among(when: date, dates: set[date]) -> bool:
    """A day stands for every time on it."""
    return when in dates or moment(when).date() in dates
