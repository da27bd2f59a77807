"""From stored events to an output's parts. This is pure work, which workers may do."""

from array import array
from collections.abc import Hashable
from datetime import datetime

from msgspec import Struct

from ..errors import OutputError, describe
from ..model import Event, Reason, wall_seconds
from ..outputs.rendering import Harm, Part, Renderer, in_categories
from ..store.rendered import Rendered, StoredPart
from ..store.versions import StoredEvents, encode, encode_notes
from ..support.jobs import Job
from ..support.packing import digest
from .amendments import Amendment


class Unrendered(Struct):
    events: StoredEvents
    known_pieces: set[int]
    """The refs of those that the store has already."""
    amendments: dict[str, Amendment]
    """By key."""


class RenderParts(Job[Unrendered, Rendered], frozen=True):
    renderer: Renderer
    categories: list[str]
    now: datetime

    takes = Unrendered
    gives = Rendered

    def __call__(self, batch: Unrendered, /) -> Rendered:
        rendered = Rendered([], {})
        for row, event in zip(batch.events.rows, batch.events.events(), strict=True):
            now = self._clock_for(event)
            amendment = batch.amendments.get(event.key)
            part = (
                self._amended_part(event, amendment, now) if amendment else self._part(event, now)
            )
            refs = array("q", map(_ref_of, part.needs))
            for ref, needed in zip(refs, part.needs, strict=True):
                if ref not in batch.known_pieces and ref not in rendered.pieces:
                    rendered.pieces[ref] = self.renderer.piece(needed)
            stored = StoredPart(
                key=event.key,
                change=event.change,
                amendment=digest(encode(amendment)) if amendment else None,
                instead=amendment.instead_id if amendment else None,
                called_off=int(event.cancelled),
                clock=wall_seconds(now.date(), now.time()) if now else None,
                pieces=refs.tobytes(),
                id=event.id,
                content=None if part.body is None else digest(part.body),
                ends=None if part.body is None or event.cancelled else row.ends,
                harm=int(part.harm),
                notes=encode_notes(part.notes),
                in_charge=event.responsible() if part.notes else "",
                body=part.body,
            )
            rendered.parts.append(stored)
        return rendered

    def _clock_for(self, event: Event) -> datetime | None:
        if self.renderer.reads_the_clock and event.dates[0].first <= self.now.date():
            return self.now
        return None

    def _amended_part(self, event: Event, amendment: Amendment, now: datetime | None) -> Part:
        event = amendment.applied_to(event)
        return Part(None, [amendment.instead]) if amendment.instead else self._part(event, now)

    def _part(self, event: Event, now: datetime | None) -> Part:
        if not in_categories(event.categories, self.categories):
            return Part(None, [Reason.FILTERED()], Harm.LEFT_OUT)
        try:
            part = self.renderer.render(event, now)
        except Exception as error:
            raise OutputError(f"{event.id} cannot be rendered: {describe(error)}") from error
        if not part.notes and (part.body is None or part.harm):
            raise ValueError(f"{event.id} is left out, or worse off, without a note that says why")
        return part


def _ref_of(needed: Hashable) -> int:
    """An entry's piece has the entry's own ref."""
    return digest(encode(needed))
