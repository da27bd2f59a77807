"""Recurrence rules (RFC 5545), expanded on the wall clock so that 19:00 stays 19:00."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta, tzinfo
from itertools import islice
from zoneinfo import ZoneInfo

from dateutil.rrule import rrulestr

from ..model import DAY, LeftOut, Occurrence, Reason, Unreadable
from ..model.values import Value, as_text, excerpt, several
from .dates import Moment, read_dates
from .rules import Reading

MOST_DATES = 10_000
_MOST_RULES = 10
_MOST_STEPS = 100_000
_LINE = re.compile(r"(RRULE|RDATE|EXDATE|DTSTART)((?:;[^:]*)?):(.*)", re.I)
_PART = re.compile(r"FREQ=(DAILY|WEEKLY|MONTHLY|YEARLY)|(COUNT|INTERVAL)=[1-9]\d*|(BY\w+|WKST)=.+")


@dataclass
class _Recurrence:
    rules: list[tuple[str, Moment | None]] = field(default_factory=list)
    """Each rule without its UNTIL, and that limit."""
    added: list[Moment] = field(default_factory=list)
    excluded: set[tuple[date | None, int | None]] = field(default_factory=set)


def repeat(
    firsts: list[Occurrence], value: Value, zone: tzinfo | None, reading: Reading
) -> list[Occurrence]:
    """`zone` is the one the start was given in. Only a named one has clock changes of its own."""
    try:
        recurrence = _read("\n".join(map(as_text, several(value))), reading.rules.zone)
        home = zone if isinstance(zone, ZoneInfo) else reading.rules.zone
        found: list[Occurrence] = []
        for first in firsts:
            found += _series(first, recurrence, home, reading)
            if len(found) > MOST_DATES:
                raise Unreadable(Reason.TOO_MANY_DATES(limit=MOST_DATES))
        if not found:
            raise Unreadable(Reason.NO_DATES())
    except Unreadable as error:
        raise LeftOut(Reason.RULE_UNREADABLE(value=excerpt(value), why=error.why)) from None
    return found


def _read(text: str, zone: tzinfo) -> _Recurrence:
    recurrence = _Recurrence()
    for line in filter(None, map(str.strip, text.splitlines())):
        found = _LINE.fullmatch(line)
        name, parameters, value = found.groups() if found else ("RRULE", "", line)
        if name.upper() == "RRULE":
            recurrence.rules.append(_rule(value, zone))
            continue
        tzid = re.search(r'TZID="?([^;"]+)', parameters, re.I)
        # Typed dates may hold commas of their own: "January 7, 2031".
        values = value.split(",") if re.match(r"\d{8}|\d{4}-", value) else [value]
        periods = (read_dates(f"{v}[{tzid[1]}]" if tzid else v, zone) for v in values)
        moments = [start for period in periods for start, _ in period if start.day]
        if name.upper() == "RDATE":
            recurrence.added += moments
        elif name.upper() == "EXDATE":
            recurrence.excluded.update(moment[:2] for moment in moments)
    if len(recurrence.rules) > _MOST_RULES:
        raise Unreadable(Reason.TOO_MANY_RULES(limit=_MOST_RULES))
    return recurrence


def _rule(text: str, zone: tzinfo) -> tuple[str, Moment | None]:
    parts, until = [], None
    for part in filter(None, map(str.strip, text.upper().split(";"))):
        if part.startswith("UNTIL="):
            until = read_dates(part[6:], zone)[0][0]
        elif len(part) < 2000 and _PART.fullmatch(part := part.replace(" ", "")):
            parts.append(part)
        else:
            raise Unreadable(Reason.UNSUPPORTED_RULE())
    return ";".join(parts), until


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


def _series(
    first: Occurrence, recurrence: _Recurrence, home: tzinfo, reading: Reading
) -> Iterator[Occurrence]:
    zone = reading.rules.zone
    begins = first.starts_at(zone)
    if begins is None:
        begins, home = datetime.combine(first.first, time(), zone), zone
    origin = begins.astimezone(home).replace(tzinfo=None)
    starts = [] if recurrence.rules else [begins]
    for rule, until in recurrence.rules:
        pair = list(islice(_steps(rule, origin), 2))
        if pair and pair[0] != origin:
            reading.notes.append(Reason.START_OFF_THE_RULE(day=str(first.first)))
        typed = reading.rules.dialect.end_may_close_a_series
        if typed and pair[1:] and first.last - first.first >= max(pair[1] - pair[0], DAY):
            # Occurrences would overlap, so the end date closes the series, not its first date.
            until = until or Moment(first.last)
            first = Occurrence(first.first, first.first, first.start, first.end)
        steps = (step.replace(tzinfo=home).astimezone(zone) for step in _steps(rule, origin))
        starts += islice(_within(steps, until, "COUNT=" in rule, first, reading), MOST_DATES + 1)
    for added in recurrence.added:
        clock = begins.time() if added.clock is None else time(*divmod(added.clock, 60))
        starts.append(datetime.combine(added.day or first.first, clock, zone))
    for start in starts:
        day, minute = start.date(), start.hour * 60 + start.minute
        if not recurrence.excluded & {(day, None), (day, minute)}:
            yield _moved(first, start)


def _within(
    steps: Iterator[datetime],
    until: Moment | None,
    counted: bool,
    first: Occurrence,
    reading: Reading,
) -> Iterator[datetime]:
    """A rule with no end gives the dates from today to the horizon, and at least the next one."""
    if until and until.day:
        limit = (until.day, 1440 if until.clock is None else until.clock)
        for step in steps:
            if (step.date(), step.hour * 60 + step.minute) > limit:
                return
            yield step
    elif counted:
        yield from steps
    else:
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
