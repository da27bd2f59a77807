"""The time zone that the data shows."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from importlib.resources import files
from statistics import median
from zoneinfo import ZoneInfo, available_timezones

from babel.core import get_global

from ...model import Record
from ...model.values import as_text
from ...pipes.coordinates import read_coordinates
from .columns import SampledColumn
from .dates import WITH_OFFSET
from .layout import SourceLayout
from .names import has_idea, rank
from .proposal import Proposal, prevailing

_DEFAULT = "Europe/Luxembourg"
_USUAL_ZONES = (
    *(_DEFAULT, "Europe/London", "Europe/Helsinki", "America/New_York"),
    *("America/Chicago", "America/Denver", "America/Los_Angeles", "Australia/Sydney"),
)
_MAIN_ZONES = {"DE": ["Europe/Berlin"], "ES": ["Europe/Madrid"], "PT": ["Europe/Lisbon"]}
"""Of countries that have outlying ones too."""
_OFFSHORE = ("GG", "JE", "GI")
"""They lie nearer to a coast with another clock than its own capital does."""
_ZONE_NAME = re.compile(r"\b[A-Z][a-z]+/[A-Z]\w+")
_FROM_AFAR = r"[$£]\d|\d ?\$|\d ?(?:[ap]m|[AP]M)$"
_OFFSET_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::[\d.]+)?[+-]\d\d:?\d\d")
_LISTED_CITY = re.compile(r"(?m)^(\w\w)\t([+-]\d{4})\d*([+-]\d{5})\d*\t(\S+)")


def find_zone(
    layout: SourceLayout, country: Proposal, beginning: str, language: Proposal
) -> Proposal:
    """One that the data names, or else that of its country or its places, if the offsets agree."""
    starts, known = layout.mapped("start"), available_timezones()
    converted = any(c.matching(WITH_OFFSET) or has_idea(c.words, "utc") for c in starts)
    offsets = list(_offsets(layout)) or (_offsets_in_the_texts(layout) if converted else [])

    def fits(name: str) -> bool:
        right = (at.astimezone(ZoneInfo(name)).utcoffset() == offset for at, offset in offsets)
        return name in known and sum(right) >= 0.9 * len(offsets)

    naming = (column for column in layout.columns() if rank(column.words, "timezone") is not None)
    names = [text for column in naming for text in column.texts]
    names = names or _ZONE_NAME.findall(beginning.replace("\\/", "/"))
    if fits(named := prevailing(name for name in names if "/" in name and name in known)):
        return Proposal(named, True, "as the data says")
    code = str(country.value)
    own = list(filter(fits, _MAIN_ZONES.get(code) or get_global("territory_zones").get(code, ())))
    if len(own) == 1 and (country.is_sure or (offsets and code != "LU")):
        return Proposal(own[0], True, f"that of {code}")
    guess = Proposal(own[0] if len(own) == 1 else _DEFAULT, False, "where the events are")
    if (near := _nearest_city(layout)) and fits(str(near.value)):
        in_english_britain = language[:2] == ("en", True) and near.value == "Europe/London"
        guess = near._replace(is_sure=near.is_sure or bool(offsets) or in_english_britain)
    elif offsets and (fitting := next(filter(fits, [*_USUAL_ZONES, *sorted(known)]), None)):
        return Proposal(fitting, fitting != _DEFAULT, "a zone with the offsets that the times have")
    may_be_abroad = country.is_sure or any(c.matching(_FROM_AFAR) for c in layout.columns())
    if not guess.is_sure and (converted or may_be_abroad or near):
        return guess._replace(question="Set `timezone`, or times go out on Luxembourg's clock.")
    return guess


def _nearest_city(layout: SourceLayout) -> Proposal | None:
    """None if it has the default's clock. It is sure if any other clock is twice as far."""
    if not (points := list(_points(layout))):
        return None
    north, east = (median(angles) for angles in zip(*points, strict=True))
    listing = files("tzdata.zoneinfo").joinpath("zone.tab").read_text(encoding="utf-8")
    distances = {
        name: math.hypot(
            int(latitude) / 100 - north,
            (int(longitude) / 100 - east) * math.cos(math.radians(north)),
        )
        for country, latitude, longitude, name in _LISTED_CITY.findall(listing)
        if country not in _OFFSHORE
    }
    nearest, *others = sorted(distances, key=distances.__getitem__)[:30]
    if _clock(nearest) == _clock(_DEFAULT):
        return None
    rivals = (distances[name] for name in others if _clock(name) != _clock(nearest))
    usual = next((name for name in _USUAL_ZONES if _clock(name) == _clock(nearest)), nearest)
    is_sure = next(rivals, math.inf) >= 2 * distances[nearest]
    return Proposal(usual, is_sure, "a zone with the clock that the coordinates suggest")


def _clock(name: str) -> list[timedelta | None]:
    return [ZoneInfo(name).utcoffset(datetime(2031, month, 15)) for month in (1, 7)]


def _points(layout: SourceLayout) -> Iterator[tuple[float, float]]:
    for fields in (("latitude", "longitude"), ("coordinates",)):
        columns = [column.cells for name in fields for column in layout.mapped(name)[:1]]
        for cells in zip(*columns, strict=False):
            if point := read_coordinates(Record(dict(zip(fields, cells, strict=False))), []):
                yield point


def _offsets(layout: SourceLayout) -> Iterator[tuple[datetime, timedelta]]:
    """Moments with their local offsets. Times that are all in UTC say nothing of where they are."""
    for start in layout.mapped("start"):
        found = list(_written_offsets(start))
        for twin in () if found else layout.columns():
            if has_idea(twin.words, "utc") and rank(twin.words, "start") == 0:
                found += _differences(start, twin)
        if any(offset for _, offset in found):
            yield from found


def _written_offsets(column: SampledColumn) -> Iterator[tuple[datetime, timedelta]]:
    for typed in (one for text in column.texts for one in _OFFSET_TIME.findall(text)[:5]):
        with suppress(ValueError):
            moment = datetime.fromisoformat(typed)
            if 1970 < moment.year < 2200:
                yield moment, moment.utcoffset() or timedelta()


def _offsets_in_the_texts(layout: SourceLayout) -> list[tuple[datetime, timedelta]]:
    """A description's markup may repeat in local time what the start says in UTC."""
    found = [one for column in layout.mapped("description") for one in _written_offsets(column)]
    return found if any(offset for _, offset in found) else []


def _differences(local: SampledColumn, utc: SampledColumn) -> Iterator[tuple[datetime, timedelta]]:
    for cells in zip(local.cells, utc.cells, strict=False):
        with suppress(ValueError):
            own, twin = (datetime.fromisoformat(as_text(c)).replace(tzinfo=UTC) for c in cells)
            if 1970 < twin.year < 2200 and all(":" in as_text(cell) for cell in cells):
                yield twin, own - twin
