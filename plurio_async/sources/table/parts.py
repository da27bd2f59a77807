"""Going through the XML of a workbook without holding it, and the limit on a sheet's size."""

from collections.abc import Iterator
from typing import IO

from lxml import etree

from ...errors import SourceError
from ...support import safe_xml
from ...support.stopping import checkpoint

MOST_CELLS = 10_000_000
"""In the rectangle from A1 to the last filled row and column."""


def streamed(xml: IO[bytes], *tags: str) -> Iterator[etree._Element]:
    with xml:
        for _, element in etree.iterparse(xml, tag=tags, huge_tree=True, **safe_xml.OPTIONS):
            checkpoint()
            yield element
            safe_xml.release(element)


def check_extent(name: str, rows: int, columns: int) -> None:
    if rows * columns > MOST_CELLS:
        raise SourceError(
            f'the sheet "{name}" is filled as far as row {rows} and column {_letters(columns)}, '
            f"which makes more than the limit of {MOST_CELLS:,} cells. Delete any stray cells "
            "beyond the table, or save it as CSV."
        )


def _letters(column: int) -> str:
    higher, last = divmod(column - 1, 26)
    return (_letters(higher) if higher else "") + chr(ord("A") + last)
