"""One source's rows on their way to pending versions. Only those that have changed are built."""

import logging
from collections.abc import Collection, Sequence
from itertools import groupby, repeat

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream

from ..model.values import LARGEST_RECORD, Row, key_of
from ..pipes.corrections.applying import digest_of, stem
from ..sources.contract import Reader
from ..store import pending
from ..store.pending import Repeated
from ..support.packing import digest, pack, pack_each, unpack
from ..support.progress import Progress, Tell
from .build import NOT_KEPT, BuildEvents, EventBatch, Rows
from .date_order import DateOrder
from .references import References
from .row_filter import RowFilter
from .workbench import Workbench

log = logging.getLogger(__name__)

_BUILD_BYTES = 2**19
"""Changed rows wait until there are this many bytes of them."""
_WHILE_IDLE = 200
"""Or this many rows, if a worker has nothing to do, as with a slow source."""
_AT_ONCE = 200
"""Rows or keys to take from the store."""


class Intake:
    def __init__(self, bench: Workbench, reader: Reader, build: BuildEvents, tell: Tell) -> None:
        self._bench, self._reader, self._build, self._tell = bench, reader, build, tell
        self._source, self._store = bench.rules.source, bench.store
        self._references = References(bench, reader)
        self._date_order = DateOrder(bench.rules)
        self._filter = RowFilter(reader.settings.events.only, bench.rules.maps["events"])
        self.fetched = self.built = self._taken = self._building = 0
        self._changed: list[Rows] = []

    async def run(self) -> None:
        """Returns only if the source was read to its very end."""
        try:
            await self._read()
            self._date_order.check()
            await self._rebuild_outdated()
            await self._merge_repeated()
            for kind, lookup in self._references.lookups.items():
                log.debug("%s of %s: %s", kind, self._source, lookup.cache_info())
        finally:
            await self._references.aclose()
        self._tell(Progress("normalise", self._source, self._taken, "done"))

    async def _read(self) -> None:
        sender, receiver = anyio.create_memory_object_stream[list[Rows]]()

        async def send(rows: list[Row]) -> None:
            self._date_order.see(rows)
            if not (rows := self._filter.kept(rows)):
                return
            self.fetched += len(rows)
            self._tell(Progress("fetch", self._source, self.fetched))
            # Packed while the reader waits. Side by side, they would swap the GIL at every cell.
            await sender.send(self._with_digests(self._packed(rows)))

        self._tell(Progress("fetch", self._source))
        with receiver:
            async with anyio.create_task_group() as group:
                # Two more than are built at once, so that no worker waits for its next batch.
                for _ in range(self._bench.workers.count + 2):
                    group.start_soon(self._consume, receiver)
                with sender:
                    await self._reader.read(send)
                self._tell(Progress("fetch", self._source, self.fetched, "done"))
        await self._build_changed()

    def _packed(self, rows: list[Row]) -> list[bytes]:
        """Where a source sends an event's dates one after another, they are built only together."""
        rules = self._bench.rules
        id_of = rules.maps["events"].getters.get("id")
        if not (id_of and rules.dialect.rows_are_whole) or rules.id_from:
            return pack_each(zip(rows))
        groups = [tuple(group) for _, group in groupby(rows, lambda row: key_of(id_of(row)) or row)]
        packed = []
        for group, together in zip(groups, pack_each(groups), strict=True):
            packed += [together] if len(together) <= LARGEST_RECORD else pack_each(zip(group))
        return packed

    async def _consume(self, batches: MemoryObjectReceiveStream[list[Rows]]) -> None:
        async for batch in batches:
            unknown = await self._store.run(pending.reuse, [rows.digest for rows in batch])
            self._changed += (batch[position] for position in unknown)
            self._count(len(batch) - len(unknown))
            if self._is_worth_building():
                await self._build_changed()

    def _is_worth_building(self) -> bool:
        if self._building < self._bench.workers.count and len(self._changed) >= _WHILE_IDLE:
            return True
        return sum(len(rows.packed) for rows in self._changed) >= _BUILD_BYTES

    async def _build_changed(self) -> None:
        changed, self._changed = self._changed, []
        self._building += 1
        await self._build_and_save(changed)
        self._building -= 1
        self._count(len(changed))

    def _count(self, rows: int) -> None:
        self._taken += rows
        self._tell(Progress("normalise", self._source, self._taken))

    async def _build_and_save(self, changed: list[Rows]) -> None:
        if not changed:
            return
        unpacked = [row for rows in changed for row in unpack(rows.packed)]
        mentions = await self._references.mentions_in("events", unpacked)
        del unpacked  # the packed rows are all that waits for a worker
        versions = await self._bench.build(self._build, EventBatch(changed, mentions))
        await self._store.run(pending.save, versions)
        self.built += len(versions)

    def _with_digests(self, packed: Collection[bytes]) -> list[Rows]:
        return list(map(Rows, packed, map(digest, packed, repeat(self._bench.fingerprint))))

    async def _rebuild_outdated(self) -> None:
        """A row that has not changed is built again if an entry that it refers to has.

        Its corrections count as one more such entry.
        """
        corrections = self._bench.corrections
        digests = {
            key: digest_of(own)
            for (kind, key), own in corrections.by_key.items()
            if kind == "events"
        }
        mentioned = await self._store.run(pending.mentioned_by_reused, self._source)
        outdated = await self._references.outdated(mentioned)
        if not (outdated or digests):
            return

        def is_outdated(key: str, went_in: Sequence[int]) -> bool:
            own = digests.get(stem(key))
            lacks_its_own = own is not None and own not in went_in
            return lacks_its_own or any(one in outdated and one != own for one in went_in)

        ids = await self._store.run(pending.give_up_outdated, self._source, is_outdated)
        for start in range(0, len(ids), _AT_ONCE):
            stored = await self._store.run(pending.raws, ids[start : start + _AT_ONCE])
            await self._build_and_save(self._with_digests(stored.values()))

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
        await self._build_and_save(changed)


def _digest_of(group: Repeated) -> int | None:
    """None if one of its rows must not be reused."""
    return digest(pack(sorted(filter(None, group.inputs)))) if all(group.inputs) else None
