"""An event's dates as rules and single entries. Outlook and Apple misread a list of RDATEs."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from itertools import pairwise
from typing import NamedTuple
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from ...model import DAY, Hours, Occurrence
from ..zones import days_of_change
from .lines import basic, dated
from .rules import FEWEST_DAYS, WEEKDAYS, rule_for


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
    """For the UID, if the event has other entries."""
    rule: list[str]
    slots: dict[date, Span]
    """The first date, and those that may differ from it, by their start in the recurrence set."""


def series_of(dates: Sequence[Occurrence], zone: ZoneInfo) -> list[RecurrenceSet]:
    """A rule has only one time of day, so dates with other hours are in other sets."""
    found: list[RecurrenceSet | None] = []
    spans: list[Span] = []
    for one in dates:
        if one.week:
            by_hours = one.weekdays_by_hours().items()
            found += (_weekly(one, hours, weekdays, zone) for hours, weekdays in by_hours)
        elif one.daily and ((one.last - one.first).days + 1 >= FEWEST_DAYS or not dates[1:]):
            found.append(_daily(one, zone))
        else:
            spans += (_span(session, zone) for session in one.sessions())
    sets = [*filter(None, found), *_listed(spans, zone)]
    return list(_told_apart(sets)) if sets[1:] else sets


def _told_apart(sets: list[RecurrenceSet]) -> Iterator[RecurrenceSet]:
    """By their starts, so that a UID does not depend on the other dates.

    A series loses its first date as time passes, so its time of day alone is tried first.
    """
    used: set[str] = set()
    for one in sets:
        start = basic(next(iter(one.slots)))[: len("20310510T1900")]
        clock = start.partition("T")[2] or "days"
        suffix = f"~{clock}" if one.rule and f"~{clock}" not in used else f"~{start}"
        while suffix in used:
            suffix += "-"
        used.add(suffix)
        yield one._replace(suffix=suffix)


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
    by_day = ",".join(WEEKDAYS[number] for number in weekdays)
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


def _listed(spans: list[Span], zone: ZoneInfo) -> Iterator[RecurrenceSet]:
    """Dates with the same hours are a series if their days follow a rule."""
    alike: dict[object, dict[date, Span]] = {}
    singles = []
    for span in dict.fromkeys(spans) if spans[1:] else spans:
        one = span.of
        same_hours = alike.setdefault((one.start, one.end, one.last - one.first), {})
        if any(one.folds) or one.first in same_hours:
            singles.append(span)
        else:
            same_hours[one.first] = span
    for by_day in alike.values():
        if series := _by_a_fitting_rule(by_day, zone):
            yield series
        else:
            singles += by_day.values()
    yield from (RecurrenceSet("", [], {span.start: span}) for span in singles)


def _by_a_fitting_rule(by_day: dict[date, Span], zone: ZoneInfo) -> RecurrenceSet | None:
    days = sorted(by_day)
    if not (rule := rule_for(days)):
        return None
    like = by_day[days[0]].of
    if any(later - day <= like.last - like.first for day, later in pairwise(rule.days)):
        return None  # Outlook refuses a series whose dates overlap
    lines = [f"RRULE:{rule.text};COUNT={len(rule.days)}"]
    for day in rule.days:
        if day not in by_day:
            start = day if like.start is None else datetime.combine(day, like.start, zone)
            lines.append(dated("EXDATE", start, zone))
    return RecurrenceSet("", lines, {by_day[day].start: by_day[day] for day in days})


def _on(day: date, like: Occurrence, zone: ZoneInfo) -> Span:
    return _span(replace(like, first=day, last=day), zone)


def _span(one: Occurrence, zone: ZoneInfo) -> Span:
    start, end = one.starts_at(zone), one.ends_at(zone)
    if start is None:
        return Span(one.first, one.last + DAY, one)
    if end is None and one.last > one.first:  # through its last day
        end = datetime.combine(one.last + DAY, time(), zone)
    return Span(start, end, one)
