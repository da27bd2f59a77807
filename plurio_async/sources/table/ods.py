"""What only the XML of an ods file tells: the sheets' sizes, errors, links, and the epoch."""

import re
import zipfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from lxml import etree

from ...model.values import Value
from .cells import (
    UNSAVED,
    USUAL_EPOCH,
    Extent,
    LinkedCell,
    MergedCell,
    Patch,
    error_cell,
    is_error,
    link_in,
)
from .parts import check_extent, streamed

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_CALC_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_HREF = "{http://www.w3.org/1999/xlink}href"
_TYPE, _TIME, _FORMULA = f"{_OFFICE}value-type", f"{_OFFICE}time-value", f"{_TABLE}formula"
_REPEATED, _SPANNED = f"{_TABLE}number-columns-repeated", f"{_TABLE}number-rows-spanned"
_TIME_OF_DAY = re.compile(r"PT(?:[01]\d|2[0-3])H\d\dM\d\d(?:\.\d+)?S")
_DURATION = re.compile(r"P(?:(\d{1,5})D)?T?(?:(\d{1,7})H)?(?:(\d{1,7})M)?(?:([\d.]{1,20})S)?")
_NOTHING = Extent(0, 0, False)


class _TableRow(NamedTuple):
    sheet: str
    rows: range
    """One element may stand for several."""
    element: etree._Element


class Ods:
    """The library loads all its sheets at once, so all are measured at once."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self.epoch = USUAL_EPOCH
        self._extents: dict[str, Extent] = {}
        for row in self._rows():
            if filled := list(_filled(row)):
                _, width, needs_patches = self.measure(row.sheet)
                width = max(width, filled[-1][0].stop)
                check_extent(row.sheet, row.rows.stop, width)
                needs_patches = needs_patches or any(_patches(row, filled))
                self._extents[row.sheet] = Extent(row.rows.stop, width, needs_patches)

    def _rows(self) -> Iterator[_TableRow]:
        tags = f"{_TABLE}table-row", f"{_TABLE}table", f"{_TABLE}null-date"
        rows = range(0)
        for element in streamed(self._archive.open("content.xml"), *tags):
            if element.tag == f"{_TABLE}table":
                rows = range(0)
            elif element.tag == f"{_TABLE}null-date":
                day = element.get(f"{_TABLE}date-value")
                self.epoch = datetime.fromisoformat(day[:10]) if day else USUAL_EPOCH
            else:
                count = int(element.get(f"{_TABLE}number-rows-repeated", 1))
                rows = range(rows.stop, rows.stop + count)
                table = next(element.iterancestors(f"{_TABLE}table"), element)
                yield _TableRow(table.get(f"{_TABLE}name", ""), rows, element)

    def measure(self, name: str) -> Extent:
        return self._extents.get(name, _NOTHING)

    def patches(self, name: str) -> Iterator[Patch]:
        for row in self._rows():
            if row.sheet == name:
                yield from _patches(row, list(_filled(row)))


def _filled(row: _TableRow) -> Iterator[tuple[range, etree._Element]]:
    """The cells that hold something, each with the columns that it stands for."""
    column = 0
    for cell in row.element:
        first, column = column, column + int(cell.get(_REPEATED, 1))
        if cell.get(_TYPE) or cell.get(_FORMULA):
            yield range(first, column), cell


def _patches(row: _TableRow, filled: list[tuple[range, etree._Element]]) -> Iterator[Patch]:
    has_links = next(row.element.iter(f"{_TEXT}a"), None) is not None
    for columns, cell in filled:
        content = _content(cell)
        if content is None and has_links:
            content = _link(cell)
        if content is not None:
            yield Patch(row.rows, columns, content)
        if (spanned := int(cell.get(_SPANNED, 1))) > 1:
            yield Patch(range(row.rows.stop, row.rows.start + spanned), columns, MergedCell())


def _content(cell: etree._Element) -> Value:
    """None if the library reads the cell rightly."""
    if formula := cell.get(_FORMULA):
        paragraphs = cell.findall(f"{_TEXT}p")
        shown = "".join(text for paragraph in paragraphs for text in paragraph.itertext())
        if cell.get(_CALC_TYPE) == "error" or (is_error(shown) and "##" not in shown):
            return error_cell(shown)
        if not (paragraphs or any("value" in key and "type" not in key for key in cell.attrib)):
            return UNSAVED
        if link := link_in(formula):
            return link
    clock = cell.get(_TIME)
    if clock and not _TIME_OF_DAY.fullmatch(clock) and (found := _DURATION.fullmatch(clock)):
        days, hours, minutes, seconds = map(float, found.groups("0"))
        return timedelta(days, hours=hours, minutes=minutes, seconds=seconds)
    return None


def _link(cell: etree._Element) -> LinkedCell | None:
    targets = [link.get(_HREF, "") for link in cell.iterfind(f"{_TEXT}p//{_TEXT}a")]
    return LinkedCell(" ".join(dict.fromkeys(targets))) if targets else None
