"""Streaming the file with lxml's xmlfile, and validating every byte of it as it goes.

The parts go into the stream in slices. So that several cores can validate, each slice is checked
as a document of its own, inside the same ancestors. The first slice of each section is checked with
all the markup around it.
"""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from io import BytesIO
from typing import IO, Any

from lxml import etree

from ...model import Reason
from ...support.threads import in_threads
from ...support.workers import cores
from ..edition import Edition
from .categories import PortalIds
from .elements import E, serialised
from .guide import guide_sections
from .portal_rules import PortalRules
from .schema import Listings, validate
from .unmapped import unmapped_notes

_SLICE = 2**20
_MOST_VALIDATORS = 8


def write(rules: PortalRules, listings: Listings, edition: Edition, file: IO[bytes]) -> None:
    """Raises OutputError unless every byte written is valid."""
    pieces = edition.pieces()
    guide = guide_sections(piece for piece, _ in pieces)
    check = partial(validate, listings.schema)
    with (
        closing(_streamed(guide, edition.bodies(), file)) as documents,
        closing(in_threads(check, documents, min(cores(), _MOST_VALIDATORS))) as checks,
    ):
        for _ in checks:
            pass
    edition.notes += unmapped_notes(pieces)
    if listings.categories:
        unlisted = PortalIds(rules).category_ids() - listings.categories.keys()
        edition.notes += (Reason.CATEGORY_UNLISTED(number=number) for number in sorted(unlisted))


class _Outline(BytesIO):
    """Keeps what is written to it, and writes that to the file too."""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__()
        self._file = file

    def write(self, data: Any, /) -> int:
        self._file.write(data)
        return super().write(data)


def _streamed(
    guide: dict[str, list[bytes]], events: Iterator[bytes], file: IO[bytes]
) -> Generator[list[bytes], None, None]:
    """Write the file, and yield the chunks of documents that between them hold all its bytes."""
    outline = _Outline(file)

    def section(path: list[str], bodies: Iterable[bytes]) -> Iterator[list[bytes]]:
        slices = _slices(bodies)
        if first := next(slices, None):
            opening, closing_tags = _ancestors(path)
            with xml.element(path[-1]):
                xml.write("\n")
                xml.flush()
                outline.write(first)
                for further in slices:
                    file.write(further)
                    yield [opening, further, closing_tags]

    with etree.xmlfile(outline, encoding="utf-8") as xml:
        xml.write_declaration()
        with xml.element("plurio", action="insert"):
            if guide:
                with xml.element("guide"):
                    for tag, entries in guide.items():
                        yield from section(["guide", tag], entries)
            yield from section(["agenda"], events)
    yield [outline.getvalue()]


def _ancestors(path: list[str]) -> tuple[bytes, bytes]:
    """What stands before and after the entries of a section, in a file that has no other."""
    element = "\n"
    for tag in reversed(path):
        element = E(tag, element)
    opening, _, closing_tags = serialised(E.plurio(element, action="insert")).partition(b"\n")
    return opening, closing_tags


def _slices(bodies: Iterable[bytes]) -> Iterator[bytes]:
    waiting, size = [], 0
    for body in bodies:
        waiting.append(body)
        size += len(body)
        if size >= _SLICE:
            yield b"".join(waiting)
            waiting, size = [], 0
    if waiting:
        yield b"".join(waiting)
