"""The published events, for callers to iterate over."""

from collections.abc import AsyncGenerator, Iterator, Sequence
from datetime import datetime
from itertools import islice

from ..config import Config
from ..model import Event
from ..publish.amendments import Amendment, amend
from ..publish.duplicates import find_copies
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
        snapshot = Snapshot(db, all_sources(db, config), moment, config.aliases.places)
        selection = Selection.of(snapshot.sources, sources, categories=None)
        amendments, unamended = amend(find_copies(snapshot), selection.takes), Amendment()
        for source in selection.sources:
            for event in snapshot.events(source):
                amendment = amendments.get((source, event.key), unamended)
                if not amendment.instead:
                    yield amendment.applied_to(event)

    async with opened(config.store, writing=False) as store:
        stream = await store.run_alone(select)
        while batch := await store.run_alone(lambda _: list(islice(stream, 500))):
            for event in batch:
                yield event
