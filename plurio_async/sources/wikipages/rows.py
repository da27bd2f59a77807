"""A page, its series and its slots as rows. Rows with one id are the dates of one event."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any, NamedTuple

from ...model import Note
from ...model.values import Row, Value, as_text, several
from ...pipes.dates import Moment
from ...pipes.fieldmap import FieldMap, is_supplied
from ..mapping import REMARKS
from .columns import PAGE_ID, PAGE_TITLE
from .dates import WikiDates

Cells = dict[str, Any]
"""By column. One that is missing is blank."""


class Subobject(NamedTuple):
    name: str
    """Empty if the editor gave it none."""
    cells: Cells


def subobject_name(title: str) -> str:
    """Of "Page#name". One that the wiki made up, from a hash of the content, does not count."""
    name = title.partition("#")[2]
    return "" if name[:1] in ("_", " ") else name.replace("_", " ")


def columns_of(table: FieldMap, *fields: str) -> list[str]:
    return [table.columns[position] for position in table.positions(*fields)]


def as_cell(values: Sequence[Value]) -> Value:
    if len(values) == 1:
        return values[0]
    distinct = tuple(dict.fromkeys(values))
    return distinct[0] if len(distinct) == 1 else distinct or None


def as_row(table: FieldMap, cells: Cells) -> Row:
    return tuple(map(cells.get, table.columns))


class EventRows:
    def __init__(self, table: FieldMap, dates: WikiDates) -> None:
        self._table, self._dates = table, dates
        self._starts, self._ends = columns_of(table, "start"), columns_of(table, "end")
        self._times = columns_of(table, "start_time", "end_time", "hours")
        self._when = {*self._starts, *self._ends, *self._times, *columns_of(table, "recurrence")}
        wordings = columns_of(table, "title", "subtitle")
        self._wordings = [PAGE_TITLE, *(c for c in wordings if not is_supplied(c))]

    def has_start(self, cells: Cells) -> bool:
        return any(map(cells.get, self._starts))

    def of(
        self,
        page: Cells,
        series: Sequence[Cells] = (),
        dates: Sequence[Cells] = (),
        slots: Sequence[Subobject] = (),
        is_an_event: bool = True,
    ) -> Iterator[Row]:
        """`series` have a rule, `dates` belong to the page in any case, and `slots` may not."""
        rows = [self._date_of(page, self._with_an_end(page, one)) for one in series]
        rows += (self._date_of(page, one) for one in dates)
        if not self.has_start(page):
            rows += (self._slot(page, one, self._date_of(page, one.cells)) for one in slots)
            is_an_event &= not rows
        else:  # its subobjects are parts of it, such as talks, and have only what they state
            own = {column: value for column, value in page.items() if is_supplied(column)}
            own.pop(REMARKS, None)
            rows += (self._slot(page, one, own | one.cells) for one in slots)
            if series or dates:
                first_days = {self._day(one, self._starts) for one in (*series, *dates)}
                is_an_event &= self._day(page, self._starts) not in first_days
        return (as_row(self._table, cells) for cells in ([page, *rows] if is_an_event else rows))

    def _date_of(self, page: Cells, own: Cells) -> Cells:
        """Its blanks take the page's values. So does a day without a time."""
        inherited = {c: value for c, value in page.items() if c not in self._when and c != REMARKS}
        if any(map(page.get, self._times)):
            start = self._moment(own, self._starts)
            if start and start.clock is None:
                inherited |= {column: page.get(column) for column in self._times}
        return inherited | own

    def _with_an_end(self, page: Cells, series: Cells) -> Cells:
        """The page's end is that of the first date, unless the series has one."""
        first, last = self._day(series, self._starts), self._day(page, self._ends)
        if any(map(series.get, self._ends)) or not (first and last and first <= last):
            return series
        return {column: page.get(column) for column in self._ends} | series

    def _slot(self, page: Cells, slot: Subobject, cells: Cells) -> Cells:
        """What names a slot makes it an event of its own, whatever its time and its place."""
        name = slot.name or self._own_wording(page, slot.cells)
        if name and page.get(PAGE_ID):
            cells[PAGE_ID] = f"{page[PAGE_ID]}#{name}"
        if slot.name and cells[PAGE_TITLE] == page[PAGE_TITLE]:
            cells[PAGE_TITLE] = f"{page[PAGE_TITLE]}: {slot.name}"
        return cells

    def _own_wording(self, page: Cells, slot: Cells) -> str:
        """A title or a subtitle that is not the page's."""
        for column in self._wordings:
            if slot.get(column) and slot[column] != page.get(column):
                return min(map(as_text, several(slot[column])))
        return ""

    def _moment(self, cells: Cells, columns: Sequence[str]) -> Moment | None:
        values = several(tuple(map(cells.get, columns)))
        first = values[0] if values else ""
        return self._dates.moment(first) if isinstance(first, str | Note) else None

    def _day(self, cells: Cells, columns: Sequence[str]) -> date | None:
        moment = self._moment(cells, columns)
        return moment.day if moment else None
