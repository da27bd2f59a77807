"""What editors typed for one kind of record, as the cells of its rows."""

from collections.abc import Iterable

from ...model.values import Value
from ...pipes.fieldmap import FieldMap, column_key, is_supplied
from ...pipes.languages import tagged
from ..mapping import REMARKS
from .columns import FREE_TEXT, RULE
from .dates import Meant, WikiDates
from .facts import Values
from .markup import unmarked
from .recurring import argument, repeating
from .rows import Cells, as_cell, columns_of


class Form:
    def __init__(self, table: FieldMap, dates: WikiDates) -> None:
        self.dates = dates
        self.properties = [c for c in table.columns if not is_supplied(c) and c != FREE_TEXT]
        self.starts, self.ends = columns_of(table, "start"), columns_of(table, "end")
        self._keys = {column: column_key(column) for column in self.properties}
        self._short = columns_of(table, *(table.fields.keys() - {"subtitle"}))
        self._named = columns_of(table, "title", "name", "price")
        self._places = columns_of(table, "place", "meeting_point")
        lists = {name for name, columns in table.fields.items() if columns.take_all}
        self._lists = columns_of(table, *(lists - {"price", "recurrence", "url"}))
        self._separator = table.separator

    def cleaned(self, column: str, text: str) -> str:
        """Without its markup, unless it is running text."""
        if "[[" in text:
            text = self.dates.site.in_english(text)
        if column not in self._short:
            return text.replace("{{!}}", "|")
        return unmarked(text, by_label=column in self._named, one_page=column in self._places)

    def cells(self, values: Values, title: str) -> Cells:
        """Those that are filled. `title` is the page's."""
        cells: Cells = {}
        for column, key in self._keys.items():
            typed = (text.replace("{{PAGENAME}}", title) for text in values.get(key, ()))
            texts = [self.cleaned(column, text) for text in typed]
            if self._separator and column in self._lists:
                texts = [part.strip() for text in texts for part in text.split(self._separator)]
            texts = list(filter(None, texts))
            if texts and (column in self.starts or column in self.ends):
                put_dates(cells, column, map(self.dates.meant, texts))
            elif texts:
                cells[column] = as_cell(list(map(in_its_language, texts)))
        return cells

    def series(self, call: Values, title: str) -> Cells | None:
        """Of a `#set_recurring_event`. None if it repeats something else than the start."""
        repeated = column_key(argument(call, "property"))
        column = next((one for one in self.starts if self._keys[one] == repeated), None)
        if column is None:
            return None
        start, rule, remarks = repeating(call, self.dates)
        cells = self.cells(call, title) | {RULE: rule or None}
        put_dates(cells, column, [Meant(start, remarks)])
        return cells


def in_its_language(text: str) -> Value:
    return tagged(text) or text


def put_dates(cells: Cells, column: str, dates: Iterable[Meant]) -> None:
    values: list[Value] = []
    for meant in dates:
        values.append(meant.date)
        if meant.remarks:
            cells[REMARKS] = (*cells.get(REMARKS, ()), *meant.remarks)
    if values:
        cells[column] = as_cell(values)
