"""The agenda of one output: which events it gets, and what it says about them."""

from collections.abc import Callable, Iterator
from datetime import datetime
from functools import lru_cache
from itertools import chain

from .. import causes
from ..config import Config
from ..config.settings import OutputSettings
from ..model import Event, Note
from ..outputs.base import LEFT_OUT
from ..report.model import Finding, finding
from ..store import exports
from ..store.exports import Remark
from ..store.published import Snapshot
from ..values import name_key
from .duplicates import Duplicates
from .progress import Progress, Tell

_FILTERED = Note(causes.FILTERED, "It is in none of this output's categories.")


class Selection:
    def __init__(
        self,
        name: str,
        settings: OutputSettings,
        config: Config,
        now: datetime,
        snapshot: Snapshot,
        duplicates: Duplicates,
        tell: Tell,
    ) -> None:
        self.name, self.config, self.now = name, config, now
        self.language = settings.language or config.language
        only = settings.only_sources
        self.sources = [s for s in snapshot.sources if only is None or s in only]
        self._snapshot, self._duplicates, self._tell = snapshot, duplicates, tell
        wanted = set(map(name_key, settings.only_categories or ()))
        self._in_categories = lru_cache(4096)(
            lambda names: not wanted or not wanted.isdisjoint(map(name_key, names))
        )
        self._picky = bool(wanted or duplicates)
        self._remarks: list[Remark] = []
        self.exported = 0
        self.omitted: list[Finding] = []
        self.notes: list[Finding] = []

    def __iter__(self) -> Iterator[Event]:
        for event in self._select(self._snapshot.events, remark=True):
            self.exported += 1
            if not self.exported % 1000:
                self._tell(Progress("write", self.name, self.exported))
            yield event

    def outlines(self) -> Iterator[Event]:
        return self._select(self._snapshot.outlines, remark=False)

    def unremarked(self) -> Iterator[Event]:
        """The events, for a reader that must not write to the store."""
        return self._select(self._snapshot.events, remark=False)

    def _select(self, read: Callable[[str], Iterator[Event]], remark: bool) -> Iterator[Event]:
        events = chain.from_iterable(map(read, self.sources))
        return filter(lambda event: self._wants(event, remark), events) if self._picky else events

    def _wants(self, event: Event, remark: bool) -> bool:
        if self._in_categories(event.categories):
            return not self._stands_already(event)
        if remark:
            self._remark(event, _FILTERED, True, LEFT_OUT)
        return False

    def _stands_already(self, event: Event) -> bool:
        _, *earlier = self._duplicates.get((event.source, event.key), [event])
        return any(e.source in self.sources and self._in_categories(e.categories) for e in earlier)

    def years(self) -> range:
        return self._snapshot.years()

    def omit(self, event: Event, note: Note, loss: int = LEFT_OUT) -> None:
        self.exported -= 1
        self.omitted.append(self._finding(event, note))
        self._remark(event, note, True, loss)

    def note(self, event: Event | None, note: Note, loss: int = 0) -> None:
        self.notes.append(self._finding(event, note) if event else finding(note, output=self.name))
        if event:
            self._remark(event, note, False, loss)

    def _finding(self, event: Event, note: Note) -> Finding:
        return finding(note, event.source, event.key, event.title, self.name, event.responsible())

    def _remark(self, event: Event, note: Note, omitted: bool, loss: int) -> None:
        self._remarks.append(
            Remark(event.source, event.key, note.cause, note.reason, int(omitted), loss)
        )
        if len(self._remarks) >= 1000:
            self.flush()

    def flush(self) -> None:
        exports.add_remarks(self._snapshot.db, self._remarks)
        self._remarks = []
