"""All that an Event says, apart from its dates."""

from functools import lru_cache

from ...model import Address, Entry, Event, Organisation, Person, Place
from ...support.markup import plain
from ..facts import access_text, lines, subtitle_in, title_in
from ..issuer import Issuer
from ..rendering import preferred
from .nodes import CONTEXT, Json, filled
from .offers import offers

_STATUSES = {"cancelled": "EventCancelled", "postponed": "EventPostponed"}


def details(event: Event, language: str, issuer: Issuer, page: str) -> Json:
    """`page` is the address of its page on our site, if it has one."""
    low, high = event.ages or (None, None)
    own_link = event.contact.urls[0] if event.contact.urls else ""
    return filled(
        {
            "@type": "Event",
            "@id": issuer.iri(event.id),
            "identifier": event.id,
            "name": title_in(event, language),
            "alternateName": subtitle_in(event, language),
            "description": _description(event, language),
            "eventStatus": status(event),
            **_where(event, issuer),
            "offers": offers(event),
            "isAccessibleForFree": event.free,
            "organizer": [_entry(party, issuer) for party in event.organisers],
            "performer": [_entry(party, issuer) for party in event.people],
            "image": [_picture(url, event.picture_credit) for url in event.pictures],
            "url": page or own_link,
            "sameAs": page and own_link,
            "keywords": event.categories,
            "typicalAgeRange": event.ages and f"{low}-{'' if high is None else high}",
            "audience": event.ages_text and {"@type": "Audience", "audienceType": event.ages_text},
        }
    )


def status(event: Event) -> str:
    return f"{CONTEXT}/{_STATUSES.get(event.status, 'EventScheduled')}"


def _description(event: Event, language: str) -> str:
    language, markup = preferred(event.descriptions, language)
    facts = {
        "status": event.status_text,
        "hours": event.hours_text,
        "accessibility": access_text(event, language),
    }
    return "\n\n".join(filter(None, (plain(markup), "\n".join(lines(facts, language)))))


def _picture(url: str, credit: str) -> Json | str:
    if not credit:
        return url
    return {"@type": "ImageObject", "url": url, "contentUrl": url, "creditText": credit}


def _where(event: Event, issuer: Issuer) -> Json:
    place = event.place or event.meeting_point
    locations = [_entry(place, issuer)] if place else []
    if event.online:
        locations.append(filled({"@type": "VirtualLocation", "url": event.online_url}))
    if not locations:
        return {}
    mode = "Mixed" if locations[1:] else "Online" if event.online else "Offline"
    return {
        "eventAttendanceMode": f"{CONTEXT}/{mode}EventAttendanceMode",
        "location": locations if locations[1:] else locations[0],
    }


@lru_cache(4096)
def _entry(entry: Entry, issuer: Issuer) -> Json:
    kinds = {Place: "Place", Person: "Person", Organisation: "Organization"}
    node: Json = {"@type": kinds[type(entry)], "@id": issuer.iri(entry.id), "name": entry.name}
    node["url"] = entry.contact.urls and entry.contact.urls[0]
    if isinstance(entry, Place):
        node["address"] = _address(entry.address)
        if entry.latitude is not None and entry.longitude is not None:
            position = {"latitude": entry.latitude, "longitude": entry.longitude}
            node["geo"] = {"@type": "GeoCoordinates"} | position
    return filled(node)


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
    return {"@type": "PostalAddress"} | filled(parts | {"description": address.typed})
