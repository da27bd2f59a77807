"""schema.org events, for the JSON-LD file, the page and the change feed."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from datetime import datetime, tzinfo
from functools import lru_cache
from typing import Any
from urllib.parse import quote

import msgspec

from ..model import Address, Entry, Event, Hours, Occurrence, Organisation, Person, Place
from ..support.markup import plain
from .facts import access_text, lines, subtitle_in, title_in
from .rendering import preferred, to_come

Json = dict[str, Any]

_CONTEXT = "https://schema.org"
_STATUSES = {"cancelled": "EventCancelled", "postponed": "EventPostponed"}
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_OF_A_DATE = (
    "description",
    "eventStatus",
    "eventAttendanceMode",
    "location",
    "offers",
    "isAccessibleForFree",
    "typicalAgeRange",
    "audience",
)
_encode = msgspec.json.Encoder().encode


def graph_nodes(event: Event, now: datetime | None, zone: tzinfo, language: str) -> bytes:
    """One Event for each date to come, as search engines ask."""
    dates = to_come(event.dates, now)
    described = _by_kind(event, dates, language)
    each = zip(dates, _dates(event, dates, zone), strict=True)
    return _script_safe(b",\n".join(_encode(described[one.kind] | node) for one, node in each))


def _by_kind(event: Event, dates: Sequence[Occurrence], language: str) -> dict[Hashable, Json]:
    examples = {one.kind: one for one in dates}
    return {kind: _described(event.on(one), language) for kind, one in examples.items()}


def graph(events: Iterable[bytes]) -> Iterator[bytes]:
    """The JSON-LD document that holds the `graph_nodes` of these events."""
    yield b'{"@context":"%s","@graph":[' % _CONTEXT.encode()
    for position, nodes in enumerate(events):
        yield (b",\n" if position else b"\n") + nodes
    yield b"\n]}\n"


def feed_item(event: Event, zone: tzinfo, language: str) -> bytes:
    """One Event, whose several dates are its subEvents."""
    dates = event.dates
    nodes, described = list(_dates(event, dates, zone)), _by_kind(event, dates, language)
    data, *others = described.values()
    if not dates[1:]:
        return _encode({"@context": _CONTEXT} | data | nodes[0])
    differing = [key for key in _OF_A_DATE if any(o.get(key) != data.get(key) for o in others)]
    parts = [
        {"@type": "Event", "name": data["name"]}
        | node
        | {key: described[one.kind][key] for key in differing if key in described[one.kind]}
        for one, node in zip(dates, nodes, strict=True)
    ]
    last = max(dates, key=Occurrence.over)
    whole = {"@context": _CONTEXT} | {key: data[key] for key in data if key not in differing}
    whole["eventStatus"] = _status(event)
    whole["startDate"] = nodes[0]["startDate"]
    whole["endDate"] = _when(last, zone).get("endDate", last.last.isoformat())
    return _encode(whole | {"subEvent": parts})


def _script_safe(json: bytes) -> bytes:
    """In JSON these characters can only be inside strings, where an escape means the same."""
    return json.replace(b"<", rb"\u003c").replace(b">", rb"\u003e").replace(b"&", rb"\u0026")


def _filled(node: Json) -> Json:
    return {key: value for key, value in node.items() if value}


def _urn(key: str) -> str:
    return f"urn:plurio:{quote(key)}"


def _dates(event: Event, wanted: Iterable[Occurrence], zone: tzinfo) -> Iterator[Json]:
    used: set[str] = set()
    for one in wanted:
        node = _when(one, zone)
        if event.schedule[1:] or event.cancelled_dates:
            key = f"{event.id}/{node['startDate'][:16].replace(':', '')}"
            while key in used:
                key += "-"
            used.add(key)
            node["@id"] = _urn(key)
        yield node


def _when(one: Occurrence, zone: tzinfo) -> Json:
    start, end = one.starts_at(zone), one.ends_at(zone)
    node: Json = {"startDate": (start or one.first).isoformat()}
    if end or not start or one.last > one.first:
        node["endDate"] = (end or one.last).isoformat()
    if one.daily:
        node["eventSchedule"] = _schedule(one, Hours(one.start, one.end), "P1D", zone)
    elif one.week:
        node["eventSchedule"] = [
            _schedule(one, hours, "P1W", zone)
            | {"byDay": [f"{_CONTEXT}/{_WEEKDAYS[number]}" for number in weekdays]}
            | _filled({"exceptDate": [day for day in one.closed if day.weekday() in weekdays]})
            for hours, weekdays in one.weekdays_by_hours().items()
        ]
    return node


def _schedule(one: Occurrence, hours: Hours, frequency: str, zone: tzinfo) -> Json:
    return _filled(
        {"@type": "Schedule", "repeatFrequency": frequency, "scheduleTimezone": str(zone)}
        | {"startDate": one.first, "endDate": one.last}
        | {"startTime": hours.start, "endTime": hours.end}
    )


def _described(event: Event, language: str) -> Json:
    low, high = event.ages or (None, None)
    return _filled(
        {
            "@type": "Event",
            "@id": _urn(event.id),
            "identifier": event.id,
            "name": title_in(event, language),
            "alternateName": subtitle_in(event, language),
            "description": _description(event, language),
            "eventStatus": _status(event),
            **_where(event),
            "offers": _offers(event),
            "isAccessibleForFree": event.free,
            "organizer": list(map(_entry, event.organisers)),
            "performer": list(map(_entry, event.people)),
            "image": [_picture(url, event.picture_credit) for url in event.pictures],
            "url": event.contact.urls and event.contact.urls[0],
            "keywords": event.categories,
            "typicalAgeRange": event.ages and f"{low}-{'' if high is None else high}",
            "audience": event.ages_text and {"@type": "Audience", "audienceType": event.ages_text},
        }
    )


def _status(event: Event) -> str:
    return f"{_CONTEXT}/{_STATUSES.get(event.status, 'EventScheduled')}"


def _description(event: Event, language: str) -> str:
    language, markup = preferred(event.descriptions, language)
    facts = {
        "status": event.status_text,
        "hours": event.hours_text,
        "accessibility": access_text(event, language),
    }
    return "\n\n".join(filter(None, (plain(markup), "\n".join(lines(facts, language)))))


def _offers(event: Event) -> list[Json]:
    sold_out = event.status == "sold_out" and f"{_CONTEXT}/SoldOut"
    terms = _filled(
        {"url": event.ticket_url, "description": event.price_text, "availability": sold_out}
    )
    offers = [
        {"@type": "Offer", "price": price.amount, "priceCurrency": "EUR"}
        | _filled({"name": price.label})
        | terms
        for price in event.prices
    ]
    return offers or ([{"@type": "Offer"} | terms] if terms else [])


def _picture(url: str, credit: str) -> Json | str:
    if not credit:
        return url
    return {"@type": "ImageObject", "url": url, "contentUrl": url, "creditText": credit}


def _where(event: Event) -> Json:
    place = event.place or event.meeting_point
    if not event.online:
        return {"location": place and _entry(place)}
    online = _filled({"@type": "VirtualLocation", "url": event.online_url})
    return {
        "eventAttendanceMode": f"{_CONTEXT}/{'Mixed' if place else 'Online'}EventAttendanceMode",
        "location": [_entry(place), online] if place else online,
    }


@lru_cache(4096)
def _entry(entry: Entry) -> Json:
    kinds = {Place: "Place", Person: "Person", Organisation: "Organization"}
    node: Json = {"@type": kinds[type(entry)], "@id": _urn(entry.id), "name": entry.name}
    node["url"] = entry.contact.urls and entry.contact.urls[0]
    if isinstance(entry, Place):
        node["address"] = _address(entry.address)
        if entry.latitude is not None and entry.longitude is not None:
            position = {"latitude": entry.latitude, "longitude": entry.longitude}
            node["geo"] = {"@type": "GeoCoordinates"} | position
    return _filled(node)


def _address(address: Address) -> Json | str:
    """As typed, where its street is not known apart from the rest."""
    parts = {
        "streetAddress": address.street_line(),
        "postalCode": address.postcode,
        "addressLocality": address.city,
        "addressCountry": address.country,
    }
    if not any(parts.values()) or (address.typed and not address.street):
        return address.typed
    return {"@type": "PostalAddress"} | _filled(parts | {"description": address.typed})
