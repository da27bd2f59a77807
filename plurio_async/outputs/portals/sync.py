"""Making a portal equal to an edition, by sending only what differs.

The store hears of each write before it is sent, and again when it is confirmed. So after a kill
or a lost answer, the next run looks at what the portal has before it sends that posting again.
"""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from datetime import datetime
from functools import partial

import anyio
import msgspec
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from msgspec.structs import replace

from ...errors import first_of
from ...model import DAY, Note, Reason
from ...store import postings
from ...store.db import on_the_wall
from ...store.postings import Posted, PostingState, WantedPosting
from ...store.versions import encode_notes
from ...support.packing import digest
from ...support.progress import Progress, Status
from ..contract import Setup
from ..edition import Edition, Remark, Sent
from .client import AT_ONCE
from .contract import Portal, PortalError, Posting, Refused, Remote, Unanswered

_BATCH = 40
_MOST_SILENCES = 6
"""In a row. After that, the portal counts as down."""
_REMEMBERED = 30 * DAY
"""After a posting has ended."""
_BY_ITS_EDITOR: dict[PostingState, Reason] = {
    "hidden": Reason.HIDDEN_THERE,
    "removed": Reason.REMOVED_THERE,
}

Write = Callable[[], Awaitable[None]]


class Sync:
    def __init__(
        self, portal: Portal, number: int, edition: Edition, setup: Setup, writes: bool
    ) -> None:
        """`number` is the portal's in the store. Without `writes`, it only reads from it."""
        self._portal, self._number, self._edition = portal, number, edition
        self._store, self._tell, self._writes = setup.store, setup.tell, writes
        self._now = on_the_wall(edition.now)
        self._sent = edition.sent = Sent()
        self._answered = 0
        self._silences: list[str] = []

    async def run(self, surveyed: bool) -> None:
        """On a night with nothing to send, it makes no request."""
        await self._edition.run(self._list_wanted)
        unsent = await self._store.run(postings.unsent, self._number)
        if unsent or not surveyed or await self._to_withdraw():
            try:
                await self._portal.connect()
                if not surveyed:
                    await self._survey()
                await self._send(unsent)
            except* (Refused, Unanswered) as errors:  # of what concerns no single posting
                raise PortalError(f"the portal cannot be read: {first_of(errors)}") from None
        noted = await self._store.run(postings.noted, self._number, self._now)
        self._edition.remarks += _remarks(noted)

    def _list_wanted(self) -> None:
        def each() -> Iterator[WantedPosting]:
            for body in self._edition.bodies():
                for posting in msgspec.json.decode(body, type=list[Posting]):
                    content = digest(msgspec.json.encode(posting.content))
                    yield WantedPosting(
                        posting.key, content, posting.ends, msgspec.json.encode(posting)
                    )

        now = self._edition.now
        long_ago = min(now, datetime.now(now.tzinfo)) - _REMEMBERED  # a run may pretend its time
        postings.list_wanted(self._edition.db, self._number, each(), on_the_wall(long_ago))

    async def _to_withdraw(self) -> list[Posted]:
        return await self._store.run(postings.to_withdraw, self._number, self._now)

    async def _survey(self) -> None:
        found = []
        async for key, remote, title, ends in self._portal.survey():
            if remote.state == "withdrawn":
                continue
            if ends is None:
                may_go = remote.state == "live" and not await self._store.run(
                    postings.is_wanted, key
                )
                ends = await self._portal.end_of(remote) if may_go else self._now
            known = Posted(key=key, output=self._edition.name, ends=ends, state=remote.state)
            found.append(replace(known, title=title, remote=remote.id, link=remote.link))
        await self._store.run(postings.adopt, self._number, found)

    async def _send(self, unsent: list[int]) -> None:
        going = await self._to_withdraw()
        strangers = sum(one.source is None for one in going)
        staying = await self._store.run(postings.wanted_count)
        self._edition.vet_strangers(strangers, len(going) + staying)
        sender, receiver = anyio.create_memory_object_stream[Write](_BATCH)
        with receiver:
            async with anyio.create_task_group() as group:
                for _ in range(AT_ONCE):
                    group.start_soon(self._work, receiver)
                with sender:
                    for start in range(0, len(going), _BATCH):
                        await self._plan_withdrawals(going[start : start + _BATCH], sender)
                    for start in range(0, len(unsent), _BATCH):
                        await self._plan_puts(unsent[start : start + _BATCH], sender)
        if self._silences and not self._answered:
            raise PortalError(f"the portal does not answer: {self._silences[-1]}")
        for lines in (self._sent.created, self._sent.changed, self._sent.withdrawn):
            lines.sort()
        self._progress("done")

    async def _work(self, writes: MemoryObjectReceiveStream[Write]) -> None:
        async for write in writes:
            await write()
            self._progress("running")

    def _progress(self, status: Status) -> None:
        self._tell(Progress("send", self._edition.name, self._answered, status))

    async def _plan_withdrawals(
        self, going: Sequence[Posted], writes: MemoryObjectSendStream[Write]
    ) -> None:
        found = await self._portal.find([one.key for one in going], {o.key: o for o in going})
        for known in going:
            remote = found.get(known.key)
            if taken_down := _taken_down(known, remote):
                await self._save(replace(known, state=taken_down, digest=None))
            elif remote and remote.state != "withdrawn":
                known = replace(known, state="withdrawing", digest=None, notes=None)
                await self._save(known)
                await self._plan(
                    writes, self._sent.withdrawn, known, partial(self._withdraw, known, remote)
                )
            else:
                await self._store.run(postings.forget, self._number, known.key)

    async def _plan_puts(self, numbers: list[int], writes: MemoryObjectSendStream[Write]) -> None:
        batch = await self._store.run(postings.wanted, numbers)
        keys = [one.key for one in batch]
        earlier = await self._store.run(postings.with_keys, self._number, keys)
        found = await self._portal.find(keys, earlier)
        for wanted in batch:
            posting = msgspec.json.decode(wanted.body, type=Posting)
            remote, known = found.get(wanted.key), earlier.get(wanted.key)
            row = self._row(posting, remote)
            if taken_down := _taken_down(known, remote):
                notes = encode_notes([_BY_ITS_EDITOR[taken_down]()])
                there = remote.id if remote else known and known.remote
                await self._save(replace(row, state=taken_down, remote=there or None, notes=notes))
                continue
            # Until the write is confirmed, the portal may still have it with its earlier end.
            row = replace(row, ends=max(row.ends, known.ends if known else 0))
            await self._save(row)
            listed = self._sent.changed if row.remote else self._sent.created
            await self._plan(
                writes, listed, row, partial(self._put, posting, wanted.digest, row, remote)
            )

    async def _plan(
        self,
        writes: MemoryObjectSendStream[Write],
        listed: list[str],
        row: Posted,
        write: Callable[[], Awaitable[bool]],
    ) -> None:
        """The posting is `listed` once it is written, or in a dry run at once."""
        line = " ".join(filter(None, (row.day, row.title)))

        async def write_and_list() -> None:
            if await write():
                listed.append(line)

        if self._writes:
            await writes.send(write_and_list)
        else:
            listed.append(line)

    def _row(self, posting: Posting, remote: Remote | None) -> Posted:
        row = Posted(
            key=posting.key,
            output=self._edition.name,
            source=posting.source,
            record=posting.record,
            title=posting.title,
            day=posting.day,
            ends=posting.ends,
            state="unsure",
        )
        if remote and remote.state != "withdrawn":
            return replace(row, state=remote.state, remote=remote.id, link=remote.link)
        return row

    async def _put(
        self, posting: Posting, content: int, row: Posted, remote: Remote | None
    ) -> bool:
        notes: list[Note] = []
        try:
            arrived = await self._portal.put(posting, remote, notes)
        except (Refused, Unanswered) as error:
            await self._failed(row, error)
            return False
        self._heard()
        await self._save(
            replace(self._row(posting, arrived), digest=content, notes=encode_notes(notes))
        )
        return True

    async def _withdraw(self, known: Posted, remote: Remote) -> bool:
        try:
            await self._portal.withdraw(known.key, remote)
        except (Refused, Unanswered) as error:
            await self._failed(known, error)
            return False
        self._heard()
        await self._store.run(postings.forget, self._number, known.key)
        return True

    async def _failed(self, row: Posted, error: Refused | Unanswered) -> None:
        if isinstance(error, Unanswered):
            self._silences.append(str(error))
            note = Reason.PORTAL_IS_SILENT(error=str(error))
        elif row.remote:
            self._heard()
            note = Reason.PORTAL_KEEPS_THE_OLD(words=str(error))
        else:
            self._heard()
            row, note = replace(row, state="refused"), Reason.PORTAL_REFUSES(words=str(error))
        await self._save(replace(row, notes=encode_notes([note])))
        if len(self._silences) >= _MOST_SILENCES:
            raise PortalError(f"the portal has stopped answering: {error}")

    def _heard(self) -> None:
        self._answered += 1
        self._silences.clear()

    async def _save(self, row: Posted) -> None:
        await self._store.run(postings.save, self._number, [row])


def _taken_down(known: Posted | None, remote: Remote | None) -> PostingState | None:
    """What the portal's editor has done to it, if anything."""
    if not remote:
        had_arrived = known and known.remote and known.state != "withdrawing"
        return "removed" if had_arrived else None
    if remote.state in ("hidden", "removed"):
        return remote.state
    was_public = known and known.state in ("live", "hidden")
    return "hidden" if remote.state == "awaiting" and was_public else None


def _remarks(noted: Sequence[Posted]) -> Iterator[Remark]:
    """Each note once for an event, however many of its postings have it."""
    seen = set()
    for one in noted:
        for note in one.said():
            if (one.source, one.record, note) not in seen:
                seen.add((one.source, one.record, note))
                left_out = one.state == "refused"
                yield Remark(one.source, one.record, one.title, one.day, note, left_out)
