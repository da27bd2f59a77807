"""Sources that cannot write a day without a time write its midnight, some of them in UTC."""

from datetime import datetime, time, timedelta, tzinfo

from ..model import DAY
from .dates import Moment, Period

_SMALL_HOURS = 6 * 60


def as_meant(period: Period, zone: tzinfo) -> Period:
    """For such a source. The end tells whether a midnight is a time."""
    start, end = period
    if start.was_midnight and end and end.day == start.day and 0 < (end.clock or 0) <= _SMALL_HOURS:
        return start._replace(clock=0, was_midnight=False), end
    if not (start.typed_zone and start.day):
        return period
    last_minute = end and _is_in_utc(end, -1, zone)
    ends_on_a_day = not end or end.clock is None or last_minute or _is_in_utc(end, 0, zone)
    if not (ends_on_a_day and _is_in_utc(start, 0, zone)):
        return period
    last = end and end.day and Moment(end.day - DAY if last_minute else end.day)
    return Moment(start.day, was_midnight=True), last or None


def _is_in_utc(moment: Moment, minutes_after_midnight: int, zone: tzinfo) -> bool:
    """Only in the small hours: to the west, midnight in UTC is a usual time in the evening."""
    if not (moment.day and moment.clock and moment.typed_zone) or moment.clock > _SMALL_HOURS:
        return False
    local = datetime.combine(moment.day, time(*divmod(moment.clock, 60)))
    in_utc = timedelta(minutes=moment.clock) - (zone.utcoffset(local) or timedelta())
    is_typed_in_utc = not moment.typed_zone.utcoffset(local)
    return is_typed_in_utc and in_utc == timedelta(minutes=minutes_after_midnight)
