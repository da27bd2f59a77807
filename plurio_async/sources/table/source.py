"""The settings, the reader and the probe of a spreadsheet."""

from collections.abc import Generator, Iterator
from contextlib import AsyncExitStack, closing
from itertools import islice
from pathlib import Path
from typing import Literal, Self

import msgspec

from ...errors import SourceError
from ...model import Kind
from ...model.values import Row, as_text, filled
from ...pipes.fieldmap import FieldMap
from ...pipes.rules import Dialect
from ...support.secrets import Location
from ...support.settings import Text
from ..contract import Context, EventSection, FileSource, Mapped, Reader, Section, Send
from ..fetching import UTF_8, check_encoding, suffix
from ..files import SourceFile, source_file
from ..mapping import PROBLEM, REMARKS, ROW_NUMBER
from ..samples import SAMPLE, Origin, Probing, Table, sampled
from .cells import Sheet, visible
from .grids import WORKBOOKS, grids
from .rows import HEADER_WITHIN, rows_in


class TableSection(Section, kw_only=True, frozen=True):
    path: Location | None = None
    sheet: Text | None = None


class TableEvents(EventSection, kw_only=True, frozen=True):
    path: Location | None = None
    sheet: Text | None = None


class TableSource(FileSource, kw_only=True, frozen=True):
    format: Literal["csv", "tsv", "xlsx", "ods"] | None = None
    encoding: Text = UTF_8
    events: TableEvents = msgspec.field(default_factory=TableEvents)
    places: TableSection | None = None
    people: TableSection | None = None
    organisations: TableSection | None = None

    dialect = Dialect(midnight_is_a_day=True)
    usual_name = "sheet"

    def reader(self, context: Context) -> Reader:
        return TableReader(self, context)

    def mapped(self, kind: Kind, configured: Mapped) -> Mapped:
        return {"row_number": [ROW_NUMBER], "problem": [PROBLEM], "remarks": [REMARKS]} | configured

    def checked(self, key: str, folder: Path) -> Self:
        check_encoding(key, self.encoding)
        return self

    def files(self) -> Iterator[str]:
        yield self.path
        yield from map(self.location_of, self.sections())

    @classmethod
    def at(cls, address: Origin, guess: bool) -> Self | None:
        location, text = address.location, address.text
        if not location:
            return None
        if address.head.startswith(b"PK\3\4") and address.ending not in WORKBOOKS:
            is_ods = b"opendocument.spreadsheet" in address.head[:200]
            return cls(path=location, format="ods" if is_ods else "xlsx")
        is_named = (
            address.ending in ("csv", "tsv", "txt", *WORKBOOKS) or address.media_type == "text/csv"
        )
        is_delimited = "\0" not in text and any(mark in text for mark in ",;\t|")
        is_plain = is_delimited and not (address.root or address.is_json)
        # Of a URL that gave nothing, the probe says why.
        if guess and (is_named or is_plain or (location.is_url and not text)):
            return cls(path=location, encoding=address.encoding)
        return None

    async def probe(self, probing: Probing) -> list[Table]:
        async with source_file(self.path, probing, self) as file:
            return await probing.thread.run(_sheets, self.grids(file, self.path, None))

    def location_of(self, kind: Kind) -> Location:
        own: Location | None = getattr(self, kind).path
        return own or self.path

    def grids(
        self, file: SourceFile, location: Location, sheet: str | None
    ) -> Generator[Sheet, None, None]:
        """`file` is that of `location`."""
        return grids(file, self.format or suffix(location), self.encoding, sheet)


class TableReader(Reader):
    settings: TableSource

    async def read(self, send: Send) -> None:
        files: dict[Location, SourceFile] = {}
        async with AsyncExitStack() as stack:
            for table in self.tables():
                location = self.settings.location_of(table.kind)
                if location not in files:
                    opening = source_file(location, self.context, self.settings)
                    files[location] = await stack.enter_async_context(opening)
                rows = self._rows(files[location], location, table)
                await self.pump(rows, self.sink(table.kind, send))

    def _rows(self, file: SourceFile, location: Location, table: FieldMap) -> Iterator[Row]:
        sheet = getattr(self.settings, table.kind).sheet
        try:
            with closing(self.settings.grids(file, location, sheet)) as candidates:
                yield from rows_in(
                    table,
                    candidates,
                    id_from=self.settings.events.id_from or (),
                    quote_header=not location.is_url,
                    tell=self.context.notes.append,
                )
        except SourceError as error:
            raise SourceError(f"{location.shown}: {error}") from None


def _sheets(candidates: Generator[Sheet, None, None]) -> list[Table]:
    tables: dict[str, Table] = {}
    failure = None
    with closing(candidates):
        for name, grid, _ in candidates:
            try:
                lists = (cells for cells in islice(grid, SAMPLE) if isinstance(cells, list))
                rows = [list(map(visible, cells)) for cells in lists]
            except SourceError as error:
                failure = error
                continue
            words = [
                sum(isinstance(c, str) and filled(c) for c in row) for row in rows[:HEADER_WITHIN]
            ]
            for at in [n for n, count in enumerate(words) if count >= max(words) * 0.7][:1]:
                header = list(map(as_text, rows[at]))
                table = sampled(name, {"sheet": name} if name else {}, header, rows[at + 1 :])
                if name not in tables or len(table.columns) > len(tables[name].columns):
                    tables[name] = table  # of a text file's delimiters, the one that splits most
    if failure and not any(len(table.columns) > 1 for table in tables.values()):
        raise failure
    return list(tables.values())
