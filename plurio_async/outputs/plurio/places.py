"""Which place the portal shows for an event."""

from msgspec import Struct

from ...model import Event, LeftOut, Note, Place, Reason, Unreadable
from ...model.values import name_key
from ..rendering import Harm
from .listings import Towns
from .portal_rules import PortalRules


class Choice(Struct, frozen=True, gc=False):
    place: Place
    note: Note | None = None
    """If it stands in for the event's own."""
    harm: Harm = Harm.NONE


class Places:
    def __init__(self, rules: PortalRules, towns: Towns) -> None:
        self._towns = towns
        self._not_for = set(map(name_key, rules.no_common_place_for))
        common = rules.common_place
        self._common = common and Place("", common.name, common.plurio_id)

    def localisation(self, place: Place) -> str:
        """Raises Unreadable unless the address is enough for a guide entry."""
        if not self._towns.covers(place.address.country):
            raise Unreadable(Reason.COUNTRY_UNLISTED(country=place.address.country))
        localisation = self._towns.localisation(place.address)
        if len(place.address.street) < 3:
            raise Unreadable(Reason.NO_STREET())
        return localisation

    def has_address(self, place: Place) -> bool:
        try:
            return bool(self.localisation(place))
        except Unreadable:
            return False

    def _problem(self, place: Place | None) -> Note | None:
        """Why the portal cannot show it."""
        if place is None:
            return Reason.PLACE_NOT_GIVEN()
        try:
            if not place.plurio_id:
                self.localisation(place)
        except Unreadable as error:
            return Reason.PLACE_NAMED(name=place.name, why=error.why)
        return None

    def choose(self, event: Event) -> Choice:
        """The event's place, else its meeting point, else the common place. Raises LeftOut."""
        why = self._problem(event.place)
        if why is None:
            assert event.place
            return Choice(event.place)
        if meeting_point := event.meeting_point:
            other = self._problem(meeting_point)
            if other is None:
                note = Reason.MEETING_POINT_STANDS_IN(why=why, name=meeting_point.name)
                return Choice(meeting_point, note)
            why = Reason.NOR_MEETING_POINT(why=why, other=other)
        real = event.place or meeting_point
        if real and not self._towns.covers(real.address.country):
            raise LeftOut(Reason.ABROAD(why=why))
        if event.online and not real:
            raise LeftOut(Reason.ONLINE_ONLY())
        if event.online:
            raise LeftOut(Reason.HYBRID_WITHOUT_PLACE(why=why))
        if not self._common:
            raise LeftOut(Reason.NO_COMMON_PLACE(why=why))
        for category in event.categories:
            if name_key(category) in self._not_for:
                raise LeftOut(Reason.COMMON_PLACE_NOT_PERTINENT(why=why, category=category))
        note = Reason.COMMON_PLACE_STANDS_IN(why=why, name=self._common.name)
        return Choice(self._common, note, Harm.STANDS_IN)
