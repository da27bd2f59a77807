"""What a type of output provides: its settings and their checks, a renderer, and a delivery.

A run renders the events whose parts are missing, applies the guard, and only then delivers.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import IO, Any, ClassVar, Self
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from ..model import Contact, Note, Party
from ..model.values import printable
from ..store.access import StoreThread
from ..support.files import NextFile
from ..support.http import Http
from ..support.progress import Tell
from ..support.settings import Language, Settings, Text
from .edition import Edition
from .event_pages import EventPages
from .issuer import Issuer
from .rendering import Renderer
from .words import word

Handler = Callable[[Any], Awaitable[Any]]
"""Of aiohttp, which loads only for `plurio serve`."""
WITHIN_FOLDER = "within_folder"
"""The key under which a request for a folder's route has the rest of its path."""


class Publisher(Settings, kw_only=True, frozen=True):
    name: str = ""
    email: Text | None = None
    phone: Text | None = None
    website: Text | None = None


@dataclass
class Setup:
    """What a run gives an output before the harvest."""

    name: str
    language: str
    """The one that the output prefers."""
    zone: ZoneInfo
    publisher: Publisher
    contact: Contact
    """The publisher's, as it was read."""
    now: datetime
    offline: bool
    http: Http
    store: StoreThread
    tell: Tell
    notes: list[Note] = field(default_factory=list)
    """On the output as a whole."""
    country: str = ""
    """That of addresses that name none."""
    translations: Sequence[str] = ()
    """The languages for which a source has columns of their own."""
    pages: EventPages | None = None
    """Those that the output may link its events to."""

    def issuer(self) -> Issuer:
        website = self.contact.urls[0] if self.contact.urls else ""
        return Issuer.of(website, self.publisher.name, self.publisher.email)


class Destination(ABC):
    """An output that is ready for a run."""

    renderer: Renderer

    @abstractmethod
    async def deliver(self, edition: Edition) -> None:
        """Make the edition public, or raise."""

    async def rehearse(self, edition: Edition) -> None:  # noqa: B027
        """In a dry run: what `deliver` does, as far as that changes nothing outside the store."""


class OutputSettings(Settings, kw_only=True, frozen=True):
    """`[outputs.NAME]`. A type of output is a subclass, which needs only `open`."""

    only_sources: list[Text] | None = None
    only_categories: list[Text] | None = None
    language: Language | None = None

    async def open(self, setup: Setup) -> Destination:
        """Fetch what rendering needs. If that raises, this output alone fails or is Held."""
        raise NotImplementedError

    def check(self, key: str) -> None:
        """Raise ConfigError for what the settings' types cannot express."""

    def files(self) -> dict[str, str]:
        """What it reads, which no output may replace, by the key that names it."""
        return {}

    def written(self) -> Path | None:
        """The file that it replaces, if any."""
        return None

    def folder(self) -> Path | None:
        """One that it fills beside that file, if any."""
        return None

    def destination(self) -> object:
        """What else it writes to, which no other output may."""
        return None

    def for_a_trial(self, scratch: Path, store: Path) -> Self:
        """Settings that change nothing but `scratch`, which is free. `store` is the real one."""
        return self

    def pages(self, language: str, translations: Sequence[str]) -> EventPages | None:
        """If it gives each event a page at a known address. The arguments are as in `Setup`."""
        return None

    def routes(self, name: str, store: Path) -> dict[str, Handler]:
        """What `plurio serve` serves of it, by path. One that ends in `/*` is a whole folder."""
        return {}

    def identifies(self, party: Party) -> bool:
        """Whether these settings say who a bare name is, so that the link to it is not weak."""
        return False


class FileOutput(OutputSettings, kw_only=True, frozen=True):
    path: Path

    content_type: ClassVar[str] = "application/octet-stream"

    def written(self) -> Path:
        return self.path

    def for_a_trial(self, scratch: Path, store: Path) -> Self:
        return replace(self, path=scratch / self.path.name)

    def routes(self, name: str, store: Path) -> dict[str, Handler]:
        from ..support.serving import send_file

        return {f"/{self.path.name}": partial(send_file, self.path, self.content_type, {})}


class TitledOutput(FileOutput, kw_only=True, frozen=True):
    title: Text | None = None

    def heading(self, setup: Setup, language: str) -> str:
        return printable(self.title or setup.publisher.name) or word("agenda", language)


@dataclass
class FileDestination(Destination):
    """A file that is replaced in one step, and only by a complete one."""

    renderer: Renderer
    path: Path
    write: Callable[[Edition, IO[bytes]], None]
    """Puts the parts together. It runs off the event loop."""

    async def deliver(self, edition: Edition) -> None:
        def replace() -> None:
            with NextFile(self.path) as following:
                self.write(edition, following.file)
                following.publish()

        await edition.run(replace)

    async def rehearse(self, edition: Edition) -> None:
        def discard() -> None:
            with Path(os.devnull).open("wb") as nowhere:
                self.write(edition, nowhere)

        await edition.run(discard)
