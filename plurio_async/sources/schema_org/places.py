"""Where an event is: at a place, online, or both."""

from ...model import Note, Reason
from ...model.values import Value, as_text, excerpt
from .graph import Node
from .texts import one_line

_PARTS = {
    "place_street": "streetAddress",
    "place_postcode": "postalCode",
    "place_city": "addressLocality",
    "place_country": "addressCountry",
}
PLACE_FIELDS = ("place", "place_address", *_PARTS, "place_latitude", "place_longitude")


def whereabouts(event: Node, notes: list[Note]) -> dict[str, Value]:
    mode = "".join(event.terms("eventAttendanceMode")).lower()
    is_only_online = mode.startswith("online") or "EventMovedOnline" in event.terms("eventStatus")
    virtual = [one for one in event.nodes("location") if "VirtualLocation" in one.terms("@type")]
    left_out = set(virtual)
    each = (_place(one) for one in event.linked("location") if one not in left_out)
    places = [] if is_only_online else [place for place in each if place]
    if any(place != places[0] for place in places):
        names = tuple(place.get("place") or place.get("place_address") for place in places)
        notes.append(Reason.SEVERAL_VALUES(what="place", value=excerpt(names)))
    fields = places[0] if places else {}
    if is_only_online or mode.startswith("mixed") or (virtual and not (mode and places)):
        if link := next((url for one in virtual for url in one.urls("url")), None):
            fields["online_url"] = link
        else:
            fields["place"] = (fields["place"], "Online") if "place" in fields else "Online"
    return fields


def _place(location: Value) -> dict[str, Value]:
    if not isinstance(location, Node):
        return {"place_address": one_line(as_text(location))}
    fields: dict[str, Value] = {"place": location.text("name")}
    address = next(iter(location.linked("address")), location)  # or it is a PostalAddress itself
    if isinstance(address, Node):
        fields |= _address(address, is_the_place=address is location)
    else:
        fields["place_address"] = one_line(as_text(address))
    point = next(iter(location.nodes("geo")), location)
    fields |= {f"place_{name}": point.text(name) for name in ("latitude", "longitude")}
    return {name: value for name, value in fields.items() if value}


def _address(address: Node, is_the_place: bool) -> dict[str, Value]:
    parts = {field: address.text(name) for field, name in _PARTS.items()}
    country = parts.pop("place_country")
    whole = "" if is_the_place else address.text("description") or address.text("name")
    # An address in one line may say more than its parts. Some sites put it in `streetAddress`.
    for line in (whole, parts["place_street"] if parts["place_postcode"] else ""):
        if line and all(word in line for part in parts.values() for word in _words(part)):
            return {"place_address": line, "place_country": country}
    return {**parts, "place_country": country}


def _words(text: str) -> list[str]:
    return text[:500].replace(",", " ").split()
