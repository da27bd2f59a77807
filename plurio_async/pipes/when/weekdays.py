"""Days of the week: "Di–So", "les mercredis et samedis", "daily"."""

from msgspec import Struct

from ...model import Reason, Unreadable
from ..tokens import Token
from .cursor import WhenCursor

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_HABITUAL = tuple(f"{name}s" for name in WEEKDAYS)
EVERY_DAY = frozenset(range(7))
_GROUPS = {"daily": EVERY_DAY, "weekend": frozenset({5, 6}), "workdays": frozenset(range(5))}


class Weekdays(Struct, frozen=True):
    days: frozenset[int]
    """Monday is 0."""
    holidays: bool = False
    """Whether it names public holidays too. We do not know on which days they fall."""


def weekdays_of(token: Token) -> frozenset[int]:
    """Those that it may stand for."""
    return frozenset(n for n in range(7) if token.has(WEEKDAYS[n], _HABITUAL[n]))


def names_weekdays(cursor: WhenCursor) -> bool:
    return cursor.has_any(*WEEKDAYS, *_HABITUAL, *_GROUPS)


def read_weekdays(cursor: WhenCursor) -> Weekdays | None:
    if not names_weekdays(cursor):
        return None
    days: set[int] = set()
    position, holidays = cursor.position, False
    while (found := _read_run(cursor, first=not days)) or (days and cursor.take("holiday")):
        days |= found or set()
        holidays |= not found
        position = cursor.position
        if not cursor.skip("comma", "and", "slash") and cursor.peek().text == ";":
            cursor.position += 1
    cursor.position = position
    cursor.says_more |= holidays
    return Weekdays(frozenset(days), holidays) if days else None


def _read_run(cursor: WhenCursor, first: bool) -> frozenset[int] | None:
    cursor.skip("every", "article", "from")
    for role, days in _GROUPS.items():
        if cursor.take(role):
            cursor.take_dot()
            return days if first or days != EVERY_DAY else None
    opens_a_range = first and cursor.peek(1 + cursor.peek(1).has("dot")).has("to", "dash")
    if (start := _read_day(cursor, opens_a_range)) is None:
        return None
    position = cursor.position
    if cursor.take("to", "dash"):
        cursor.skip("article")
        if (end := _read_day(cursor, opens_a_range=False)) is not None:
            return frozenset((start + n) % 7 for n in range((end - start) % 7 + 1))
    cursor.position = position
    return frozenset({start})


def _read_day(cursor: WhenCursor, opens_a_range: bool) -> int | None:
    days = sorted(weekdays_of(cursor.peek()))
    if days[1:]:  # "Di" is Tuesday in German and Sunday in French, where no week starts with it
        days = [day for day in days if cursor.may_mean(WEEKDAYS[day])]
        if len(days) != 1 and not (days and opens_a_range):
            raise Unreadable(Reason.HOURS_UNCLEAR())
    if not days:
        return None
    cursor.position += 1
    if len(cursor.peek(-1).text) <= 4:
        cursor.take_dot()
    return days[0]
