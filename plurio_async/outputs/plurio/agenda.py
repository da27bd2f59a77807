"""What the portal is to show of an event, and the notes on that."""

import html
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from typing import Any

from ...model import Contact, Event, LeftOut, Note, Place, Reason
from ...model.values import shortened
from ...store.rendered import Piece
from ..rendering import Harm, Part, Renderer, preferred
from ..words import labelled
from . import elements
from .categories import PortalIds
from .event_xml import EventXml
from .guide import GuideXml
from .listings import Localisation, Towns
from .places import Places
from .portal_rules import PortalRules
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

    def render(self, event: Event, now: datetime | None) -> Part:
        if event.cancelled:
            return Part(None, [Reason.CANNOT_SAY_CANCELLED()])
        try:
            choice = self._places.choose(event)
        except LeftOut as omission:
            return Part(None, [omission.note], Harm.LEFT_OUT)
        notes = []
        if choice.note:
            notes.append(choice.note)
            if event.place:
                self._add_line(event, "place", str(event.place))
        if event.online_url:
            self._add_line(event, "online", event.online_url)
        if event.pictures or not elements.LANGUAGES.issuperset(event.descriptions):
            notes += _unsupported(event)
        element = self._xml.of(event, choice.place, self._where_to_go(event, choice.place))
        return Part(element.xml, notes, choice.harm, element.needs)

    def piece(self, needed: Any) -> Piece:
        if isinstance(needed, Unmapped):
            return needed.piece()
        return self._guide.piece(needed)

    def _add_line(self, event: Event, label: str, value: str) -> None:
        """To the description, for what the format has no other room for."""
        texts = event.descriptions
        for code in list(texts or [self.language]):
            line = html.escape(labelled(label, code, value), quote=False)
            texts[code] = f"{texts.get(code, '')}<p>{line}</p>"

    def _where_to_go(self, event: Event, shown: Place) -> str:
        """The meeting point or the real place, where it is not the place that the portal shows."""
        key, place = "meeting_point", event.meeting_point
        if place is None or place is shown:
            key, place = "place", event.place
        if place is None or place is shown:
            return ""
        language, _ = preferred(event.descriptions, self.language)
        return shortened(labelled(key, language, str(place)))


def _unsupported(event: Event) -> Iterator[Note]:
    if codes := ", ".join(sorted(event.descriptions.keys() - elements.LANGUAGES)):
        yield Reason.LANGUAGE_UNSUPPORTED(codes=codes)
    for url in event.pictures:
        if not elements.domain_and_path(url):
            yield Reason.PICTURE_UNSUPPORTED(url=shortened(url))
