"""An event in OpenAgenda's terms. One of its events has one place, and one status."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from ...model import Event, LeftOut, Note, Occurrence, Place, Reason
from ...model.values import name_key
from ...pipes.ages import OLDEST
from ...pipes.identity import derived_key
from ..event_pages import slug
from ..facts import tickets_of
from ..portals.contract import Json, Posting, part_of
from ..portals.texts import fitted
from ..rendering import Harm, Part, Renderer, to_come
from .texts import TEXT_FIELDS, texts
from .timings import MOST_TIMINGS, timings

OPTIONAL = ("image", "imageCredits", "registration", "age", "onlineAccessLink", "locationUid")
OWN_FIELDS = (*TEXT_FIELDS, *OPTIONAL, "timings", "attendanceMode", "timezone", "status", "extIds")
STATUSES = {"scheduled": 1, "postponed": 4, "sold_out": 5, "cancelled": 6}
_IN_PLACE, _ONLINE, _MIXED = 1, 2, 3
_LONGEST_REGISTRATION = 2000


class AgendaEvents(Renderer, frozen=True):
    zone: ZoneInfo
    language: str
    country: str
    locations: dict[str, int]
    """The portal's own ids of places, by `name_key`."""
    extra: dict[str, Any]

    reads_the_clock = True

    def render(self, event: Event, now: datetime | None) -> Part:
        by_place: dict[tuple[str, str], list[Occurrence]] = {}
        for one in event.dates:
            by_place.setdefault(_whereabouts(event.on(one)), []).append(one)
        # The one at the event's own place keeps its key, whatever becomes of the others.
        main = (
            _whereabouts(event) if by_place.keys() > {_whereabouts(event)} else next(iter(by_place))
        )
        postings, notes = [], list[Note]()
        for where, dates in by_place.items():
            if not to_come(dates, now):
                continue
            suffix = "" if where == main else derived_key(*where)[:8]
            try:
                postings.append(self._posting(event, suffix, dates, now, notes))
            except LeftOut as omission:
                notes.append(omission.note)
        notes = list(dict.fromkeys(notes))
        return part_of(postings, notes) if postings else Part(None, notes, Harm.LEFT_OUT)

    def harm(self, event: Event) -> Harm:
        try:
            self._where(event.on(event.dates[-1]))
        except LeftOut:
            return Harm.LEFT_OUT
        return Harm.NONE

    def _posting(
        self,
        event: Event,
        suffix: str,
        dates: list[Occurrence],
        now: datetime | None,
        notes: list[Note],
    ) -> Posting:
        held = [one for one in dates if not event.on(one).cancelled]
        if not to_come(held, now):
            held = [one for one in dates if event.on(one).cancelled]
        each = [event.on(one) for one in {one.kind: one for one in held}.values()]
        statuses = {one.status for one in each}
        status = "cancelled" if each[0].cancelled else "scheduled"
        status = statuses.pop() if len(statuses) == 1 else status
        fields = texts(event, held, dates, self.language)
        fields["timings"] = self._timings(held, now, notes)
        fields |= _details(event, each) | self.extra
        where, place = self._where(each[0])
        content = {"event": fields | where, "place": place, "status": status}
        return Posting.of(event, suffix, held, content)

    def _timings(
        self, dates: Sequence[Occurrence], now: datetime | None, notes: list[Note]
    ) -> list[Json]:
        """Past ones stay while there is room, so that a night's passing changes nothing."""
        found = timings(dates, self.zone)
        if now and len(found) > MOST_TIMINGS:
            found = timings(dates, self.zone, since=min(now.date(), dates[-1].last).replace(day=1))
        if len(found) > MOST_TIMINGS:
            notes.append(Reason.FIRST_DATES_ONLY(limit=MOST_TIMINGS))
        return [
            {
                name: moment.astimezone(self.zone).isoformat()
                for name, moment in one._asdict().items()
            }
            for one in found[:MOST_TIMINGS]
        ]

    def _where(self, event: Event) -> tuple[Json, Json | None]:
        """The event's fields, and the place to send first, if any. Raises LeftOut."""
        link = {"onlineAccessLink": event.online_url} if event.online_url else {}
        mode = {"attendanceMode": _MIXED if link else _IN_PLACE}
        candidates = list(filter(None, (event.place, event.meeting_point)))
        for place in candidates:
            if uid := self.locations.get(name_key(place.name)):
                return mode | link | {"locationUid": uid}, None
            if place.address.city or place.address.typed:
                return mode | link, {"key": slug(place.id), "fields": self._place(place)}
        if candidates:
            why = Reason.PLACE_NAMED(name=candidates[0].name, why=Reason.NO_TOWN())
            raise LeftOut(Reason.ADDRESS_NEEDED(why=why))
        if link:
            return {"attendanceMode": _ONLINE, "timezone": self.zone.key} | link, None
        if event.online:
            raise LeftOut(Reason.LINK_NEEDED())
        raise LeftOut(Reason.ADDRESS_NEEDED(why=Reason.PLACE_NOT_GIVEN()))

    def _place(self, place: Place) -> Json:
        address = place.address
        town = f"{address.postcode} {address.city}".strip()
        line = address.typed or ", ".join(filter(None, (address.street_line(), town)))
        fields: Json = {"name": fitted(place.name, 100), "address": fitted(line, 255)}
        fields["countryCode"] = address.country or self.country
        if place.latitude is not None and place.longitude is not None:
            fields |= {"latitude": place.latitude, "longitude": place.longitude}
        return fields


def _whereabouts(event: Event) -> tuple[str, str]:
    return event.place.id if event.place else "", event.online_url


def _details(event: Event, each: Sequence[Event]) -> Json:
    """`each` has the event as it is on each kind of date. What differs is left to the text."""
    fields: Json = {}
    if event.pictures:
        fields["image"] = {"url": event.pictures[0]}
    if event.pictures and event.picture_credit:
        fields["imageCredits"] = fitted(event.picture_credit, 255)
    if len({one.ages for one in each}) == 1 and (ages := each[0].ages):
        fields["age"] = {"min": ages[0], "max": OLDEST if ages[1] is None else ages[1]}
    links = {tickets_of(one) for one in each if one.status == "scheduled"}
    contact = event.contact
    ways = [*(links if len(links) == 1 else ()), *contact.urls, *contact.emails]
    ways += (phone.replace(" ", "") for phone in contact.phones)
    registration: list[str] = []
    for way in filter(None, dict.fromkeys(ways)):
        if len(", ".join([*registration, way])) <= _LONGEST_REGISTRATION:
            registration.append(way)
    return fields | {"registration": registration} if registration else fields
