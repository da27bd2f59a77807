"""What only the XML of an xlsx file tells: a sheet's size, its formulas, and the epoch."""

import posixpath
import zipfile
from collections.abc import Callable, Iterator
from datetime import datetime

from lxml import etree

from ...support import safe_xml
from .cells import UNSAVED, USUAL_EPOCH, Extent, LinkedCell, Patch, link_in
from .parts import check_extent, streamed


class Xlsx:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._parts = {part.replace("\\", "/").lower(): part for part in archive.namelist()}
        self._path = self._target(
            "_rels/.rels", lambda link: link.get("Type", "").endswith("/officeDocument")
        )
        self._book = safe_xml.parse(archive.read(self._parts[self._path]))
        self.epoch = datetime(1904, 1, 1) if self._says("workbookPr", "date1904") else USUAL_EPOCH
        # Programs that cannot calculate ask for this, and some give each formula the result 0.
        self._uncalculated = self._says("calcPr", "fullCalcOnLoad")

    def _says(self, tag: str, attribute: str) -> bool:
        return any(one.get(attribute) in ("1", "true") for one in self._book.iter(f"{{*}}{tag}"))

    def _target(self, relations: str, wanted: Callable[[etree._Element], bool]) -> str:
        listed = safe_xml.parse(self._archive.read(self._parts[relations]))
        found = next((link.get("Target", "") for link in listed if wanted(link)), "")
        base = posixpath.dirname(posixpath.dirname(relations))
        return posixpath.normpath(posixpath.join("/", base, found))[1:].lower()

    def _rows(self, name: str) -> Iterator[tuple[int, etree._Element]]:
        """Those of a sheet, each with its number."""
        attributes = {sheet.get("name"): sheet.attrib for sheet in self._book.iter("{*}sheet")}[
            name
        ]
        relation = next(value for key, value in attributes.items() if key.endswith("}id"))
        folder, file = posixpath.split(self._path)
        relations = posixpath.join(folder, "_rels", f"{file}.rels")
        part = self._parts[self._target(relations, lambda link: link.get("Id") == relation)]
        number = 0
        for row in streamed(self._archive.open(part), "{*}row"):
            number = int(row.get("r") or number + 1)
            yield number, row

    def measure(self, name: str) -> Extent:
        height = width = 0
        needs_patches = False
        for number, row in self._rows(name):
            # A cell without children has only a style.
            if (last := next((cell for cell in reversed(row) if len(cell)), None)) is not None:
                height, width = max(height, number), max(width, _column(last))
                check_extent(name, height, width)
                needs_patches = needs_patches or any(self._in_formulas(number, row, {}))
        return Extent(height, width, needs_patches)

    def patches(self, name: str) -> Iterator[Patch]:
        shared: dict[str | None, LinkedCell] = {}
        for number, row in self._rows(name):
            yield from self._in_formulas(number, row, shared)

    def _in_formulas(
        self, number: int, row: etree._Element, shared: dict[str | None, LinkedCell]
    ) -> Iterator[Patch]:
        """`shared` keeps the links of formulas that later cells repeat by number."""
        for formula in row.iter("{*}f"):
            cell = formula.getparent()
            assert cell is not None
            link = link_in(formula.text) if formula.text else shared.get(formula.get("si"))
            if link and formula.get("si"):
                shared[formula.get("si")] = link
            if content := link if self._has_result(cell) else UNSAVED:
                column = _column(cell)
                yield Patch(range(number - 1, number), range(column - 1, column), content)

    def _has_result(self, cell: etree._Element) -> bool:
        result = cell.findtext("{*}v")
        if cell.get("t") in ("str", "inlineStr"):  # which may be empty
            return result is not None or cell.find("{*}is") is not None
        return bool(result) and not (result == "0" and self._uncalculated)


def _column(cell: etree._Element) -> int:
    """Counted from 1."""
    number = 0
    for letter in filter(str.isalpha, cell.get("r", "").upper()):
        number = number * 26 + ord(letter) - ord("A") + 1
    return number or sum(1 for _ in cell.itersiblings(preceding=True)) + 1
