"""The setting `only`, which keeps some of a source's rows as a WHERE would."""

from collections.abc import Mapping, Sequence

from ..model.values import Row, Value, key_of, name_key, split
from ..pipes.fieldmap import FieldMap


class RowFilter:
    def __init__(self, only: Mapping[str, Value | Sequence[Value]], table: FieldMap) -> None:
        self._separator = table.separator
        self._problem = table.getters.get("problem", lambda _: None)
        self._wanted = {
            table.position(column): set(
                map(_comparable, given if isinstance(given, list) else [given])
            )
            for column, given in only.items()
        }

    def kept(self, rows: list[Row]) -> list[Row]:
        """Those that have one of the wanted values in each column, or cannot be read."""
        for position, wanted in self._wanted.items():
            rows = [
                row
                for row in rows
                if self._problem(row) or not wanted.isdisjoint(self._values(row[position]))
            ]
        return rows

    def _values(self, cell: Value) -> list[str]:
        return [_comparable(cell), *map(_comparable, split(cell, self._separator))]


def _comparable(value: Value) -> str:
    """Databases and spreadsheets write a truth value as a word or as a number."""
    text = name_key(key_of(value))
    return {"true": "1", "false": "0"}.get(text, text)
