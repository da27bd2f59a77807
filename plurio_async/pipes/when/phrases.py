"""A text that says when, as a row of phrases: days, weekdays, times, and the marks between them."""

from enum import Enum, auto

from ...model import Reason, Unreadable
from ...model.values import excerpt
from .clocks import Times, read_times
from .cursor import MONTHS, WhenCursor
from .days import TypedDays, lend_years, read_days, read_months
from .weekdays import Weekdays, names_weekdays, read_weekdays


class Mark(Enum):
    """Each has the role of its name in the vocabulary."""

    PAUSE = auto()
    CLOSED = auto()
    EXCEPT = auto()
    DOORS = auto()
    LAST_ENTRY = auto()
    START = auto()
    END = auto()


Phrase = TypedDays | Weekdays | Times | Mark

_MARKS = {mark.name.lower(): mark for mark in Mark}
_LABELS = (Mark.DOORS, Mark.LAST_ENTRY, Mark.START, Mark.END)
_PAUSES = ("comma", "break", "dot", "slash", "and", "close")
_NO_MEANING = ("colon", "dash", "open", "filler", "iso_time", "article", "open_end")


def read_phrases(cursor: WhenCursor, begins_with_days: bool) -> list[Phrase]:
    """Raises Unreadable unless every token has a part in one."""
    phrases: list[Phrase] = []
    while not cursor.done:
        previous = phrases[-1] if phrases else None
        days_expected = previous in (Mark.CLOSED, Mark.EXCEPT) or (begins_with_days and not phrases)
        after_dash = cursor.peek(-1).has("dash")
        phrase = _read_phrase(cursor, days_expected, months_allowed=not begins_with_days)
        if after_dash:
            _refuse_a_range(previous, phrase)
        if isinstance(phrase, TypedDays) and not begins_with_days:
            lend_years(phrase.spans, None)
        if phrase and not (phrase is Mark.PAUSE and previous in (None, Mark.PAUSE)):
            phrases.append(phrase)
    return _without_labels(phrases, cursor)


def _refuse_a_range(before: Phrase | None, after: Phrase | None) -> None:
    """The dash between them would be that of a range: a third date, or "Fri 6pm - Sun 4pm"."""
    if isinstance(before, TypedDays) and isinstance(after, TypedDays):
        raise Unreadable(Reason.NOT_A_DATE())
    if isinstance(before, Times) and before.slots[-1][1] is None and isinstance(after, Weekdays):
        raise Unreadable(Reason.HOURS_UNCLEAR())


def _read_phrase(cursor: WhenCursor, days_expected: bool, months_allowed: bool) -> Phrase | None:
    def dates_ahead() -> bool:
        position = cursor.position
        found = read_days(cursor, expected=False)
        cursor.position = position
        return bool(found)

    if cursor.has_any("duration", "minute", "hours_long", "before") and _skip_duration(cursor):
        return None
    habitual = cursor.peek(-1).has("every") or cursor.peek().has("every")
    found: Phrase | None = read_weekdays(cursor) if habitual else None
    found = found or read_days(cursor, days_expected)
    if not found and months_allowed and cursor.has_any(*MONTHS) and _names_a_month(cursor):
        found = read_months(cursor)
    found = found or read_weekdays(cursor)
    if found := found or read_times(cursor, dates_ahead):
        return found
    token = cursor.peek()
    cursor.position += 1
    if mark := next((mark for role, mark in _MARKS.items() if token.has(role)), None):
        return mark
    if token.has(*_PAUSES):
        return Mark.PAUSE
    if token.has("remark"):
        cursor.says_more = True
    elif not (token.has(*_NO_MEANING) or (token.has("every") and names_weekdays(cursor))):
        raise Unreadable(Reason.UNKNOWN_WORD(word=excerpt(token.text)))
    return None


def _names_a_month(cursor: WhenCursor) -> bool:
    """ "Mar" is March in "Mar-Oct", and Tuesday in "mar-dim"."""
    token = next((token for token in map(cursor.peek, range(4)) if token.has(*MONTHS)), None)
    return token is not None and not (token.has("tuesday") and cursor.languages != {"en"})


def _skip_duration(cursor: WhenCursor) -> bool:
    """Such as "durée : 1h30", "90 min" or "last entry 30 minutes before closing"."""
    position = cursor.position
    label = cursor.take("duration", "last_entry", "doors")
    cursor.skip("about", *(("colon", "dot") if label else ()))
    found = bool(cursor.take("number", "dotted", "clock"))
    if found and label and cursor.take("hour"):
        cursor.take("number")
        cursor.take("minute")
    else:
        found = found and bool(cursor.take("minute", "hours_long"))
    if label and not label.has("duration"):
        found = found and bool(cursor.take("before"))
    cursor.position = cursor.position if found else position
    cursor.says_more |= found
    return found


def _without_labels(phrases: list[Phrase], cursor: WhenCursor) -> list[Phrase]:
    """ "Einlass 19 Uhr, Beginn 20 Uhr, Ende 22 Uhr" is one phrase of times: 20:00 to 22:00."""
    kept: list[Phrase] = []
    doors: list[Times] = []
    for label, phrase in _labelled(phrases):
        if label in (None, Mark.START):
            kept.append(phrase)
            continue
        assert isinstance(phrase, Times)
        if phrase.slots[1:]:
            raise Unreadable(Reason.HOURS_UNCLEAR())
        if label is Mark.END:
            _end_at(kept, phrase)
        else:
            cursor.says_more = True
            doors += [phrase] * (label is Mark.DOORS)
    starts = [
        phrase.slots[0][0] or 0 for phrase in kept if isinstance(phrase, Times) and phrase.slots
    ]
    if doors and (not starts or min(starts) < min(one.slots[0][0] or 0 for one in doors)):
        raise Unreadable(Reason.HOURS_UNCLEAR())
    return kept


def _labelled(phrases: list[Phrase]) -> list[tuple[Mark | None, Phrase]]:
    """A label belongs to the times that follow it at once, or else to those before it."""
    found: list[tuple[Mark | None, Phrase]] = []
    waiting = None
    for phrase, following in zip(phrases, [*phrases[1:], None], strict=False):
        if not (isinstance(phrase, Mark) and phrase in _LABELS):
            found.append((waiting, phrase))
            waiting = None
        elif isinstance(following, Times):
            waiting = phrase
        elif found and found[-1][0] is None and isinstance(found[-1][1], Times):
            found[-1] = (phrase, found[-1][1])
        elif phrase is not Mark.START:
            raise Unreadable(Reason.HOURS_UNCLEAR())
    return found


def _end_at(kept: list[Phrase], end: Times) -> None:
    while kept and kept[-1] is Mark.PAUSE:
        kept.pop()
    times = kept.pop() if kept else None
    if not isinstance(times, Times) or len(times.slots) != 1 or times.slots[0][1] is not None:
        raise Unreadable(Reason.HOURS_UNCLEAR())
    at, until = end.slots[0]
    kept.append(Times(((times.slots[0][0], until or at),), times.zone))
