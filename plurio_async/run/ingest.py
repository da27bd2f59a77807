"""One source's rows on their way to pending work in the store."""

import asyncio
from collections.abc import Iterable, Sequence
from itertools import chain, repeat
from operator import attrgetter
from typing import TypeVar

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream

from .. import causes
from ..config.fields import REFERENCES
from ..helper import Helper
from ..model import Note
from ..pipes.keys import event_keys
from ..pipes.repeated import events_in, merged
from ..pipes.rules import Rules
from ..report.model import SourceReport
from ..sources.base import Reader
from ..store import pending
from ..store.packing import PackedMentions, digest, pack_raw
from ..threads import Threads
from ..values import Row, Value, as_text
from .guide import NOTHING, Guide
from .normaliser import Merged, Normaliser
from .progress import Progress, Tell
from .store_thread import StoreThread

T = TypeVar("T")

_AT_ONCE = 6
"""Batches under way, so that both processes and the store always have work."""
_ALONE_UP_TO = 2500
"""Rows to normalise, up to which a second process would not pay for its start."""
_fingerprint = attrgetter("fingerprint")


class Ingest:
    def __init__(
        self,
        rules: Rules,
        fingerprint: int,
        reader: Reader,
        store: StoreThread,
        threads: Threads,
        tell: Tell,
        report: SourceReport,
        reuse: bool,
    ) -> None:
        self._rules, self._fingerprint, self._reader = rules, fingerprint, reader
        self._store, self._threads, self._tell = store, threads, tell
        self._report, self._reuse = report, reuse
        self._layout = rules.layouts["events"]
        self._done = 0
        # Wikitext takes five times as long, which leaves this process time for half of it.
        slow = rules.settings.is_wiki
        self._alone_up_to = _ALONE_UP_TO // 5 if slow else _ALONE_UP_TO
        self._helpers_share = _AT_ONCE // 2 if slow else _AT_ONCE - 1
        self._here = Normaliser(rules)
        self._helper = Helper(self._here)
        self._here_knows: set[int] = set()
        self._helper_knows: set[int] = set()
        self.guide = Guide(rules, reader, threads)

    async def run(self) -> None:
        """Returns only if the source was read to its very end."""
        name, report = self._rules.source, self._report
        sender, receiver = anyio.create_memory_object_stream[list[Row]]()

        async def send(rows: list[Row]) -> None:
            report.rows += len(rows)
            self._tell(Progress("fetch", name, report.rows))
            if rows:
                await sender.send(rows)

        self._tell(Progress("fetch", name))
        try:
            with receiver, self._helper:
                async with anyio.create_task_group() as group:
                    for _ in range(_AT_ONCE):
                        group.start_soon(self._consume, receiver)
                    with sender:
                        await self._reader.read(send)
                    self._tell(Progress("fetch", name, report.rows, "done"))
            batches = await self._store.run(pending.repeated, name)
            while groups := await self._store.run(lambda _: next(batches, None)):
                await self._merge(groups)
        finally:
            await self.guide.aclose()
        self._tell(Progress("normalise", name, self._done, "done"))

    async def _consume(self, batches: MemoryObjectReceiveStream[list[Row]]) -> None:
        async for rows in batches:
            count = len(rows)
            await self._take(rows)
            self._done += count
            self._tell(Progress("normalise", self._rules.source, self._done))

    async def _take(self, rows: list[Row]) -> None:
        layout, rules = self._layout, self._rules

        def prepare() -> tuple[list[str], list[bytes], dict[str, list[Value]]]:
            fields = layout.getters.keys() & {*REFERENCES, "recurrence"}
            columns = {field: list(layout.column(field, rows)) for field in fields}
            keys, raws = event_keys(rows, rules), list(map(pack_raw, zip(rows)))
            rows.clear()  # the packed rows are all that waits in memory
            return keys, raws, columns

        await self._work(*await self._threads.run(prepare), repeat(self._fingerprint))

    async def _merge(self, groups: list[tuple[str, list[Row]]]) -> None:
        """Each row has been normalised alone. Those that share a key are now taken together."""
        keys: list[str] = []
        events: list[Merged] = []

        def prepare() -> list[bytes]:
            for key, rows in groups:
                parts = list(events_in(key, list(self._layout.events(rows)), self._rules))
                for own_key, own_rows in parts:
                    row, notes = merged(own_rows, self._rules)
                    if len(parts) > 1:
                        reason = f"{len(parts)} events have the id {key}; this one has {own_key}."
                        notes.append(Note(causes.SHARED_ID, reason))
                    keys.append(own_key)
                    events.append((own_rows, row, notes))
            return [pack_raw([row.row for row in rows]) for rows, _, _ in events]

        raws = await self._threads.run(prepare)
        columns = {field: [getattr(row, field) for _, row, _ in events] for field in REFERENCES}
        columns["recurrence"] = [tuple(row.recurrence for row in rows) for rows, _, _ in events]
        marks = (pack_raw((key, event[2])) for key, event in zip(keys, events, strict=True))
        await self._work(keys, raws, columns, map(digest, marks, repeat(self._fingerprint)), events)

    async def _work(
        self,
        keys: list[str],
        raws: list[bytes],
        columns: dict[str, list[Value]],
        seeds: Iterable[int],
        events: list[Merged] | None = None,
    ) -> None:
        """Normalise and save the records for which the store has no version yet."""
        mentions = [
            await self.guide.mentions(field, columns[field])
            if field in columns
            else [NOTHING] * len(keys)
            for field in REFERENCES
        ]
        marks = [list(map(_fingerprint, column)) for column in mentions]
        days = map(self._day_that_matters, columns.get("recurrence", ()))
        inputs = zip(seeds, chain(days, repeat(0)), *marks, strict=False)
        digests = list(map(digest, raws, map(hash, inputs)))
        if self._reuse:
            fresh = await self._store.run(pending.reuse, self._rules.source, keys, digests)
            if not fresh:
                return
            if len(fresh) < len(keys):
                keys, raws, digests = _at(fresh, keys), _at(fresh, raws), _at(fresh, digests)
                marks, mentions = [_at(fresh, m) for m in marks], [_at(fresh, m) for m in mentions]
                events = events and _at(fresh, events)
        self._report.normalised += len(keys)
        named = list(chain.from_iterable(mentions))
        versions = None
        # Users' pipes stay in this process, where their state and their side effects belong.
        portable = not (events or self._rules.own_pipes)
        if (
            portable
            and self._report.normalised > self._alone_up_to
            and self._helper.has_room(self._helpers_share)
        ):
            new = _unknown(named, self._helper_knows)
            versions = await asyncio.wrap_future(
                self._helper.submit(keys, raws, digests, marks, new)
            )
        if versions is None:
            new = _unknown(named, self._here_knows)
            versions = await self._threads.run(self._here, keys, raws, digests, marks, new, events)
        await self._store.run(pending.save, versions)

    def _day_that_matters(self, recurrence: Value) -> int:
        """Only the dates of a rule with no end depend on the day of the run."""
        text = as_text(recurrence).upper()
        endless = text.count("FREQ") > max(text.count("COUNT="), text.count("UNTIL="))
        return self._rules.today.toordinal() if endless else 0


def _unknown(named: list[PackedMentions], known: set[int]) -> list[PackedMentions]:
    """Those that a normaliser has not been sent yet. From now on it knows them."""
    new = {one.fingerprint: one for one in named if one.fingerprint not in known}
    known.update(new)
    return list(new.values())


def _at(positions: list[int], items: Sequence[T]) -> list[T]:
    return [items[position] for position in positions]
