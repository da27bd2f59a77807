"""One query for each table, read to its end, on one connection."""

from collections.abc import Sequence
from contextlib import aclosing

from ...errors import SourceError
from ...model.values import Row
from ...pipes.fieldmap import FieldMap
from ..contract import FIRST_BATCH, Context, Reader, Send, next_size
from .connection import Connection, Pick
from .detail_rows import DetailReader
from .details import Details
from .settings import Detail, SqlSettings


class SqlReader(Reader):
    settings: SqlSettings

    def __init__(self, settings: SqlSettings, context: Context, db: Connection) -> None:
        super().__init__(settings, context)
        self._db = db

    async def read(self, send: Send) -> None:
        async with aclosing(self._db):
            with self.context.deadline.waiting("connecting"):
                await self._db.open()
            for table in self.tables():
                if table.kind == "events" and self.settings.events.details:
                    await self._read_with_details(table, send)
                else:
                    query = getattr(self.settings, table.kind).query
                    pick = table.picker(await self._execute(table.kind, query))
                    await self._stream(table.kind, pick, self.sink(table.kind, send))

    async def _read_with_details(self, table: FieldMap, send: Send) -> None:
        events = self.settings.events
        details = Details(events.details, table, self.spool)
        for name, detail in events.details.items():
            await self._keep_detail(name, detail, details)

        async def send_joined(rows: list[Row]) -> None:
            await self.pump(details.joined(rows), send)

        pick = details.picker(await self._execute("events", events.query))
        await self._stream("events", pick, send_joined)
        self.context.notes += details.unmatched()

    async def _keep_detail(self, name: str, detail: Detail, details: Details) -> None:
        reader = DetailReader(name, detail, await self._execute(name, detail.query))

        async def keep(rows: list[Row]) -> None:
            await self.context.thread.run(details.keep, name, map(reader.read, rows))

        await self._stream(name, reader.pick, keep)

    async def _execute(self, name: str, query: str) -> Sequence[str]:
        with self.context.deadline.waiting(f"the {name} query"):
            try:
                return await self._db.execute(query)
            except SourceError as error:
                raise SourceError(f"the {name} query: {error}") from None

    async def _stream(self, name: str, pick: Pick, send: Send) -> None:
        size = FIRST_BATCH
        while True:
            with self.context.deadline.waiting(f"the {name} query"):
                rows = await self._db.fetch(size, pick)
            if not rows:
                return
            size = next_size(rows)
            await send(rows)
