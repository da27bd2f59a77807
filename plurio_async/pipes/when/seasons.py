"""Hours that hold for a part of the year: "April to October: Tue–Sun 10–18"."""

from typing import TypeGuard

from ...model import Reason, Unreadable
from .clocks import Times
from .days import TypedDays
from .opening import Opening, Season, named, opening_in
from .phrases import Mark, Phrase
from .weekdays import Weekdays


def seasonal_opening(phrases: list[Phrase], typed: str, says_more: bool) -> Opening:
    """Each season comes before its hours, or each comes after them."""
    while phrases and phrases[-1] is Mark.PAUSE:
        phrases = phrases[:-1]
    cuts = [position for position in range(len(phrases)) if _opens_a_season(phrases, position)]
    if not cuts:
        return opening_in(phrases, typed, says_more)
    if not cuts[1:]:
        sections = [phrases[: cuts[0]] + phrases[cuts[0] + 1 :]]
        # In the middle, it may only begin a second set of hours.
        if 0 < cuts[0] < len(phrases) - 1 and not all(map(_names_days, phrases[: cuts[0]])):
            raise Unreadable(Reason.HOURS_UNCLEAR())
    elif cuts[0] == 0:
        ends = [*cuts[1:], len(phrases)]
        sections = [phrases[cut + 1 : end] for cut, end in zip(cuts, ends, strict=True)]
    elif cuts[-1] == len(phrases) - 1:
        starts = [0, *(cut + 1 for cut in cuts[:-1])]
        sections = [phrases[start:cut] for start, cut in zip(starts, cuts, strict=True)]
    else:
        raise Unreadable(Reason.HOURS_UNCLEAR())
    seasons: list[Season] = []
    for cut, section in zip(cuts, sections, strict=True):
        days, opening = phrases[cut], opening_in(section, typed, says_more)
        timed = any(isinstance(phrase, Times) for phrase in section)
        if not (opening.week or opening.usual) or opening.zone or (cuts[1:] and not timed):
            raise Unreadable(Reason.HOURS_UNCLEAR())
        assert _is_long(days)
        seasons += (Season(named(s.first), named(s.last or s.first), opening) for s in days.spans)
    _refuse_borrowed_weekdays(sections)
    return Opening(seasons=tuple(seasons), typed=typed, says_more=says_more)


def _is_long(phrase: Phrase) -> TypeGuard[TypedDays]:
    """Whether each of its spans reaches beyond a month, or is a whole one."""
    return isinstance(phrase, TypedDays) and all(
        span.last
        and (span.last.month != span.first.month or span.last.number - span.first.number > 26)
        for span in phrase.spans
    )


def _opens_a_season(phrases: list[Phrase], position: int) -> bool:
    before, after = phrases[position - 1 : position], phrases[position + 1 : position + 2]
    closed = before in ([Mark.CLOSED], [Mark.EXCEPT]) or after == [Mark.CLOSED]
    return _is_long(phrases[position]) and not closed


def _names_days(phrase: Phrase) -> bool:
    return isinstance(phrase, Weekdays) or phrase is Mark.PAUSE


def _refuse_borrowed_weekdays(sections: list[list[Phrase]]) -> None:
    """If only some seasons name weekdays, the others may mean the same ones."""
    naming = {any(isinstance(phrase, Weekdays) for phrase in section) for section in sections}
    if len(naming) > 1:
        raise Unreadable(Reason.HOURS_UNCLEAR())
