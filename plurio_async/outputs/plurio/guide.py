"""The guide: each building, organisation and person that an exported event refers to, once."""

from collections.abc import Iterable

from msgspec import Struct

from ...model import NO_CONTACT, Entry, Organisation, Person, Place
from ...store.rendered import Piece
from . import elements
from .elements import Blank, E, entry, serialised, within
from .places import Places

_BUILDINGS, _ORGANISATIONS, _PERSONS = "guideBuildings", "guideOrganisations", "guidePersons"
_SEATS = "seats"
_TEMPORARY_VENUE, _SEAT_OF = "41", "ob10"
"""The portal's ids for a kind of building, and for what a building is to an organisation."""


class Seat(Struct, frozen=True, tag=True):
    """An organisation's building. These stand after those in which events take place."""

    place: Place


def guide_sections(pieces: Iterable[Piece]) -> dict[str, list[bytes]]:
    """By tag, those that have entries. Of several pieces with one id, the last is written."""
    found: dict[str, dict[bytes, str]] = {
        _BUILDINGS: {},
        _SEATS: {},
        _ORGANISATIONS: {},
        _PERSONS: {},
    }
    for piece in pieces:
        if piece.section in found:
            found[piece.section][piece.body] = piece.id
    found[_BUILDINGS] |= found.pop(_SEATS)
    return {
        tag: list({entry_id: body for body, entry_id in entries.items()}.values())
        for tag, entries in found.items()
        if entries
    }


class GuideXml:
    def __init__(self, places: Places) -> None:
        self._places = places
        self._name = Blank(E.name())
        self._last_name, self._first_name = Blank(E.lastname()), Blank(E.firstname())
        self._numbered = Blank(E.adress(E.street(), E.houseNumber(), E.localisationId()))
        self._unnumbered = Blank(E.adress(E.street(), E.localisationId()))
        self._venue = serialised(E.guideCategories(E.guideCategoryId(_TEMPORARY_VENUE)))
        self._own_id = Blank(elements.own_id())

    def piece(self, needed: Place | Seat | Organisation | Person) -> Piece:
        if isinstance(needed, Seat):
            return Piece(_SEATS, needed.place.id, self._building(needed.place))
        if isinstance(needed, Place):
            return Piece(_BUILDINGS, needed.id, self._building(needed))
        if isinstance(needed, Organisation):
            return Piece(_ORGANISATIONS, needed.id, self._organisation(needed))
        return Piece(_PERSONS, needed.id, self._person(needed))

    def _building(self, place: Place) -> bytes:
        return entry(
            b"entityBuilding",
            self._name(place.name),
            _descriptions(place),
            self._address(place),
            _contact("contactBuilding", place),
            within(b"relationsBuilding", _pictures(place), self._venue),
            self._own_id(place.id),
        )

    def _organisation(self, organisation: Organisation) -> bytes:
        seat = organisation.place
        assert seat
        reference = E.id(str(seat.plurio_id)) if seat.plurio_id else E.extId(seat.id)
        link = E.organisationToBuilding(reference, E.organisationRelBuildingTypeId(_SEAT_OF))
        seats = serialised(E.organisationsToBuildings(link))
        return entry(
            b"entityOrganisation",
            self._name(organisation.name),
            _descriptions(organisation),
            self._address(seat),
            _contact("contactOrganisation", organisation),
            within(b"relationsOrganisation", seats, _pictures(organisation)),
            self._own_id(organisation.id),
        )

    def _person(self, person: Person) -> bytes:
        return entry(
            b"entityPerson",
            self._last_name(person.last_name or person.name),
            self._first_name(person.first_name) if person.first_name else b"",
            _descriptions(person),
            _contact("contactPerson", person),
            within(b"relationsPerson", _pictures(person)),
            self._own_id(person.id),
        )

    def _address(self, place: Place) -> bytes:
        address, localisation = place.address, self._places.localisation(place)
        if address.number:
            return self._numbered(address.street, address.number, localisation)
        return self._unnumbered(address.street, localisation)


def _descriptions(of: Entry) -> bytes:
    return serialised(elements.descriptions(of.descriptions)) if of.descriptions else b""


def _contact(tag: str, of: Entry) -> bytes:
    return (
        b""
        if of.contact == NO_CONTACT
        else serialised(elements.contact(tag, of.contact, NO_CONTACT))
    )


def _pictures(of: Entry) -> bytes:
    return serialised(elements.pictures(of.pictures, of.name)) if of.pictures else b""
