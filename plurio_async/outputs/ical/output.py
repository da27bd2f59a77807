"""The calendar's settings, and what stands around its events."""

from collections.abc import Iterator
from typing import IO
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from ...pipes.identity import derived_key
from ..contract import Destination, FileDestination, Setup, TitledOutput
from ..edition import Edition
from .components import Components
from .lines import as_value, folded
from .timezone import timezone_lines

_REFRESH = "PT6H"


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

        components = Components(setup.zone, setup.language, _domain(setup))
        return FileDestination(components, self.path, write)


def _domain(setup: Setup) -> str:
    """An e-mail address may be at a provider that many share, so it only goes into a hash."""
    if setup.contact.urls and (host := urlsplit(setup.contact.urls[0]).hostname):
        return host.removeprefix("www.")
    return f"{derived_key(setup.publisher.name, setup.publisher.email)}.invalid"


def _head(title: str, zone: ZoneInfo, years: range) -> Iterator[str]:
    yield from ("BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//plurio-async//EN")
    yield from (f"{name}:{as_value(title)}" for name in ("NAME", "X-WR-CALNAME"))
    yield from (f"REFRESH-INTERVAL;VALUE=DURATION:{_REFRESH}", f"X-PUBLISHED-TTL:{_REFRESH}")
    yield from timezone_lines(zone, years)
