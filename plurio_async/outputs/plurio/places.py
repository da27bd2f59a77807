"""Which place the portal shows for an event."""

from typing import NamedTuple

from ... import causes
from ...config.settings import PlurioOutput
from ...errors import Unreadable
from ...model import Event, Note, Place
from ...values import name_key
from .listings import Towns


class Choice(NamedTuple):
    place: Place | None
    """None if the event has to be left out."""
    note: Note | None = None
    common: bool = False


class Places:
    def __init__(self, settings: PlurioOutput, towns: Towns) -> None:
        self._towns = towns
        self._not_for = set(map(name_key, settings.no_common_place_for))
        common = settings.common_place
        self._common = common and Place("", common.name, common.plurio_id)
        self._usable: dict[Place | None, Choice] = {}

    def localisation(self, place: Place) -> str:
        """Raises Unreadable unless the address is enough for a guide entry."""
        if not self._towns.covers(place.address.country):
            raise Unreadable(f"is in {place.address.country}, which the listing does not cover")
        localisation = self._towns.localisation(place.address)
        if len(place.address.street) < 3:
            raise Unreadable("has no street")
        return localisation

    def has_address(self, place: Place) -> bool:
        try:
            return bool(self.localisation(place))
        except Unreadable:
            return False

    def _problem(self, place: Place | None) -> str:
        """Why the portal cannot show it; empty if it can."""
        if place is None:
            return "is not given"
        try:
            return "" if place.plurio_id or self.localisation(place) else "has no address"
        except Unreadable as error:
            return f'"{place.name}" {error}'

    def choose(self, event: Event) -> Choice:
        """The event's place, else its meeting point, else the common place."""
        if own := self._usable.get(event.place):
            return own
        if not (problem := self._problem(event.place)):
            return self._usable.setdefault(event.place, Choice(event.place))
        why = f"The place {problem}"
        if meeting_point := event.meeting_point:
            if not (problem := self._problem(meeting_point)):
                reason = f'{why}. The meeting point "{meeting_point.name}" stands in.'
                return Choice(meeting_point, Note(causes.MEETING_POINT, reason))
            why += f", and the meeting point {problem}"
        real = event.place or meeting_point
        if real and not self._towns.covers(real.address.country):
            return Choice(None, Note(causes.ABROAD, f"{why}."))
        if not self._common:
            return Choice(None, Note(causes.NO_PLACE, f"{why}. There is no common place."))
        for category in event.categories:
            if name_key(category) in self._not_for:
                reason = f'{why}. The common place is not pertinent to "{category}".'
                return Choice(None, Note(causes.NO_PLACE, reason))
        reason = f'{why}. The common place "{self._common.name}" stands in.'
        return Choice(self._common, Note(causes.COMMON_PLACE, reason), common=True)
