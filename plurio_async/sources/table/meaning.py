"""What a cell means, which depends on the fields that its column is mapped to."""

import re
from collections.abc import Callable, Collection
from datetime import date, datetime, time, timedelta
from typing import NamedTuple, cast

from ...model import DAY, Note, Reason
from ...model.reasons import both
from ...model.values import Row, Value, as_text, excerpt, filled
from ...pipes.fieldmap import FieldMap, column_key, is_supplied
from ..mapping import PROBLEM, REMARKS
from .cells import BadCell, LinkedCell, error_cell, is_error

# A blank in one of these would make another event of the row, or one that happens at another time.
_DECISIVE = {"id", "title", "published", "cancelled", "status", "name", "first_name", "last_name"}
_DECISIVE |= {"start", "start_time", "end", "recurrence", "hours"}
_LINKS = {"url", "ticket_url", "online_url", "pictures"}
_NULL_MARKS = {"\\N", "NULL", "null", "(null)", "(NULL)", "<null>", "<NULL>"}
_SUSPECT = re.compile(r"\s*(?:[#\\]|[(<]?(?:NULL|null)|Err|Fehler|Fout)")
_DAY_NUMBER = re.compile(r"[4-6][0-9]{4}([.,][0-9]+)?")  # from 2009 to 2091
_DAY_ONE = (date(1900, 1, 1), date(1904, 1, 2))
"""What a cell with the format h:mm holds from 24:00 on, under each epoch."""


class _MappedColumn(NamedTuple):
    position: int
    name: str
    fields: set[str]
    restate: Callable[[Value], Value] | None


class CellReader:
    """For the rows of one sheet."""

    def __init__(self, table: FieldMap, epoch: datetime, id_from: Collection[str]) -> None:
        self._epoch = epoch
        # A default would take the place of a blank.
        self._decisive = _DECISIVE.union(id_from if table.kind == "events" else (), table.defaults)
        self._filtering = set(map(column_key, table.filtering))
        self._problem, self._remarks = map(table.columns.index, (PROBLEM, REMARKS))
        self._columns = []
        for position, name in enumerate(table.columns):
            if not is_supplied(name):
                fields = set(table.fields_of(name))
                self._columns.append(_MappedColumn(position, name, fields, self._restating(fields)))

    def _restating(self, fields: set[str]) -> Callable[[Value], Value] | None:
        if "start" in fields:
            return self._date
        if "end" in fields:
            return lambda cell: _after_midnight(self._date(cell))
        if "end_time" in fields:
            return _end_time
        return _start_time if "start_time" in fields else None

    def read(self, row: Row) -> Row | None:
        """None for a row that says nothing, such as one of formulas filled down below the table."""
        values, remarks = list(row), list[Note]()
        for position, name, fields, restate in self._columns:
            cell = row[position]
            if type(cell) is LinkedCell:
                cell = _linked(cell, fields)
            if type(cell) is str and _SUSPECT.match(cell):
                cell = _marked(cell)
            if restate:
                cell = restate(cell)
            if type(cell) is BadCell:
                note = Reason.CELL_UNREADABLE(column=excerpt(name), why=cell.why)
                if fields & self._decisive or column_key(name) in self._filtering:
                    values[self._problem] = both(cast(Note | None, values[self._problem]), note)
                else:
                    remarks.append(note)
                cell = None
            values[position] = cell
        values[self._remarks] = tuple(remarks) or None
        says_something = any(filled(values[column.position]) for column in self._columns)
        return tuple(values) if says_something or values[self._problem] else None

    def _date(self, cell: Value) -> Value:
        """A date cell that has lost its format is the number of days since the epoch."""
        text = as_text(cell / DAY if isinstance(cell, timedelta) else cell).strip()
        if _DAY_NUMBER.fullmatch(text):
            return self._epoch + timedelta(minutes=round(float(text.replace(",", ".")) * 1440))
        return cell


def _marked(text: str) -> Value:
    """What a program writes where it has no value, or an error."""
    mark = text.strip()
    if mark in _NULL_MARKS:
        return None
    return error_cell(mark) if is_error(mark) else text


def _linked(cell: LinkedCell, fields: set[str]) -> Value:
    """The link counts under a field that takes one, unless the cell spells out another address."""
    shown, target = as_text(cell.shown).strip(), cell.target
    if fields == {"email"} and target and target.startswith("mailto:") and "@" not in shown:
        return target
    if not fields or not fields <= _LINKS or is_error(shown):
        return cell.shown
    is_address = shown.lower().startswith(("http://", "https://"))
    if target is None:
        return cell.shown if is_address else BadCell(Reason.CELL_HIDES_A_LINK())
    if not target.lower().startswith(("http://", "https://", "www.")):
        return cell.shown
    whole, start = _bare(target), _bare(shown)
    return cell.shown if whole == start or (is_address and not whole.startswith(start)) else target


def _bare(address: str) -> str:
    return re.sub(r"^https?://", "", address).rstrip("/.…")


def _on_day_one(cell: Value) -> time | None:
    if isinstance(cell, datetime):
        return cell.time() if cell.date() in _DAY_ONE else None
    return time() if cell in _DAY_ONE else None


def _start_time(cell: Value) -> Value:
    """Midnight on day one may be 24:00, 00:00 or a database's placeholder."""
    clock = _on_day_one(cell)
    if clock == time():
        return BadCell(Reason.NOT_A_TIME())
    return cell if clock is None else clock


def _end_time(cell: Value) -> Value:
    clock = _on_day_one(cell)
    if clock is None:
        return _after_midnight(cell)
    return DAY if clock == time() else clock


def _after_midnight(cell: Value) -> Value:
    """In a cell with the format [h]:mm, an end at 25:30 is 01:30."""
    return cell - DAY if isinstance(cell, timedelta) and DAY < cell < DAY * 1.5 else cell
