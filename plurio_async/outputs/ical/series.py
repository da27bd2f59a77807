"""An event's dates as recurrence sets."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from ...model import DAY, Hours, Occurrence
from ..zones import days_of_change
from .lines import dated

_WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")


class Span(NamedTuple):
    start: date
    end: date | None
    """Exclusive. Both are dates for whole days, else date-times."""
    of: Occurrence

    def length(self) -> object:
        """On the clock and in real time, since programs disagree on which a recurrence keeps."""
        if isinstance(self.start, datetime) and isinstance(self.end, datetime):
            return self.end - self.start, self.end.timestamp() - self.start.timestamp()
        return self.end and self.end - self.start


class RecurrenceSet(NamedTuple):
    """What one UID has."""

    suffix: str
    """For the UID. The first series has none."""
    rule: list[str]
    slots: dict[date, Span]
    """The first date, and those that may differ from it, by their start in the recurrence set."""


def series_of(dates: Sequence[Occurrence], zone: ZoneInfo) -> Iterator[RecurrenceSet]:
    """One, unless a period has hours that differ by weekday: a rule has only one time of day."""
    weekly = [
        _weekly(one, hours, weekdays, zone)
        for one in dates
        for hours, weekdays in one.weekdays_by_hours().items()
    ]
    found = list(filter(None, weekly))
    if others := [one for one in dates if not one.week]:
        found.append(
            _daily(others[0], zone) if others[0].daily and not others[1:] else _listed(others, zone)
        )
    for number, series in enumerate(found, 1):
        yield series if number == 1 else series._replace(suffix=f"~{number}")


def _daily(one: Occurrence, zone: ZoneInfo) -> RecurrenceSet:
    rule = [f"RRULE:FREQ=DAILY;COUNT={(one.last - one.first).days + 1}"]
    return _by_rule(rule, list(one.days()), one, zone)


def _weekly(
    one: Occurrence, hours: Hours, weekdays: list[int], zone: ZoneInfo
) -> RecurrenceSet | None:
    days = [day for day in one.days() if day.weekday() in weekdays]
    if not days:
        return None
    like = replace(one, start=hours.start, end=hours.end, week=(), closed=())
    closed = [day for day in one.closed if day.weekday() in weekdays and days[0] < day < days[-1]]
    by_day = ",".join(_WEEKDAYS[number] for number in weekdays)
    rule = [f"RRULE:FREQ=WEEKLY;BYDAY={by_day};COUNT={len(days) + len(closed)}"]
    rule += (dated("EXDATE", _on(day, like, zone).start, zone) for day in closed)
    return _by_rule(rule if days[1:] else [], days, like, zone)


def _by_rule(rule: list[str], days: list[date], like: Occurrence, zone: ZoneInfo) -> RecurrenceSet:
    """Only on the days around a clock change can the hours differ from those of the first."""
    years = range(days[0].year - 1, (days[-1] + DAY).year + 1)
    changes = (day for year in years for day in days_of_change(zone, year))
    near = {day for change in changes for day in (change - DAY, change)}
    telling = days if days[0] in near else [days[0], *sorted(near.intersection(days))]
    spans = (_on(day, like, zone) for day in telling)
    return RecurrenceSet("", rule, {span.start: span for span in spans})


def _listed(dates: Sequence[Occurrence], zone: ZoneInfo) -> RecurrenceSet:
    """Each date of a series needs a start of its own, all of one value type."""
    spans = [_span(session, zone) for one in dates for session in one.sessions()]
    starts = {span.start for span in spans}
    whole_days = len(starts) == len(spans) and not any(isinstance(s, datetime) for s in starts)
    slots: dict[date, Span] = {}
    for span in dict.fromkeys(spans):
        slot = span.start
        if not (whole_days or isinstance(slot, datetime)):
            slot = datetime.combine(slot, time(), zone)
        while slot in slots:
            slot += timedelta(seconds=1)
        slots[slot] = span
    slots = dict(sorted(slots.items()))
    return RecurrenceSet(
        "", [dated("RDATE", slot, zone) for slot in slots] if len(slots) > 1 else [], slots
    )


def _on(day: date, like: Occurrence, zone: ZoneInfo) -> Span:
    return _span(replace(like, first=day, last=day), zone)


def _span(one: Occurrence, zone: ZoneInfo) -> Span:
    start, end = one.starts_at(zone), one.ends_at(zone)
    if start is None:
        return Span(one.first, one.last + DAY, one)
    if end is None and one.last > one.first:  # through its last day
        end = datetime.combine(one.last + DAY, time(), zone)
    return Span(start, end, one)
