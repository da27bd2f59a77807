"""The `table` source: CSV, TSV, xlsx and ods, as people really save them."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import AsyncExitStack, closing
from datetime import datetime, timedelta
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ..config.fields import ORIGIN, PROBLEM, Layout, column_key
from ..config.secrets import Location
from ..config.settings import TableSource
from ..errors import SourceError
from ..values import LARGEST_RECORD, Row, Value, as_text, filled
from .base import Reader, Send, decoding, local_file, suffix

Cells = Sequence[Value]
Grid = Iterator[Cells | csv.Error]
"""The rows of one sheet. An error stands for a line that cannot be split into cells."""

HEADER_WITHIN = 50
LARGEST_WORKBOOK = 200 * 2**20
_WORKBOOKS = ("xlsx", "xlsm", "xls", "ods")
_DAY_NUMBER = re.compile(r"[4-6][0-9]{4}([.,][0-9]+)?")  # from 2009 to 2091
_NUMERIC_DATE = re.compile(r"\s*(\d\d?)[/.-](\d\d?)[/.-]\d\d")


class TableReader(Reader):
    async def read(self, send: Send) -> None:
        settings = self.context.settings
        assert isinstance(settings, TableSource)
        files: dict[Location, Path] = {}
        async with AsyncExitStack() as stack:
            for layout in self.tables():
                location = layout.section.path or settings.path
                if location not in files:
                    download = local_file(location, self.context.http, settings.timeout)
                    files[location] = await stack.enter_async_context(download)
                rows = _rows(files[location], location, settings, layout)
                await self.pump(rows, self.sink(layout.kind, send))


def _rows(path: Path, location: Location, settings: TableSource, layout: Layout) -> Iterator[Row]:
    try:
        with closing(grids(path, location, settings, layout.section.sheet)) as candidates:
            yield from _day_first(
                layout, map(_day_numbers(layout), _below_header(layout, candidates))
            )
    except SourceError as error:
        raise SourceError(f"{location.shown}: {error}") from None


def grids(
    path: Path, location: Location, settings: TableSource, sheet: str | None
) -> Generator[tuple[str, Grid], None, None]:
    """Each way to read the file: its sheets by name, or its text under each delimiter."""
    if (form := settings.format or suffix(location)) in _WORKBOOKS:
        yield from _sheets(path, form, sheet)
        return
    # The limit is the process's, and by default below what a description may need.
    csv.field_size_limit(max(csv.field_size_limit(), 2 * LARGEST_RECORD))
    for delimiter in ",;\t|":
        with path.open(encoding=settings.encoding, newline="") as file:
            yield "", _lines(file, delimiter, settings.encoding)


def _lines(file: Iterable[str], delimiter: str, encoding: str) -> Grid:
    reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True)
    with decoding(encoding, lambda: reader.line_num + 1):
        while True:
            first_line = reader.line_num + 1
            try:
                cells = next(reader, None)
            except csv.Error as error:
                if reader.line_num > first_line or "end of data" in str(error):
                    raise SourceError(
                        f"line {first_line}: a quotation mark is not closed, so the rows after "
                        "it cannot be told apart"
                    ) from None
                yield error
                continue
            if cells is None:
                return
            if first_line == 1 and "\0" in "".join(cells):
                raise UnicodeError
            yield cells


def _sheets(path: Path, form: str, wanted: str | None) -> Iterator[tuple[str, Grid]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    if path.stat().st_size > LARGEST_WORKBOOK:
        raise SourceError(f"it is larger than {LARGEST_WORKBOOK >> 20} MB. Save it as CSV.")
    try:
        with (
            path.open("rb") as file,
            CalamineWorkbook.from_filelike(file) as book,
        ):
            names = [
                sheet.name
                for sheet in book.sheets_metadata
                if (
                    column_key(sheet.name) == column_key(wanted)
                    if wanted
                    else sheet.visible == SheetVisibleEnum.Visible
                )
            ]
            if not names:
                raise SourceError(f'it has no sheet "{wanted}", only {", ".join(book.sheet_names)}')
            for name in names:
                yield (
                    name,
                    _cells(book.get_sheet_by_name(name, load_merged_cells=form != "ods"), form),
                )
    except CalamineError as error:
        raise SourceError(f"it is not a readable workbook: {error}") from None


def _cells(sheet: Any, form: str) -> Grid:
    rows: list[list[Value]] = sheet.to_python(skip_empty_area=False)
    # A date or a place in cells merged downwards holds for each of those rows.
    for (top, left), (bottom, _) in () if form == "ods" else sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = rows[top][left]
    return iter(rows)


def _below_header(layout: Layout, candidates: Iterable[tuple[str, Grid]]) -> Iterator[Row]:
    """The header is the first row that has every mapped column."""
    nearest: tuple[int, list[str]] = (-len(layout.columns) - 1, [])
    failure: SourceError | None = None
    for _, grid in candidates:
        try:
            header = _header(layout, grid)
        except SourceError as error:  # perhaps only under this delimiter
            failure = failure or error
            continue
        if not layout.missing(header[1]):
            yield from _data(layout, *header, grid)
            return
        nearest = max(
            nearest, (-len(layout.missing(header[1])), header[1]), key=lambda n: (n[0], len(n[1]))
        )
    if failure and len(nearest[1]) < 2:
        raise failure
    layout.picker(nearest[1])  # raises, naming a missing column


def _header(layout: Layout, grid: Grid) -> tuple[int, list[str]]:
    best: tuple[int, list[str]] = (0, [])
    for number, cells in enumerate(islice(grid, HEADER_WITHIN), 1):
        names = [] if isinstance(cells, csv.Error) else list(map(as_text, cells))
        if not best[1] or len(layout.missing(names)) < len(layout.missing(best[1])):
            best = number, names
        if not layout.missing(names):
            break
    return best


def _data(layout: Layout, number: int, header: list[str], grid: Grid) -> Iterator[Row]:
    pick, width = layout.picker([*header, ORIGIN, PROBLEM]), len(header)
    first = list(islice(grid, 50))
    # Some programs end every row with a delimiter; a single longer row has its cells shifted.
    lengths = Counter(len(cells) for cells in first if isinstance(cells, list) and any(cells))
    usual = max([width, *(n for n, count in lengths.items() if count > lengths.total() / 2)])
    blank = [None] * width
    titles = pick([*header, None, None])
    for row_number, cells in enumerate(chain(first, grid), number + 1):
        origin = f"Row {row_number}"
        if isinstance(cells, csv.Error):
            yield pick([*blank, origin, "Its quotation marks do not pair up."])
            continue
        values = [*cells[:width], *blank[len(cells) :]]
        bare = pick([*values, None, None])
        if filled(bare) and bare != titles:
            shifted = len(cells) > usual or any(map(filled, cells[width:]))
            problem = (
                f"It has {len(cells)} cells under {width} headings. Quote the delimiters in it."
            )
            yield pick([*values, origin, problem if shifted else None])


def _day_numbers(layout: Layout) -> Callable[[Row], Row]:
    """A date cell that has lost its format is the number of days since 30 December 1899."""
    dates = layout.positions("start", "end")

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


def _day_first(layout: Layout, rows: Iterator[Row]) -> Iterator[Row]:
    """A sheet saved with American dates would have 03/04 published as 3 April."""
    dates = layout.positions("start", "end")
    examples: dict[str, str] = {}
    for row in rows:
        for value in map(row.__getitem__, dates):
            if isinstance(value, str) and (found := _NUMERIC_DATE.match(value)):
                day, month = int(found[1]), int(found[2])
                if day != month and month <= 31:
                    order = "day" if day > 12 else "month" if month > 12 else "either"
                    examples.setdefault(order, value.strip())
        yield row
    if examples.keys() == {"month", "either"}:
        raise SourceError(
            f'"{examples["month"]}" has the month first, so "{examples["either"]}" is in doubt. '
            "Save the dates day first, or as 2031-05-10."
        )
