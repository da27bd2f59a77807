"""The sheets of a workbook.

The library keeps a value for every cell up to the furthest that is filled, and ends the process if
memory runs out. So a sheet is measured before it is loaded.
"""

import posixpath
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import IO, Any

from lxml import etree
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from ...errors import SourceError
from ...model.values import Value
from ...pipes.fieldmap import column_key
from ...support import safe_xml
from ...support.stopping import checkpoint
from ..files import SourceFile

LARGEST_WORKBOOK = 200 * 2**20
LARGEST_EXPANDED = 512 * 2**20
MOST_CELLS = 10_000_000
"""In the rectangle from A1 to the last filled row and column."""

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"

Cells = Iterator[list[Value]]


def sheets(file: SourceFile, wanted: str | None) -> Iterator[tuple[str, Cells]]:
    """The one of that name, or else all that are visible."""
    if file.size > LARGEST_WORKBOOK:
        raise SourceError(f"it is larger than {LARGEST_WORKBOOK >> 20} MB. Save it as CSV.")
    with file.open() as stream:
        content = stream.read(LARGEST_WORKBOOK)
    with _reading():
        archive = _archive(content)
        is_ods = archive is not None and "content.xml" in archive.namelist()
        if archive and is_ods:  # all its sheets are loaded as it is opened
            _measure_ods(archive.open("content.xml"))
        book = CalamineWorkbook.from_filelike(BytesIO(content))

    def cells(name: str) -> Cells:
        with _reading():
            if archive and not is_ods:
                _measure_xlsx(name, archive.open(_part_of(archive, name)))
            sheet = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
            rows = _rows(sheet, () if is_ods else sheet.merged_cell_ranges or ())
        yield from rows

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
            yield name, cells(name)


@contextmanager
def _reading() -> Iterator[None]:
    faults = (CalamineError, zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError)
    try:
        yield
    except (*faults, KeyError, ValueError, EOFError) as error:
        raise SourceError(f"it is not a readable workbook: {error}") from None


def _rows(sheet: Any, merged: Any) -> list[list[Value]]:
    rows: list[list[Value]] = sheet.to_python(skip_empty_area=False)
    # A date or a place in cells merged downwards holds for each of those rows.
    for (top, left), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = rows[top][left]
    return rows


def _archive(content: bytes) -> zipfile.ZipFile | None:
    """None for the old binary format, whose sheets have at most 17 million cells."""
    if not content.startswith(b"PK"):
        return None
    archive = zipfile.ZipFile(BytesIO(content))
    if sum(member.file_size for member in archive.infolist()) > LARGEST_EXPANDED:
        raise SourceError(f"it expands to more than {LARGEST_EXPANDED >> 20} MB. Save it as CSV.")
    return archive


def _part_of(archive: zipfile.ZipFile, name: str) -> str:
    """Where an xlsx file keeps the sheet."""
    parts = {part.replace("\\", "/").lower(): part for part in archive.namelist()}

    def target(relations: str, wanted: Callable[[etree._Element], bool]) -> str:
        listed = safe_xml.parse(archive.read(parts[relations]))
        found = next((link.get("Target", "") for link in listed if wanted(link)), "")
        base = posixpath.dirname(posixpath.dirname(relations))
        return posixpath.normpath(posixpath.join("/", base, found))[1:].lower()

    book = target("_rels/.rels", lambda link: link.get("Type", "").endswith("/officeDocument"))
    listed = safe_xml.parse(archive.read(parts[book])).iter("{*}sheet")
    attributes = {sheet.get("name"): sheet.attrib for sheet in listed}[name]
    relation = next(value for key, value in attributes.items() if key.endswith("}id"))
    folder, file = posixpath.split(book)
    relations = posixpath.join(folder, "_rels", f"{file}.rels")
    return parts[target(relations, lambda link: link.get("Id") == relation)]


def _streamed(xml: IO[bytes], *tags: str) -> Iterator[etree._Element]:
    with xml:
        for _, element in etree.iterparse(xml, tag=tags, huge_tree=True, **safe_xml.OPTIONS):
            checkpoint()
            yield element
            safe_xml.release(element)


def _measure_xlsx(name: str, xml: IO[bytes]) -> None:
    number = width = 0
    for row in _streamed(xml, "{*}row"):
        number = int(row.get("r") or number + 1)
        # A cell without children has only a style.
        if (last := next((cell for cell in reversed(row) if len(cell)), None)) is not None:
            width = max(width, _column_number(last.get("r", "")) or row.index(last) + 1)
            _check_extent(name, number, width)


def _column_number(reference: str) -> int:
    number = 0
    for letter in filter(str.isalpha, reference.upper()):
        number = number * 26 + ord(letter) - ord("A") + 1
    return number


def _measure_ods(xml: IO[bytes]) -> None:
    number = width = 0
    for element in _streamed(xml, f"{_TABLE}table-row", f"{_TABLE}table"):
        if element.tag == f"{_TABLE}table":
            number = width = 0
            continue
        number += int(element.get(f"{_TABLE}number-rows-repeated", 1))
        column = filled_to = 0
        for cell in element:
            column += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
            if cell.get(_VALUE_TYPE) or cell.get(f"{_TABLE}formula"):
                filled_to = column
        if filled_to:
            width = max(width, filled_to)
            table = next(element.iterancestors(f"{_TABLE}table"), element)
            _check_extent(table.get(f"{_TABLE}name", ""), number, width)


def _check_extent(name: str, rows: int, columns: int) -> None:
    if rows * columns > MOST_CELLS:
        raise SourceError(
            f'the sheet "{name}" is filled as far as row {rows} and column {_letters(columns)}, '
            f"which makes more than the limit of {MOST_CELLS:,} cells. Delete any stray cells "
            "beyond the table, or save it as CSV."
        )


def _letters(column: int) -> str:
    higher, last = divmod(column - 1, 26)
    return (_letters(higher) if higher else "") + chr(ord("A") + last)
