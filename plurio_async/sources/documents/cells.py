"""From a document's records to rows."""

from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import urlsplit

from ...model import Note, Reason, Unreadable, causes
from ...model.labelled import InLanguage
from ...model.reasons import both
from ...model.values import Row, Value, excerpt
from ...pipes.fieldmap import FieldMap, is_supplied
from ..mapping import PROBLEM, REMARKS
from ..stray_html import unescaped
from .syntax import Expression, Purpose, Syntax

_JUDGED = (
    *("start", "end", "start_time", "end_time", "recurrence", "status", "cancelled", "published"),
    *("all_day", "free", "accessibility", "coordinates", "place_coordinates"),
)
_LINKS = ("url", "ticket_url", "online_url", "pictures")


class RecordReader:
    """For one kind of record. It blocks."""

    def __init__(self, table: FieldMap, syntax: Syntax) -> None:
        self._table, self._syntax = table, syntax
        self._expressions = [self._expression(column) for column in table.columns]
        self._problem, self._remarks = table.position(PROBLEM), table.position(REMARKS)
        self._links = table.positions(*_LINKS)
        self._unseen = {n for n, column in enumerate(table.columns) if not is_supplied(column)}
        self.count = 0

    def _expression(self, column: str) -> Expression:
        if is_supplied(column):
            return lambda _: None
        purpose = self._purpose(column)
        expression = self._syntax.expression(column, purpose)
        if purpose is Purpose.TRANSLATED:
            return lambda record: _without_references(expression(record))
        return expression

    def _purpose(self, column: str) -> Purpose:
        table = self._table
        position = table.position(column)
        if position in table.positions(*_JUDGED) or column in table.filtering:
            return Purpose.JUDGED
        descriptions = table.translated.get("description", {}).values()
        if table.markup == "html" and any(column in one.names for one in descriptions):
            return Purpose.MARKUP
        is_a_key = position in table.positions("id", *_LINKS)
        return Purpose.PLAIN if is_a_key else Purpose.TRANSLATED

    def rows(self, records: Iterable[Any], url: str) -> Iterator[Row]:
        """`url` is the document's, or empty. A link that begins with a slash is on its host."""
        parts = urlsplit(url)
        base = url and f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
        for record in records:
            self.count += 1
            for one in [record] if isinstance(record, Note) else self._syntax.unnested(record):
                cells = self._cells(one)
                for position in self._links if base else ():
                    cells[position] = _absolute(cells[position], base)
                yield tuple(cells)

    def _cells(self, record: Any) -> list[Value]:
        if isinstance(record, Note):
            cells: list[Value] = [None] * len(self._expressions)
            cells[self._problem] = record
            return cells
        try:
            cells = [expression(record) for expression in self._expressions]
        except Unreadable:
            cells = self._cells_one_by_one(record)
        if self._unseen:
            self._see(record, cells)
        return cells

    def _cells_one_by_one(self, record: Any) -> list[Value]:
        """A cell that cannot be read is left out. If the event hangs on it, so is the row."""
        cells: list[Value] = []
        remarks, problem = [], None
        for column, expression in zip(self._table.columns, self._expressions, strict=True):
            try:
                cells.append(expression(record))
            except Unreadable as error:
                cells.append(None)
                self._unseen.discard(self._table.position(column))
                why, name = error.why, excerpt(column)
                note = Reason.CELL_UNREADABLE(column=name, why=why, cause=causes.BAD_EXPRESSION)
                if self._purpose(column) is Purpose.JUDGED:
                    problem = both(problem, note)
                else:
                    remarks.append(note)
        cells[self._problem], cells[self._remarks] = problem, tuple(remarks) or None
        return cells

    def _see(self, record: Any, cells: list[Value]) -> None:
        for position in list(self._unseen):
            column = self._table.columns[position]
            if cells[position] is not None or self._syntax.has(record, column):
                self._unseen.remove(position)

    def unused(self) -> list[Note]:
        """The columns that no record had, which may be misspelt."""
        columns = (self._table.columns[position] for position in sorted(self._unseen))
        return [Reason.UNUSED_EXPRESSION(name=excerpt(name)) for name in columns if self.count]


def _without_references(value: Value) -> Value:
    """WordPress and others escape plain texts for HTML, as in "Rock &amp; Roll"."""
    if type(value) is str:
        return unescaped(value)
    if type(value) is tuple:
        return tuple([_without_references(one) for one in value])
    if isinstance(value, InLanguage):
        return InLanguage(value.language, unescaped(value.text))
    return value


def _absolute(link: Value, base: str) -> Value:
    if type(link) is tuple:
        return tuple([_absolute(one, base) for one in link])
    if type(link) is str and link.startswith("/"):
        return f"{base.partition(':')[0]}:{link}" if link.startswith("//") else base + link
    return link
