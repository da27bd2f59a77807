"""The feed's settings, and how a run moves its changed items to its end."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from ...model import Event
from ...store import feed
from ..contract import Destination, Handler, OutputSettings, Setup
from ..edition import Edition
from ..linked_data.events import LinkedData
from ..rendering import Part, Renderer


class FeedOutput(OutputSettings, kw_only=True, frozen=True):
    license: Annotated[str, Meta(pattern="^https?://.")]
    url: Annotated[str, Meta(pattern="^https?://[^?#]+$")] | None = None

    async def open(self, setup: Setup) -> Destination:
        return _Feed(_Items(LinkedData.of(setup)))

    def routes(self, name: str, store: Path) -> dict[str, Handler]:
        from .paging import send_page

        return {f"/{name}": partial(send_page, store, name, self.license, self.url)}


class _Items(Renderer, frozen=True):
    data: LinkedData

    def render(self, event: Event, now: datetime | None) -> Part:
        return Part(self.data.for_a_feed(event))


@dataclass
class _Feed(Destination):
    renderer: Renderer

    async def deliver(self, edition: Edition) -> None:
        await edition.run(partial(_update, edition))


def _update(edition: Edition) -> None:
    with edition.transaction():
        for changes in edition.changes():
            feed.put(edition.db, edition.name, changes)
            edition.confirm(changes)
        ids = edition.withdrawn()
        feed.delete_items(edition.db, edition.name, ids)
        edition.confirm_withdrawn(ids)
