"""When an event is: its start and end, or the rows that its `eventSchedule` comes to."""

import re
from contextlib import suppress
from datetime import date, datetime
from zoneinfo import ZoneInfo

from ...model import DAY, Reason, Unreadable
from ...model.values import Value, as_text, excerpt
from ...pipes.occurrences import clock_text
from ...pipes.recurrence import read_recurrence
from ...pipes.time_columns import opening_or_typed
from .graph import Node
from .schedules import WEEKDAYS, EventSchedule, duration_of, read_schedule

Fields = dict[str, Value]

_ALL_DAY = re.compile(r"([\d-]{10})[T ]00:00\S* ([\d-]{10})[T ]23:59\S*")
_LATEST_NIGHT = 6 * 60


def dates_of(event: Node, zone: ZoneInfo, as_single_dates: bool) -> list[Fields]:
    """The date fields of each of its rows."""
    nodes = event.nodes("eventSchedule")
    if not nodes:
        return [_start_and_end(event)]
    try:
        periods: dict[tuple[date, date | None], list[EventSchedule]] = {}
        for node in nodes:
            one = read_schedule(node, event, zone)
            periods.setdefault((one.first, one.last), []).append(one)
        rows: list[Fields] = []
        for alike in periods.values():
            period = None if as_single_dates else _with_weekly_hours(alike, zone)
            rows += [period] if period else map(_with_a_rule, alike)
    except Unreadable as error:
        return [{"problem": Reason.SCHEDULE_UNREADABLE(why=error.why)}]
    return rows


def _start_and_end(event: Node) -> Fields:
    starts, ends = (
        tuple(as_text(one).strip() for one in event.literals(key))
        for key in ("startDate", "endDate")
    )
    if days := _ALL_DAY.fullmatch(" ".join(starts + ends)):  # in whichever zone the site believes
        return {"start": (days[1],), "end": (days[2],)}
    if len(starts) == 1 and "T" in starts[0] and not ends:
        with suppress(ValueError, OverflowError):
            if length := duration_of(event):
                ends = ((datetime.fromisoformat(starts[0]) + length).isoformat(),)
    return {"start": starts or None, "end": ends or None}


def _with_weekly_hours(schedules: list[EventSchedule], zone: ZoneInfo) -> Fields | None:
    """One period, if the schedules, which have the same days, say no more than its hours."""
    week: dict[int, set[str]] = {}
    closed = {day for one in schedules for day in one.closed_days}
    for one in schedules:
        is_a_long_night = one.closes and one.opens and _LATEST_NIGHT < one.closes <= one.opens
        meets = {day for day in closed if day.weekday() in one.weekdays}
        if not one.weekdays or one.zone != zone or is_a_long_night or meets - one.closed_days:
            return None
        for weekday in one.weekdays:
            hours = "-".join(filter(None, map(clock_text, (one.opens, one.closes))))
            week.setdefault(weekday, set()).add(hours)
    first, last = schedules[0].first, schedules[0].last
    if last is None or last <= first or any("" in day and len(day) > 1 for day in week.values()):
        return None
    parts = [f"{WEEKDAYS[day]} {', '.join(sorted(week[day]))}".strip() for day in sorted(week)]
    text = "; ".join(parts + [f"{day} off" for day in sorted(closed)])
    opening = opening_or_typed(text, False)
    if opening.flaw or opening.says_more:
        return None
    return {"start": (first.isoformat(),), "end": (last.isoformat(),), "hours": text}


def _with_a_rule(schedule: EventSchedule) -> Fields:
    """A rule's start counts as a date, so it must be the first that the rule gives."""
    first, lines = schedule.first, []
    if schedule.rule:
        until = f";UNTIL={schedule.last:%Y%m%d}" if schedule.last else ""
        lines = [f"RRULE:{schedule.rule}{until}", *(f"EXDATE:{x}" for x in schedule.exceptions)]
        rule = read_recurrence(lines[0], schedule.zone).rules[0]
        step = next(rule.steps(datetime(first.year, first.month, first.day)), None)
        if step is None:
            raise Unreadable(Reason.SCHEDULE_VALUE(name="rule", value=excerpt(lines[0])))
        first = step.date()
    fields: Fields = {"start": (first.isoformat(),), "recurrence": "\n".join(lines) or None}
    if schedule.opens is not None:
        fields["start"] = (f"{first}T{clock_text(schedule.opens)}[{schedule.zone.key}]",)
        if schedule.closes is not None:
            last = first + DAY * (schedule.closes < schedule.opens)
            fields["end"] = (f"{last}T{clock_text(schedule.closes)}[{schedule.zone.key}]",)
    return fields
