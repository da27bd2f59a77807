"""The records of a document, page by page."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ...errors import SourceError
from ...model.values import Row
from ...pipes.fieldmap import FieldMap
from ...support.secrets import Location
from ..contract import Context, Reader, Send
from ..fetching import suffix
from ..files import SourceFile, downloaded, opened, source_file
from .cells import RecordReader
from .paging import ListPage, Pager, is_paged
from .settings import DocumentSource

_EVENTS = "waiting events"


class DocumentReader(Reader):
    settings: DocumentSource

    def __init__(self, settings: DocumentSource, context: Context) -> None:
        super().__init__(settings, context)
        self._readers = {
            kind: RecordReader(table, settings.syntax(kind)) for kind, table in context.maps.items()
        }

    async def read(self, send: Send) -> None:
        by_location: dict[Location, list[FieldMap]] = {}
        for table in self.tables():
            by_location.setdefault(self.settings.location_of(table.kind), []).append(table)
        # What an event refers to may come on a later page.
        events_wait = len(self.context.maps) > 1
        for location, tables in by_location.items():
            await self._read_pages(location, tables, self._set_aside if events_wait else send)
        await self.pump((row for _, row in self.spool.in_order(_EVENTS)), send)
        self.context.notes += (note for one in self._readers.values() for note in one.unused())

    async def _set_aside(self, rows: list[Row]) -> None:
        await self.context.thread.run(self.spool.add, [(_EVENTS, row) for row in rows])

    async def _read_pages(self, first: Location, tables: Sequence[FieldMap], send: Send) -> None:
        settings, context = self.settings, self.context
        pager = Pager(settings, first)
        if not first.is_url:
            async with source_file(first, context, settings) as file:
                pager.after(await self._page(file, first, "", {}, tables, send))
            return
        location: Location | None = first
        while location:
            async with downloaded(location, context, settings) as download:
                if download.status != 200 and pager.ends_at_a_refusal(download.status):
                    return
                file = await opened(download, location, context)
                page = await self._page(
                    file, location, download.url, download.headers, tables, send
                )
                location = pager.after(page)

    async def _page(
        self,
        file: SourceFile,
        location: Location,
        url: str,
        headers: Mapping[str, str],
        tables: Sequence[FieldMap],
        send: Send,
    ) -> ListPage:
        """Sends its rows. The last of the tables is the one that the pages divide."""
        settings, thread, kind = self.settings, self.context.thread, tables[-1].kind
        syntax, paged = settings.syntax(kind), is_paged(settings, headers)
        digests: list[int] = []

        def digested(records: Iterator[Any]) -> Iterator[Any]:
            for record in records:
                digests.append(syntax.digest(record))
                yield record

        try:
            asks_for_values = bool(settings.next or settings.total)
            document = await thread.run(syntax.document, file, suffix(location), asks_for_values)
            before = self._readers[kind].count
            for table in tables:
                records = document.records(settings.records_of(table.kind))
                records = digested(records) if paged and table.kind == kind else records
                rows = self._readers[table.kind].rows(records, url)
                await self.pump(rows, self.sink(table.kind, send))
            following, total = [
                await thread.run(document.value, text) if text else None
                for text in (settings.next, settings.total)
            ]
        except SourceError as error:
            raise SourceError(f"{location.shown}: {error}") from None
        return ListPage(url, headers, self._readers[kind].count - before, digests, following, total)
