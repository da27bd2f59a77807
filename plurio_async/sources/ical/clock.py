"""A calendar's dates, restated in the ISO forms that every source may use."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from itertools import chain
from typing import NamedTuple
from zoneinfo import ZoneInfo

from icalendar import vDDDTypes, vDuration

from ...model import DAY, Note, Reason, Unreadable
from ...model.values import excerpt
from .content import Parameters, Properties, text_of
from .zones import Zones

_UTC = ZoneInfo("UTC")


class Timing(NamedTuple):
    start: date
    end: date | None
    """For whole days, the last day, not the one after."""
    remark: Note | None = None
    """Why there is no end, though the entry gives one."""


class Clock:
    """Reads the dates of one file."""

    def __init__(self, local: tzinfo) -> None:
        self.local, self.zones = local, Zones()

    def _read(self, parameters: Parameters, value: str, usual: tzinfo | str | None) -> date:
        """`usual` is the zone of a time that names none, or its name."""
        try:
            text = value.strip()
            when = vDDDTypes.from_ical(text[:8] if text[8:] == "Z" else text)
        except ValueError:
            when = None
        if not isinstance(when, date):
            raise Unreadable(Reason.CALENDAR_DATE(value=excerpt(value)))
        if not isinstance(when, datetime):
            return when
        if when.tzinfo:
            return when.astimezone(_UTC)
        zone = parameters.get("TZID", "").strip(' "') or usual or None
        return when.replace(
            tzinfo=self.zones.named(zone, when.year) if isinstance(zone, str) else zone
        )

    def timing(self, event: Properties, series_start: date | None = None) -> Timing:
        """A changed date that names no zone is in that of its series."""
        if "DTSTART" not in event:
            raise Unreadable(Reason.CALENDAR_NO_START())
        parameters, value = _only(event, "DTSTART")
        usual = zone_of(series_start) or text_of(event, "X-WR-TIMEZONE")
        start = given = self._read(parameters, value, usual)
        flagged = text_of(event, "X-MICROSOFT-CDO-ALLDAYEVENT").upper() == "TRUE"
        if flagged or (parameters.get("VALUE") == "DATE" and "T000000" in value):
            start = self._day(given, event)
        try:
            end = self._end(event, given)
        except Unreadable as error:
            return Timing(start, None, Reason.CALENDAR_NO_END(why=error.why))
        if end is None:
            return Timing(start, None)
        if not isinstance(start, datetime):
            last = self.last_day(end, event)
            return Timing(start, start if last == start - DAY else last)
        if isinstance(end, datetime):
            return Timing(start, end)
        midnight = datetime.combine(end, time(), start.tzinfo)
        return Timing(start, None if end == start.date() else midnight)

    def _end(self, event: Properties, start: date) -> date | None:
        if "DTEND" in event:
            return self._read(*_only(event, "DTEND"), zone_of(start))
        return _after(start, event["DURATION"][0][1]) if "DURATION" in event else None

    def beside(self, start: date, event: Properties, parameters: Parameters, value: str) -> date:
        """A date of a series, on the wall clock of its start. Beside whole days, it is a day."""
        when = self._read(parameters, value, zone_of(start))
        if not isinstance(start, datetime):
            return self._day(when, event)
        return self.wall(when, start) if isinstance(when, datetime) else when

    def wall(self, when: datetime, start: date) -> datetime:
        if when.tzinfo is None:
            return when
        return when.astimezone(zone_of(start) or self.local).replace(tzinfo=None)

    def _day(self, when: date, event: Properties) -> date:
        return self._meant(when, event).date()

    def last_day(self, end: date, event: Properties) -> date:
        """Before an end that is exclusive."""
        if isinstance(end, datetime) and (end.minute, end.second) == (59, 59):
            end += timedelta(seconds=1)
        return (self._meant(end, event) - timedelta.resolution).date()

    def until_day(self, value: str, event: Properties) -> date:
        """The last day of a series of whole days, whose UNTIL may be a time."""
        until = self._read({}, value, None)
        if isinstance(until, datetime) and until.second == 59:
            return self.last_day(until, event)
        return self._day(until, event)

    def _meant(self, when: date, event: Properties) -> datetime:
        """A whole day that is given in UTC starts at midnight in one of the zones at hand."""
        if not isinstance(when, datetime):
            return datetime.combine(when, time())
        if when.tzinfo is not _UTC:
            return when
        name = text_of(event, "X-WR-TIMEZONE")
        own = self.zones.named(name, when.year) if name else self.local
        readings = map(when.astimezone, chain([_UTC, own, self.local], self.zones.defined()))
        return next((one for one in readings if one.time() == time()), when.astimezone(own))


def _only(event: Properties, name: str) -> tuple[Parameters, str]:
    first, *others = event[name]
    if any(other != first for other in others):
        values = " / ".join(value for _, value in event[name])
        raise Unreadable(Reason.CALENDAR_DATE(value=excerpt(values)))
    return first


def _after(start: date, text: str) -> date:
    try:
        length: timedelta = vDuration.from_ical(text.strip())
    except ValueError:
        raise Unreadable(Reason.CALENDAR_DURATION(value=excerpt(text))) from None
    if isinstance(start, datetime) and start.tzinfo:  # days follow the clock, hours do not
        days = timedelta(length.days if re.search("[DW]", text) else 0)
        return ((start + days).astimezone(UTC) + length - days).astimezone(start.tzinfo)
    return start + length


def zone_of(when: date | None) -> tzinfo | None:
    return when.tzinfo if isinstance(when, datetime) else None


def iso(when: date) -> str:
    zone = zone_of(when)
    return when.isoformat() + (f"[{zone.key}]" if isinstance(zone, ZoneInfo) else "")
