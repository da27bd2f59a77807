"""From a sheet's cells to rows: finding the header, and refusing what would be misread."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from itertools import chain, islice

from ...errors import SourceError
from ...model import Reason
from ...model.values import Row, as_text, filled
from ...pipes.fieldmap import FieldMap
from ..mapping import PROBLEM, ROW_NUMBER
from .grids import Grid, Unended

HEADER_WITHIN = 50
_DAY_NUMBER = re.compile(r"[4-6][0-9]{4}([.,][0-9]+)?")  # from 2009 to 2091


def rows_in(
    table: FieldMap, candidates: Iterable[tuple[str, Grid]], quote_header: bool
) -> Iterator[Row]:
    """Those of the first candidate that has the mapped columns.

    Without `quote_header`, a line that has none of them is not quoted in an error: it may be a
    server's complaint, which repeats the secret address.
    """
    rows = _below_header(table, candidates, quote_header)
    return map(_day_numbers(table), rows)


def _below_header(
    table: FieldMap, candidates: Iterable[tuple[str, Grid]], quote_header: bool
) -> Iterator[Row]:
    """The header is the first row that has every mapped column."""
    nearest: tuple[int, list[str]] = (-len(table.columns) - 1, [])
    failure: SourceError | None = None
    for _, grid in candidates:
        try:
            header = _header(table, grid)
        except SourceError as error:  # perhaps only under this delimiter
            failure = failure or error
            continue
        if not table.missing(header[1]):
            yield from _data(table, *header, grid)
            return
        nearest = max(
            nearest, (-len(table.missing(header[1])), header[1]), key=lambda n: (n[0], len(n[1]))
        )
    found_none = table.missing(nearest[1]) == table.missing([])
    if failure and (found_none or len(nearest[1]) < 2):
        raise failure
    if found_none and not quote_header:
        raise SourceError(
            f'the answer has none of the mapped columns, such as "{table.missing([])[0]}". '
            "It may be an error or a login page."
        )
    table.picker(nearest[1])  # raises, naming a missing column


def _header(table: FieldMap, grid: Grid) -> tuple[int, list[str]]:
    best: tuple[int, list[str]] = (0, [])
    for number, cells in enumerate(islice(grid, HEADER_WITHIN), 1):
        names = [] if isinstance(cells, csv.Error) else list(map(as_text, cells))
        if not best[1] or len(table.missing(names)) < len(table.missing(best[1])):
            best = number, names
        if not table.missing(names):
            break
    return best


def _data(table: FieldMap, number: int, header: list[str], grid: Grid) -> Iterator[Row]:
    pick, width = table.picker([*header, ROW_NUMBER, PROBLEM]), len(header)
    first = list(islice(grid, 50))
    # Some programs end every row with a delimiter; a single longer row has its cells shifted.
    lengths = Counter(len(cells) for cells in first if isinstance(cells, list) and any(cells))
    commonest = next((n for n, count in lengths.items() if count > lengths.total() / 2), 0)
    headed = max(position for position, name in enumerate(header, 1) if filled(name))
    usual, whole = max(width, commonest), max(headed, commonest)
    blank = [None] * width
    titles = pick([*header, None, None])
    for row_number, cells in enumerate(chain(first, grid), number + 1):
        if isinstance(cells, csv.Error):
            yield pick([*blank, row_number, Reason.UNPAIRED_QUOTES()])
            continue
        if type(cells) is Unended and len(cells) < whole and "".join(cells).strip(" \t\0\x1a"):
            raise SourceError(
                f"row {row_number} is its last, has only {len(cells)} of {whole} cells and no line "
                "end, so the file seems cut short. If it is whole, end it with a line break."
            )
        values = [*cells[:width], *blank[len(cells) :]]
        bare = pick([*values, None, None])
        if filled(bare) and bare != titles:
            shifted = len(cells) > usual or any(map(filled, cells[width:]))
            problem = Reason.TOO_MANY_CELLS(cells=len(cells), headings=width) if shifted else None
            yield pick([*values, row_number, problem])


def _day_numbers(table: FieldMap) -> Callable[[Row], Row]:
    """A date cell that has lost its format is the number of days since 30 December 1899."""
    dates = table.positions("start", "end")

    def restore(row: Row) -> Row:
        for at in dates:
            if _DAY_NUMBER.fullmatch(text := as_text(row[at]).strip()):
                minutes = round(float(text.replace(",", ".")) * 1440)
                row = (
                    *row[:at],
                    datetime(1899, 12, 30) + timedelta(minutes=minutes),
                    *row[at + 1 :],
                )
        return row

    return restore
