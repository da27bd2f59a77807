"""What a type of portal provides, and what it is given."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from msgspec import Struct, json

from ...errors import OutputError
from ...model import Event, Note, Occurrence
from ...store.postings import Posted
from ..event_pages import slug
from ..rendering import Part

Json = dict[str, Any]


class Posting(Struct):
    """One item on a portal. An event becomes several where an item holds too little."""

    key: str
    source: str
    record: str
    title: str
    day: str
    ends: int
    content: Json
    """In the portal's own terms."""

    @classmethod
    def of(cls, event: Event, suffix: str, dates: Sequence[Occurrence], content: Json) -> "Posting":
        """`suffix` tells it from the event's other postings."""
        key = slug(f"{event.id}~{suffix}" if suffix else event.id)
        ends = max(map(Occurrence.over, dates))
        return cls(key, event.source, event.key, event.title, str(dates[0].first), ends, content)


def part_of(postings: Sequence[Posting], notes: Sequence[Note]) -> Part:
    return Part(json.encode(postings), notes)


class Remote(NamedTuple):
    """A posting as the portal has it."""

    id: int
    state: Literal["live", "awaiting", "hidden", "removed", "withdrawn"]
    """Its editor has `hidden` or `removed` it. We have `withdrawn` it, and may bring it back."""
    link: str
    details: Json
    """Whatever the type needs in order to change it."""


class Surveyed(NamedTuple):
    key: str
    remote: Remote
    title: str
    ends: int | None
    """None where only `Portal.end_of` can tell."""


class Refused(Exception):
    """The portal will not do this, and has done nothing. The text has its own words."""

    def __init__(self, words: str, status: int, answer: Json) -> None:
        super().__init__(words)
        self.status, self.answer = status, answer


class Unanswered(Exception):
    """The portal may or may not have done it."""


class PortalError(OutputError):
    """Nothing more can be sent tonight."""


class Portal(ABC):
    """For one delivery. Its methods raise Refused, Unanswered or PortalError."""

    @abstractmethod
    async def connect(self) -> None:
        """Called once, before any other method."""

    @abstractmethod
    def survey(self) -> AsyncIterator[Surveyed]:
        """All that has our mark. What has ended may be missing."""

    async def end_of(self, remote: Remote) -> int:
        """In wall-clock seconds."""
        raise NotImplementedError

    @abstractmethod
    async def find(self, keys: Sequence[str], known: Mapping[str, Posted]) -> dict[str, Remote]:
        """Those that it has. A key that is not `known` was not there when it was surveyed."""

    @abstractmethod
    async def put(self, posting: Posting, remote: Remote | None, notes: list[Note]) -> Remote:
        """Create or replace it. What that has cost the posting goes into `notes`."""

    @abstractmethod
    async def withdraw(self, key: str, remote: Remote) -> None: ...
