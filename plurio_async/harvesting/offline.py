"""The store's raw rows as a source, for normalising again without fetching."""

from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from ..errors import SourceError
from ..model import Kind, Reason
from ..model.values import Row
from ..sources.contract import Context, Reader, Send, SourceSettings
from ..store import lookups, published
from ..store.db import open_for_reading


class StoredReader(Reader):
    def __init__(self, settings: SourceSettings, context: Context, name: str, store: Path) -> None:
        super().__init__(settings, context)
        self._name, self._store = name, store
        self._picks: dict[Kind, Callable[[Row], Row]] = {}

    async def read(self, send: Send) -> None:
        thread = self.context.thread
        with closing(await thread.run(open_for_reading, self._store)) as db:
            columns = await thread.run(published.stored_columns, db, self._name)
            if not columns:
                raise SourceError("the store holds nothing of it yet")
            try:
                for kind, table in self.context.maps.items():
                    self._picks[kind] = table.picker(columns.get(kind, []))
            except SourceError as error:
                raise SourceError(f"in the store, {error} Fetch the source again.") from None
            rows = filter(self._is_kept, published.stored_rows(db, self._name))
            await self.pump(map(self._picks["events"], rows), send)

    def _is_kept(self, row: Row) -> bool:
        if not row:
            self.context.notes.append(Reason.RECORD_NOT_STORED())
        return bool(row)

    async def look_up(self, kind: Kind, keys: Sequence[str]) -> dict[str, list[Row]]:
        def stored() -> dict[str, list[Row]]:
            with closing(open_for_reading(self._store)) as db:
                return lookups.published_rows(db, self._name, kind, keys)

        found = await self.context.thread.run(stored)
        if unknown := [key for key in keys if key not in found]:
            raise SourceError(f'the store lacks "{unknown[0]}" of the {kind}. Fetch it again.')
        pick = self._picks.get(kind, tuple)
        return {key: list(map(pick, rows)) for key, rows in found.items()}
