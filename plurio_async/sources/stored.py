"""The store's raw records as a source, for normalising again without fetching."""

from collections.abc import Sequence
from contextlib import closing
from itertools import chain

from .. import causes
from ..errors import SourceError
from ..model import Kind, Note
from ..store import published
from ..store.db import open_for_reading
from ..values import Row
from .base import Reader, Send


class StoredReader(Reader):
    async def read(self, send: Send) -> None:
        threads, name = self.context.threads, self.context.name
        with closing(await threads.run(open_for_reading, self.context.config.store)) as db:
            self._columns = await threads.run(published.stored_columns, db, name)
            if not self._columns:
                raise SourceError("the store holds nothing of it yet")
            try:
                self._picks = {
                    kind: layout.picker(self._columns.get(kind, []))
                    for kind, layout in self.context.layouts.items()
                }
            except SourceError as error:
                raise SourceError(f"in the store, {error} Fetch the source again.") from None
            rows = chain.from_iterable(published.stored_rows(db, name))
            await self.pump(map(self._picks["events"], filter(self._is_kept, rows)), send)

    def _is_kept(self, row: Row) -> bool:
        if not row:
            reason = "A record that was too large to store is left out until the next fetch."
            self.context.notes.append(Note(causes.TOO_LARGE, reason))
        return bool(row)

    async def look_up(self, kind: Kind, keys: Sequence[str]) -> dict[str, list[Row]]:
        def stored() -> dict[str, list[Row]]:
            with closing(open_for_reading(self.context.config.store)) as db:
                return published.stored_guide(db, self.context.name, kind, keys)

        found = await self.context.threads.run(stored)
        if unknown := [key for key in keys if key not in found]:
            raise SourceError(f'the store lacks "{unknown[0]}" of the {kind}. Fetch it again.')
        pick = self._picks.get(kind, tuple)
        return {key: list(map(pick, rows)) for key, rows in found.items()}
