"""What the portal is to show of an event, and the notes on that."""

from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from typing import Any

from ...model import Contact, Event, LeftOut, Note, Place, Reason
from ...model.values import shortened
from ...store.rendered import Piece
from ..facts import subtitle_in, title_in
from ..rendering import Harm, Part, Renderer, preferred
from ..words import labelled
from . import elements
from .categories import PortalIds
from .event_xml import EventXml
from .guide import GuideXml
from .listings import Localisation, Towns
from .places import Places
from .portal_rules import PortalRules
from .remarks import by_place, with_remarks
from .unmapped import Unmapped


class PlurioRenderer(Renderer, frozen=True):
    rules: PortalRules
    localisations: list[Localisation]
    publisher: Contact
    language: str

    @cached_property
    def _places(self) -> Places:
        return Places(self.rules, Towns(self.localisations, self.rules.town_aliases))

    @cached_property
    def _xml(self) -> EventXml:
        return EventXml(self._places, PortalIds(self.rules), self.publisher)

    @cached_property
    def _guide(self) -> GuideXml:
        return GuideXml(self._places)

    def harm(self, event: Event) -> Harm:
        try:
            return self._places.choose(event).harm
        except LeftOut:
            return Harm.LEFT_OUT

    def render(self, event: Event, now: datetime | None) -> Part:
        if event.cancelled:
            return Part(None, [Reason.CANNOT_SAY_CANCELLED()])
        if not event.cancelled_dates and not any(one.own for one in event.schedule):
            return self._at_one_place(event)
        parts = list(map(self._at_one_place, by_place(event)))
        shown = [part for part in parts if part.body]
        if not shown:
            return parts[0]
        notes = [Reason.DATE_CANCELLED(value=str(one.first)) for one in event.cancelled_dates[-5:]]
        for part in parts:
            notes += part.notes if part.body else map(_as_of_a_date, part.notes)
        return Part(
            b"".join(part.body or b"" for part in shown),
            list(dict.fromkeys(notes)),
            min(max(part.harm for part in parts), Harm.STANDS_IN),
            list(dict.fromkeys(needed for part in shown for needed in part.needs)),
        )

    def _at_one_place(self, event: Event) -> Part:
        try:
            choice = self._places.choose(event)
        except LeftOut as omission:
            return Part(None, [omission.note], Harm.LEFT_OUT)
        notes = [choice.note] if choice.note else []
        where_to_go = self._where_to_go(event, choice.place)
        if event.pictures or not elements.LANGUAGES.issuperset(event.descriptions):
            notes += _unsupported(event)
        if event.titles or event.subtitles:
            event.title = title_in(event, self.language)
            event.subtitle = subtitle_in(event, self.language)
        event = with_remarks(event, self.language, stands_in=bool(choice.note))
        element = self._xml.of(event, choice.place, where_to_go)
        return Part(element.xml, notes, choice.harm, element.needs)

    def piece(self, needed: Any) -> Piece:
        if isinstance(needed, Unmapped):
            return needed.piece()
        return self._guide.piece(needed)

    def _where_to_go(self, event: Event, shown: Place) -> str:
        """The meeting point or the real place, where it is not the place that the portal shows."""
        key, place = "meeting_point", event.meeting_point
        if place is None or place is shown:
            key, place = "place", event.place
        if place is None or place is shown:
            return ""
        language, _ = preferred(event.descriptions, self.language)
        return shortened(labelled(key, language, str(place)))


def _as_of_a_date(why: Note) -> Note:
    return Reason.DATE_LEFT_OUT(why=why, cause=why.cause)


def _unsupported(event: Event) -> Iterator[Note]:
    if codes := ", ".join(sorted(event.descriptions.keys() - elements.LANGUAGES)):
        yield Reason.LANGUAGE_UNSUPPORTED(codes=codes)
    for url in event.pictures:
        if not elements.domain_and_path(url):
            yield Reason.PICTURE_UNSUPPORTED(url=shortened(url))
