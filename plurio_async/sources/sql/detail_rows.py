"""The rows of a further query, as values of an event's fields."""

from collections.abc import Sequence
from typing import NamedTuple

from ...errors import SourceError, suggest
from ...model import Note, Reason, Unreadable
from ...model.labelled import InLanguage, Labelled
from ...model.values import Row, Value, as_text, decoded, excerpt, filled, key_of
from ...pipes.fieldmap import column_key, is_supplied
from ...pipes.languages import language_code
from ...pipes.occurrences import clock_text
from ...pipes.times import read_times
from ...support.settings import as_list
from ..mapping import PROBLEM
from .detail_fields import CLOSES, LANGUAGE, OPENS, PRICE_LABEL, WEEKDAY, takes_several
from .settings import Detail

_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
CLOSED = "closed"
_NO_LANGUAGE = {"", "*", "und", "zxx", "x-default", "default"}
_NUMBERS = {0: set("0123456"), 1: set("01234567"), 2: set("1234567")}
"""By that of Monday. After a Monday of 1, Sunday is 7 or 0."""


class DetailRow(NamedTuple):
    key: str
    values: dict[str, Value]
    """By field, without the blank ones."""
    problem: Note | None = None
    remark: Note | None = None


class DetailReader:
    def __init__(self, name: str, detail: Detail, header: Sequence[str]) -> None:
        self._name, self._detail = name, detail
        self._columns = {field: as_list(columns) for field, columns in detail.fields.items()}
        names = [detail.key, *(name for own in self._columns.values() for name in own)]
        self._names = list(dict.fromkeys([*names, *filter(PROBLEM.__eq__, header)]))
        self._positions = [self._position(name, header) for name in self._names]

    def _position(self, name: str, header: Sequence[str]) -> int:
        found = [n for n, one in enumerate(header) if column_key(one) == column_key(name)]
        if found[1:]:
            raise SourceError(f'the {self._name} have two columns "{name}". Rename one.')
        if not found:
            hint = suggest(name, (one for one in header if not is_supplied(one)))
            raise SourceError(f'the {self._name} have no column "{name}". {hint}')
        return found[0]

    def pick(self, row: Sequence[Value]) -> Row:
        return tuple([row[position] for position in self._positions])

    def read(self, picked: Row) -> DetailRow:
        cells = dict(zip(self._names, decoded(picked), strict=True))
        values = {}
        for field, columns in self._columns.items():
            if found := [cells[name] for name in columns if filled(cells[name])]:
                has_several = found[1:] and takes_several(field)
                values[field] = tuple(found) if has_several else found[0]
        problem = cells.get(PROBLEM)
        row = DetailRow(
            join_key(cells[self._detail.key]),
            values,
            problem if isinstance(problem, Note) else None,
        )
        if LANGUAGE in self._columns:
            return _translation(row)
        if PRICE_LABEL in values:
            label = as_text(values.pop(PRICE_LABEL)).strip()
            values["price"] = Labelled(label, values["price"]) if "price" in values else label
        if WEEKDAY in self._columns:
            self._put_hours(values)
        return row

    def _put_hours(self, values: dict[str, Value]) -> None:
        """As they would be typed. A weekday with no time is closed, where times are mapped."""
        day, opens, closes = (values.pop(name, None) for name in (WEEKDAY, OPENS, CLOSES))
        times = "-".join(map(_as_clock, (opens,) if closes is None else (opens, closes)))
        if OPENS in self._columns and not times:
            times = CLOSED
        values["hours"] = f"{self._weekday(day)} {times}".strip()

    def _weekday(self, day: Value) -> str:
        text, monday = key_of(day), self._detail.monday
        if not (text.isascii() and text.isdigit()):
            return text or "?"
        if monday is None:
            raise SourceError(
                f"the weekdays of the {self._name} are numbers, which programs count differently. "
                "Set `monday` to 0, 1 or 2."
            )
        return _WEEKDAYS[(int(text) - monday) % 7] if text in _NUMBERS[monday] else f"({text}?)"


def join_key(value: Value) -> str:
    """Drivers give a UUID in capitals, and the same as text in small letters."""
    key = key_of(value)
    return key.lower() if len(key) == 36 and key.count("-") == 4 else key


def _as_clock(value: Value) -> str:
    """What is not one time stays as it is, so that the pipes report it."""
    try:
        slots = read_times(value) if value is not None else ()
    except Unreadable:
        slots = ()
    if len(slots) == 1 and slots[0][1] is None:
        return clock_text(slots[0][0])
    return as_text(value)


def _translation(row: DetailRow) -> DetailRow:
    given = row.values.pop(LANGUAGE, None)
    code = "" if key_of(given).lower() in _NO_LANGUAGE else language_code(as_text(given))
    if code is None:
        remark = Reason.LANGUAGE_UNKNOWN(value=excerpt(given)) if row.values else None
        return row._replace(values={}, remark=remark)
    texts = {field: InLanguage(code, as_text(text)) for field, text in row.values.items()}
    return row._replace(values=dict(texts))
