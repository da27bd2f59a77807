"""The settings that all portals share, and a delivery's frame."""

from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self
from urllib.parse import urlsplit

from msgspec import Meta
from msgspec.structs import replace

from ...errors import StoreError, require
from ...pipes.identity import derived_key
from ...store import postings
from ...store.db import open_for_reading
from ...support.packing import digest
from ...support.routes import is_loopback
from ...support.settings import Seconds
from ...support.sqlite import Db
from ..contract import Destination, OutputSettings, Setup
from ..edition import Edition
from ..rendering import Renderer
from .contract import Portal
from .entries import PortalEntries
from .sync import Sync

WebAddress = Annotated[str, Meta(pattern=r"^https?://[^/?#@\s]+(/[^?#\s]*)?$")]


class PortalOutput(OutputSettings, kw_only=True, frozen=True):
    mark: Annotated[str, Meta(pattern="^[a-z0-9]{1,20}$")] | None = None
    timeout: Seconds = 60
    # Set for `plurio check`, not by users:
    _trial_of: Path | None = None

    def renderer(self, setup: Setup) -> Renderer:
        """Its parts are made by `part_of`."""
        raise NotImplementedError

    def portal(self, setup: Setup, mark: str, entries: PortalEntries) -> Portal:
        raise NotImplementedError

    def address(self) -> str:
        """Of the collection of events that it writes to."""
        raise NotImplementedError

    def destination(self) -> str:
        return f"{self.address()} {self.mark or ''}"

    def for_a_trial(self, scratch: Path, store: Path) -> Self:
        return replace(self, _trial_of=store)

    async def open(self, setup: Setup) -> Destination:
        if self._trial_of:
            await setup.store.run(_copy_postings, self._trial_of)
        return _PortalDestination(
            self.renderer(setup), self, setup, is_a_trial=bool(self._trial_of)
        )


def require_https(address: str, key: str) -> None:
    is_private = urlsplit(address).scheme == "https" or is_loopback(address)
    require(is_private, key, "the login would travel in clear. Use https.")


def _copy_postings(db: Db, store: Path) -> None:
    with suppress(StoreError), closing(open_for_reading(store)) as real:
        postings.copy(real, db)


@dataclass
class _PortalDestination(Destination):
    renderer: Renderer
    settings: PortalOutput
    setup: Setup
    is_a_trial: bool

    async def deliver(self, edition: Edition) -> None:
        await self._synchronise(edition, writes=not self.is_a_trial)

    async def rehearse(self, edition: Edition) -> None:
        await self._synchronise(edition, writes=False)

    async def _synchronise(self, edition: Edition, writes: bool) -> None:
        settings, setup = self.settings, self.setup
        number = digest(settings.destination().encode())
        # Many publishers may write to one portal, and have the same ids.
        proposed = "plurio-" + (settings.mark or derived_key(setup.issuer().domain)[:6])
        mark, surveyed = await setup.store.run(postings.open_portal, number, setup.name, proposed)
        portal = settings.portal(setup, mark, PortalEntries(setup.store, number))
        await Sync(portal, number, edition, setup, writes).run(surveyed)
