"""The places and organisers that postings refer to. Each is sent once, and again if it changes."""

from collections.abc import Awaitable, Callable

import anyio
import msgspec

from ...store import postings
from ...store.access import StoreThread
from ...store.postings import PortalEntry
from ...support.packing import digest
from .contract import Json, Refused

Send = Callable[[PortalEntry | None], Awaitable[tuple[int, bool]]]
"""From what the portal had, to its id for the entry and whether we created that."""


class PortalEntries:
    def __init__(self, store: StoreThread, portal: int) -> None:
        self._store, self._portal = store, portal
        self._locks: dict[str, anyio.Lock] = {}
        self._refusals: dict[tuple[str, int], Refused] = {}

    async def id_of(self, key: str, content: Json, send: Send) -> int:
        wanted = digest(msgspec.json.encode(content))
        async with self._locks.setdefault(key, anyio.Lock()):
            known = await self._store.run(postings.entry, self._portal, key)
            if known and known.digest == wanted:
                return known.remote
            if (key, wanted) not in self._refusals:
                try:
                    known = PortalEntry(wanted, *await send(known))
                except Refused as refusal:
                    self._refusals[key, wanted] = refusal
                else:
                    await self._store.run(postings.save_entry, self._portal, key, known)
                    return known.remote
            raise self._refusals[key, wanted]

    async def forget(self, key: str, remote: int) -> None:
        """When the portal no longer has the entry under that id."""
        async with self._locks.setdefault(key, anyio.Lock()):
            known = await self._store.run(postings.entry, self._portal, key)
            if known and known.remote == remote:
                await self._store.run(postings.save_entry, self._portal, key, None)

    async def in_use(self, path: str) -> set[str]:
        """The values that tonight's postings have at that JSON path of their content."""
        return await self._store.run(postings.wanted_values, f"$.content.{path}")

    async def release(self, remote: int, in_use: set[str]) -> bool:
        """Forgets what has that id, if we created it and none of its keys is in use.

        Returns whether it did, so that the id may now serve another key.
        """
        entries = await self._store.run(postings.entries_with_id, self._portal, remote)
        if not any(one.ours for one in entries.values()) or not in_use.isdisjoint(entries):
            return False
        for key in entries:
            await self._store.run(postings.save_entry, self._portal, key, None)
        return True
