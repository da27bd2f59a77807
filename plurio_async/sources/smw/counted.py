"""A series that a template has made, of which the API gives only the dates that the wiki counted.

The wiki gives each date the first one's end and its misreading, and stops after 100 steps, or after
500 if there is an end. So the dates are turned back into the call that gave them.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import islice
from math import gcd

from ..wikipages.facts import Values
from ..wikipages.recurring import Rhythm
from .explaining import Explained, Explainer, Shape
from .subjects import WikiPage
from .typed import Typed, likeness

_STEPS_WITHOUT_AN_END, _MOST_STEPS = 100, 500
_EXCLUDES = re.compile("(?i)exclu|except")
_LIMIT = re.compile(r"(?i)limit\w*\s*=\s*\d")


class CountedSeries:
    def __init__(self, dates: Sequence[Explained], page: WikiPage, explainer: Explainer) -> None:
        """Each of the dates has a day, and at least one was not typed."""
        self._dates = sorted(dates, key=lambda one: one.stored.text)
        self._page, self._explainer = page, explainer
        first = self._dates[0].stored.text
        self._start, self._shape = self._typed_start() or (first, self._shape_of(first))

    def call(self) -> Values:
        """As the arguments of `#set_recurring_event`."""
        first = self._shape.parts.day or self._dates[0].stored.day
        assert first
        days = {day for one in self._dates if (day := _day_behind(self._shape, one))}
        at_other_times = [
            one.typed.text if one.typed else one.stored.text
            for one in self._dates
            if not _day_behind(self._shape, one)
        ]
        call: Values = {"limit": ["0"]}
        counted, struck = [first], [one.text for one in self._page.typed.dates if _excludes(one)]
        if uncut := self._without_the_cut(first, days):
            call, counted = uncut
        return call | {
            "start": [self._start],
            "include": at_other_times + sorted(map(str, days.difference(counted))),
            "exclude": struck + [str(day) for day in counted if day not in days],
        }

    def _shape_of(self, text: str) -> Shape:
        return self._explainer.shape(text, self._explainer.dates.site.month_first)

    def _typed_start(self) -> tuple[str, Shape] | None:
        """It may be excluded, and so not be among the dates."""
        computed = next(one for one in self._dates if not one.typed)
        explaining = [one.typed for one in self._dates]
        ranked = {}
        for typed in (*self._page.typed.dates, *self._page.typed.joined()):
            rank = likeness(typed.name, "start", "start")
            shapes = (self._shape_of(typed.text), self._explainer.as_local_time(typed.text))
            for shape in filter(None, shapes):
                own, later = shape.parts.day, _day_behind(shape, computed)
                if own and later and own < later and (rank > 0 or typed in explaining):
                    ranked[-rank, own] = typed.text, shape
        return ranked[min(ranked)] if ranked else None

    def _typed_after(self, day: date) -> list[Typed]:
        dates = self._page.typed.dates
        return [one for one in dates if (self._shape_of(one.text).parts.day or day) > day]

    def _without_the_cut(self, first: date, days: set[date]) -> tuple[Values, list[date]] | None:
        """The rhythm and its days, if the dates stop exactly where the wiki stops counting."""
        typed = {self._shape_of(one.text).parts.day for one in self._page.typed.dates}
        computed = days - typed
        if len(computed) < _STEPS_WITHOUT_AN_END // 2 or _LIMIT.search(self._page.text):
            return None
        ends = [one.text for one in self._typed_after(max(computed)) if not _excludes(one)]
        steps = _MOST_STEPS if ends else _STEPS_WITHOUT_AN_END
        for rhythm in _rhythms(first, computed):
            counted = list(islice(rhythm.days(first), steps + 1))
            after = (day for day in counted if day > max(computed))
            if computed.issubset(counted) and typed.issuperset(after):
                call = {"unit": [rhythm.unit], "period": [rhythm.period], "end": ends[:1]}
                return call | {"week number": [str(rhythm.week or "")]}, counted
        return None


def _excludes(typed: Typed) -> bool:
    return bool(_EXCLUDES.search(typed.name))


def _day_behind(shape: Shape, one: Explained) -> date | None:
    if shape.parts.clock is None or (shape.parts.offset or 0) % 30:
        return one.stored.day if one.stored.clock is None else None
    # Only the first date shows the zone that it was typed in.
    return shape.day_behind(one.stored._replace(zone=""))


def _rhythms(first: date, days: set[date]) -> Iterator[Rhythm]:
    months = gcd(*((day.year - first.year) * 12 + day.month - first.month for day in days))
    if months:
        for week in (None, min((first.day + 6) // 7, 4), -1):
            yield Rhythm("month", str(months), week)
    yield Rhythm("day", str(gcd(*((day - first).days for day in days))))
