"""A place's latitude and longitude, from two fields or from one."""

import re
from typing import NamedTuple

import msgspec

from ..model import Note, Reason, Record
from ..model.values import SHORT, Value, as_text, excerpt, several

_DECIMAL = r"[-+]?\d{1,3}(?:\.\d+)?"
_TWO_DECIMALS = re.compile(r"-?\d+\.\d+, -?\d+\.\d+")
_GEO_URI = re.compile(
    rf"geo:({_DECIMAL}),({_DECIMAL})(?:,-?[\d.]+)?(?:;(?:crs=wgs84|u=[\d.]+))*(?:\?z=\d+)?", re.I
)
_WKT = re.compile(
    rf"(?:SRID=4326;)?POINT ?Z? ?\( ?({_DECIMAL}) ({_DECIMAL})(?: -?[\d.]+)? ?\)", re.I
)
_AMOUNT = r"\d{1,3}(?:[.,]\d+)?"
_ANGLE = re.compile(
    rf"""(?P<before>[NSEWO])?\ ?(?P<sign>[-+])?(?P<degrees>{_AMOUNT})
    (?:\ ?°(?:\ ?(?P<minutes>{_AMOUNT})\ ?'(?:\ ?(?P<seconds>{_AMOUNT})\ ?")?)?)?
    \ ?(?P<after>[NSEWO])?""",
    re.X,
)
_PLAIN_SIGNS = str.maketrans("−–º˚′’‘´″”“", "--°°''''\"\"\"")
_BETWEEN_THE_TWO = re.compile(r" ?[;,/|] ?| ")
_LONGEST_PAIR = 80
_NAMES = (("lat", "lon"), ("lat", "lng"), ("latitude", "longitude"))


class Point(NamedTuple):
    latitude: float
    longitude: float


class _Angle(NamedTuple):
    degrees: float
    side: str
    """N, S, E, W, or empty. "O" is east in German and west in French, so it gives no angle."""


def read_coordinates(record: Record, notes: list[Note]) -> Point | None:
    """`latitude` and `longitude` come before `coordinates`. 0, 0 is how forms say "none"."""
    get = record.fields.get
    if get("latitude") is None and get("longitude") is None and get("coordinates") is None:
        return None
    latitude, longitude = several(get("latitude")), several(get("longitude"))
    readings = [several(get("coordinates"))]
    if latitude or longitude:
        readings.insert(0, (latitude or ("",)) + (longitude or ("",)))
    for values in filter(None, readings):
        point = _point(values)
        if point and abs(point.latitude) <= 90 and abs(point.longitude) <= 180:
            if any(point):
                return point
        else:
            notes.append(Reason.COORDINATES_UNREADABLE(value=excerpt(values)))
    return None


def named_point(name: str) -> Point | None:
    """Of a place that has nothing but its coordinates for a name."""
    if not _TWO_DECIMALS.fullmatch(name):
        return None
    return read_coordinates(Record({"coordinates": name}), [])


def _point(values: tuple[Value, ...]) -> Point | None:
    texts = [" ".join(as_text(value)[: SHORT + 1].split()) for value in values]
    if len(texts) == 2:
        return _from_angles(*texts)
    if len(texts) > 2 or len(text := texts[0]) > SHORT:
        return None
    if text.startswith("{"):
        return _from_json(text)
    if found := _GEO_URI.fullmatch(text):
        return _from_angles(found[1], found[2])
    if found := _WKT.fullmatch(text):
        return _from_angles(found[2], found[1])
    return _from_pair(text[1:-1].strip() if text[0] + text[-1] == "()" else text)


def _from_pair(text: str) -> Point | None:
    """Only if there is one way to cut it in two. "49,6" may be half of a pair, so it is none."""
    if len(text) > _LONGEST_PAIR or (re.fullmatch(r"-?\d+,\d+", text) and text != "0,0"):
        return None
    cuts = _BETWEEN_THE_TWO.finditer(text)
    points = {_from_angles(text[: cut.start()], text[cut.end() :]) for cut in cuts} - {None}
    return points.pop() if len(points) == 1 else None


def _from_json(text: str) -> Point | None:
    """A GeoJSON point or feature, or an object that names the two. Python's quotes do too."""
    try:
        data = msgspec.json.decode(text if '"' in text else text.replace("'", '"'))
    except msgspec.DecodeError:
        return None
    match data:
        case {"crs": _}:
            return None
        case {"type": "Point", "coordinates": [east, north, *_]} | {
            "geometry": {"type": "Point", "coordinates": [east, north, *_]}
        }:
            return _from_angles(as_text(north), as_text(east))
    for north, east in _NAMES:
        if north in data and east in data:
            return _from_angles(as_text(data[north]), as_text(data[east]))
    return None


def _from_angles(first: str, second: str) -> Point | None:
    """The latitude comes first, unless both have letters that say otherwise."""
    north, east = _angle(first), _angle(second)
    if not (north and east):
        return None
    if north.side in ("E", "W") and east.side in ("N", "S"):
        north, east = east, north
    if north.side in ("E", "W") or east.side in ("N", "S"):
        return None
    return Point(north.degrees, east.degrees)


def _angle(text: str) -> _Angle | None:
    found = _ANGLE.fullmatch(text.translate(_PLAIN_SIGNS).replace("''", '"').upper())
    if not found:
        return None
    side = (found["before"] or "") + (found["after"] or "")
    amounts = [
        float(amount.replace(",", "."))
        for amount in found.group("degrees", "minutes", "seconds")
        if amount
    ]
    if side not in ("", "N", "S", "E", "W") or (side and found["sign"]):
        return None
    if any(amount >= 60 for amount in amounts[1:]) or any(amount % 1 for amount in amounts[:-1]):
        return None
    degrees = round(sum(amount / 60**place for place, amount in enumerate(amounts)), 7)
    return _Angle(-degrees if found["sign"] == "-" or side in ("S", "W") else degrees, side)
