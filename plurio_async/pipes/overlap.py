"""Taking some days out of other dates, as a row that cancels one Wednesday of a class does."""

from collections.abc import Iterable, Sequence
from datetime import date, time
from typing import NamedTuple

from msgspec.structs import replace

from ..model import Hours, Occurrence
from .weekly import simplest


class Overlap(NamedTuple):
    inside: list[Occurrence]
    outside: list[Occurrence]


class NamedDates:
    """What some dates name. A day with no time names all that starts on it."""

    def __init__(self, dates: Iterable[Occurrence]) -> None:
        self._starts: dict[date, set[time | None]] = {}
        for session in (session for one in dates for session in one.sessions()):
            for day in [session.first] if session.unbroken else session.days():
                self._starts.setdefault(day, set()).add(session.start)

    def _names(self, session: Occurrence) -> bool:
        starts = self._starts.get(session.first, set())
        return bool(starts) and (
            session.start is None or not starts.isdisjoint((None, session.start))
        )

    def overlap(self, dates: Sequence[Occurrence]) -> Overlap:
        """The parts of these dates that it names, and the rest. A period stays one period."""
        found = Overlap([], [])
        for one in dates:
            if one.first == one.last or one.unbroken:
                (found.inside if self._names(one) else found.outside).append(one)
            else:
                self._part(one, found)
        return found

    def _part(self, period: Occurrence, found: Overlap) -> None:
        week = period.week or ((Hours(period.start, period.end),),) * 7
        weekly = replace(period, start=None, end=None, week=week)
        sessions = list(weekly.sessions())
        named = [session for session in sessions if self._names(session)]
        if len(named) in (0, len(sessions)):
            (found.inside if named else found.outside).append(period)
            return
        days = {session.first for session in named}
        found.inside.extend(named)
        found.outside.extend(s for s in sessions if s.first in days and not self._names(s))
        found.outside.extend(simplest(replace(weekly, closed=(*period.closed, *days))))
