"""What the search knows of an event. assets/search.js reads it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from ...model import Ages, Event, Hours, Occurrence, Place
from ...model.values import fold, name_key
from ...pipes.ages import implied_ages
from ...pipes.identity import derived_key
from ...support.markup import plain
from ..when import session
from ..words import word
from .runs import Runs, day_number, minutes_until_over
from .showing import ShownEvent


class Option(NamedTuple):
    """A category or a place to choose."""

    key: str
    """It stands in addresses, so it is the same every night and in every language."""
    name: str
    in_full: str = ""
    """What is shown if another has the same name."""


class IndexedRun(Struct, omit_defaults=True):
    line: str
    days: list[int]
    """On which its dates begin."""
    starts: int
    over: int
    """Both in minutes from the first day's midnight."""
    more_days: int = 0
    closes: list[int | None] = []
    """For a period with hours: when each weekday's end, from Monday on. None if it is closed."""
    closed: list[int] = []
    place: str = ""
    free: bool = False
    ages: Ages | None = None


class IndexedEvent(Struct):
    card: str
    text: str
    categories: list[str]
    runs: list[IndexedRun]


@lru_cache(4096)
def category_option(name: str) -> Option:
    return Option(name_key(name), name)


@lru_cache(4096)
def place_option(place: Place) -> Option:
    """Two sources' places are one if they have the same name and address."""
    where = str(place.address)
    if not where and place.latitude is not None:
        where = f"{place.latitude}, {place.longitude}"
    readable = fold(place.name)[:40].replace(" ", "-")
    key = f"{readable}-{derived_key(fold(place.name), fold(where))[:8]}"
    return Option(key, place.name, f"{place.name}, {where}" if where else place.name)


def place_options(event: Event, runs: Runs) -> list[Option]:
    places = (event.on(one).place or event.meeting_point for one in runs.examples)
    return list(dict.fromkeys(map(place_option, filter(None, places))))


def indexed_event(
    shown: ShownEvent, runs: Runs, card: str, lines: Sequence[str], language: str
) -> IndexedEvent:
    event = shown.event
    found = [_run(event, one, line) for one, line in zip(runs.examples, lines, strict=True)]
    for one in runs.dates:
        found[one.run].days.append(day_number(one.first))
    words = dict.fromkeys(" ".join(_texts(shown, runs, language)).split())
    categories = [category_option(name).key for name in event.categories]
    return IndexedEvent(card, " ".join(words), categories, found)


def _texts(shown: ShownEvent, runs: Runs, language: str) -> Iterator[str]:
    """No dates, prices or house numbers, or a number would match nearly every event."""
    event = shown.event
    yield from (event.title, *event.titles.values(), shown.subtitle.text, *event.categories)
    if any(event.on(one).online for one in runs.examples):
        yield word("online", language)
    yield plain(str(shown.description.text), links=False)
    yield from (party.name for party in (*event.organisers, *event.people))
    for place in filter(None, (event.meeting_point, *(event.on(o).place for o in runs.examples))):
        address = place.address
        yield from (place.name, address.street, address.city or address.typed)


def _run(event: Event, one: Occurrence, line: str) -> IndexedRun:
    on_it = event.on(one)
    place = on_it.place or on_it.meeting_point
    return IndexedRun(
        line=line,
        days=[],
        starts=one.start.hour * 60 + one.start.minute if one.start else 0,
        over=minutes_until_over(one),
        more_days=(one.last - one.first).days,
        closes=_closing_times(one),
        closed=list(map(day_number, one.closed)),
        place=place_option(place).key if place else "",
        free=on_it.free,
        ages=on_it.ages or (implied_ages(on_it.ages_text) if on_it.ages_text else None),
    )


def _closing_times(one: Occurrence) -> list[int | None]:
    week = ((Hours(one.start, one.end),),) * 7 if one.daily else one.week
    return [
        max((minutes_until_over(session(one.first, hours)) for hours in day), default=None)
        for day in week
    ]
