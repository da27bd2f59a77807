"""schema.org events, for the JSON-LD file, the page and the change feed."""

from collections.abc import Iterable, Iterator
from datetime import datetime, tzinfo
from functools import lru_cache
from typing import Any
from urllib.parse import quote

import msgspec

from ..model import Entry, Event, Occurrence, Organisation, Person, Place
from ..support.markup import plain
from .rendering import preferred, to_come

Json = dict[str, Any]

_CONTEXT = "https://schema.org"
_encode = msgspec.json.Encoder().encode


def graph_nodes(event: Event, now: datetime | None, zone: tzinfo, language: str) -> bytes:
    """One Event for each date to come, as search engines ask."""
    shared = _described(event, language)
    dates = _dates(event, to_come(event.schedule, now), zone)
    return _script_safe(b",\n".join(_encode(shared | node) for node in dates))


def graph(events: Iterable[bytes]) -> Iterator[bytes]:
    """The JSON-LD document that holds the `graph_nodes` of these events."""
    yield b'{"@context":"%s","@graph":[' % _CONTEXT.encode()
    for position, nodes in enumerate(events):
        yield (b",\n" if position else b"\n") + nodes
    yield b"\n]}\n"


def feed_item(event: Event, zone: tzinfo, language: str) -> bytes:
    """One Event, whose several dates are its subEvents."""
    dates = list(_dates(event, event.schedule, zone))
    data = {"@context": _CONTEXT} | _described(event, language)
    if len(dates) == 1:
        return _encode(data | dates[0])
    last = max(event.schedule, key=Occurrence.over)
    end = _when(last, zone).get("endDate", last.last.isoformat())
    parts = [{"@type": "Event", "name": event.title} | node for node in dates]
    return _encode(data | {"startDate": dates[0]["startDate"], "endDate": end, "subEvent": parts})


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
        if len(event.schedule) > 1:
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
        hours = {"startTime": one.start, "endTime": one.end}
        node["eventSchedule"] = _filled(
            {"@type": "Schedule", "repeatFrequency": "P1D", "scheduleTimezone": str(zone)}
            | {"startDate": one.first, "endDate": one.last}
            | hours
        )
    return node


def _described(event: Event, language: str) -> Json:
    text = plain(preferred(event.descriptions, language)[1])
    offers = [
        {"@type": "Offer", "price": price.amount, "priceCurrency": "EUR"}
        | _filled({"name": price.label, "url": event.ticket_url})
        for price in event.prices
    ]
    if event.ticket_url and not offers:
        offers = [{"@type": "Offer", "url": event.ticket_url}]
    low, high = event.ages or (None, None)
    return _filled(
        {
            "@type": "Event",
            "@id": _urn(event.id),
            "identifier": event.id,
            "name": event.title,
            "alternateName": event.subtitle,
            "description": text,
            "eventStatus": f"{_CONTEXT}/Event{'Cancelled' if event.cancelled else 'Scheduled'}",
            **_where(event),
            "offers": offers,
            "isAccessibleForFree": event.free,
            "organizer": list(map(_entry, event.organisers)),
            "performer": list(map(_entry, event.people)),
            "image": event.pictures,
            "url": event.contact.urls and event.contact.urls[0],
            "keywords": event.categories,
            "typicalAgeRange": event.ages and f"{low}-{'' if high is None else high}",
        }
    )


def _where(event: Event) -> Json:
    place = event.place or event.meeting_point
    if not event.online_url:
        return {"location": place and _entry(place)}
    online = {"@type": "VirtualLocation", "url": event.online_url}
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
        address = {
            "streetAddress": entry.address.street_line(),
            "postalCode": entry.address.postcode,
            "addressLocality": entry.address.city,
            "addressCountry": entry.address.country,
        }
        if any(address.values()):
            node["address"] = {"@type": "PostalAddress"} | _filled(address)
    return _filled(node)
