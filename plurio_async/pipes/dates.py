"""Dates as people type them: ISO, numeric with the day first, or worded in four languages."""

import re
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from itertools import pairwise, product
from typing import NamedTuple
from zoneinfo import ZoneInfo

from ..model import Reason, Unreadable
from ..model.values import Value, as_text
from .times import AND, CLOCK, FROM, UNTIL, hours_between, minutes, read_times, simplified

_MONTH_NAMES = (
    "january janvier januar janner|february fevrier februar|march mars marz maerz mrz"
    "|april avril abrell|may mai mee|june juin juni|july juillet juli|august aout"
    "|september septembre|october octobre oktober|november novembre|december decembre dezember"
)
_WEEKDAY_NAMES = (
    "monday lundi montag meindeg meinden|tuesday mardi dienstag denschdeg denschden"
    "|wednesday mercredi mittwoch mettwoch|thursday jeudi donnerstag donneschdeg donneschden"
    "|friday vendredi freitag freideg freiden|saturday samedi samstag samschdeg samschden"
    "|sunday dimanche sonntag sonndeg sonnden"
)


def _abbreviations(table: str, shortest: int) -> dict[str, set[int]]:
    meanings: dict[str, set[int]] = {}
    for number, names in enumerate(table.split("|"), 1):
        for name in names.split():
            for length in range(shortest, len(name) + 1):
                meanings.setdefault(name[:length], set()).add(number)
    return meanings


_MONTHS = {word: min(n) for word, n in _abbreviations(_MONTH_NAMES, 3).items() if len(n) == 1}
_WEEKDAYS = _abbreviations(_WEEKDAY_NAMES, 2)

_DAY = r"(?P<d>\d{1,2})(?!\d)(?:er|st|nd|rd|th|ten)?"
_YEAR = r"(?:[ ,./-]{1,2}(?P<y>\d{4}))?"
# Tried in order. The last ones lack a month or a year, which a neighbour must lend: "3-5 May 2031".
_FORMS = (
    r"(?P<y>\d{4})(?P<s>[-/.]?)(?P<m>\d\d)(?P=s)(?P<d>\d\d)(?!\d)",
    r"(?P<y>\d{4})(?P<s>[-/.])(?P<m>\d{1,2})(?P=s)(?P<d>\d{1,2})(?!\d)",
    r"(?P<d>\d{1,2})(?P<s>[-/.]) ?(?P<m>\d{1,2})(?P=s) ?(?P<y>\d{4}|\d\d)(?![\d:h/])",
    r"(?P<d>\d{1,2})[ ./-]{1,2}(?P<name>[a-z]+)[ ./-]{1,2}(?P<y>\d\d)$",
    r"(?P<d>\d{1,2})-(?P<name>[a-z]+)\.?-(?P<y>\d\d)(?= )",
    rf"{_DAY}[ ./-]{{0,2}}(?:of )?(?P<name>[a-z]+)\.?{_YEAR}",
    rf"(?P<name>[a-z]+)\.? ?{_DAY}(?!\.? [a-z]{{3,}}\.? \d{{4}}|[./]\d){_YEAR}",
    r"(?P<d>\d{1,2})[./](?P<m>\d{1,2})(?![\d/])\.?",
    rf"{_DAY}\.?(?:,? (?P<y>\d{{4}}))?",
)
_WORD = re.compile(r"([a-z]+)\.?,? ?")
_FILLERS = frozenset(
    {"le", "les", "du", "den", "de", "dem", "am", "vom", "vum", "from", "on", "the", "zum"}
)
_BEFORE_CLOCK = re.compile(rf"t|,? (?:(?:{FROM}|-) )?")
_ZONE = re.compile(r" ?(z|utc|gmt|cest|cet|mesz|mez|bst)?(?:( ?)([+-])(\d\d?):?(\d\d)?)?(?![\w:.])")
_ZONE_HOURS = {"cet": 1, "bst": 1, "mez": 1, "cest": 2, "mesz": 2}
_TO = re.compile(r" ?(?:-|(?:jusqu'au|au|bis|to|until|till)\b) ?")
_ISO_INTERVAL = re.compile(r"/(?=\d{4}-)")
_DATES_THEN_HOURS = re.compile(r"(.*[ ./]\d{4})(?: [-/|] |,? )(?![-+])(.+)")
_WEEKDAY_AFTER = re.compile(r"^([^()]*\d{4}) \(([a-z]+)\.?\)")
_NAMED_ZONE = re.compile(r"(.*)\[([\w/+-]{1,60})\]")
_NO_DAY = {(0, 0, 0), (1, 1, 1), (1753, 1, 1), (1899, 12, 30), (1899, 12, 31), (1900, 1, 0)}
_NO_DAY |= {(1900, 1, 1), (1904, 1, 1), (1970, 1, 1)}
_NEVER = {(2079, 6, 6), (2999, 12, 31), (9999, 1, 1), (9999, 12, 31)}


class Moment(NamedTuple):
    """A local date and time. A placeholder such as 1900-01-01 has no day."""

    day: date | None
    clock: int | None = None
    fold: int = 0
    typed_zone: tzinfo | None = None
    was_midnight: bool = False
    """It had the time 00:00, which was taken for no time."""
    daily: bool = False
    """Of an end: the hours hold on each day up to it."""


Period = tuple[Moment, Moment | None]


class _Typed(NamedTuple):
    parts: dict[str, int]
    weekdays: set[int] | None
    clock: int | None
    end_clock: int | None
    zone: tzinfo | None


@lru_cache(8192, typed=True)
def read_dates(value: Value, zone: tzinfo, midnight_is_a_day: bool = False) -> tuple[Period, ...]:
    """Each date in a cell, with its end if the cell gives one: "du 3 au 5 mars 2031"."""
    text, named = as_text(value).strip(), None
    if text.endswith("]") and (found := _NAMED_ZONE.fullmatch(text)):
        text, named = found[1], _named_zone(found[2])
    elif isinstance(value, int) and 10**9 <= value < 7 * 10**9:
        text = datetime.fromtimestamp(value, UTC).isoformat()
    text = _WEEKDAY_AFTER.sub(r"\2 \1", simplified(text))
    if shared := _with_shared_hours(text):
        return shared
    groups = _scan(text)

    def moment(typed: _Typed, clock: int | None) -> Moment:
        day = _day(typed)
        if day is None:
            return Moment(None, clock or None)
        local = _localised(day, clock, typed.zone or named, zone)
        if midnight_is_a_day and local.clock == 0 and typed.end_clock is None:
            local = local._replace(clock=None, was_midnight=True)
        return local._replace(typed_zone=named) if named else local

    def period(first: _Typed, last: _Typed | None = None) -> Period:
        if last is None and first.end_clock is not None:
            start, end = moment(first, first.clock), moment(first, first.end_clock)
            return start, Moment(None, end.clock)
        if last and (first.end_clock is not None or (first.clock is None and last.clock)):
            raise Unreadable(Reason.DAYS_WITH_HOURS())
        return moment(first, first.clock), last and moment(last, last.clock)

    return tuple(period(*group) for group in groups)


def _with_shared_hours(text: str) -> tuple[Period, ...]:
    """The hours after worded or numeric dates hold for each: "du 3 au 5 mai 2031, 10h-18h"."""
    found = _DATES_THEN_HOURS.fullmatch(text)
    if (
        not found
        or found[2].isdigit()
        or re.search(r":\d\d:|^0?0:00$|^12:00 ?am|^24|^minuit|^mi[dt].*t| -0", found[2])
    ):
        return ()  # a program's date-time, whose midnight or offset has a meaning of its own
    try:
        groups, hours = _scan(found[1]), read_times(found[2]) or ((None, None),)
    except Unreadable:
        return ()
    if any(typed.clock is not None for group in groups for typed in group):
        return ()
    periods = []
    for (first, *last), (start, end) in product((list(map(_day, g)) for g in groups), hours):
        ends = Moment(last[0] if last else None, end, daily=True)
        periods.append((Moment(first, start), ends if last or end is not None else None))
    return tuple(periods)


def _named_zone(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise Unreadable(Reason.UNKNOWN_ZONE()) from None


def _scan(text: str) -> list[list[_Typed]]:
    """Lists of one date, or of the two ends of a range."""
    groups: list[list[_Typed]] = [[]]
    position = 0
    while True:
        typed, position = _scan_one(text, position)
        groups[-1].append(typed)
        if text[position:] in ("", "."):
            _lend([typed for group in groups for typed in group])
            return groups
        interval = text[:4].isdigit() and _ISO_INTERVAL.match(text, position)
        if len(groups[-1]) == 1 and (link := _TO.match(text, position) or interval):
            position = link.end()
        elif link := AND.match(text, position):
            position = link.end()
            groups.append([])
        else:
            raise Unreadable(Reason.NOT_A_DATE())


def _scan_one(text: str, position: int) -> tuple[_Typed, int]:
    weekdays = None
    while not (found := _match_date(text, position)):
        word = _WORD.match(text, position)
        if not word or not (word[1] in _FILLERS or word[1] in _WEEKDAYS):
            raise Unreadable(Reason.NOT_A_DATE())
        if word[1] not in _FILLERS:
            weekdays = _WEEKDAYS[word[1]]
        position = word.end()
    named = found.groupdict()
    parts = {key: int(named[key]) for key in "ymd" if named.get(key)}
    if "name" in named:
        parts["m"] = _MONTHS[named["name"]]
    if len(named.get("y") or "") == 2:
        parts["y"] += 2000 if parts["y"] < 70 else 1900
    position = found.end()
    if text.startswith("t", position) and (basic := re.match(r"t(\d{4})(\d\d)?", text[position:])):
        clock = minutes(CLOCK.match(f"{basic[1][:2]}:{basic[1][2:]}"))  # type: ignore[arg-type]
        zone, position = _scan_zone(text, position + basic.end(), True)
        return _Typed(parts, weekdays, clock, None, zone), position
    lead = _BEFORE_CLOCK.match(text, position) if "y" in parts else None
    if not (lead and (start := CLOCK.match(text, lead.end()))):
        return _Typed(parts, weekdays, None, None, None), position
    zone, after = _scan_zone(text, start.end(), lead[0] == "t" or bool(start["seconds"]))
    until = None if zone else UNTIL.match(text, after)
    end = until and CLOCK.match(text, until.end())
    if end and not end[0].isdigit():
        zone, after = _scan_zone(text, end.end(), False)
        return _Typed(parts, weekdays, *hours_between(start, end), zone), after
    if start[0].isdigit():  # a bare number is the next date, not an hour
        return _Typed(parts, weekdays, None, None, None), position
    return _Typed(parts, weekdays, minutes(start), None, zone), after


def _match_date(text: str, position: int) -> re.Match[str] | None:
    for form in _FORMS:
        found = re.compile(form, re.ASCII).match(text, position)
        if found and found.groupdict().get("name", "may") in _MONTHS:
            return found
    return None


def _scan_zone(text: str, position: int, technical: bool) -> tuple[tzinfo | None, int]:
    """A minus starts an offset after ISO's T or after seconds; in "14:00-16:00" it does not."""
    found = _ZONE.match(text, position)
    if not found or not (found[1] or found[3]):
        return None, position
    name, _, sign, hours, rest = found.groups("")
    detached = found[0].startswith(" -") and int(hours) < 6
    if int(hours or 0) > 14 or (sign == "-" and not (name or technical or detached)):
        return None, position
    offset = timedelta(hours=int(hours or 0), minutes=int(rest or 0)) * (-1 if sign == "-" else 1)
    return timezone(offset + timedelta(hours=_ZONE_HOURS.get(name, 0))), found.end()


def _lend(dates: list[_Typed]) -> None:
    """Fill in the month and year that a list or a range gives only once."""
    for earlier, later in reversed(list(pairwise(dates))):
        if "m" not in later.parts and "m" in earlier.parts:  # "May 10-12, 2031"
            later.parts["m"] = earlier.parts["m"]
        if "y" not in earlier.parts and later.parts.keys() >= {"y", "m"}:
            month = earlier.parts.setdefault("m", later.parts["m"])
            earlier.parts["y"] = later.parts["y"] - (month > later.parts["m"])


def _day(typed: _Typed) -> date | None:
    if len(typed.parts) < 3:
        raise Unreadable(Reason.NOT_A_DATE())
    year, month, number = key = typed.parts["y"], typed.parts["m"], typed.parts["d"]
    if key in _NO_DAY:
        return None
    if key in _NEVER:
        raise Unreadable(Reason.PLACEHOLDER_DATE())
    if 12 < month <= 31 and number <= 12:
        raise Unreadable(Reason.MONTH_FIRST())
    try:
        day = date(year, month, number)
    except ValueError:
        raise Unreadable(Reason.NOT_A_DAY()) from None
    if not 1900 < year < 2200:
        raise Unreadable(Reason.IMPLAUSIBLE_YEAR())
    if typed.weekdays and day.isoweekday() not in typed.weekdays:
        raise Unreadable(Reason.WRONG_WEEKDAY())
    return day


def _localised(day: date, clock: int | None, typed_zone: tzinfo | None, zone: tzinfo) -> Moment:
    if clock is None:
        return Moment(day)
    when = datetime(day.year, day.month, day.day, tzinfo=typed_zone) + timedelta(minutes=clock)
    if typed_zone:
        when = when.astimezone(zone)
    return Moment(when.date(), when.hour * 60 + when.minute, when.fold, typed_zone)
