"""Times of day: one, a range, or a list of those."""

import re
from collections.abc import Callable
from datetime import timedelta, timezone, tzinfo
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from ...model import Reason, Unreadable
from .cursor import MONTHS, WhenCursor

Slot = tuple[int | None, int | None]
"""A start and an end, in minutes after midnight, from 0 to 1440."""

NOON, MIDNIGHT = 720, 1440
_EARLY = 7 * 60
_ZONES = {"utc": 0, "utc+1": 1, "utc+2": 2}


class TypedTime(Struct, frozen=True):
    minutes: int
    """As the digits say, if it is not `certain`."""
    certain: bool
    """Whether it is clear which half of the day is meant, as it is not in "7.30"."""
    half: str = ""
    """"am" or "pm", if it says so."""
    bare: bool = False
    """It is only a number, and so may be anything else too."""
    zone: tzinfo | None = None


class Times(Struct, frozen=True):
    slots: tuple[Slot, ...]
    zone: tzinfo | None = None


class _Range(Struct, frozen=True):
    start: TypedTime | None
    end: TypedTime | None


def read_clock(cursor: WhenCursor) -> TypedTime | None:
    """Like every reader here, it leaves the cursor where it was if it finds nothing."""
    if cursor.peek().text == "12" and cursor.peek(1).has("noon", "midnight"):
        cursor.position += 1
    if named := cursor.take("noon", "midnight"):
        if named.has("noon"):
            return TypedTime(NOON, certain=True, half="pm")
        return TypedTime(MIDNIGHT, certain=True)
    after_t = cursor.peek(-1).has("iso_time") and cursor.peek().glued
    if not (digits := _digits(cursor, after_t)):
        return None
    by_a_program = after_t or bool(digits[2:])
    unit = bool(cursor.skip("hour"))
    if unit and not digits[1:]:
        digits += _minutes_after_unit(cursor)
    hour, minute = int(digits[0]), int(digits[1]) if digits[1:] else 0
    half = _take_half(cursor, unit)
    if minute > 59 or hour * 60 + minute > MIDNIGHT or (half == "am" and hour > 12):
        raise Unreadable(Reason.NOT_A_TIME())
    if hour == 12 and half and cursor.peek(-1).has("morning_or_evening"):  # noon or midnight
        raise Unreadable(Reason.NOT_A_TIME())
    if half:
        hour = hour % 12 + (12 if half == "pm" else 0)
    return TypedTime(
        hour * 60 + minute,
        certain=bool(half or unit or by_a_program or hour > 12 or digits[0].startswith("0")),
        half=half,
        bare=not (half or unit or digits[1:]),
        zone=_read_zone(cursor, by_a_program),
    )


def _digits(cursor: WhenCursor, after_t: bool) -> list[str]:
    """The hour, and the minutes and seconds if they are in the same token."""
    token = cursor.peek()
    digits = re.findall(r"\d+", token.text)
    if token.has("number") and after_t and len(token.text) in (4, 6):
        digits = re.findall("..", token.text)
    if not token.has("number", "dotted", "clock") or len(digits[0]) > 2:
        return []
    if digits[1:] and len(digits[1]) != 2:
        return []
    cursor.position += 1
    return digits


def _minutes_after_unit(cursor: WhenCursor) -> list[str]:
    """As in "14h30" and "14 Uhr 30", but not in "7h 18h" or "12 Uhr 15-18 Uhr"."""
    token, following = cursor.peek(), cursor.peek(1)
    if not token.has("number") or len(token.text) != 2:
        return []
    if following.has("dot") and cursor.peek(2).has(*MONTHS):
        return []
    if not token.glued:
        may_be_an_hour = 0 < int(token.text) <= 24 and following.has("to", "dash")
        goes_on = following.has("hour", "ordinal", *MONTHS) or cursor.peek(2).has(*MONTHS)
        if int(token.text) % 5 or may_be_an_hour or goes_on:
            return []
    cursor.position += 1
    cursor.take("minute")
    return [token.text]


def _take_half(cursor: WhenCursor, after_unit: bool) -> str:
    token = cursor.peek()
    german = after_unit or not cursor.may_mean("am")
    if not token.has("am", "pm") or (token.has("article") and german):
        return ""
    cursor.position += 1
    return "am" if token.has("am") else "pm"


def _read_zone(cursor: WhenCursor, by_a_program: bool) -> tzinfo | None:
    hours = None
    in_brackets = cursor.peek().has("open") and cursor.peek(2).has("close")
    if (name := cursor.peek(in_brackets)).has(*_ZONES):
        hours = next(offset for role, offset in _ZONES.items() if name.has(role))
        cursor.position += 3 if in_brackets else 1
    offset = _read_offset(cursor, by_a_program or hours is not None)
    if hours is None and offset is None:
        return None
    return timezone(timedelta(hours=hours or 0) + (offset or timedelta()))


def _read_offset(cursor: WhenCursor, expected: bool) -> timedelta | None:
    """In "14:00-16:00" and "10:00+11:00" there is none."""
    sign, amount = cursor.peek(), cursor.peek(1)
    digits = re.fullmatch(r"(\d\d?):?(\d\d)?", amount.text)
    if not (digits and amount.glued and (sign.has("dash") or sign.text == "+")):
        return None
    hours, minutes = int(digits[1]), int(digits[2] or 0)
    small = hours < 6 and digits[1].startswith("0")
    after_iso_date = cursor.peek(-2).has("iso_date") and not sign.glued
    if hours > 14 or not (expected or (small and (sign.text == "+" or after_iso_date))):
        return None
    cursor.position += 2
    return timedelta(hours=hours, minutes=minutes) * (1 if sign.text == "+" else -1)


def read_times(cursor: WhenCursor, dates_ahead: Callable[[], bool]) -> Times | None:
    """`dates_ahead` tells whether a date begins at the cursor, which ends the list."""
    ranges: list[_Range] = []
    led = cursor.peek().has("at", "from", "until")
    leading_zero = cursor.peek().text.startswith("0")
    position, links = cursor.position, []
    while not (ranges and dates_ahead()) and (found := _read_range(cursor)):
        ranges.append(found)
        position = cursor.position
        links.append(cursor.skip("comma", "and", "or", "slash", "break", "then"))
        linked = bool(links[-1]) and not links[-1][0].has("at")  # "a" is "and" or "à"
        next_range = found.end and cursor.peek().has("from")  # "from 10 to 12 from 14 to 17"
        if not (linked or next_range):
            break
    cursor.position = position
    if not ranges:
        return None
    clocks = [clock for one in ranges for clock in (one.start, one.end) if clock]
    is_a_range = ranges[-1].start and ranges[-1].end
    if clocks[-1].bare and not (is_a_range or led or len(cursor.tokens) == 1):
        raise Unreadable(Reason.NOT_A_TIME())
    slots = tuple(_slot(one, _surely_morning(cursor)) for one in _sharing_pm(ranges))
    start, end = slots[0]
    may_be_a_length = cursor.peek(-1).has("hour", "number") and not (led or leading_zero)
    if (
        may_be_a_length
        and end is None
        and 0 < (start or 0) < 5 * 60
        and not cursor.has_any("iso_time", "clock")
    ):
        raise Unreadable(Reason.MORNING_OR_EVENING())  # "1h30"
    with_slash = any(token.has("slash") for link in links[:-1] for token in link)
    _check_order(slots, with_slash)
    return Times(slots, next((clock.zone for clock in clocks if clock.zone), None))


def _read_range(cursor: WhenCursor) -> _Range | None:
    position = cursor.position
    lead = cursor.skip("at", "from", "between")
    until = cursor.take("until")
    if not (start := _rough_clock(cursor)):
        cursor.position = position
        return None
    if until:
        return _Range(None, start)
    cursor.take("onwards")
    position, link = cursor.position, cursor.peek()
    between = link.has("and") and any(token.has("between") for token in lead)
    another_start = link.has("at") and bool(lead) and lead[0].has("at")  # "à 15h à 20h"
    if between or (link.has("to", "dash") and not another_start):
        cursor.position += 1
        cursor.take("at")
        if cursor.take("open_end"):
            return _Range(start, None)
        if end := _rough_clock(cursor):
            return _Range(start, end)
    cursor.position = position
    return _Range(start, None)


def _rough_clock(cursor: WhenCursor) -> TypedTime | None:
    position = cursor.position
    if roughly := cursor.take("about"):
        cursor.take_dot()
    if not (clock := read_clock(cursor)):
        cursor.position = position
        return None
    cursor.says_more |= bool(roughly)
    return clock


def _in_the_afternoon(clock: TypedTime) -> TypedTime:
    return replace(clock, minutes=clock.minutes % NOON + NOON, certain=True, half="pm")


def _sharing_pm(ranges: list[_Range]) -> list[_Range]:
    """In "2 and 4pm" and "2-4pm" both times are after noon; in "11-1pm" one is."""
    later: TypedTime | None = None

    def shared(clock: TypedTime | None) -> TypedTime | None:
        nonlocal later
        if clock and later and later.half == "pm" and not clock.certain:
            afternoon = _in_the_afternoon(clock)
            before = afternoon.minutes < later.minutes
            clock = afternoon if before else replace(clock, certain=True)
        later = clock or later
        return clock

    found = []
    for one in reversed(ranges):
        end = shared(one.end)
        found.append(_Range(shared(one.start), end))
    return found[::-1]


def _surely_morning(cursor: WhenCursor) -> int:
    """The minute from which a time with no "am" is one. "Show 8:00" and "Fridays 10.30" are not."""
    if cursor.languages != {"en"}:
        return _EARLY
    return NOON if cursor.has_any("dotted") else 10 * 60


def _slot(one: _Range, surely_morning: int) -> Slot:
    start, end = one.start, one.end
    if start and end and start.half and not end.certain:
        # The first such time after the start: "10am-4", "7pm-9", "9pm-1".
        minutes = start.minutes + ((end.minutes - start.minutes) % NOON or NOON)
        return start.minutes, minutes if minutes <= MIDNIGHT else minutes - MIDNIGHT
    if start and end and not start.certain:
        if end.half == "am" and not end.minutes // 60:  # people write "10-12am" for noon
            raise Unreadable(Reason.MORNING_OR_EVENING())
        if end.half == "am" and start.minutes > end.minutes:  # "10-2am"
            start = _in_the_afternoon(start)
        elif end.half == "am" or (end.certain and start.minutes < end.minutes < MIDNIGHT):
            start = replace(start, certain=True)
        elif not end.certain and end.minutes <= start.minutes:  # "10-4"
            raise Unreadable(Reason.MORNING_OR_EVENING())
    first = start or end
    assert first
    reaches_noon = end is not None and end.minutes >= NOON
    if not first.certain and first.minutes < (_EARLY if reaches_noon else surely_morning):
        raise Unreadable(Reason.MORNING_OR_EVENING())
    return start.minutes if start else None, end.minutes if end else None


def _check_order(slots: tuple[Slot, ...], with_slash: bool) -> None:
    """Times that repeat or go back belong to different days, and the text does not say which."""
    for (start, end), (next_start, _) in pairwise(slots):
        if start is None or next_start is None or next_start <= start or next_start < (end or 0):
            raise Unreadable(Reason.HOURS_UNCLEAR())
        # "14h/18h" may be a range, and "19:00 / 19:30" the doors and the start.
        if with_slash and end is None and (len(slots) % 2 == 0 or any(own[1] for own in slots)):
            raise Unreadable(Reason.HOURS_UNCLEAR())
