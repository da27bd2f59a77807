"""From all the sightings of one event to its rows, so that no date stands twice."""

from collections.abc import Iterator
from dataclasses import replace

from ...model.values import Value
from .dates import Fields
from .places import PLACE_FIELDS
from .sightings import Sighting

_TOGETHER = (
    ("title", "titles"),
    ("description", "descriptions"),
    (*PLACE_FIELDS, "online_url"),
    ("price", "free"),
    ("ages", "age_min", "age_max"),
    ("pictures", "picture_credit"),
)
"""Each group comes from one sighting, so that no place gets another's address."""
_OF_ONE_DATE = ("status", "remarks")


def rows_of(sightings: list[Sighting]) -> Iterator[Fields]:
    dates = _without_wholes(sightings)
    dates = [one for one in dates if one.dates[0].get("start") or one.has_a_schedule] or dates[:1]
    own = _each_once([one for one in dates if one.is_on_its_own_page])
    listed = _each_once([one for one in dates if not one.is_on_its_own_page])
    described = next((one for one in sightings if one.is_on_its_own_page), None)
    for one in _of_both(own, listed):
        fields = one.details
        if described and not one.is_on_its_own_page:
            fields = _with_texts_of(described.details, fields)
        yield from (fields | dated for dated in one.dates)


def _without_wholes(sightings: list[Sighting]) -> list[Sighting]:
    """A whole gives way to its parts, also where it stands without them. A schedule stays."""
    wholes = {one.extent for one in sightings if one.has_parts}
    return [
        one
        for one in sightings
        if one.has_a_schedule or not (one.has_parts or (one.extent in wholes and not one.is_a_part))
    ]


def _each_once(sightings: list[Sighting]) -> list[Sighting]:
    """Of those with the same start and place, the fullest, completed by the others."""
    found: dict[Value, Sighting] = {}
    for one in sorted(sightings, key=lambda one: (one.page.is_an_old_copy, -_fullness(one))):
        when = one.start if one.extent and not one.has_a_schedule else repr(one.dates)
        place = one.details.get("place") or one.details.get("place_address")
        key = when, place, one.details.get("status")
        first = found.setdefault(key, one)
        found[key] = replace(first, details=_completed(first.details, one.details))
    return list(found.values())


def _fullness(one: Sighting) -> int:
    return len(one.details) + bool(one.dates[0].get("end"))


def _of_both(own: list[Sighting], listed: list[Sighting]) -> list[Sighting]:
    """The event's own page counts for the days that it covers, unless lists have more dates there.

    An old copy of that page gives way to any list that could be read.
    """
    extents = [one.extent for one in own if one.extent]
    if not (extents and listed):
        return own + listed
    entries = {one.start: one for one in listed}
    if own[0].page.is_an_old_copy and not all(one.page.is_an_old_copy for one in listed):
        return listed
    first, last = min(one.first for one in extents), max(one.last for one in extents)
    outside = [
        one for one in listed if one.extent and (one.extent.last < first or one.extent.first > last)
    ]
    if any(one.has_a_schedule for one in own):
        outside = []
    elif len(listed) - len(outside) > len(own):
        return listed
    for one in own:
        if entry := entries.get(one.start):
            statuses = (one.details.get("status"), entry.details.get("status"))
            one.details = _completed(one.details, entry.details) | {"status": statuses}
    return own + outside


def _with_texts_of(own: Fields, entry: Fields) -> Fields:
    """A list's date keeps its status and price, and its place unless that is the usual one."""
    lasting = {name: value for name, value in own.items() if name not in _OF_ONE_DATE}
    yielding = ["title", "titles"]
    if own.keys() & {"description", "descriptions"}:
        yielding += ("description", "descriptions")
    if entry.get("place") == own.get("place") is not None:
        yielding += PLACE_FIELDS
    return _completed({name: entry[name] for name in entry if name not in yielding}, lasting)


def _completed(fields: Fields, other: Fields) -> Fields:
    taken = {name for group in _TOGETHER if fields.keys() & group for name in group}
    return {name: value for name, value in other.items() if name not in taken} | fields
