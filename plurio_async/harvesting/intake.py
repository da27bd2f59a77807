"""One source's rows on their way to pending versions. Only those that have changed are built."""

import logging
from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream

from ..model.values import Row
from ..pipes.mentions import Mentions
from ..sources.contract import Reader
from ..store import pending
from ..store.pending import Repeated
from ..support.packing import digest, pack, pack_each, unpack
from ..support.progress import Progress, Tell
from .build import NOT_KEPT, BuildEvents, EventBatch, Rows
from .references import References
from .workbench import Workbench

log = logging.getLogger(__name__)

_BUILD_BYTES = 2**19
"""Changed rows wait until there are this many bytes of them."""
_AT_ONCE = 200
"""Rows or keys to take from the store."""


class _Batch(NamedTuple):
    """As a reader sent it, with each row packed and digested."""

    rows: list[Row]
    packed: list[bytes]
    digests: list[int]


class Intake:
    def __init__(self, bench: Workbench, reader: Reader, build: BuildEvents, tell: Tell) -> None:
        self._bench, self._reader, self._build, self._tell = bench, reader, build, tell
        self._source, self._store = bench.rules.source, bench.store
        self._references = References(bench, reader)
        self.fetched = self.built = self._taken = 0
        self._waiting: list[Rows] = []
        self._waiting_rows: list[Row] = []

    async def run(self) -> None:
        """Returns only if the source was read to its very end."""
        try:
            await self._read()
            await self._rebuild_outdated()
            await self._merge_repeated()
            for kind, lookup in self._references.lookups.items():
                log.debug("%s of %s: %s", kind, self._source, lookup.cache_info())
        finally:
            await self._references.aclose()
        self._tell(Progress("normalise", self._source, self._taken, "done"))

    async def _read(self) -> None:
        sender, receiver = anyio.create_memory_object_stream[_Batch]()

        async def send(rows: list[Row]) -> None:
            self.fetched += len(rows)
            self._tell(Progress("fetch", self._source, self.fetched))
            # While the reader waits: beside it, the two would hand the GIL over at every cell.
            packed = pack_each(zip(rows))
            digests = map(digest, packed, repeat(self._bench.fingerprint))
            await sender.send(_Batch(rows, packed, list(digests)))

        self._tell(Progress("fetch", self._source))
        with receiver:
            async with anyio.create_task_group() as group:
                # Two more than are built at once, so that no worker waits for its next batch.
                for _ in range(self._bench.workers.count + 2):
                    group.start_soon(self._consume, receiver)
                with sender:
                    await self._reader.read(send)
                self._tell(Progress("fetch", self._source, self.fetched, "done"))
        await self._build_waiting()

    async def _consume(self, batches: MemoryObjectReceiveStream[_Batch]) -> None:
        async for batch in batches:
            await self._set_aside_changed(batch)
            del batch  # so that only the changed rows wait in memory
            if sum(len(one.packed) for one in self._waiting) >= _BUILD_BYTES:
                await self._build_waiting()

    async def _set_aside_changed(self, batch: _Batch) -> None:
        unknown = await self._store.run(pending.reuse, batch.digests)
        for position in unknown:
            self._waiting.append(Rows(batch.packed[position], batch.digests[position]))
            self._waiting_rows.append(batch.rows[position])
        self._count(len(batch.rows) - len(unknown))

    async def _build_waiting(self) -> None:
        changed, rows = self._waiting, self._waiting_rows
        self._waiting, self._waiting_rows = [], []
        if changed:
            mentions = await self._references.mentions_in("events", rows)
            rows.clear()
            await self._save(changed, mentions)
            self._count(len(changed))

    def _count(self, rows: int) -> None:
        self._taken += rows
        self._tell(Progress("normalise", self._source, self._taken))

    async def _save(self, changed: list[Rows], mentions: Mentions) -> None:
        versions = await self._bench.build(self._build, EventBatch(changed, mentions))
        await self._store.run(pending.save, versions)
        self.built += len(versions)

    async def _rebuild_outdated(self) -> None:
        """A row that has not changed is built again if an entry that it refers to has."""
        mentioned = await self._store.run(pending.mentioned_by_reused, self._source)
        if not (outdated := await self._references.outdated(mentioned)):
            return
        ids = await self._store.run(pending.give_up_outdated, self._source, outdated)
        for start in range(0, len(ids), _AT_ONCE):
            stored = await self._store.run(pending.raws, ids[start : start + _AT_ONCE])
            fingerprint = self._bench.fingerprint
            await self._save_stored(
                [Rows(raw, digest(raw, fingerprint)) for raw in stored.values()]
            )

    async def _save_stored(self, changed: list[Rows]) -> None:
        if changed:
            rows = [row for one in changed for row in unpack(one.packed)]
            await self._save(changed, await self._references.mentions_in("events", rows))

    async def _merge_repeated(self) -> None:
        """Each row has been built alone. Those that turned out to share a key are now merged."""
        await self._store.run(pending.find_repeated, self._source)
        after = ""
        while groups := await self._store.run(pending.repeated, self._source, after, _AT_ONCE):
            after = groups[-1].key
            unknown = await self._store.run(pending.reuse, list(map(_digest_of, groups)))
            await self._merge([groups[position] for position in unknown])

    async def _merge(self, groups: Sequence[Repeated]) -> None:
        stored = await self._store.run(pending.raws, [n for group in groups for n in group.ids])
        changed = []
        for group in groups:
            if too_large := [n for n in group.ids if stored[n] == NOT_KEPT]:
                await self._store.run(pending.let_stand, too_large)
                continue
            distinct = sorted({stored[n] for n in group.ids})
            rows = [row for packed in distinct for row in unpack(packed)]
            changed.append(Rows(pack(rows), _digest_of(group)))
        await self._save_stored(changed)


def _digest_of(group: Repeated) -> int | None:
    """None if one of its rows must not be reused."""
    return digest(pack(sorted(filter(None, group.inputs)))) if all(group.inputs) else None
