"""The guide: each building, organisation and person that an exported event refers to, once."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from ...model import NO_CONTACT, Entry, Organisation, Person, Place
from ...store.rendered import Piece
from . import elements
from .elements import E, unless_empty
from .places import Places

_BUILDINGS, _ORGANISATIONS, _PERSONS = "guideBuildings", "guideOrganisations", "guidePersons"
_SEATS = "seats"
_TEMPORARY_VENUE, _SEAT_OF = "41", "ob10"
"""The portal's ids for a kind of building, and for what a building is to an organisation."""


class Seat(Struct, frozen=True, tag=True):
    """An organisation's building. These stand after those in which events take place."""

    place: Place


def guide_entry(needed: Place | Seat | Organisation | Person, places: Places) -> Piece:
    entry = needed.place if isinstance(needed, Seat) else needed
    if isinstance(entry, Place):
        section = _SEATS if isinstance(needed, Seat) else _BUILDINGS
        element = _building(entry, places)
    elif isinstance(entry, Organisation):
        section, element = _ORGANISATIONS, _organisation(entry, places)
    else:
        section, element = _PERSONS, _person(entry)
    return Piece(section, entry.id, elements.serialised(element) + b"\n")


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


def _building(place: Place, places: Places) -> Any:
    return E.entityBuilding(
        E.name(place.name),
        elements.descriptions(place.descriptions) if place.descriptions else None,
        elements.address(place.address, places.localisation(place)),
        _contact("contactBuilding", place),
        E.relationsBuilding(
            _pictures(place), E.guideCategories(E.guideCategoryId(_TEMPORARY_VENUE))
        ),
        elements.own_id(place.id),
    )


def _organisation(organisation: Organisation, places: Places) -> Any:
    seat = organisation.place
    assert seat
    link = E.organisationToBuilding(
        elements.reference(seat), E.organisationRelBuildingTypeId(_SEAT_OF)
    )
    return E.entityOrganisation(
        E.name(organisation.name),
        elements.descriptions(organisation.descriptions),
        elements.address(seat.address, places.localisation(seat)),
        _contact("contactOrganisation", organisation),
        E.relationsOrganisation(E.organisationsToBuildings(link), _pictures(organisation)),
        elements.own_id(organisation.id),
    )


def _person(person: Person) -> Any:
    return E.entityPerson(
        E.lastname(person.last_name or person.name),
        unless_empty(E.firstname(person.first_name)),
        elements.descriptions(person.descriptions),
        _contact("contactPerson", person),
        unless_empty(E.relationsPerson(_pictures(person))),
        elements.own_id(person.id),
    )


def _contact(tag: str, entry: Entry) -> Any:
    return None if entry.contact == NO_CONTACT else elements.contact(tag, entry.contact, NO_CONTACT)


def _pictures(entry: Entry) -> Any:
    return elements.pictures(entry.pictures, entry.name) if entry.pictures else None
