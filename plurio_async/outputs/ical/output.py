"""The calendar's settings, and what stands around its events."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import IO
from zoneinfo import ZoneInfo

from ..contract import Destination, FileDestination, Setup, TitledOutput
from ..edition import Edition
from ..zones import clock_changes
from .components import Components
from .lines import as_value, basic, folded


class CalendarOutput(TitledOutput, kw_only=True, frozen=True):
    content_type = "text/calendar; charset=utf-8"

    async def open(self, setup: Setup) -> Destination:
        def write(edition: Edition, file: IO[bytes]) -> None:
            years = edition.years() or range(edition.now.year, edition.now.year + 1)
            file.write(folded(_head(self.heading(setup), setup.zone, years)))
            last_written = self.path.stat().st_mtime if self.path.exists() else 0
            for revision, body in edition.revised_bodies(last_written):
                file.write(body.replace(b"\nSEQUENCE:\r", b"\nSEQUENCE:%d\r" % revision))
            file.write(b"END:VCALENDAR\r\n")

        return FileDestination(Components(setup.zone, setup.language), self.path, write)


def _offset(when: datetime) -> str:
    return when.strftime("%z")


def _head(title: str, zone: ZoneInfo, years: range) -> Iterator[str]:
    yield from ("BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//plurio-async//EN")
    yield from (f"{name}:{as_value(title)}" for name in ("NAME", "X-WR-CALNAME"))
    yield from ("BEGIN:VTIMEZONE", f"TZID:{zone.key}")
    since = datetime(years.start - 1, 1, 1, tzinfo=UTC)
    for change in (since, *clock_changes(zone, range(since.year, years.stop))):
        before, after = ((change - timedelta(seconds=n)).astimezone(zone) for n in (1, 0))
        kind = "DAYLIGHT" if after.dst() else "STANDARD"
        yield f"BEGIN:{kind}"
        yield f"DTSTART:{basic(change + (before.utcoffset() or timedelta()))}"
        yield from (f"TZOFFSETFROM:{_offset(before)}", f"TZOFFSETTO:{_offset(after)}")
        yield from (f"TZNAME:{after.tzname()}", f"END:{kind}")
    yield "END:VTIMEZONE"
