"""The guide: each building, organisation and person that an exported event refers to, once."""

from collections import Counter
from collections.abc import Iterable, Iterator

from ...model import NO_CONTACT, Entry, Event, Organisation, Person, Place
from . import parts
from .categories import Ids
from .forms import NOTHING, Part, group, leaf
from .places import Places

_TEMPORARY_VENUE: Part = (("guideCategories", "guideCategoryId:41"), ())


class Guide:
    def __init__(self, events: Iterable[Event], places: Places, ids: Ids) -> None:
        """Goes through the events first, because the guide stands before them in the file."""
        self._places, self._ids = places, ids
        self.categories: Counter[str] = Counter()
        self.by_name: Counter[str] = Counter()
        buildings: dict[Place, None] = {}
        people: dict[Person, None] = {}
        uses: dict[tuple[tuple[Organisation, ...], tuple[str, ...]], int] = {}
        for event in events:
            if not event.cancelled and (place := places.choose(event).place):
                buildings[place] = None
                for person in event.people:
                    people[person] = None
                key = event.organisers, event.categories
                uses[key] = uses.get(key, 0) + 1
        organisations: dict[Organisation, None] = {}
        for (organisers, categories), count in uses.items():
            self.categories.update(dict.fromkeys(categories, count))
            for organiser in organisers:
                how = self.reference(organiser)[0]
                if how == "name":
                    self.by_name[organiser.name] += count
                elif how == "extId" and organiser.place:
                    organisations[organiser] = buildings[organiser.place] = None
        self._buildings = {place.id: place for place in buildings if not place.plurio_id}
        self._organisations = {party.id: party for party in organisations}
        self._people = {person.id: person for person in people if not person.plurio_id}
        self.empty = not (self._buildings or self._organisations or self._people)

    def reference(self, organisation: Organisation) -> Part:
        if number := self._ids.organisation(organisation):
            return leaf("id", number)
        seat = organisation.place
        if seat and organisation.contact != NO_CONTACT and self._places.has_address(seat):
            return parts.reference(organisation)
        return leaf("name", organisation.name)

    def sections(self) -> Iterator[tuple[str, Iterator[Part]]]:
        if self._buildings:
            yield "guideBuildings", map(self._building, self._buildings.values())
        if self._organisations:
            yield "guideOrganisations", map(self._organisation, self._organisations.values())
        if self._people:
            yield "guidePersons", map(_person, self._people.values())

    def _address(self, place: Place) -> Part:
        return parts.address(place.address, self._places.localisation(place))

    def _building(self, place: Place) -> Part:
        return group(
            "entityBuilding",
            leaf("name", place.name),
            parts.descriptions(dict(place.descriptions)),
            self._address(place),
            parts.contact("contactBuilding", place.contact, NO_CONTACT),
            group("relationsBuilding", _pictures(place), _TEMPORARY_VENUE),
            parts.own_id(place.id),
        )

    def _organisation(self, organisation: Organisation) -> Part:
        assert organisation.place
        role: Part = ("organisationRelBuildingTypeId:ob10", ())
        seat = group("organisationToBuilding", parts.reference(organisation.place), role)
        return group(
            "entityOrganisation",
            leaf("name", organisation.name),
            parts.descriptions(dict(organisation.descriptions)),
            self._address(organisation.place),
            parts.contact("contactOrganisation", organisation.contact, NO_CONTACT),
            group(
                "relationsOrganisation",
                group("organisationsToBuildings", seat),
                _pictures(organisation),
            ),
            parts.own_id(organisation.id),
        )


def _person(person: Person) -> Part:
    return group(
        "entityPerson",
        leaf("lastname", person.last_name or person.name),
        leaf("firstname", person.first_name),
        parts.descriptions(dict(person.descriptions)),
        parts.contact("contactPerson", person.contact, NO_CONTACT),
        group("relationsPerson", _pictures(person)),
        parts.own_id(person.id),
    )


def _pictures(entry: Entry) -> Part:
    return parts.pictures(entry.pictures, entry.name) if entry.pictures else NOTHING
