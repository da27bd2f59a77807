"""The published events, for callers to iterate over."""

from collections.abc import AsyncGenerator, Iterator, Sequence
from datetime import datetime
from itertools import islice

from ..config import Config
from ..model import Event
from ..publish.duplicates import find_duplicates
from ..publish.selection import Selection
from ..store.access import opened
from ..store.history import known_sources
from ..store.published import Snapshot
from ..support.sqlite import Db
from .plan import local_now


def all_sources(db: Db, config: Config) -> list[str]:
    """Those configured, in order, then any that a caller passed as objects."""
    return list(dict.fromkeys([*config.sources, *known_sources(db)]))


async def events(
    config: Config, *, sources: Sequence[str] | None = None, now: datetime | None = None
) -> AsyncGenerator[Event, None]:
    """The events that the last run published and that have not ended. Raises StoreError."""
    moment = local_now(config, now)

    def select(db: Db) -> Iterator[Event]:
        snapshot = Snapshot(db, all_sources(db, config), moment)
        selection = Selection.of(snapshot.sources, sources, categories=None)
        repeats = set(selection.repeats(find_duplicates(snapshot)))
        for source in selection.sources:
            yield from (e for e in snapshot.events(source) if (source, e.key) not in repeats)

    async with opened(config.store, writing=False) as store:
        stream = await store.run_alone(select)
        while batch := await store.run_alone(lambda _: list(islice(stream, 500))):
            for event in batch:
                yield event
