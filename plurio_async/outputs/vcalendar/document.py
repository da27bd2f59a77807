"""What stands around a calendar's entries."""

from functools import lru_cache
from zoneinfo import ZoneInfo

from .lines import as_value, folded
from .timezone import timezone_lines

CONTENT_TYPE = "text/calendar; charset=utf-8"
TAIL = b"END:VCALENDAR\r\n"
_REFRESH = "PT6H"


@lru_cache(256)
def head(zone: ZoneInfo, years: range, title: str = "") -> bytes:
    """With a title it is a calendar to subscribe to. Without, programs import its entries."""
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//plurio-async//EN"]
    if title:
        lines += (f"{name}:{as_value(title)}" for name in ("NAME", "X-WR-CALNAME"))
        lines += (f"REFRESH-INTERVAL;VALUE=DURATION:{_REFRESH}", f"X-PUBLISHED-TTL:{_REFRESH}")
    return folded([*lines, *timezone_lines(zone, years)])


def numbered(entries: bytes, revision: int) -> bytes:
    """Entries are rendered with a blank SEQUENCE, since that rises when they change."""
    return entries.replace(b"\nSEQUENCE:\r", b"\nSEQUENCE:%d\r" % revision)
