"""The cells of a text file or a workbook."""

import csv
from collections.abc import Generator, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ...errors import SourceError
from ...model.values import LARGEST_RECORD, Value
from ...pipes.fieldmap import column_key
from ..fetching import decoding

Grid = Iterator[Sequence[Value] | csv.Error]
"""The rows of one sheet. An error stands for a line that cannot be split into cells."""

LARGEST_WORKBOOK = 200 * 2**20
WORKBOOKS = ("xlsx", "xlsm", "xls", "ods")


def grids(
    path: Path, form: str, encoding: str, sheet: str | None
) -> Generator[tuple[str, Grid], None, None]:
    """Each way to read the file: its sheets by name, or its text under each delimiter."""
    if form in WORKBOOKS:
        yield from _sheets(path, form, sheet)
        return
    # The limit is the process's, and by default below what a description may need.
    csv.field_size_limit(max(csv.field_size_limit(), 2 * LARGEST_RECORD))
    for delimiter in ",;\t|":
        with path.open(encoding=encoding, newline="") as file:
            yield "", _lines(file, delimiter, encoding)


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
