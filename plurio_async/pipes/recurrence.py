"""Recurrence rules (RFC 5545), expanded on the wall clock so that 19:00 stays 19:00.

A calendar's reader may add to the standard lines. A VTIMEZONE at the end is the zone in which the
series repeats. X-BEFORE ends it. X-ORIGIN and X-SINCE make the row a later part of a series that
starts at the origin: the date X-SINCE has moved to the row's start, and all after it move as far.
"""

import heapq
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from io import StringIO
from itertools import chain, islice, takewhile
from typing import NamedTuple, cast
from zoneinfo import ZoneInfo

from dateutil.rrule import rrulestr
from dateutil.tz import tzical

from ..model import DAY, MOST_DATES, LeftOut, Occurrence, Reason, Unreadable
from ..model.values import Value, as_text, excerpt, several
from .dates import Moment, read_dates
from .rules import Reading

_MOST_RULES = 10
_MOST_STEPS = 100_000
_LINE = re.compile(
    r"(RRULE|EXRULE|RDATE|EXDATE|DTSTART|X-ORIGIN|X-SINCE|X-BEFORE)((?:;[^:]*)?):(.*)", re.I
)
_PART = re.compile(r"FREQ=(DAILY|WEEKLY|MONTHLY|YEARLY)|(COUNT|INTERVAL)=[1-9]\d*|(BY\w+|WKST)=.+")
_FOR_EVER = re.compile(r"UNTIL=(2[1-9]|[3-9]\d)\d{6}(T\d+Z?)?")


class _Repetition(NamedTuple):
    rule: str
    """Without its UNTIL."""
    until: datetime | None

    def cut(self, steps: Iterable[datetime]) -> Iterator[datetime]:
        return takewhile((self.until or datetime.max).__ge__, steps)

    def steps(self, origin: datetime) -> Iterator[datetime]:
        return self.cut(_steps(self.rule, origin))


@dataclass
class Recurrence:
    """All its times are on the wall clock of `home`."""

    home: tzinfo
    rules: list[_Repetition] = field(default_factory=list)
    excluding_rules: list[_Repetition] = field(default_factory=list)
    added: list[Moment] = field(default_factory=list)
    excluded: set[tuple[date | None, int | None]] = field(default_factory=set)
    origin: datetime | None = None
    since: datetime | None = None
    before: datetime | None = None

    def instances(self, start: datetime) -> Iterator[datetime]:
        """In order, unmoved, and perhaps without end. The start counts, even off its rule."""
        origin = self.origin or start
        ruled = (rule.cut(chain([origin], _steps(rule.rule, origin))) for rule in self.rules)
        return self.kept(heapq.merge(*ruled, self.listed(origin)), origin)

    def listed(self, origin: datetime) -> list[datetime]:
        """The dates that no rule gives."""
        added = [_wall(moment, origin.time()) for moment in self.added]
        return sorted(added if self.rules else [origin, *added])

    def kept(self, steps: Iterable[datetime], origin: datetime) -> Iterator[datetime]:
        """Those of the steps, which come in order, that nothing excludes."""
        barred = heapq.merge(*(rule.steps(origin) for rule in self.excluding_rules))
        next_barred = datetime.min
        for step in takewhile((self.before or datetime.max).__gt__, steps):
            while next_barred < step:
                next_barred = next(barred, datetime.max)
            day, minute = step.date(), step.hour * 60 + step.minute
            excluded = step == next_barred or self.excluded & {(day, None), (day, minute)}
            if not excluded and step >= (self.since or step):
                yield step


def repeat(
    firsts: list[Occurrence], value: Value, zone: tzinfo | None, reading: Reading
) -> list[Occurrence]:
    """`zone` is the one the start was given in. Only a named one has clock changes of its own."""
    has_own_clock = isinstance(zone, ZoneInfo) and firsts[0].start is not None
    home = zone if zone and has_own_clock else reading.rules.zone
    try:
        recurrence = read_recurrence("\n".join(map(as_text, several(value))), home)
        found: list[Occurrence] = []
        for first in firsts:
            found += _series(first, recurrence, reading)
            if len(found) > MOST_DATES:
                raise Unreadable(Reason.TOO_MANY_DATES(limit=MOST_DATES))
        if not found:
            raise Unreadable(Reason.NO_DATES())
    except Unreadable as error:
        raise LeftOut(Reason.RULE_UNREADABLE(value=excerpt(value), why=error.why)) from None
    return found


@lru_cache(64)
def defined_zone(definition: str) -> tzinfo:
    """The zone of a VTIMEZONE. Its rules must be yearly, or each look at it could take hours."""
    rules = (line for line in definition.upper().splitlines() if "RULE" in line)
    try:
        if not all("FREQ=" in rule and all(map(_is_yearly, rule[6:].split(";"))) for rule in rules):
            raise ValueError
        zone = cast(tzinfo, tzical(StringIO(definition)).get())
        zone.utcoffset(datetime(1000, 1, 1))  # fails for one that has no standard time
    except (ValueError, TypeError, IndexError):
        raise Unreadable(Reason.UNKNOWN_ZONE()) from None
    return zone


def _is_yearly(part: str) -> bool:
    return part == "FREQ=YEARLY" or not part.startswith(("FREQ", "BYHOUR", "BYMINUTE", "BYSECOND"))


def read_recurrence(text: str, home: tzinfo) -> Recurrence:
    """Dates that name no zone are in that of the series: the text's own, or else `home`."""
    lines, begin, definition = text.partition("BEGIN:VTIMEZONE")
    recurrence = Recurrence(defined_zone(begin + definition) if begin else home)
    for line in filter(None, map(str.strip, lines.splitlines())):
        found = _LINE.fullmatch(line)
        name, parameters, value = found.groups() if found else ("RRULE", "", line)
        _add(recurrence, name.upper(), parameters, value)
    if len(recurrence.rules) + len(recurrence.excluding_rules) > _MOST_RULES:
        raise Unreadable(Reason.TOO_MANY_RULES(limit=_MOST_RULES))
    return recurrence


def _add(recurrence: Recurrence, name: str, parameters: str, value: str) -> None:
    if name in ("RRULE", "EXRULE"):
        rules = recurrence.rules if name == "RRULE" else recurrence.excluding_rules
        rules.append(_rule(value, recurrence.home))
        return
    tzid = re.search(r'TZID="?([^;"]+)', parameters, re.I)
    # Typed dates may hold commas of their own: "January 7, 2031".
    values = value.split(",") if re.match(r"\d{8}|\d{4}-", value) else [value]
    texts = (f"{one}[{tzid[1]}]" if tzid else one for one in values)
    for moment in (moment for text in texts for moment in _moments(text, recurrence.home)):
        if name == "RDATE":
            recurrence.added.append(moment)
        elif name == "EXDATE":
            recurrence.excluded.add((moment.day, moment.clock))
        elif name == "X-ORIGIN":
            recurrence.origin = _wall(moment, time())
        elif name == "X-SINCE":
            recurrence.since = _wall(moment, time())
        elif name == "X-BEFORE":
            recurrence.before = _wall(moment, time())


def _moments(text: str, home: tzinfo) -> list[Moment]:
    return [start for start, _ in read_dates(text, home) if start.day]


def _wall(moment: Moment, usual: time) -> datetime:
    """`usual` is the time of a day that is given without one."""
    assert moment.day
    clock = usual if moment.clock is None else time(*divmod(moment.clock, 60))
    return datetime.combine(moment.day, clock)


def _rule(text: str, home: tzinfo) -> _Repetition:
    parts, until = [], None
    for part in filter(None, map(str.strip, text.upper().split(";"))):
        if part.startswith("UNTIL="):
            limits = [] if _FOR_EVER.fullmatch(part) else _moments(part[6:], home)
            until = _wall(limits[0], time.max) if limits else None
        elif len(part) < 2000 and _PART.fullmatch(part := part.replace(" ", "")):
            parts.append(part)
        else:
            raise Unreadable(Reason.UNSUPPORTED_RULE())
    return _Repetition(";".join(parts), until)


def _steps(rule: str, start: datetime) -> Iterator[datetime]:
    # dateutil searches up to the year 9999 for a date that never comes, such as 30 February.
    # The calendar repeats every 400 years, so starting near the end keeps that search short.
    shift = (9900 - start.year) // 400 * 400
    weekday = start.strftime("%w")
    rule = re.sub(  # "BYDAY=2" is the second such weekday as the start's
        r"(?<=BYDAY=)[+-]?\d(?=;|$)", r"\g<0>" + "SUMOTUWETHFRSA"[int(weekday) * 2 :][:2], rule
    )
    try:
        for count, step in enumerate(rrulestr(rule, dtstart=start.replace(start.year + shift))):
            if count > _MOST_STEPS:
                break
            yield step.replace(step.year - shift)
    except (ValueError, TypeError, IndexError, OverflowError):
        raise Unreadable(Reason.NOT_A_RULE()) from None


def _series(first: Occurrence, recurrence: Recurrence, reading: Reading) -> Iterator[Occurrence]:
    zone, home = reading.rules.zone, recurrence.home
    begins = first.starts_at(zone) or datetime.combine(first.first, time(), home)
    start = begins.astimezone(home).replace(tzinfo=None)
    origin, shift = recurrence.origin or start, start - (recurrence.since or start)

    def placed(steps: Iterable[datetime]) -> Iterator[datetime]:
        for step in recurrence.kept(steps, origin):
            yield (step + shift).replace(tzinfo=home).astimezone(zone)

    starts = list(placed(recurrence.listed(origin)))
    for rule in recurrence.rules:
        pair = list(islice(_steps(rule.rule, origin), 2))
        if pair and pair[0] != origin and begins not in starts and any(placed([origin])):
            reading.notes.append(Reason.START_OFF_THE_RULE(day=str(first.first)))
        typed = reading.rules.dialect.end_may_close_a_series
        if typed and pair[1:] and first.last - first.first >= max(pair[1] - pair[0], DAY):
            # Occurrences would overlap, so the end date closes the series, not its first date.
            rule = rule._replace(until=rule.until or datetime.combine(first.last, time.max))
            first = Occurrence(first.first, first.first, first.start, first.end)
        steps = placed(rule.steps(origin))
        if not (rule.until or "COUNT=" in rule.rule or recurrence.before):
            steps = _to_the_horizon(steps, first, reading)
        starts += islice(steps, MOST_DATES + 1)
    return (_moved(first, one) for one in starts)


def _to_the_horizon(
    steps: Iterator[datetime], first: Occurrence, reading: Reading
) -> Iterator[datetime]:
    """A rule with no end gives the dates from today to the horizon, and at least the next one."""
    today = reading.today()
    horizon = max(today, first.first) + timedelta(reading.rules.horizon_days)
    length = first.last - first.first + DAY * first.overnight
    to_come = False
    for step in steps:
        if step.date() > horizon and to_come:
            return
        if step.date() + length >= today:
            to_come = step.date() > today
            yield step


def _moved(first: Occurrence, start: datetime) -> Occurrence:
    day = start.date()
    if first.start in (None, start.time()):
        return Occurrence(
            day, day + (first.last - first.first), first.start, first.end, first.unbroken
        )
    # Another zone's clocks have changed and ours have not, so the end moves with the start.
    begins, ends = first.starts_at(start.tzinfo), first.ends_at(start.tzinfo)  # type: ignore[arg-type]
    if not (begins and ends):
        return Occurrence(day, day + (first.last - first.first), start.time(), None, first.unbroken)
    end = start + (ends - begins)
    last = day if end - start < DAY else end.date()
    return Occurrence(day, last, start.time(), end.time(), last > day)
