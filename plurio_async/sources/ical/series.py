"""The entries that share a UID: a series, and the changes to its dates."""

from collections.abc import Iterator
from datetime import date, datetime
from typing import NamedTuple

from ...model import Reason, Unreadable
from ...pipes.status import unmarked
from .clock import Clock, Timing, zone_of
from .content import Properties, is_cancelled, text_of
from .pattern import Pattern, is_among, moment

_REPEATING = {"RRULE", "RDATE"}
_NOT_INHERITED = {"DTSTART", "DTEND", "DURATION", "RECURRENCE-ID", "EXDATE", "EXRULE", *_REPEATING}


class Showing(NamedTuple):
    """What becomes one row."""

    id: str
    event: Properties
    timing: Timing
    recurrence: str | None = None


class _Override(NamedTuple):
    """An entry with a RECURRENCE-ID."""

    replaces: date
    event: Properties


def showings(uid: str, entries: list[Properties], clock: Clock) -> Iterator[Showing]:
    """There are none if every date has been deleted."""
    masters = [entry for entry in entries if "RECURRENCE-ID" not in entry]
    # An invitation to the rest of a series comes without that series.
    masters = masters or [one for one in entries if _range(one) and _REPEATING & one.keys()]
    changes = [one for one in entries if "RECURRENCE-ID" in one and one not in masters]
    for position, master in enumerate(_newest(masters)):
        if changes or not master.keys().isdisjoint({"EXDATE", *_REPEATING}):
            series = _Series(uid, master, changes, clock)
            yield from series.parts()
            if position == 0:
                yield from series.single_dates()
        else:
            yield Showing(uid, master, clock.timing(master))
    if not masters:
        by_date: dict[str, list[Properties]] = {}
        for change in changes:
            by_date.setdefault(text_of(change, "RECURRENCE-ID"), []).append(change)
        for change in (one for versions in by_date.values() for one in _newest(versions)):
            yield Showing(uid, change, clock.timing({"DTSTART": change["RECURRENCE-ID"]} | change))


class _Series:
    def __init__(
        self, uid: str, master: Properties, changes: list[Properties], clock: Clock
    ) -> None:
        self._clock = clock
        self._first = Showing(uid, master, clock.timing(master))
        self._pattern = Pattern(master, self._first.timing.start, clock)
        in_force = self._in_force(changes)
        self._singles = [change for change in in_force if not _range(change.event)]
        self._replaced = {change.replaces for change in self._singles}
        self._onwards = [change for change in in_force if _range(change.event)]
        self._parts = [self._first]
        for change in self._onwards:
            self._parts.append(self._changed(self._parts[-1], change))

    def _in_force(self, entries: list[Properties]) -> list[_Override]:
        """By date. A change lapses if the series, in a later revision, no longer has its date."""
        pattern, revision = self._pattern, _sequence(self._first.event)
        by_date: dict[date, list[Properties]] = {}
        for entry in entries:
            when = pattern.date_named(entry, *entry["RECURRENCE-ID"][0])
            by_date.setdefault(when, []).append(entry)
        changes = [
            _Override(when, entry)
            for when in sorted(by_date, key=moment)
            for entry in _newest(by_date[when])
            if _sequence(entry) > revision or not is_among(when, pattern.deleted)
        ]
        standing = pattern.among([c.replaces for c in changes if _sequence(c.event) < revision])
        return [c for c in changes if _sequence(c.event) >= revision or c.replaces in standing]

    def parts(self) -> Iterator[Showing]:
        """The series up to the first change to all following dates, then from each such change."""
        ends = [[f"X-BEFORE:{change.replaces.isoformat()}"] for change in self._onwards]
        for part, change, limits in zip(
            self._parts, [None, *self._onwards], [*ends, []], strict=True
        ):
            pattern = self._pattern
            if change:
                part = self._on_the_series_clock(part, change)
                if self._has_own_rule(change.event):
                    pattern = Pattern(change.event, part.timing.start, self._clock)
                else:
                    origin, since = pattern.origin.isoformat(), self._slot(change).isoformat()
                    limits = [f"X-ORIGIN:{origin}", f"X-SINCE:{since}", *limits]
            yield from self._repeated(part, pattern, limits, is_changed=bool(change))

    def _repeated(
        self, part: Showing, pattern: Pattern, limits: list[str], is_changed: bool
    ) -> Iterator[Showing]:
        gone = self._replaced | pattern.deleted
        for when, timing in pattern.periods.items():
            if self._onwards:
                raise Unreadable(Reason.CALENDAR_RANGE())
            if not is_among(when, gone):
                yield part._replace(timing=timing)
        if text := pattern.text([*self._replaced, *pattern.periods], limits):
            if not pattern.is_empty(text):
                yield part._replace(recurrence=text)
        elif is_changed or not (limits or is_among(pattern.origin, gone)):
            yield part

    def single_dates(self) -> Iterator[Showing]:
        for change in self._singles:
            earlier = sum(moment(c.replaces) <= moment(change.replaces) for c in self._onwards)
            yield self._changed(self._parts[earlier], change)

    def _changed(self, part: Showing, change: _Override) -> Showing:
        event = _inheriting(change.event, part.event)
        own_id = f"{self._first.id}~{text_of(change.event, 'RECURRENCE-ID')}"
        key = own_id if _has_another_title(event, part.event) else part.id
        if "DTSTART" in event:
            return Showing(key, event, self._clock.timing(event, self._pattern.start))
        return Showing(key, event, self._unmoved(part, change))

    def _slot(self, change: _Override) -> datetime:
        """When the date that it replaces starts."""
        if isinstance(change.replaces, datetime):
            return change.replaces
        return datetime.combine(change.replaces, self._pattern.origin.time())

    def _unmoved(self, part: Showing, change: _Override) -> Timing:
        """For a change that gives no start: the dates that the series would have had."""
        position = self._parts.index(part)
        since = self._slot(self._onwards[position - 1]) if position else self._pattern.origin
        distance = self._slot(change) - since
        start, end, _ = part.timing
        return Timing(start + distance, end and end + distance)

    def _on_the_series_clock(self, part: Showing, change: _Override) -> Showing:
        start, first = part.timing.start, self._pattern.start
        if _range(change.event) != "THISANDFUTURE" or type(start) is not type(first):
            raise Unreadable(Reason.CALENDAR_RANGE())
        if isinstance(start, datetime):
            start = self._clock.wall(start, first).replace(tzinfo=zone_of(first))
        return part._replace(timing=part.timing._replace(start=start))

    def _has_own_rule(self, change: Properties) -> bool:
        master = self._first.event
        return any(change[name] != master.get(name) for name in _REPEATING & change.keys())


def _has_another_title(change: Properties, series: Properties) -> bool:
    """Such a date is an event of its own."""
    return unmarked(text_of(change, "SUMMARY")) != unmarked(text_of(series, "SUMMARY"))


def _inheriting(change: Properties, series: Properties) -> Properties:
    """A change, with what it leaves unsaid taken from its series."""
    inherited = {name: series[name] for name in series.keys() - _NOT_INHERITED}
    if "LOCATION" in change and text_of(change, "LOCATION") != text_of(series, "LOCATION"):
        inherited.pop("GEO", None)
    if "DTSTART" in change:
        inherited.pop("X-MICROSOFT-CDO-ALLDAYEVENT", None)
    event = inherited | change
    event["CLASS"] = [*series.get("CLASS", ()), *change.get("CLASS", ())]
    if is_cancelled(series) and _sequence(change) <= _sequence(series):
        event["STATUS"] = series["STATUS"]
    return event


def _range(entry: Properties) -> str:
    return entry["RECURRENCE-ID"][0][0].get("RANGE", "").upper() if "RECURRENCE-ID" in entry else ""


def _sequence(entry: Properties) -> int:
    number = text_of(entry, "SEQUENCE")
    return int(number[:15]) if number.isdecimal() else 0


def _newest(versions: list[Properties]) -> list[Properties]:
    """Of several revisions of one date or series, those with the highest SEQUENCE."""
    if len(versions) < 2:
        return versions
    highest = max(map(_sequence, versions))
    newest = [one for one in versions if _sequence(one) == highest]
    # Entries of one revision may be different dates, but a cancellation wins over its twin.
    called_off = {text_of(one, "DTSTART") for one in newest if is_cancelled(one)}
    return [one for one in newest if is_cancelled(one) or text_of(one, "DTSTART") not in called_off]
