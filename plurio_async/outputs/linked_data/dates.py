"""When an event is: a start and an end, or a schedule. schema.org wants never both."""

from datetime import tzinfo

from ...model import Hours, Occurrence
from .nodes import CONTEXT, Json, filled

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def when(one: Occurrence, zone: tzinfo) -> Json:
    if one.daily:
        return {"eventSchedule": _schedule(one, Hours(one.start, one.end), "P1D", zone)}
    if one.week:
        by_hours = one.weekdays_by_hours().items()
        return {"eventSchedule": [_weekly(one, hours, days, zone) for hours, days in by_hours]}
    return extent(one, zone)


def extent(one: Occurrence, zone: tzinfo) -> Json:
    start, end = one.starts_at(zone), one.ends_at(zone)
    node: Json = {"startDate": (start or one.first).isoformat()}
    if end or not start or one.last > one.first:
        node["endDate"] = (end or one.last).isoformat()
    return node


def _weekly(one: Occurrence, hours: Hours, weekdays: list[int], zone: tzinfo) -> Json:
    days = {
        "byDay": [f"{CONTEXT}/{_WEEKDAYS[number]}" for number in weekdays],
        "exceptDate": [day for day in one.closed if day.weekday() in weekdays],
    }
    return _schedule(one, hours, "P1W", zone) | filled(days)


def _schedule(one: Occurrence, hours: Hours, frequency: str, zone: tzinfo) -> Json:
    return filled(
        {"@type": "Schedule", "repeatFrequency": frequency, "scheduleTimezone": str(zone)}
        | {"startDate": one.first, "endDate": one.last}
        | {"startTime": hours.start, "endTime": hours.end}
    )
