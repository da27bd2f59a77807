"""An iCalendar file (RFC 5545) to subscribe to: one UID for each event, whatever its dates."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from typing import IO, NamedTuple
from urllib.parse import quote
from zoneinfo import ZoneInfo

from ..model import DAY, Event, Occurrence
from ..support.markup import plain
from .contract import Destination, FileDestination, Setup, TitledOutput
from .edition import Edition
from .rendering import Part, Renderer, preferred
from .words import labelled, price_text
from .zones import clock_changes, days_of_change

_LINE = re.compile(rb".{1,74}(?![\x80-\xbf])", re.S)  # ends between two characters


class _Span(NamedTuple):
    start: date
    end: date | None
    """Exclusive. Both are dates for whole days, else date-times."""

    def length(self) -> object:
        """On the clock and in real time, since programs disagree on which a recurrence keeps."""
        if isinstance(self.start, datetime) and isinstance(self.end, datetime):
            return self.end - self.start, self.end.timestamp() - self.start.timestamp()
        return self.end and self.end - self.start


class CalendarOutput(TitledOutput, kw_only=True, frozen=True):
    content_type = "text/calendar; charset=utf-8"

    async def open(self, setup: Setup) -> Destination:
        def write(edition: Edition, file: IO[bytes]) -> None:
            years = edition.years() or range(edition.now.year, edition.now.year + 1)
            file.write(_folded(_head(self.heading(setup), setup.zone, years)))
            last_written = self.path.stat().st_mtime if self.path.exists() else 0
            for revision, body in edition.revised_bodies(last_written):
                file.write(body.replace(b"\nSEQUENCE:\r", b"\nSEQUENCE:%d\r" % revision))
            file.write(b"END:VCALENDAR\r\n")

        return FileDestination(_Components(setup.zone, setup.language), self.path, write)


def _folded(lines: Iterator[str]) -> bytes:
    encoded = map(str.encode, lines)
    parts = [line if len(line) <= 75 else b"\r\n ".join(_LINE.findall(line)) for line in encoded]
    return b"\r\n".join(parts) + b"\r\n"


def _text(value: str) -> str:
    return value.replace("\\", "\\\\").replace(";", "\\;").replace(",", "\\,").replace("\n", "\\n")


def _basic(when: date) -> str:
    return when.isoformat()[:19].replace("-", "").replace(":", "")


def _offset(when: datetime) -> str:
    return when.strftime("%z")


def _head(title: str, zone: ZoneInfo, years: range) -> Iterator[str]:
    yield from ("BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//plurio-async//EN")
    yield from (f"{name}:{_text(title)}" for name in ("NAME", "X-WR-CALNAME"))
    yield from ("BEGIN:VTIMEZONE", f"TZID:{zone.key}")
    since = datetime(years.start - 1, 1, 1, tzinfo=UTC)
    for change in (since, *clock_changes(zone, range(since.year, years.stop))):
        before, after = ((change - timedelta(seconds=n)).astimezone(zone) for n in (1, 0))
        kind = "DAYLIGHT" if after.dst() else "STANDARD"
        yield f"BEGIN:{kind}"
        yield f"DTSTART:{_basic(change + (before.utcoffset() or timedelta()))}"
        yield from (f"TZOFFSETFROM:{_offset(before)}", f"TZOFFSETTO:{_offset(after)}")
        yield from (f"TZNAME:{after.tzname()}", f"END:{kind}")
    yield "END:VTIMEZONE"


class _Components(Renderer, frozen=True):
    zone: ZoneInfo
    language: str

    def render(self, event: Event, now: datetime | None) -> Part:
        return Part(_folded(self._components(event)))

    def _components(self, event: Event) -> Iterator[str]:
        """The series, then an override for each date whose length is not that of the first."""
        details, only = list(self._details(event)), event.schedule[0]
        if len(event.schedule) == 1 and only.daily:
            spans = [self._span(only, day) for day in self._telling_days(only)]
            rule = [f"RRULE:FREQ=DAILY;COUNT={(only.last - only.first).days + 1}"]
            slots = dict(zip((span.start for span in spans), spans, strict=True))
        else:
            slots = self._slots(event.schedule)
            rule = [self._when("RDATE", slot) for slot in slots] if len(slots) > 1 else []
        first_slot, first = next(iter(slots.items()))
        master = first if first.start == first_slot else _Span(first_slot, None)
        yield from ("BEGIN:VEVENT", *details, *self._times(master), *rule, "END:VEVENT")
        usual = master.length()
        for slot, span in slots.items() if rule else ():
            if span.start != slot or span.length() != usual:
                override = self._when("RECURRENCE-ID", slot)
                yield from ("BEGIN:VEVENT", *details, override, *self._times(span), "END:VEVENT")

    def _telling_days(self, daily: Occurrence) -> list[date]:
        """The first day, and those on which a clock change could make the hours differ from it."""
        years = range(daily.first.year - 1, (daily.last + DAY).year + 1)
        days = (day for year in years for day in days_of_change(self.zone, year))
        changes = (day for day in days if daily.first <= day <= daily.last + DAY)
        near = {day for change in changes for day in (change - DAY, change)}
        if daily.first in near:
            return list(daily.days())
        return [daily.first, *sorted(day for day in near if daily.first < day <= daily.last)]

    def _slots(self, schedule: tuple[Occurrence, ...]) -> dict[date, _Span]:
        """Each date of a series needs a start of its own, all of one value type."""
        spans = [
            self._span(one, day)
            for one in schedule
            for day in (one.days() if one.daily else [None])
        ]
        starts = {span.start for span in spans}
        whole_days = len(starts) == len(spans) and not any(isinstance(s, datetime) for s in starts)
        slots: dict[date, _Span] = {}
        for span in dict.fromkeys(spans):
            slot = span.start
            if not (whole_days or isinstance(slot, datetime)):
                slot = datetime.combine(slot, time(), self.zone)
            while slot in slots:
                slot += timedelta(seconds=1)
            slots[slot] = span
        return dict(sorted(slots.items()))

    def _span(self, one: Occurrence, day: date | None) -> _Span:
        if day:
            one = Occurrence(day, day, one.start, one.end)
        start, end = one.starts_at(self.zone), one.ends_at(self.zone)
        if start is None:
            return _Span(one.first, one.last + DAY)
        if end is None and one.last > one.first:  # through its last day
            end = datetime.combine(one.last + DAY, time(), self.zone)
        return _Span(start, end)

    def _times(self, span: _Span) -> Iterator[str]:
        yield self._when("DTSTART", span.start)
        if span.end:
            yield self._when("DTEND", span.end)

    def _when(self, name: str, when: date) -> str:
        if not isinstance(when, datetime):
            return f"{name};VALUE=DATE:{_basic(when)}"
        if when.fold:  # with a zone, the repeated hour would mean its first pass
            return f"{name}:{_basic(when.astimezone(UTC))}Z"
        return f"{name};TZID={self.zone.key}:{_basic(when)}"

    def _details(self, event: Event) -> Iterator[str]:
        stamp = event.changed_at.replace("-", "").replace(":", "")
        yield f"UID:{quote(event.id, safe='@#~:/')}"
        yield from (f"DTSTAMP:{stamp}", f"LAST-MODIFIED:{stamp}")
        yield "SEQUENCE:"  # filled in as the file is written
        yield f"SUMMARY:{_text(event.title)}"
        yield f"STATUS:{'CANCELLED' if event.cancelled else 'CONFIRMED'}"
        language, markup = preferred(event.descriptions, self.language)
        facts = {
            "meeting_point": event.place and event.meeting_point,
            "price": price_text(event, language),
            "tickets": event.ticket_url,
            "online": event.online_url,
        }
        lines = "\n".join(labelled(key, language, str(v)) for key, v in facts.items() if v)
        if text := "\n\n".join(filter(None, (event.subtitle, plain(markup), lines))):
            yield f"DESCRIPTION:{_text(text)}"
        if place := str(event.place or event.meeting_point or ""):
            yield f"LOCATION:{_text(place)}"
        if event.categories:
            yield f"CATEGORIES:{','.join(map(_text, event.categories))}"
        yield from (f"URL:{url}" for url in event.contact.urls[:1])
        if event.online_url:
            yield f"CONFERENCE;VALUE=URI:{event.online_url}"
        yield from (f"IMAGE;VALUE=URI:{url}" for url in event.pictures)
