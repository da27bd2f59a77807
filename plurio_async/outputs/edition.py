"""One output's parts, as they stand in this run."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from msgspec import Struct

from ..model import Note
from ..store import deliveries, revisions
from ..store.access import StoreThread
from ..store.db import transaction
from ..store.deliveries import Change
from ..store.parts import Parts
from ..store.rendered import Piece

T = TypeVar("T")


class Remark(NamedTuple):
    """What happened to one event as it was delivered."""

    source: str | None
    key: str
    title: str
    day: str | None
    note: Note
    left_out: bool


class Sent(Struct):
    """What a portal was sent, or in a dry run would be: a day and a title for each posting."""

    created: list[str] = []
    changed: list[str] = []
    withdrawn: list[str] = []


class Edition:
    """Its methods read the store, so call them in a function that is given to `run`."""

    def __init__(
        self,
        parts: Parts,
        store: StoreThread,
        now: datetime,
        vet_strangers: Callable[[int, int], None],
    ) -> None:
        self._parts, self._store = parts, store
        self.name, self.db, self.now = parts.output, parts.db, now
        self.notes: list[Note] = []
        """For the report, on the output as a whole."""
        self.remarks: list[Remark] = []
        self.sent: Sent | None = None
        self.vet_strangers = vet_strangers
        """Raises Held unless that many, of so many, may go although the guard never saw them."""

    async def run(self, work: Callable[[], T]) -> T:
        return await self._store.run_alone(lambda _: work())

    def transaction(self) -> AbstractContextManager[None]:
        return transaction(self.db)

    # For an output that is written whole:

    def bodies(self) -> Iterator[bytes]:
        """In the order of the sources, and then of the keys."""
        return self._parts.bodies()

    def revised_bodies(self, published: Path) -> Iterator[tuple[int, bytes]]:
        """Each of `bodies`, after a number that rises whenever it changes.

        `published` is the file that the public has, which may have numbers that the store lacks.
        """
        last_written = published.stat().st_mtime if published.exists() else 0
        revisions.advance(self.db, self.name, last_written)
        return revisions.numbered_bodies(self.db, self.name, self._parts.sources)

    def pieces(self) -> list[tuple[Piece, int]]:
        """With the number of parts that need each, in the order in which they are first needed."""
        return self._parts.pieces()

    def years(self) -> range:
        """From the first start to the last end of all published events, or else this year."""
        return self._parts.snapshot.years() or range(self.now.year, self.now.year + 1)

    # For an output that takes only changes. Each comes again in every run until it is confirmed.

    def changes(self) -> Iterator[list[Change]]:
        """Batches of the parts that are new or have changed."""
        for source in self._parts.sources:
            changed = deliveries.changes(self.db, self.name, source)
            while batch := list(islice(changed, 200)):
                yield batch

    def withdrawn(self) -> list[str]:
        """The ids of the events that it was given, and that have ended or have no part any more."""
        return deliveries.withdrawn(self.db, self.name)

    def confirm(self, changes: Sequence[Change]) -> None:
        deliveries.confirm(self.db, self.name, changes)

    def confirm_withdrawn(self, ids: Sequence[str]) -> None:
        deliveries.forget(self.db, self.name, ids)
