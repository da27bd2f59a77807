"""The `<event>` element.

lxml builds, escapes and serialises its children. Those that many events share are kept as bytes.
"""

from collections.abc import Callable, Hashable
from functools import cache, lru_cache
from typing import Any

from msgspec import Struct

from ...model import NO_CONTACT, Contact, Event, Organisation, Person, Place
from . import elements
from .categories import PortalIds, age_ids
from .days import Days, portal_days
from .elements import Blank, E, Element, entry, serialised, unless_empty, within
from .guide import Seat
from .places import Places
from .unmapped import Unmapped

_ORGANISER = "oe07"
"""The portal's id for what an organisation is to an event."""


class Fragment(Struct, frozen=True, gc=False):
    xml: bytes
    needs: tuple[Hashable, ...]
    """The guide's entries that it refers to, and the names that have no portal id."""


class EventXml:
    def __init__(self, places: Places, ids: PortalIds, publisher: Contact) -> None:
        self._places, self._ids = places, ids
        self._name = Blank(E.name())
        self._subtitle = Blank(E.subtitleOne())
        self._where_to_go = Blank(E.localDescription())
        self._range = Blank(E.date(E.dateFrom(), E.dateTo()))
        self._booking = Blank(E.booking(E.ticketUrl()))
        self._portals_place = Blank(E.placeOfEvent(E.id(), isOrganizer="false"))
        self._our_place = Blank(E.placeOfEvent(E.extId(), isOrganizer="false"))
        self._portals_person = Blank(E.personToEvent(E.id()))
        self._our_person = Blank(E.personToEvent(E.extId()))
        self._own_id = Blank(elements.own_id())
        self._descriptions_in = cache(_blank_descriptions)
        self._timings = _kept(elements.timings)
        self._prices = _kept(elements.prices)
        self._contact = _kept(lambda own: elements.contact("contactEvent", own, publisher))
        self._organisers = lru_cache(1024)(self._organisers_fragment)
        self._categories = lru_cache(1024)(self._categories_fragment)

    def of(self, event: Event, place: Place, where_to_go: str) -> Fragment:
        """`place` is the one that the portal shows."""
        days = portal_days(event.schedule)
        organisers = self._organisers(event.organisers)
        categories = self._categories(event.categories, event.ages)
        relations = within(
            b"relationsAgenda",
            self._portals_place(str(place.plurio_id))
            if place.plurio_id
            else self._our_place(place.id),
            self._people(event.people),
            organisers.xml,
            _pictures(event) if event.pictures else b"",
            categories.xml,
        )
        xml = entry(
            b"event",
            self._name(event.title),
            self._subtitle(event.subtitle) if event.subtitle else b"",
            self._where_to_go(where_to_go) if where_to_go else b"",
            self._descriptions(event.descriptions),
            self._dates(days),
            self._timings(days.usual, days.exceptions),
            self._prices(event.prices),
            self._booking(event.ticket_url) if event.ticket_url else b"",
            self._contact(event.contact),
            relations,
            self._own_id(event.id),
        )
        in_guide = [one for one in (place, *event.people) if not one.plurio_id]
        return Fragment(xml, (*in_guide, *organisers.needs, *categories.needs))

    def _descriptions(self, texts: dict[str, str]) -> bytes:
        if not elements.LANGUAGES.issuperset(texts):
            texts = {code: text for code, text in texts.items() if code in elements.LANGUAGES}
        return self._descriptions_in(*texts)(*texts.values()) if texts else b""

    def _dates(self, days: Days) -> bytes:
        if days.excluded_days or days.excluded_weekdays:
            return serialised(elements.dates(days))
        return self._range(days.first.isoformat(), days.last.isoformat())

    def _people(self, people: tuple[Person, ...]) -> bytes:
        each = [
            self._portals_person(str(one.plurio_id)) if one.plurio_id else self._our_person(one.id)
            for one in people
        ]
        return within(b"personsToEvent", *dict.fromkeys(each))

    def _organisers_fragment(self, organisers: tuple[Organisation, ...]) -> Fragment:
        references: dict[bytes, Any] = {}
        needs: list[Hashable] = []
        for organiser in organisers:
            seat = organiser.place
            if number := self._ids.of_organisation(organiser):
                reference = E.id(str(number))
            elif seat and organiser.contact != NO_CONTACT and self._places.has_address(seat):
                reference = E.extId(organiser.id)
                needs += [organiser] if seat.plurio_id else [organiser, Seat(seat)]
            else:
                reference = E.name(organiser.name)
                needs.append(Unmapped("organiser", organiser.name))
            references[serialised(reference)] = reference
        each = (
            E.organisationToEvent(reference, E.organisationRelEventTypeId(_ORGANISER))
            for reference in references.values()
        )
        return Fragment(serialised(unless_empty(E.organisationsToEvent(*each))), tuple(needs))

    def _categories_fragment(
        self, names: tuple[str, ...], ages: tuple[int, int | None] | None
    ) -> Fragment:
        found = {name: self._ids.of_category(name) for name in names}
        ids = [number for numbers in found.values() for number in numbers or ()] + age_ids(ages)
        each = (E.agendaCategoryId(str(number)) for number in dict.fromkeys(ids))
        unmapped = (Unmapped("category", name) for name in found if found[name] is None)
        return Fragment(serialised(unless_empty(E.agendaCategories(*each))), tuple(unmapped))


def _pictures(event: Event) -> bytes:
    return serialised(elements.pictures(event.pictures, event.title, event.picture_credit))


def _blank_descriptions(*languages: str) -> Blank:
    element = elements.descriptions((code, "") for code in languages)
    assert element is not None
    return Blank(element)


def _kept(build: Callable[..., Element | None]) -> Callable[..., bytes]:
    """The same function, whose results are serialised once."""
    return lru_cache(1024)(lambda *values: serialised(build(*values)))
