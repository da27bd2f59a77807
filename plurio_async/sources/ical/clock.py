"""A calendar's dates and zones, restated in the ISO forms that every source may use."""

import re
from datetime import UTC, date, datetime, timedelta, tzinfo
from io import StringIO
from typing import cast
from zoneinfo import ZoneInfo

from dateutil.tz import tzical
from icalendar import vDDDTypes, vDuration
from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from ...model import DAY, Reason, Unreadable
from ...model.values import excerpt
from .components import Properties

_ZONE_RULES = re.compile(r"(BEGIN|END|DTSTART|RRULE|RDATE|TZOFFSETFROM|TZOFFSETTO):")


class Clock:
    """Reads the dates of one file."""

    def __init__(self, local: tzinfo) -> None:
        self._local = local
        self._definitions: dict[str, list[str]] = {}
        self._zones: dict[str, tzinfo] = {}
        self.floating = ""
        """The zone of times that name none, if the file gives one."""

    def define(self, lines: list[str]) -> None:
        for line in lines:
            if line.upper().startswith("TZID:"):
                self._definitions[line[5:].replace("\\", "").strip(' "')] = lines

    def _zone(self, name: str) -> tzinfo:
        if name not in self._zones:
            self._zones[name] = self._known(name) or self._defined(name)
        return self._zones[name]

    def _known(self, name: str) -> tzinfo | None:
        if fixed := re.fullmatch(r"(?:GMT|UTC)([+-]\d\d:?\d\d)", name):
            return datetime.strptime(fixed[1], "%z").tzinfo
        # Some programs put a prefix before the name: /mozilla.org/20050126_1/Europe/Berlin.
        for key in (WINDOWS_TO_OLSON.get(name, name), "/".join(name.split("/")[-2:])):
            try:
                return ZoneInfo(key)
            except (KeyError, ValueError, OSError):
                continue
        return None

    def _defined(self, name: str) -> tzinfo:
        rules = filter(_ZONE_RULES.match, self._definitions.get(name, ()))
        try:
            text = "\n".join(["BEGIN:VTIMEZONE", "TZID:own", *rules, "END:VTIMEZONE"])
            return cast(tzinfo, tzical(StringIO(text)).get())
        except ValueError:
            raise Unreadable(Reason.CALENDAR_ZONE(name=excerpt(name))) from None

    def read(self, parameters: dict[str, str], value: str) -> date:
        try:
            when = vDDDTypes.from_ical(value.strip().partition("/")[0])
        except ValueError:
            when = None
        if not isinstance(when, date):
            raise Unreadable(Reason.CALENDAR_DATE(value=excerpt(value)))
        if not isinstance(when, datetime):
            return when
        if when.tzinfo:
            return when.astimezone(ZoneInfo("UTC"))
        name = parameters.get("TZID", self.floating).strip(' "')
        return when.replace(tzinfo=self._zone(name)) if name else when

    def period(self, event: Properties) -> tuple[date, date | None]:
        """The start and the end. For whole days, the end is the last day, not the one after."""
        if "DTSTART" not in event:
            raise Unreadable(Reason.CALENDAR_NO_START())
        start = self.read(*event["DTSTART"][0])
        end = self.read(*event["DTEND"][0]) if "DTEND" in event else None
        if end is None and "DURATION" in event:
            end = _after(start, event["DURATION"][0][1])
        if isinstance(start, datetime):
            if event.get("X-MICROSOFT-CDO-ALLDAYEVENT", [({}, "")])[0][1].upper() != "TRUE":
                return start, end
            start = start.date()
        if isinstance(end, datetime):
            end = end.date() + DAY * (end.time() != datetime.min.time())
        return start, end and (end - DAY if end > start else end)

    def recurrence(self, event: Properties, start: date, replaced: list[date]) -> str | None:
        if "EXRULE" in event:
            raise Unreadable(Reason.CALENDAR_EXRULE())
        lines = [f"RRULE:{value}" for _, value in event.get("RRULE", ())]
        if lines and isinstance(start, datetime) and not self._repeatable(start):
            raise Unreadable(Reason.CALENDAR_OWN_ZONE())
        for name in ("RDATE", "EXDATE"):
            for parameters, values in event.get(name, ()):
                if "/" in values:
                    raise Unreadable(Reason.CALENDAR_PERIODS())
                dates = (self.read(parameters, value) for value in values.split(",") if value)
                lines += (f"{name}:{_like(start, when)}" for when in dates)
        lines += (f"EXDATE:{_like(start, when)}" for when in replaced if lines)
        return "\n".join(lines) or None

    def _repeatable(self, start: datetime) -> bool:
        """A rule is expanded in a named zone or in ours, so an unnamed one must match ours."""
        if start.tzinfo is None or isinstance(start.tzinfo, ZoneInfo):
            return True
        weeks = (start.replace(hour=12) + timedelta(weeks=n) for n in range(53))
        return all(noon.utcoffset() == noon.astimezone(self._local).utcoffset() for noon in weeks)


def _after(start: date, text: str) -> date:
    try:
        length: timedelta = vDuration.from_ical(text.strip())
    except ValueError:
        raise Unreadable(Reason.CALENDAR_DURATION(value=excerpt(text))) from None
    if isinstance(start, datetime) and start.tzinfo:  # days follow the clock, hours do not
        days = timedelta(length.days if re.search("[DW]", text) else 0)
        return ((start + days).astimezone(UTC) + length - days).astimezone(start.tzinfo)
    return start + length


def _like(start: date, when: date) -> str:
    """An exception to a series of whole days is a whole day, whatever time it is given with."""
    whole = isinstance(when, datetime) and not isinstance(start, datetime)
    return iso(when.date() if whole and isinstance(when, datetime) else when)


def iso(when: date) -> str:
    zone = getattr(when, "tzinfo", None)
    return when.isoformat() + (f"[{zone.key}]" if isinstance(zone, ZoneInfo) else "")
