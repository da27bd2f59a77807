"""The store's raw rows as a source, for normalising again without fetching."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from ..errors import SourceError
from ..model import Kind, Reason
from ..model.values import Row
from ..pipes.fieldmap import FieldMap, is_supplied
from ..sources.contract import Context, Reader, Send, SourceSettings
from ..store import lookups, published
from ..store.db import open_for_reading


class StoredReader(Reader):
    def __init__(self, settings: SourceSettings, context: Context, name: str, store: Path) -> None:
        super().__init__(settings, context)
        self._name, self._store = name, store
        self._picks: dict[Kind, Callable[[Row], Row]] = {}
        self._opened = ExitStack()

    async def read(self, send: Send) -> None:
        columns = await self.context.thread.run(self._open)
        if not columns:
            raise SourceError("the store holds nothing of it yet")
        try:
            for kind, table in self.context.maps.items():
                self._picks[kind] = _picker(table, columns.get(kind, []))
        except SourceError as error:
            raise SourceError(f"in the store, {error} Fetch the source again.") from None
        rows = filter(self._is_kept, published.stored_rows(self._db, self._name))
        await self.pump(map(self._picks["events"], rows), send)

    def _open(self) -> dict[Kind, list[str]]:
        self._db = self._opened.enter_context(closing(open_for_reading(self._store)))
        return published.stored_columns(self._db, self._name)

    async def aclose(self) -> None:
        await self.context.thread.close_with(self._opened.close)
        await super().aclose()

    def _is_kept(self, row: Row) -> bool:
        if not row:
            self.context.notes.append(Reason.RECORD_NOT_STORED())
        return bool(row)

    async def look_up(self, kind: Kind, keys: Sequence[str]) -> dict[str, list[Row]]:
        found = await self.context.thread.run(
            lookups.published_rows, self._db, self._name, kind, keys
        )
        if unknown := [key for key in keys if key not in found]:
            raise SourceError(f'the store lacks "{unknown[0]}" of the {kind}. Fetch it again.')
        pick = self._picks.get(kind, tuple)
        return {key: list(map(pick, rows)) for key, rows in found.items()}


def _picker(table: FieldMap, stored: list[str]) -> Callable[[Row], Row]:
    """A column that the source fills itself is blank in rows stored before it had that column."""
    newer = [name for name in table.columns if is_supplied(name) and name not in stored]
    pick, blanks = table.picker([*stored, *newer]), (None,) * len(newer)
    return lambda row: pick(row + blanks)
