"""The column `was`: how a source's value is written there, and whether it still holds."""

from contextlib import suppress
from decimal import Decimal, InvalidOperation

from ...model import Reason, Unreadable
from ...model.values import Value, as_text, filled, key_of, name_key, printable, several
from ..dates import read_dates
from ..flags import read_flag
from ..passwords import censored
from ..rules import Rules
from ..times import read_times

_EMPTY_MARKS = {"(empty)", "(vide)", "(leer)"}
"""A blank cell says nothing, so these stand for no value. Each language of the mail has one."""
_LONGEST = 1000


def unmarked(cell: Value) -> Value:
    """None for the mark of no value."""
    return None if isinstance(cell, str) and name_key(cell) in _EMPTY_MARKS else cell


def as_was(value: Value) -> str:
    """Blank if it holds a password, which is not to be mailed."""
    text = _one_line(value)
    if censored(text) != text:
        return ""
    return text if len(text) <= _LONGEST else text[:_LONGEST] + "…"


def _one_line(value: Value) -> str:
    return " ".join(printable(as_text(several(value))).split())


def still_holds(was: Value, value: Value, rules: Rules) -> bool:
    """Also where a spreadsheet program has made a number, a date or a time of what was typed."""
    if not (filled(was) and filled(value)):
        return filled(was) == filled(value)
    then, now = name_key(_one_line(was)), name_key(_one_line(value))
    if then == now or (len(then) >= _LONGEST and now.startswith(then.removesuffix("…"))):
        return True
    with suppress(InvalidOperation):
        return Decimal(key_of(was).replace(",", ".")) == Decimal(key_of(value).replace(",", "."))
    with suppress(Unreadable):
        return read_flag(was) == read_flag(value)
    with suppress(Unreadable):
        return _dates(was, rules) == _dates(value, rules)
    with suppress(Unreadable):
        return read_times(was) == read_times(value)
    return False


def _dates(value: Value, rules: Rules) -> object:
    periods = read_dates(value, rules.zone, True, bool(rules.month_first))
    if not all(start.day for start, _ in periods):
        raise Unreadable(Reason.NOT_A_DATE())
    return [(one.day, one.clock or 0, one.opening) for period in periods for one in period if one]
