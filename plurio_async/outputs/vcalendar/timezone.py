"""The VTIMEZONE. Some programs use only one block of each kind, so those have yearly rules."""

from calendar import monthrange
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from ..zones import clock_changes
from .lines import basic
from .rules import WEEKDAYS

_YEARS_TO_BE_SURE = 12
"""Over that many, "the fourth Sunday" and "the last Sunday" part ways."""


class _ClockChange(NamedTuple):
    before: datetime
    after: datetime
    """The same instant, on the new clock."""

    @property
    def onset(self) -> datetime:
        """On the old clock."""
        return self.after.astimezone(UTC) + (self.before.utcoffset() or timedelta())

    def rules(self) -> set[str]:
        onset = self.onset
        is_last = onset.day + 7 > monthrange(onset.year, onset.month)[1]
        positions = [(onset.day + 6) // 7, *([-1] if is_last else [])]
        return {f"BYMONTH={onset.month};BYDAY={n}{WEEKDAYS[onset.weekday()]}" for n in positions}

    def repeats(self, other: "_ClockChange") -> bool:
        def shape(one: _ClockChange) -> object:
            return one.onset.time(), one.before.utcoffset(), one.after.utcoffset()

        return self.onset.year + 1 == other.onset.year and shape(self) == shape(other)


def timezone_lines(zone: ZoneInfo, years: range) -> Iterator[str]:
    """The changes before today's rules, or all of them if there are none, are listed."""
    since = datetime(years.start - 1, 1, 1, tzinfo=UTC)
    looked_at = range(since.year, years.stop + _YEARS_TO_BE_SURE)
    changes = [_change(zone, instant) for instant in clock_changes(zone, looked_at)]
    ruled, listed = _yearly(changes, since_at_least=years.stop)
    yield from ("BEGIN:VTIMEZONE", f"TZID:{zone.key}")
    if listed or not ruled or min(ruled).onset.year > since.year:
        for change in (_change(zone, since), *listed):
            yield from _block(change) if change.onset.year <= years.stop else ()
    for change, rule in ruled.items():
        yield from _block(change, f"RRULE:FREQ=YEARLY;{rule}")
    yield "END:VTIMEZONE"


def _change(zone: ZoneInfo, instant: datetime) -> _ClockChange:
    return _ClockChange((instant - timedelta(seconds=1)).astimezone(zone), instant.astimezone(zone))


def _yearly(
    changes: list[_ClockChange], since_at_least: int
) -> tuple[dict[_ClockChange, str], list[_ClockChange]]:
    """The first change of each rule that lasts, with that rule, and the changes before them."""
    ruled: dict[_ClockChange, str] = {}
    listed: list[_ClockChange] = []
    for is_summer in (True, False):
        alike = [change for change in changes if bool(change.after.dst()) == is_summer]
        if not alike or alike[-1].onset.year < since_at_least + _YEARS_TO_BE_SURE - 1:
            return {}, changes
        first = alike.pop()
        rules = first.rules()
        while alike and alike[-1].repeats(first) and rules & alike[-1].rules():
            first = alike.pop()
            rules &= first.rules()
        if first.onset.year > since_at_least:
            return {}, changes
        ruled[first] = min(rules)
        listed += alike
    return ruled, sorted(listed)


def _block(change: _ClockChange, *rule: str) -> Iterator[str]:
    kind = "DAYLIGHT" if change.after.dst() else "STANDARD"
    yield from (f"BEGIN:{kind}", f"DTSTART:{basic(change.onset)}", *rule)
    yield from (f"TZOFFSETFROM:{change.before:%z}", f"TZOFFSETTO:{change.after:%z}")
    yield from (f"TZNAME:{change.after.tzname()}", f"END:{kind}")
