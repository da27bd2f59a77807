"""From phrases to opening hours: which times belong to which days, and which days are closed."""

from dataclasses import dataclass
from datetime import tzinfo

from msgspec import Struct

from ...model import Note, Reason, Unreadable
from .clocks import Slot, Times
from .days import TypedDay, TypedDays
from .phrases import Mark, Phrase
from .weekdays import EVERY_DAY, Weekdays

Slots = tuple[Slot, ...]
NO_TIMES: Slots = ((None, None),)
"""Open, at hours that are not given. A closed day has no slot at all."""


class NamedDay(Struct, frozen=True):
    """With no year, it is that day in any year."""

    year: int | None
    month: int
    number: int
    weekdays: frozenset[int]


class Dated(Struct, frozen=True):
    """Days that have hours of their own, or are closed."""

    first: NamedDay
    last: NamedDay
    slots: Slots


class Opening(Struct, frozen=True):
    usual: Slots | None = None
    """On any day that is not named."""
    week: tuple[Slots, ...] = ()
    """In place of `usual`, from Monday on."""
    dated: tuple[Dated, ...] = ()
    seasons: "tuple[Season, ...]" = ()
    """In place of all those. Outside them it is closed."""
    zone: tzinfo | None = None
    typed: str = ""
    says_more: bool = False
    flaw: Note | None = None
    """Why `typed` could not be read."""

    @property
    def plain(self) -> bool:
        """Whether it holds alike for every day."""
        return not (self.week or self.dated or self.seasons or self.flaw)


class Season(Struct, frozen=True):
    first: NamedDay
    last: NamedDay
    opening: Opening


@dataclass
class _Rule:
    days: Weekdays | TypedDays | None = None
    slots: Slots | None = None
    exception: bool = False
    """It follows "except", so it replaces what was said of its days."""


def opening_in(phrases: list[Phrase], typed: str, says_more: bool) -> Opening:
    rules = _Pairing(phrases).read()
    zone = next((one.zone for one in phrases if isinstance(one, Times) and one.zone), None)
    dated = tuple(
        one for rule in rules if isinstance(rule.days, TypedDays) for one in _dated(rule.days, rule)
    )
    weekly = [rule for rule in rules if not isinstance(rule.days, TypedDays)]
    week = _week(weekly) if weekly else []
    # Holidays may only add open days. Otherwise some weekday's hours would be wrong on them.
    for rule in weekly:
        on_holidays = isinstance(rule.days, Weekdays) and rule.days.holidays
        if on_holidays and set(week) - {()} != {NO_TIMES if rule.slots is None else rule.slots}:
            raise _unclear()
    says_more |= any(start is None and end for day in week for start, end in day)
    if len(set(week)) > 1:
        return Opening(None, tuple(week), dated, (), zone, typed, says_more)
    if week and not week[0]:
        raise _unclear()
    return Opening(week[0] if week else None, (), dated, (), zone, typed, says_more)


def _unclear() -> Unreadable:
    return Unreadable(Reason.HOURS_UNCLEAR())


class _Pairing:
    """Pairs days with the times, or the word "closed", before or after them."""

    def __init__(self, phrases: list[Phrase]) -> None:
        self._phrases, self._position = phrases, 0
        self._rules: list[_Rule] = []

    def read(self) -> list[_Rule]:
        while (phrase := self._next()) is not None:
            if isinstance(phrase, Times):
                self._times_first(phrase)
            elif isinstance(phrase, Weekdays | TypedDays):
                self._days_first(phrase)
            elif phrase in (Mark.CLOSED, Mark.EXCEPT):
                self._exception(phrase is Mark.EXCEPT)
        timed = any(rule.slots for rule in self._rules)
        if timed and any(rule.slots is None for rule in self._rules):
            raise _unclear()
        return self._rules

    def _peek(self, ahead: int = 0) -> Phrase | None:
        position = self._position + ahead
        return self._phrases[position] if position < len(self._phrases) else None

    def _next(self) -> Phrase | None:
        phrase = self._peek()
        self._position += 1
        return phrase

    def _past_pause(self) -> int:
        return int(self._peek() is Mark.PAUSE)

    def _is_said_of(self, ahead: int) -> bool:
        """Whether the days at that distance have times, or "closed", right after them."""
        following = self._peek(ahead + 1)
        closed_first = isinstance(self._peek(ahead + 2), Weekdays | TypedDays)
        if following is Mark.CLOSED:
            return not closed_first or self._is_said_of(ahead + 2)
        return isinstance(following, Times)

    def _days_first(self, days: Weekdays | TypedDays) -> None:
        ahead = self._past_pause()
        following = self._peek(ahead)
        narrowed = isinstance(following, Weekdays) and self._peek(ahead + 1) is not Mark.CLOSED
        if days == Weekdays(EVERY_DAY) and narrowed and not self._rules:
            return  # "tous les jours du mardi au dimanche"
        rule = _Rule(days)
        self._rules.append(rule)
        if isinstance(following, Times):
            rule.slots = following.slots
            self._position += ahead + 1
        elif self._is_said_of(-1):
            rule.slots = ()
            self._position += 1

    def _times_first(self, times: Times) -> None:
        ahead = self._past_pause()
        days = self._peek(ahead)
        waiting = [rule for rule in self._rules if rule.slots is None]
        if len(waiting) == 1:  # "tous les jours sauf le lundi, de 10h à 18h"
            waiting[0].slots = times.slots
        elif isinstance(days, Weekdays | TypedDays) and self._belongs_to_the_times(ahead):
            self._rules.append(_Rule(days, times.slots))
            self._position += ahead + 1
        elif any(rule.slots for rule in self._rules):
            raise _unclear()
        else:
            self._rules.append(_Rule(None, times.slots))

    def _belongs_to_the_times(self, ahead: int) -> bool:
        times_after_pause = self._peek(ahead + 1) is Mark.PAUSE and isinstance(
            self._peek(ahead + 2), Times
        )
        return not self._is_said_of(ahead) and not (ahead and times_after_pause)

    def _exception(self, may_have_times: bool) -> None:
        days = self._next()
        if not isinstance(days, Weekdays | TypedDays):
            raise _unclear()
        following = self._peek()
        has_its_times = any(rule.slots for rule in self._rules)
        if isinstance(following, Times) and has_its_times:
            if not may_have_times:
                if any(_meets(rule.days, days) for rule in self._rules):
                    raise _unclear()
                self._position += 1  # closed at some hours, on days that are not open at any
                return
            self._rules.append(_Rule(days, following.slots, exception=True))
            self._position += 1
            return
        if isinstance(following, Times) and not self._rules:
            raise _unclear()
        self._rules.append(_Rule(days, ()))
        # "fermé le lundi et le 1er mai"
        while self._past_pause() and isinstance(more := self._peek(1), TypedDays):
            if self._is_said_of(1):
                break
            self._rules.append(_Rule(more, ()))
            self._position += 2


def _meets(one: Weekdays | TypedDays | None, other: Weekdays | TypedDays) -> bool:
    """Whether they may have a day in common."""
    if isinstance(one, Weekdays) and isinstance(other, Weekdays):
        return bool(one.days & other.days)
    return True


def _week(rules: list[_Rule]) -> list[Slots]:
    """A later rule for some of an earlier one's days replaces or extends it."""
    week: list[Slots] = [()] * 7
    named_by: list[frozenset[int] | None] = [None] * 7
    for rule in [rule for rule in rules if rule.slots != ()] or [_Rule()]:
        days = rule.days.days if isinstance(rule.days, Weekdays) else EVERY_DAY
        for day in days:
            slots, earlier = rule.slots or NO_TIMES, named_by[day]
            if earlier is not None:
                slots = _together(week[day], slots, narrower=days < earlier, rule=rule)
            week[day], named_by[day] = slots, days
    for rule in rules:
        if rule.slots == () and isinstance(rule.days, Weekdays):
            for day in rule.days.days:
                week[day] = ()
    return week


def _together(old: Slots, new: Slots, narrower: bool, rule: _Rule) -> Slots:
    (old_start, _), (_, old_end) = old[0], old[-1]
    new_start, new_end = new[0]
    if new == old or rule.exception:
        return (*old[:-1], (old[-1][0], new_end)) if new_start is None else new
    if narrower and new_start is None and new_end and old_end:  # "Do bis 20 Uhr"
        return (*old[:-1], (old[-1][0], new_end))
    if new_start is None or old_start is None:
        raise _unclear()
    if narrower and new_start == old_end:  # "nocturne le jeudi de 18h à 22h"
        return (*old[:-1], (old[-1][0], new_end), *new[1:])
    if old_end and new_end and new_start >= old_end > old_start:
        # After a morning, it means as well. "Mo-Fr 9-17, Do 18-20" may mean instead.
        if narrower and old_end > 13 * 60:
            raise _unclear()
        return old + new
    # Starts alone are not replaced: "Mon-Sat 7.30pm, Sat 2.30pm" may add a matinee.
    if (
        narrower
        and old_end is not None
        and new_end is not None
        and not new_start < new_end <= old_start
    ):
        return new
    raise _unclear()


def _dated(days: TypedDays, rule: _Rule) -> list[Dated]:
    if days.open_ended or rule.slots is None:
        raise _unclear()
    found = []
    for span in days.spans:
        if span.first.clock:
            raise _unclear()
        found.append(Dated(named(span.first), named(span.last or span.first), rule.slots))
    return found


def named(day: TypedDay) -> NamedDay:
    return NamedDay(day.year, day.month or 0, day.number, day.weekdays)
