"""From a sheet's cells to rows: finding the header, and refusing what would be misread."""

import csv
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from ...errors import SourceError
from ...model import Note, Reason
from ...model.values import Row, as_text, excerpt, filled
from ...pipes.fieldmap import FieldMap
from ..mapping import PROBLEM, REMARKS, ROW_NUMBER
from .cells import Grid, Sheet
from .grids import Unended
from .meaning import CellReader

HEADER_WITHIN = 50


class _Header(NamedTuple):
    number: int
    names: list[str]


def rows_in(
    table: FieldMap,
    candidates: Iterator[Sheet],
    *,
    id_from: Collection[str],
    quote_header: bool,
    tell: Callable[[Note], None],
) -> Iterator[Row]:
    """Those of the first candidate that has the mapped columns. Later such sheets are told of.

    Without `quote_header`, a line that has none of them is not quoted in an error: it may be a
    server's complaint, which repeats the secret address.
    """
    sheet, header = _first_fitting(table, candidates, quote_header)
    rows = _data(table, header, sheet.grid)
    yield from filter(None, map(CellReader(table, sheet.epoch, id_from).read, rows))
    for other in candidates if sheet.name else ():
        with suppress(SourceError):  # a sheet that is not needed cannot fail the source
            header = _header(table, other.grid)
            if not table.missing(header.names) and any(_data(table, header, other.grid)):
                tell(Reason.OTHER_SHEET(name=excerpt(other.name)))


def _first_fitting(
    table: FieldMap, candidates: Iterator[Sheet], quote_header: bool
) -> tuple[Sheet, _Header]:
    """The header is the first row that has every mapped column."""
    nearest: list[str] = []
    failure: SourceError | None = None
    for sheet in candidates:
        try:
            header = _header(table, sheet.grid)
        except SourceError as error:  # perhaps only under this delimiter
            failure = failure or error
            continue
        if not table.missing(header.names):
            return sheet, header
        nearest = max(nearest, header.names, key=lambda n: (-len(table.missing(n)), len(n)))
    found_none = table.missing(nearest) == table.missing([])
    if failure and (found_none or len(nearest) < 2):
        raise failure
    if found_none and not quote_header:
        raise SourceError(
            f'the answer has none of the mapped columns, such as "{table.missing([])[0]}". '
            "It may be an error or a login page."
        )
    table.picker(nearest)
    raise AssertionError("the picker names the missing column")


def _header(table: FieldMap, grid: Grid) -> _Header:
    best = _Header(0, [])
    for number, cells in enumerate(islice(grid, HEADER_WITHIN), 1):
        names = [] if isinstance(cells, csv.Error) else list(map(as_text, cells))
        if not best.names or len(table.missing(names)) < len(table.missing(best.names)):
            best = _Header(number, names)
        if not table.missing(names):
            break
    return best


def _data(table: FieldMap, heading: _Header, grid: Grid) -> Iterator[Row]:
    number, header = heading
    pick, width = table.picker([*header, ROW_NUMBER, PROBLEM, REMARKS]), len(header)
    first = list(islice(grid, 50))
    # Some programs end every row with a delimiter; a single longer row has its cells shifted.
    lengths = Counter(len(cells) for cells in first if isinstance(cells, list) and any(cells))
    commonest = next((n for n, count in lengths.items() if count > lengths.total() / 2), 0)
    headed = max(position for position, name in enumerate(header, 1) if filled(name))
    usual, whole = max(width, commonest), max(headed, commonest)
    blank = [None] * width
    titles = pick([*header, None, None, None])
    for row_number, cells in enumerate(chain(first, grid), number + 1):
        if isinstance(cells, csv.Error):
            yield pick([*blank, row_number, Reason.UNPAIRED_QUOTES(), None])
            continue
        if type(cells) is Unended and len(cells) < whole and "".join(cells).strip(" \t\0\x1a"):
            raise SourceError(
                f"row {row_number} is its last, has only {len(cells)} of {whole} cells and no line "
                "end, so the file seems cut short. If it is whole, end it with a line break."
            )
        values = [*cells[:width], *blank[len(cells) :]]
        bare = pick([*values, None, None, None])
        if filled(bare) and bare != titles:
            shifted = len(cells) > usual or any(map(filled, cells[width:]))
            problem = Reason.TOO_MANY_CELLS(cells=len(cells), headings=width) if shifted else None
            yield pick([*values, row_number, problem, None])
