"""The events of all pages as rows. They are sent at the end, as any page may add to an event."""

from collections.abc import Iterator
from contextlib import aclosing

from ...errors import SourceError
from ...model import Reason
from ...model.values import Row
from ..contract import Context, FileSource, Reader, Send
from .columns import FIELD_IN
from .crawl import crawl
from .identity import by_event
from .merging import rows_of
from .sightings import Sighting, sightings_in
from .visits import NO_JSON_LD


class SchemaOrgReader(Reader):
    settings: FileSource

    def __init__(self, settings: FileSource, prefix: str, context: Context) -> None:
        super().__init__(settings, context)
        self._prefix = prefix

    async def read(self, send: Send) -> None:
        settings, context = self.settings, self.context
        country = settings.country or ""
        keeps_markup = settings.events.description_format is not None
        sightings: list[Sighting] = []
        has_json_ld = False
        async with aclosing(crawl(settings, self._prefix, context)) as visits:
            async for page, whence in visits:
                has_json_ld |= page.has_json_ld
                found = sightings_in(page.graph, whence, context.zone, country, keeps_markup)
                await context.thread.run(sightings.extend, found)
                context.scanned(len(sightings))
        if not has_json_ld:
            raise SourceError(f"{settings.path.shown}: {NO_JSON_LD}")
        if not sightings:
            context.notes.append(Reason.NO_EVENTS_MARKED_UP())
        await self.pump(self._rows(sightings), send)

    def _rows(self, sightings: list[Sighting]) -> Iterator[Row]:
        names = [FIELD_IN.get(column, column) for column in self.context.maps["events"].columns]
        for key, of_one_event in by_event(sightings).items():
            for fields in rows_of(of_one_event):
                yield tuple(map((fields | {"id": key}).get, names))
