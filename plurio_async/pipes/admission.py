"""What it costs, and whom it is for. Each comes of several fields, and may keep its wording."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from ..model import FREE, Ages, Note, Price, Reason, Record, Unreadable
from ..model.labelled import Labelled
from ..model.values import Value, as_text, excerpt, filled, key_of, several
from .ages import OLDEST, read_ages
from .flags import read_flag
from .prices import read_prices
from .rules import Reading
from .text import line, wording

_BARE_ZERO = re.compile(r"\s*0(?:[.,]0+)?\s*")


class Cost(NamedTuple):
    prices: tuple[Price, ...]
    wording: str
    notes: tuple[Note, ...]


class AgeRange(NamedTuple):
    ages: Ages | None
    wording: str
    notes: tuple[Note, ...]


class Access(NamedTuple):
    accessible: bool
    wording: str
    notes: tuple[Note, ...]


def read_admission(record: Record, reading: Reading) -> dict[str, Any]:
    """The event's attributes for prices and ages, as far as the record has such fields."""
    values: dict[str, Any] = {}
    get = record.fields.get
    if (cost := (get("price"), get("free"))) != (None, None):
        values["prices"], values["price_text"], notes = read_cost(*cost)
        reading.notes += notes
    if (ages := (get("ages"), get("age_min"), get("age_max"))) != (None, None, None):
        values["ages"], values["ages_text"], notes = read_age_range(*ages)
        reading.notes += notes
    return values


@lru_cache(4096, typed=True)
def read_cost(price: Value, free: Value) -> Cost:
    notes: list[Note] = []
    marked_free = _is_marked_free(free, notes)
    listed: list[Price] = []
    refusals, says_more, for_everyone = [], False, True
    for value in several(price):
        try:
            tariffs = read_prices(value)
        except Unreadable as error:
            refusals.append(Reason.PRICE_UNREADABLE(value=excerpt(value), why=error.why))
            continue
        listed += (Price(one.amount, line(one.label, "price", notes)) for one in tariffs.prices)
        says_more |= tariffs.says_more
        for_everyone &= tariffs.for_everyone
    prices = tuple(dict.fromkeys(listed))
    costs_something = any(one.amount for one in prices)
    if marked_free and costs_something:
        prices, refusals = (), [Reason.FREE_DISAGREES(value=excerpt(several(price)))]
    elif marked_free:
        prices, says_more, refusals = FREE, says_more or bool(refusals) or not for_everyone, []
    elif marked_free is False and prices == FREE and all(map(_is_a_bare_zero, several(price))):
        return Cost((), "", (Reason.ZERO_BUT_NOT_FREE(),))  # programs write 0 for unknown
    elif prices and not costs_something and (refusals or not for_everyone):
        why = Reason.NOT_FREE_FOR_ALL()
        prices = ()
        refusals = refusals or [Reason.PRICE_UNREADABLE(value=excerpt(several(price)), why=why)]
    typed = "\n".join(map(as_text, several(price))) if says_more or refusals else ""
    return Cost(prices, typed and wording(typed, "price", notes), (*notes, *refusals))


def _is_a_bare_zero(price: Value) -> bool:
    amount = price.value if isinstance(price, Labelled) else price
    return bool(_BARE_ZERO.fullmatch(as_text(amount)))


def _is_marked_free(value: Value, notes: list[Note]) -> bool | None:
    """None if it does not say."""
    try:
        return read_flag(value, "free") if filled(value) else None
    except Unreadable as error:
        notes.append(Reason.FREE_UNREADABLE(value=excerpt(value), why=error.why))
        return None


@lru_cache(1024, typed=True)
def read_age_range(typed: Value, youngest: Value, oldest: Value) -> AgeRange:
    """Limits in fields of their own count before those in words."""
    notes: list[Note] = []
    values = several(typed)
    value = "\n".join(map(as_text, values)) if values[1:] else values[0] if values else None
    limits = _limits(youngest, oldest, notes)
    ages, says_more = None, False
    try:
        if value is not None:
            ages, says_more = read_ages(value)
    except Unreadable as error:
        notes.append(Reason.AGES_UNREADABLE(value=excerpt(value), why=error.why))
        says_more = isinstance(value, str | int | float)  # a date is not what was typed
    says_more |= bool(limits and ages and limits != ages)
    shown = wording(value, "age range", notes) if says_more else ""
    return AgeRange(limits or ages, shown, tuple(notes))


def _limits(youngest: Value, oldest: Value, notes: list[Note]) -> Ages | None:
    """Programs write 0 for no limit."""
    if not (filled(youngest) or filled(oldest)):
        return None
    with suppress(Unreadable):
        low, high = _years(youngest, lower=True), _years(oldest, lower=False) or None
        if low <= (high or OLDEST):
            return (low, high) if low or high else None
    notes.append(Reason.AGE_LIMIT_UNREADABLE(value=excerpt(several((youngest, oldest)))))
    return None


def _years(value: Value, lower: bool) -> int:
    ages = read_ages(key_of(value)).ages if filled(value) else (0, 0)
    if ages is None or not (ages[0] == ages[1] or (ages[1] is None if lower else ages[0] == 0)):
        raise Unreadable(Reason.NOT_AGES())
    return (ages[0] if lower else ages[1]) or 0


@lru_cache(1024, typed=True)
def read_access(value: Value) -> Access:
    """Words, or yes or no."""
    notes: list[Note] = []
    accessible, words = False, []
    for one in several(value):
        try:
            accessible |= read_flag(one)
        except Unreadable:
            words.append(as_text(one))
    return Access(accessible, wording(", ".join(words), "accessibility", notes), tuple(notes))
