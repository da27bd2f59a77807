"""What a TZID stands for."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta, tzinfo
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from ...model import Reason, Unreadable
from ...model.values import excerpt, fold
from ...pipes.recurrence import defined_zone

_ZONE_RULE = re.compile(
    r"(BEGIN|END|DTSTART|RRULE|RDATE|TZOFFSET(?:FROM|TO)(?=:[+-][01]))(?:;[^:]*)?:(.*)", re.I
)
_OFFSET = r"(?:GMT|UTC) ?(?P<sign>[+-])(?P<hours>[01]?\d)(?:[:.]?(?P<minutes>[0-5]\d))?"
_FIXED = re.compile(_OFFSET)
_DISPLAYED = re.compile(rf"(?:\((?:{_OFFSET}|GMT|UTC)\) ?)?(?P<places>.*)", re.S)


class Zones:
    """Those of one file."""

    def __init__(self) -> None:
        self._rules: dict[str, list[str]] = {}
        self._found: dict[str, tzinfo | None] = {}
        self._definitions: dict[tzinfo, str] = {}

    def define(self, lines: list[str]) -> None:
        rules = [f"{rule[1]}:{rule[2]}".upper() for rule in map(_ZONE_RULE.match, lines) if rule]
        for line in lines:
            if line.upper().startswith("TZID:"):
                self._rules[_plain(line[5:])] = rules

    def named(self, tzid: str, year: int) -> tzinfo:
        name = _plain(tzid)
        if zone := self._certain(name) or _as_displayed(name, year):
            return zone
        raise Unreadable(Reason.CALENDAR_ZONE(name=excerpt(tzid)))

    def defined(self) -> Iterator[tzinfo]:
        """Those for which the file has a VTIMEZONE."""
        return filter(None, map(self._certain, self._rules))

    def definition(self, zone: tzinfo | None) -> str | None:
        """As a VTIMEZONE, for one that has no IANA name."""
        return self._definitions.get(zone) if zone else None

    def _certain(self, name: str) -> tzinfo | None:
        if name not in self._found:
            self._found[name] = _known(name) or self._by_rules(name)
        return self._found[name]

    def _by_rules(self, name: str) -> tzinfo | None:
        rules = self._rules.get(name) or _fixed(name)
        definition = "\n".join(["BEGIN:VTIMEZONE", "TZID:own", *rules, "END:VTIMEZONE"])
        with suppress(Unreadable):
            zone = defined_zone(definition)
            self._definitions[zone] = definition
            return zone
        return None


def _plain(tzid: str) -> str:
    return tzid.replace("\\", "").strip(' "')


def _known(name: str) -> ZoneInfo | None:
    # Some programs put a prefix before the name: /mozilla.org/20050126_1/Europe/Berlin.
    parts = name.split("/")
    for key in (WINDOWS_TO_OLSON.get(name, name), "/".join(parts[-2:]), "/".join(parts[-3:])):
        with suppress(KeyError, ValueError, OSError):
            return ZoneInfo(key)
    return None


def _fixed(name: str) -> list[str]:
    """The rules of a zone such as UTC+01."""
    if not (found := _FIXED.fullmatch(name)):
        return []
    offset = f"{found['sign']}{found['hours']:0>2}{found['minutes'] or '00'}"
    offsets = f"TZOFFSETFROM:{offset}", f"TZOFFSETTO:{offset}"
    return ["BEGIN:STANDARD", "DTSTART:19000101T000000", *offsets, "END:STANDARD"]


@lru_cache(256)
def _as_displayed(name: str, year: int) -> ZoneInfo | None:
    """A zone as Windows shows it: "(UTC+01:00) Brussels, Paris", or "Eastern Time (US & Canada)".

    The cities that have a zone must agree with each other, and with the offset.
    """
    found = _DISPLAYED.fullmatch(name)
    assert found
    places = re.sub(r" Time \(US (&|and) Canada\)", " Standard Time", found["places"])
    cities = (key for city in re.split("[,;:]", places) for key in _cities().get(fold(city), ()))
    keys = [WINDOWS_TO_OLSON[places]] if places in WINDOWS_TO_OLSON else cities
    zones = list(map(ZoneInfo, keys))
    if found["sign"]:
        stated = timedelta(hours=int(found["hours"]), minutes=int(found["minutes"] or 0))
        stated *= -1 if found["sign"] == "-" else 1
        zones = [zone for zone in zones if min(_offsets(zone, year)) == stated]
    return zones[0] if len({_offsets(zone, year) for zone in zones}) == 1 else None


def _offsets(zone: tzinfo, year: int) -> tuple[timedelta, ...]:
    days = (datetime(year, month, day) for month in range(1, 13) for day in (1, 8, 15, 22))
    return tuple(zone.utcoffset(day) or timedelta() for day in days)


@cache
def _cities() -> dict[str, list[str]]:
    """The IANA names for each city."""
    keys: dict[str, list[str]] = {}
    for key in sorted(available_timezones()):
        if key.startswith(("Africa", "America", "Asia", "Atlantic", "Austr", "Europe", "Pacific")):
            keys.setdefault(fold(key.rpartition("/")[2]), []).append(key)
    return keys
