"""One schema.org Schedule. Whatever in it cannot be read for certain raises Unreadable."""

import re
from datetime import date, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from ...model import DAY, Reason, Unreadable
from ...model.values import Value, as_text, excerpt
from ...pipes.dates import read_dates
from ...pipes.occurrences import clock_text
from .graph import Node

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_CODES = tuple(name[:2].upper() for name in WEEKDAYS)
_UNITS = {"D": "DAILY", "W": "WEEKLY", "M": "MONTHLY", "Y": "YEARLY"}
_FREQUENCY = re.compile(r"P([1-9]\d{0,2})([DWMY])")
_WEEKDAY = re.compile(rf"([+-]?[1-5])?({'|'.join(WEEKDAYS + _CODES)})", re.I)
_DURATION = re.compile(r"PT(?:(\d{1,4})H)?(?:(\d{1,6})M)?(?:(\d{1,8})S)?")
_OFFSET = re.compile(r"(\d{4}-\d\d-\d\d)(?:Z|\+\d\d:\d\d|-\d\d:00)")
_OFFSET = re.compile(r"(?<=:\d\d)[+-]\d\d:?\d\d$")


class EventSchedule(NamedTuple):
    zone: ZoneInfo
    first: date
    last: date | None
    opens: int | None
    """In minutes after midnight, like `closes`."""
    closes: int | None
    rule: str
    """An RRULE without its UNTIL. Empty for a single date."""
    exceptions: list[str]
    closed_days: set[date]
    weekdays: set[int]
    """Empty unless these, with `closed_days`, say all that the rule and its exceptions do."""


class _DayAndTime(NamedTuple):
    day: date
    clock: int | None


def duration_of(node: Node) -> timedelta | None:
    found = _DURATION.fullmatch(node.text("duration"))
    hours, minutes, seconds = map(int, found.groups("0")) if found else (0, 0, 0)
    return timedelta(hours=hours, minutes=minutes, seconds=seconds) or None


def read_schedule(node: Node, event: Node, usual_zone: ZoneInfo) -> EventSchedule:
    """The event's own start and end stand in for what the schedule leaves out."""
    zone = _zone(node) or usual_zone
    begins, ends = _moment(event, "startDate", zone), _moment(event, "endDate", zone)
    start, end = _moment(node, "startDate", zone) or begins, _moment(node, "endDate", zone)
    if start is None:
        raise _refusal("startDate", "")
    if not (end or node.values("repeatCount")) and ends and ends.day > start.day + DAY:
        end = ends
    opens, closes = (_clock(node, key, start.day, zone) for key in ("startTime", "endTime"))
    if opens is None:
        opens, closes = start.clock or (begins and begins.clock) or None, None
        if begins and ends and begins.clock == opens and ends.day - begins.day <= DAY:
            closes = ends.clock
    if opens is not None and closes is None and (length := duration_of(node)) and length < DAY:
        closes = (opens + length.seconds // 60) % 1440
    if opens is None or opens == closes:
        closes = None
    parts = _rule_parts(node, lasts=bool(end and end.day > start.day))
    excepted = [_read(one, "exceptDate", zone) for one in node.literals("exceptDate")]
    # Programs write midnight for the whole day.
    exceptions = [f"{day}T{clock_text(clock)}" if clock else str(day) for day, clock in excepted]
    closed = {day for day, clock in excepted if not clock or clock == opens}
    if len(closed) < len({day for day, _ in excepted}):
        weekdays = set()
    else:
        weekdays = _plain_weekdays(parts, start.day)
    rule = ";".join(f"{name}={value}" for name, value in parts.items())
    last = end.day if end else None
    return EventSchedule(zone, start.day, last, opens, closes, rule, exceptions, closed, weekdays)


def _refusal(name: str, value: Value) -> Unreadable:
    return Unreadable(Reason.SCHEDULE_VALUE(name=name, value=excerpt(value)))


def _only(node: Node, name: str) -> str:
    values = node.terms(name)
    if values[1:]:
        raise _refusal(name, tuple(values))
    return "".join(values)


def _zone(node: Node) -> ZoneInfo | None:
    name = _only(node, "scheduleTimezone")
    try:
        return ZoneInfo(name) if name else None
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise _refusal("scheduleTimezone", name) from None


def _read(value: Value, name: str, zone: ZoneInfo) -> _DayAndTime:
    """Only in ISO's order, since nothing here says whether 05/06 has its day first."""
    if not re.match(r"\s*\d{4}", as_text(value)):
        raise _refusal(name, value)
    try:
        [(moment, end)] = read_dates(as_text(value), zone)
    except ValueError:  # unreadable, or not one date
        raise _refusal(name, value) from None
    if end or moment.day is None or moment.day.year > 9000:
        raise _refusal(name, value)
    return _DayAndTime(moment.day, moment.clock)


def _moment(node: Node, name: str, zone: ZoneInfo) -> _DayAndTime | None:
    text = _only(node, name)
    return _read(text, name, zone) if text else None


def _clock(node: Node, name: str, day: date, zone: ZoneInfo) -> int | None:
    """An offset holds for a part of the year only, so the schedule's zone counts before it."""
    if not (text := _only(node, name)):
        return None
    if node.values("scheduleTimezone"):
        text = _OFFSET.sub("", text)
    is_dated = re.match(r"\d{4}-", text)
    moment = _read(text if is_dated else f"{day}T{text.removeprefix('T')}", name, zone)
    if moment.clock is None or (name == "startTime" and not is_dated and moment.day != day):
        raise _refusal(name, text)  # in this zone, its weekdays would be others
    return moment.clock % 1440


def _rule_parts(node: Node, lasts: bool) -> dict[str, str]:
    weeks, days = node.terms("byMonthWeek"), _by_day(node)
    if weeks:
        if not days or len(weeks) > 10:
            raise _refusal("byMonthWeek", tuple(weeks))
        days = [f"{week}{day}" for week in weeks for day in days]
    lists = {
        "BYDAY": days,
        "BYMONTH": node.terms("byMonth"),
        "BYMONTHDAY": node.terms("byMonthDay"),
        "COUNT": node.terms("repeatCount"),
    }
    parts = {name: ",".join(values) for name, values in lists.items() if values}
    for name, value in parts.items():
        if not re.fullmatch(r"[\w,+-]+", value):
            raise _refusal(name, value)
    counts_weeks = any(day not in _CODES for day in days)
    frequency = _frequency(node)
    if not frequency and "COUNT" in parts and len(parts) == 1:
        raise _refusal("repeatFrequency", "")
    if counts_weeks and frequency.get("FREQ") in (None, "DAILY", "WEEKLY"):
        if "INTERVAL" in frequency:
            raise _refusal("repeatFrequency", node.text("repeatFrequency"))
        frequency = {"FREQ": "MONTHLY"}
    return (frequency or ({"FREQ": "DAILY"} if parts or lasts else {})) | parts


def _frequency(node: Node) -> dict[str, str]:
    text = _only(node, "repeatFrequency").upper()
    if not text or text in _UNITS.values():
        return {"FREQ": text} if text else {}
    if not (found := _FREQUENCY.fullmatch(text)):
        raise _refusal("repeatFrequency", text)
    interval, unit = int(found[1]), found[2]
    if unit == "D" and interval % 7 == 0:
        interval, unit = interval // 7, "W"
    return {"FREQ": _UNITS[unit]} | ({"INTERVAL": str(interval)} if interval > 1 else {})


def _by_day(node: Node) -> list[str]:
    days = []
    for text in (one.strip() for listed in node.terms("byDay") for one in listed.split(",")):
        if not (found := _WEEKDAY.fullmatch(text)):
            raise _refusal("byDay", text)
        days.append((found[1] or "") + found[2][:2].upper())
    return days


def _plain_weekdays(parts: dict[str, str], first: date) -> set[int]:
    if parts.get("FREQ") not in ("DAILY", "WEEKLY") or parts.keys() - {"FREQ", "BYDAY"}:
        return set()
    if "BYDAY" in parts:
        return set(map(_CODES.index, parts["BYDAY"].split(",")))
    return set(range(7)) if parts["FREQ"] == "DAILY" else {first.weekday()}
