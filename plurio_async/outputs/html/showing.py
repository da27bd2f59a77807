"""An event as the templates show it, in one language."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple
from urllib.parse import urlencode

from markupsafe import Markup
from msgspec import Struct

from ...model import Event, Occurrence, Place
from ..facts import Facts, access_text, facts_by_date, tickets_of
from ..when import day_text, days_text, hours_texts
from ..words import word

_MAP = "https://www.openstreetmap.org/"
_HEADING = re.compile(r"<(/?)h[1-6]>")


class Worded(NamedTuple):
    text: str
    language: str
    """Empty if it is not known."""


class ShownPlace(NamedTuple):
    name: str
    address: str
    map: str


class Terms(Struct):
    """What holds for all of an event's dates, or else what one kind of date has of its own."""

    status: str
    remark: str
    hours: str
    place: ShownPlace | None
    online: bool
    price: str
    ages: str
    ages_are_figures: bool
    tickets: str = ""
    online_url: str = ""


class ShownDate(Struct):
    days: str
    hours: list[str]
    closed: list[str]
    other_hours: list[str]
    """The days on which its hours do not hold, since another of the event's dates does."""
    takes_place: bool
    own: Terms | None


class ShownEvent(Struct):
    event: Event
    title: Worded
    subtitle: Worded
    description: Worded
    other_descriptions: list[Worded]
    """In languages that the site lacks."""
    shared: Terms
    dates: list[ShownDate]
    places: list[ShownPlace]
    meeting_point: ShownPlace | None
    accessibility: str


def show(
    event: Event, dates: Sequence[Occurrence], today: date, language: str, site: Sequence[str]
) -> ShownEvent:
    """`site` has the site's languages. A text that is missing is taken from the first of those."""
    wanted = (language, *site)
    description = _in(wanted, event.descriptions)
    # A source with one language gives it only for its descriptions.
    usual = description.language if len(event.descriptions) == 1 else ""
    kinds = {one.kind: event.on(one) for one in dates}
    shared, own = _terms(event, dates, language)
    places = filter(None, (_place(one.place) for one in kinds.values()))
    return ShownEvent(
        event=event,
        title=_in(wanted, event.titles or {usual: event.title}),
        subtitle=_in(wanted, event.subtitles or {usual: event.subtitle}),
        description=_under_the_title(description),
        other_descriptions=[
            _under_the_title(Worded(text, code))
            for code, text in event.descriptions.items()
            if code not in site and code != description.language
        ],
        shared=shared,
        dates=list(_dates(event, dates, own, today, language)),
        places=list(dict.fromkeys(places)),
        meeting_point=_place(event.meeting_point),
        accessibility=access_text(event, language),
    )


def _in(wanted: Sequence[str], texts: dict[str, str]) -> Worded:
    for language in wanted:
        kin = (code for code in texts if code.partition("-")[0] == language.partition("-")[0])
        if code := language if language in texts else next(kin, ""):
            return Worded(texts[code], code)
    return next((Worded(text, code) for code, text in texts.items()), Worded("", ""))


def _under_the_title(description: Worded) -> Worded:
    """A description is safe HTML already. Its headings all become those of the page's sections."""
    return description._replace(text=Markup(_HEADING.sub(r"<\1h2>", description.text)))


def _place(place: Place | None) -> ShownPlace | None:
    if not place:
        return None
    address, link = str(place.address), ""
    if place.latitude is not None and place.longitude is not None:
        link = f"{_MAP}?mlat={place.latitude}&mlon={place.longitude}"
    elif place.address.street or place.address.typed:
        link = f"{_MAP}search?{urlencode({'query': _for_a_map(place)})}"
    elif place.address.city:
        link = f"{_MAP}search?{urlencode({'query': f'{place.name}, {place.address.city}'})}"
    if str(place) == address:  # it is named after its address
        return ShownPlace(address, "", link)
    return ShownPlace(place.name, address, link)


def _for_a_map(place: Place) -> str:
    """Without what a map's search stumbles on: a gate, a floor, or "L-" before the postcode."""
    address = place.address
    if not address.street:
        return address.typed
    lines = f"{address.number} {address.street}", f"{address.postcode} {address.city}"
    return ", ".join(filter(None, map(str.strip, lines)))


def _terms(
    event: Event, dates: Sequence[Occurrence], language: str
) -> tuple[Terms, list[Terms | None]]:
    """Those that all the dates share, and each one's own."""
    facts = facts_by_date(event, dates, language)
    each = [event.on(one) for one in dates]
    same_status = len({(one.status, one.status_text) for one in each}) == 1
    shared = _chosen(each[0], facts.shared, same_status, language)
    # A date that is off has no links, and that does not keep the others from sharing theirs.
    tickets = {tickets_of(one) for one in each if one.status == "scheduled"}
    meetings = {one.online_url for one in each if not one.cancelled}
    shared.tickets = tickets.pop() if len(tickets) == 1 else ""
    shared.online_url = meetings.pop() if len(meetings) == 1 else ""
    if len({one.kind for one in dates}) == 1:
        return shared, [None] * len(dates)
    own: list[Terms | None] = []
    for one, on_it in zip(dates, each, strict=True):
        terms = _chosen(on_it, facts.own.get(one, {}), not same_status, language)
        terms.tickets = "" if shared.tickets else tickets_of(on_it)
        terms.online_url = "" if shared.online_url or on_it.cancelled else on_it.online_url
        own.append(terms)
    return shared, own


def _chosen(event: Event, facts: Facts, with_status: bool, language: str) -> Terms:
    is_marked = with_status and event.status != "scheduled"
    return Terms(
        status=word(event.status, language) if is_marked else "",
        remark=event.status_text if with_status else "",
        hours=facts.get("hours", ""),
        place=_place(event.place) if facts.get("place") else None,
        online=bool(facts.get("online")),
        price=facts.get("price", ""),
        ages=facts.get("ages", ""),
        ages_are_figures=not event.ages_text,
    )


def _dates(
    event: Event,
    dates: Sequence[Occurrence],
    own: Sequence[Terms | None],
    today: date,
    language: str,
) -> Iterator[ShownDate]:
    excepted = {day for one in dates for day in one.closed if day >= today}
    still_open = {day for day in excepted if any(_is_open(one, day) for one in event.schedule)}

    def texts(days: set[date]) -> list[str]:
        return [day_text(day, language, "short_day") for day in sorted(days)]

    for one, terms in zip(dates, own, strict=True):
        yield ShownDate(
            days=days_text(one, today, language),
            hours=hours_texts(one, language),
            closed=texts(excepted.intersection(one.closed) - still_open),
            other_hours=texts(still_open.intersection(one.closed)),
            takes_place=one.takes_place,
            own=terms,
        )


def _is_open(one: Occurrence, day: date) -> bool:
    has_hours = not one.week or (one.week[day.weekday()] and day not in one.closed)
    return one.first <= day <= one.last and bool(has_hours)
