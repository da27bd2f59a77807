"""An event on its way through the pipes."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ..model import Event, Note, Occurrence, Record, State
from .links import Links, link
from .mentions import Mentions, decode_entry
from .rules import Reading
from .status import Standing


class DatedRow(Struct, gc=False):
    """One of the records that give an event's dates."""

    record: Record
    standing: Standing
    dates: Sequence[Occurrence] = ()
    hours_text: str = ""


class Draft(Struct, gc=False):
    event: Event
    record: Record
    dated: Sequence[Record]
    """The records that give dates: `record` itself, or the repeated rows of a join."""
    mentions: Mentions
    reading: Reading
    links: Links = msgspec.field(default_factory=Links)
    entries: dict[int, bytes] = {}
    """What the links name, as JSON by ref. Most pipes have no need to decode them."""
    online: str | None = None
    """If its place says that it is online: the link, which may be empty."""
    rows: Sequence[DatedRow] = ()
    """Those of `dated` that count."""
    withdrawn: Sequence[Record] = ()
    """Those that are unpublished in so many words, while others are not."""
    state: State = "live"
    called_off: bool = False
    """Whether the source cancels or unpublishes it, or one of its dates, in so many words."""
    crashed: bool = False

    def linked_event(self) -> Event:
        """A copy of the event that has its places, organisers and people."""
        event = replace(self.event)
        link(event, self.links, self.decoded_entries())
        return event

    def decoded_entries(self) -> dict[int, object]:
        return {ref: decode_entry(data) for ref, data in self.entries.items()}

    def leave_out(self, note: Note) -> None:
        if self.state != "unpublished":
            self.state = "omitted"
            self.reading.notes.append(note)
