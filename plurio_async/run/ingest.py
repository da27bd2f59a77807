"""One source's rows on their way to pending work in the store."""

from collections.abc import Callable, Iterable
from itertools import repeat
from operator import attrgetter

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream

from .. import causes
from ..config.fields import REFERENCES, EventFields
from ..model import Event, Note
from ..pipes.events import Draft, Mentions, normalise, omit
from ..pipes.keys import NO_KEY, event_keys
from ..pipes.repeated import events_in, merged
from ..pipes.rules import Rules
from ..pipes.text import line
from ..report.model import SourceReport
from ..sources.base import Reader
from ..store import pending
from ..store.packing import Version, digest, pack, pack_raw
from ..threads import Threads, checkpoint
from ..values import LARGEST_RECORD, Row, Value, as_text
from .guide import NOTHING, Guide
from .progress import Progress, Tell
from .store_thread import StoreThread

Build = Callable[[list[int], list[tuple[Mentions, ...]]], list[Draft]]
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
            with receiver:
                async with anyio.create_task_group() as group:
                    for _ in range(2):  # one normalises while the other waits for the store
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
            await self._take(rows)
            self._done += len(rows)
            self._tell(Progress("normalise", self._rules.source, self._done))

    async def _take(self, rows: list[Row]) -> None:
        layout, rules = self._layout, self._rules

        def prepare() -> tuple[list[str], list[bytes], dict[str, list[Value]]]:
            fields = layout.getters.keys() & {*REFERENCES, "recurrence"}
            columns = {field: list(layout.column(field, rows)) for field in fields}
            return event_keys(rows, rules), list(map(pack_raw, zip(rows))), columns

        keys, raws, columns = await self._threads.run(prepare)

        def build(fresh: list[int], mentions: list[tuple[Mentions, ...]]) -> list[Draft]:
            return [
                self._draft(keys[n], [row], row, mentions[n], len(raws[n]))
                for n, row in zip(fresh, layout.events([rows[n] for n in fresh]), strict=True)
            ]

        await self._work(keys, raws, columns, repeat(self._fingerprint), build)

    async def _merge(self, groups: list[tuple[str, list[Row]]]) -> None:
        """Each row has been normalised alone. Those that share a key are now taken together."""
        events: list[tuple[str, list[EventFields], EventFields, list[Note]]] = []

        def prepare() -> list[bytes]:
            for key, rows in groups:
                parts = list(events_in(key, list(self._layout.events(rows)), self._rules))
                for own_key, own_rows in parts:
                    row, notes = merged(own_rows, self._rules)
                    if len(parts) > 1:
                        reason = (
                            f"{len(parts)} different events have the "
                            f"id {key}; this one has {own_key}."
                        )
                        notes.append(Note(causes.SHARED_ID, reason))
                    events.append((own_key, own_rows, row, notes))
            return [pack_raw([row.row for row in event[1]]) for event in events]

        raws = await self._threads.run(prepare)

        def build(fresh: list[int], mentions: list[tuple[Mentions, ...]]) -> list[Draft]:
            drafts = []
            for n in fresh:
                key, rows, row, notes = events[n]
                drafts.append(self._draft(key, rows, row, mentions[n], len(raws[n]) // len(rows)))
                drafts[-1].notes[:0] = notes
            return drafts

        columns = {f: [getattr(event[2], f) for event in events] for f in REFERENCES}
        columns["recurrence"] = [tuple(row.recurrence for row in event[1]) for event in events]
        seeds = [digest(pack_raw((key, notes)), self._fingerprint) for key, *_, notes in events]
        await self._work([event[0] for event in events], raws, columns, seeds, build)

    async def _work(
        self,
        keys: list[str],
        raws: list[bytes],
        columns: dict[str, list[Value]],
        seeds: Iterable[int],
        build: Build,
    ) -> None:
        """Normalise and save the records for which the store has no version yet."""
        found = {f: await self.guide.mentions(f, columns[f]) for f in REFERENCES if f in columns}
        inputs = [map(_fingerprint, mentions) for mentions in found.values()]
        dated = (
            map(self._day_that_matters, columns["recurrence"])
            if "recurrence" in columns
            else repeat(0)
        )
        digests = list(map(digest, raws, map(hash, zip(seeds, dated, *inputs, strict=False))))
        fresh = list(range(len(keys)))
        if self._reuse:
            fresh = await self._store.run(pending.reuse, self._rules.source, keys, digests)

        def versions() -> list[Version]:
            mentions = list(
                zip(*(found.get(f) or [NOTHING] * len(keys) for f in REFERENCES), strict=True)
            )
            return [
                self._pack(draft, digests[n], raws[n])
                for n, draft in zip(fresh, build(fresh, mentions), strict=True)
            ]

        if fresh:
            await self._store.run(pending.save, await self._threads.run(versions))
            self._report.normalised += len(fresh)

    def _day_that_matters(self, recurrence: Value) -> int:
        """Only the dates of a rule with no end depend on the day of the run."""
        text = as_text(recurrence).upper()
        endless = text.count("FREQ") > max(text.count("COUNT="), text.count("UNTIL="))
        return self._rules.today.toordinal() if endless else 0

    def _draft(
        self,
        key: str,
        rows: list[EventFields],
        row: EventFields,
        mentions: tuple[Mentions, ...],
        size: int,
    ) -> Draft:
        checkpoint()
        if size > LARGEST_RECORD:
            title = line(as_text(row.title)[:200], "title", [])
            draft = Draft(Event(self._rules.source, key, "", title), row, rows, mentions, [])
            omit(
                draft,
                causes.TOO_LARGE,
                f"It has {size:,} bytes; the limit is {LARGEST_RECORD >> 20} MB.",
            )
            return draft
        draft = normalise(key, rows, row, mentions, self._rules)
        if key.startswith(NO_KEY) and draft.state != "omitted":
            omit(draft, causes.NO_ID, f"{as_text(row._origin) or 'The row'} has no id.")
        return draft

    def _pack(self, draft: Draft, made_of: int, raw: bytes) -> Version:
        sure = True
        for note in draft.notes:
            sure = sure and note.cause != causes.BAD_END
            raw = pack_raw(()) if note.cause == causes.TOO_LARGE else raw
        return pack(draft.event, draft.state, draft.notes, sure, made_of, raw, self.guide.refs)
