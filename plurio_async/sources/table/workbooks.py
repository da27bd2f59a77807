"""The sheets of a workbook.

The library keeps a value for every cell up to the furthest that is filled, and ends the process if
memory runs out. So a sheet is measured before it is loaded.
"""

import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from io import BytesIO
from typing import Any

from lxml import etree
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetVisibleEnum,
)

from ...errors import SourceError
from ...model import DAY
from ...model.values import Value, filled
from ...pipes.fieldmap import column_key
from ..files import SourceFile
from .cells import USUAL_EPOCH, BadCell, LinkedCell, MergedCell, Patch, Sheet, error_cell
from .ods import Ods
from .xlsx import Xlsx

LARGEST_WORKBOOK = 200 * 2**20
LARGEST_EXPANDED = 512 * 2**20

_AS_THEY_ARE = frozenset({str, float, int, bool})
_HALF_A_SECOND = timedelta(milliseconds=500)

Cells = list[list[Value]]


def sheets(file: SourceFile, wanted: str | None) -> Iterator[Sheet]:
    """The one of that name, or else all that are visible."""
    if file.size > LARGEST_WORKBOOK:
        raise SourceError(f"it is larger than {LARGEST_WORKBOOK >> 20} MB. Save it as CSV.")
    with file.open() as stream:
        content = stream.read(LARGEST_WORKBOOK)
    with _reading():
        xml = _xml_of(content)
        book = CalamineWorkbook.from_filelike(BytesIO(content))
    with book:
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
            yield Sheet(name, _grid(book, xml, name), xml.epoch if xml else USUAL_EPOCH)


@contextmanager
def _reading() -> Iterator[None]:
    faults = (CalamineError, zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError)
    try:
        yield
    except (*faults, KeyError, ValueError, EOFError) as error:
        raise SourceError(f"it is not a readable workbook: {error}") from None


def _xml_of(content: bytes) -> Xlsx | Ods | None:
    """None for the old binary format, whose sheets have at most 17 million cells."""
    if not content.startswith(b"PK"):
        return None
    archive = zipfile.ZipFile(BytesIO(content))
    if sum(member.file_size for member in archive.infolist()) > LARGEST_EXPANDED:
        raise SourceError(f"it expands to more than {LARGEST_EXPANDED >> 20} MB. Save it as CSV.")
    return Ods(archive) if "content.xml" in archive.namelist() else Xlsx(archive)


def _grid(book: CalamineWorkbook, xml: Xlsx | Ods | None, name: str) -> Iterator[list[Value]]:
    with _reading():
        rows = _loaded(book, xml, name)
    for row in rows:
        yield [cell if type(cell) in _AS_THEY_ARE else _native(cell) for cell in row]


def _loaded(book: CalamineWorkbook, xml: Xlsx | Ods | None, name: str) -> Cells:
    extent = xml.measure(name) if xml else None
    is_ods, is_xlsx = isinstance(xml, Ods), isinstance(xml, Xlsx)
    sheet = book.get_sheet_by_name(name, load_merged_cells=not is_ods, load_hyperlinks=is_xlsx)
    rows: Any = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    if xml and extent and extent.needs_patches:
        # The library stops at the last value, and a formula without a result has none.
        rows += ([] for _ in range(extent.rows - len(rows)))
        for row in rows:
            row += [""] * (extent.columns - len(row))
        _apply(xml.patches(name), rows)
    if is_xlsx:
        _apply(_links(sheet), rows)
    if not is_ods:
        _apply(_merged(sheet), rows)
    return list(rows)


def _links(sheet: CalamineSheet) -> Iterator[Patch]:
    for link in sheet.hyperlinks:
        (top, left), (bottom, right) = link.range
        if link.target:
            target = f"{link.target}#{link.location}" if link.location else link.target
            yield Patch(range(top, bottom + 1), range(left, right + 1), LinkedCell(target))


def _merged(sheet: CalamineSheet) -> Iterator[Patch]:
    """A date or a place in cells merged downwards holds for each of those rows."""
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        yield Patch(range(top + 1, bottom + 1), range(left, left + 1), MergedCell())


def _apply(patches: Iterable[Patch], rows: Cells) -> None:
    for area, columns, content in patches:
        for number in range(area.start, min(area.stop, len(rows))):
            row = rows[number]
            for column in range(columns.start, min(columns.stop, len(row))):
                if isinstance(content, MergedCell):
                    row[column] = rows[number - 1][column]
                elif not isinstance(content, LinkedCell):
                    row[column] = content
                elif _can_be_clicked(row[column]):
                    row[column] = LinkedCell(content.target, _native(row[column]))


def _can_be_clicked(cell: Value) -> bool:
    """A link outlives the text that is deleted from its cell."""
    return filled(cell) and not isinstance(cell, CellError | BadCell | LinkedCell)


def _native(cell: Value) -> Value:
    """A time is a fraction of a day, which may fall just short of the second that it shows."""
    if isinstance(cell, CellError):
        return error_cell(cell.value)
    if isinstance(cell, datetime) and cell.microsecond and cell.date() < date.max:
        return (cell + _HALF_A_SECOND).replace(microsecond=0)
    if isinstance(cell, time) and cell.microsecond:
        rounded = (datetime.combine(date.min, cell) + _HALF_A_SECOND).replace(microsecond=0)
        return rounded.time() if rounded.date() == date.min else DAY
    return cell
