"""Streaming the guide and the agenda with lxml's xmlfile."""

import html
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import IO, Any

from lxml import etree

from ... import causes
from ...config.settings import PlurioOutput
from ...model import Contact, Event, Note, Organisation, Person, Place
from ...values import shortened
from ..base import STANDS_IN, Agenda, preferred
from ..words import labelled
from . import parts
from .categories import Ids
from .dates import portal_days
from .forms import NOTHING, Forms, Part, group
from .guide import Guide
from .listings import Towns
from .places import Places
from .schema import Listings, Validating

_CANCELLED = Note(causes.CANCELLED, "It is cancelled, which this format cannot say.")


def write(agenda: Agenda, file: IO[bytes], listings: Listings, publisher: Contact) -> None:
    """Raises OutputError unless every byte written is valid."""
    settings = agenda.config.outputs.plurio
    assert settings
    writer = _Writer(agenda, settings, listings, publisher)
    with (
        Validating(file, listings.schema) as checked,
        etree.xmlfile(checked, encoding="utf-8") as xml,
    ):
        xml.write_declaration()
        with xml.element("plurio", action="insert"):
            writer.write(xml)


class _Writer:
    def __init__(
        self, agenda: Agenda, settings: PlurioOutput, listings: Listings, publisher: Contact
    ) -> None:
        self._agenda, self._publisher = agenda, publisher
        self._ids = Ids(settings, listings.categories)
        self._places = Places(settings, Towns(listings.localisations, settings.town_aliases))
        self._guide = Guide(agenda.outlines(), self._places, self._ids)
        self._organisers = lru_cache(1024)(self._organisers_part)

    def write(self, xml: Any) -> None:
        forms = Forms()

        def section(tag: str, entries: Iterator[Part]) -> None:
            if first := next(entries, None):
                with xml.element(tag):
                    xml.write("\n")
                    for shape, values in chain([first], entries):
                        xml.write(forms.fill(shape, values))

        if not self._guide.empty:
            with xml.element("guide"):
                for tag, entries in self._guide.sections():
                    section(tag, entries)
        section("agenda", self._events())
        for note in self._ids.notes(self._guide.categories, self._guide.by_name):
            self._agenda.note(None, note)

    def _events(self) -> Iterator[Part]:
        for event in self._agenda:
            if event.cancelled:
                self._agenda.omit(event, _CANCELLED, loss=0)
                continue
            place, note, common = self._places.choose(event)
            if note and not place:
                self._agenda.omit(event, note)
            elif place:
                if note:
                    self._agenda.note(event, note, STANDS_IN * common)
                    self._name_the_real_place(event)
                yield self._event(event, place)

    def _name_the_real_place(self, event: Event) -> None:
        texts = event.descriptions
        for code in list(texts or [self._agenda.language]) if event.place else ():
            line = html.escape(labelled("place", code, str(event.place)), quote=False)
            texts[code] = f"{texts.get(code, '')}<p>{line}</p>"

    def _where_to_go(self, event: Event, shown: Place) -> Part:
        """The meeting point or the real place, where it is not the place that the portal shows."""
        key, place = "meeting_point", event.meeting_point
        if place is None or place is shown:
            key, place = "place", event.place
        if place is None or place is shown:
            return NOTHING
        language, _ = preferred(event.descriptions, self._agenda.language)
        return "localDescription", (shortened(labelled(key, language, str(place))),)

    def _event(self, event: Event, place: Place) -> Part:
        days = portal_days(event.schedule)
        if event.pictures or not parts.LANGUAGES.issuperset(event.descriptions):
            self._note_unsupported(event)
        return group(
            "event",
            ("name", (event.title,)),
            ("subtitleOne", (event.subtitle,)) if event.subtitle else NOTHING,
            self._where_to_go(event, place),
            parts.descriptions(event.descriptions),
            parts.dates(days),
            parts.timings(days.usual, days.exceptions),
            parts.prices(event.prices),
            (("booking", "ticketUrl"), (event.ticket_url,)) if event.ticket_url else NOTHING,
            parts.contact("contactEvent", event.contact, self._publisher),
            group(
                "relationsAgenda",
                parts.place_of_event(place),
                _people(event.people),
                self._organisers(event.organisers),
                parts.pictures(event.pictures, event.title) if event.pictures else NOTHING,
                parts.categories(self._ids.categories(event.categories, event.ages)),
            ),
            parts.own_id(event.id),
        )

    def _note_unsupported(self, event: Event) -> None:
        if codes := ", ".join(sorted(event.descriptions.keys() - parts.LANGUAGES)):
            reason = f"The format has no language {codes}, so that description is left out."
            self._agenda.note(event, Note(causes.UNSUPPORTED, reason))
        for url in event.pictures:
            if not parts.picture_parts(url):
                reason = f"The format cannot hold the picture address {shortened(url)}."
                self._agenda.note(event, Note(causes.UNSUPPORTED, reason))

    def _organisers_part(self, organisers: tuple[Organisation, ...]) -> Part:
        role: Part = ("organisationRelEventTypeId:oe07", ())
        references = dict.fromkeys(map(self._guide.reference, organisers))
        return group(
            "organisationsToEvent", *(group("organisationToEvent", r, role) for r in references)
        )


@lru_cache(2**15)
def _people(people: tuple[Person, ...]) -> Part:
    references = dict.fromkeys(map(parts.reference, people))
    return group("personsToEvent", *(group("personToEvent", r) for r in references))
