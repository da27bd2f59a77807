"""The content lines of RFC 5545."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

_LINE = re.compile(rb".{1,74}(?![\x80-\xbf])", re.S)  # ends between two characters


def folded(lines: Iterable[str]) -> bytes:
    encoded = map(str.encode, lines)
    parts = [line if len(line) <= 75 else b"\r\n ".join(_LINE.findall(line)) for line in encoded]
    return b"\r\n".join(parts) + b"\r\n"


def as_value(value: str) -> str:
    return value.replace("\\", "\\\\").replace(";", "\\;").replace(",", "\\,").replace("\n", "\\n")


def basic(when: date) -> str:
    return when.isoformat()[:19].replace("-", "").replace(":", "")


def dated(name: str, when: date, zone: ZoneInfo) -> str:
    if not isinstance(when, datetime):
        return f"{name};VALUE=DATE:{basic(when)}"
    if when.fold:  # with a zone, the repeated hour would mean its first pass
        return f"{name}:{basic(when.astimezone(UTC))}Z"
    return f"{name};TZID={zone.key}:{basic(when)}"
