"""The values in PostgreSQL's text for arrays, ranges and JSON."""

import re
from collections.abc import Callable
from datetime import date, datetime, time
from functools import partial

from ....model import DAY, Reason, Unreadable
from ....model.values import Value, as_text, excerpt
from ..cells import json_value, moment, number, time_of_day

Parser = Callable[[str], Value]

UNKNOWN = "unknown"
"""The driver's name for every type that it does not know."""

_ELEMENT = re.compile(r'"((?:[^"\\]|\\.)*)"|([^{},]+)', re.S)
_ESCAPED = re.compile(r"\\(.)", re.S)
_RANGE = re.compile(r'([\[(])"?([^",]*)"?,"?([^",]*?)"?([\])])')


def parser_for(type_name: str) -> Parser | None:
    """None for a type whose text is its value."""
    if type_name.endswith("[]"):
        return partial(_array, parser_for(type_name.removesuffix("[]")) or str)
    if type_name.startswith("interval") or not type_name:  # the driver has no name for a plain one
        return _interval
    return _PARSERS.get(type_name.replace("multirange", "range"))


def _array(parse: Parser, text: str) -> Value:
    """All its dimensions in one tuple. Bounds may stand before it, as in [0:1]={a,b}."""
    values: list[Value] = []
    for in_quotes, bare in _ELEMENT.findall(text, text.index("{")):
        values.append(None if bare == "NULL" else parse(bare or _ESCAPED.sub(r"\1", in_quotes)))
    return tuple(values) or None


def _local_moment(text: str) -> Value:
    """The session is in the source's zone, so an offset says nothing more."""
    value = moment(text)
    return value.replace(tzinfo=None) if isinstance(value, datetime) else value


def _ranges(worded: Callable[[str, str, bool], str | None], text: str) -> Value:
    """Each range of a multirange, or the only one, as it would be typed."""
    found = [worded(low, high, closing == "]") for _, low, high, closing in _RANGE.findall(text)]
    if None in found:
        raise Unreadable(Reason.CELL_HOLDS(value=excerpt(text), why=Reason.OPEN_RANGE()))
    return found[0] if len(found) == 1 else tuple(found) or None


def _period(low: str, high: str, includes_high: bool) -> str | None:
    start, end = _local_moment(low), _local_moment(high)
    if not (isinstance(start, date) and isinstance(end, date)):
        return None
    if includes_high or not _is_midnight(end):
        return f"{start.isoformat()}/{end.isoformat()}"
    if _is_midnight(start):
        return f"{start:%Y-%m-%d}/{end - DAY:%Y-%m-%d}"
    return f"{start.isoformat()}/{end - DAY:%Y-%m-%d}T24:00"


def _is_midnight(when: date) -> bool:
    return not isinstance(when, datetime) or when.time() == time()


def _whole_numbers(low: str, high: str, includes_high: bool) -> str | None:
    """The server always writes them as [6,13), without the upper bound."""
    if not (low or high):
        return None
    return f"{low or 0}-{int(high) - 1}" if high else f"{low}+"


def _amounts(low: str, high: str, includes_high: bool) -> str | None:
    return f"{as_text(number(low))}-{as_text(number(high))}" if low and high else None


def _interval(text: str) -> Value:
    """One of hours and minutes alone stands for a time of day."""
    return time_of_day(text) if ":" in text else text


def _point(text: str) -> str:
    """Either may be the latitude, so it must not pass for coordinates."""
    return "x = {}, y = {}".format(*text.strip("()").split(","))


def _unless_structured(text: str) -> str:
    if text.startswith(("{", "[", "(", '"')):
        raise Unreadable(Reason.CELL_HOLDS(value=excerpt(text), why=Reason.OF_UNKNOWN_TYPE()))
    return text


_PARSERS: dict[str, Parser] = {
    "boolean": lambda text: text == "t",
    "smallint": number,
    "integer": number,
    "bigint": number,
    "numeric": number,
    "real": number,
    "double precision": number,
    "uuid": str.upper,  # as the driver writes a single one
    "date": moment,
    "timestamp without time zone": moment,
    "timestamp with time zone": _local_moment,
    "time without time zone": time_of_day,
    "point": _point,
    "json": json_value,
    "jsonb": json_value,
    "daterange": partial(_ranges, _period),
    "tsrange": partial(_ranges, _period),
    "tstzrange": partial(_ranges, _period),
    "int4range": partial(_ranges, _whole_numbers),
    "int8range": partial(_ranges, _whole_numbers),
    "numrange": partial(_ranges, _amounts),
    UNKNOWN: _unless_structured,
}
