"""Finding the same event in several sources."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, time
from itertools import islice, permutations, product
from typing import NamedTuple

from msgspec.structs import replace

from ..model import DAY, Event
from ..model.values import fold
from ..store.published import Snapshot

_Label = tuple[object, ...]
_FEW = 8
"""So many events with one title are all compared with each other."""


class Start(NamedTuple):
    """What two sources must agree on for a date to be the same one."""

    first: date
    clock: time | None
    last: date


@dataclass(eq=False)
class Copy:
    """An event as one source has it."""

    event: Event
    """Without its descriptions."""
    today: date
    keys: list[str]
    """Its own, and those of other records of its source that cannot be told from it."""
    earlier: list["Copy"] = field(default_factory=list)
    """The copies in earlier sources that may share a date with it, in order."""

    def starts(self) -> set[Start]:
        """From today on, since one source may keep past dates and another not."""
        sessions = (session for one in self.event.dates for session in one.sessions())
        return {
            Start(one.first if one.unbroken else max(one.first, self.today), one.start, one.last)
            for one in sessions
            if one.last + DAY * one.overnight >= self.today
        }


def find_copies(snapshot: Snapshot, like: Event | None = None) -> list[Copy]:
    """Those that have earlier ones: all of them, or only those with the title of `like`."""
    found = []
    for group in snapshot.namesakes(like.title if like else None):
        group.sort(key=lambda event: snapshot.sources.index(event.source))
        seen = _Shelves(snapshot.now.date(), by_day=len(group) > _FEW)
        for event in group:
            if copy := seen.add(event):
                others = (one for one in seen.near(event) if one.event.source != event.source)
                copy.earlier = [one for one in others if _may_meet(event, one.event)]
                found += [copy] if copy.earlier else []
    return found


def _may_meet(event: Event, other: Event) -> bool:
    (first, last), (its_first, its_last) = (
        (one.dates[0].first, max(own.last for own in one.dates)) for one in (event, other)
    )
    return first <= its_last and its_first <= last and _same_place(event, other)


class _Shelves:
    """Events with one title, by place and day. A night of museums has a thousand on one day."""

    def __init__(self, today: date, by_day: bool) -> None:
        self._today, self._by_day = today, by_day
        self._kinds: dict[object, Copy] = {}
        self._shelves: defaultdict[object, list[tuple[int, Copy]]] = defaultdict(list)

    def add(self, event: Event) -> Copy | None:
        """None if it has one just like it already."""
        labels = frozenset(_labels(event, seeking=False))
        kind = (event.source, event.categories, event.dates, event.cancelled, labels)
        if twin := self._kinds.get(kind):
            twin.keys.append(event.key)
            return None
        copy = self._kinds[kind] = Copy(replace(event, descriptions={}), self._today, [event.key])
        for shelf in product(labels, [*(self._days(event) or ["a period"]), "any day"]):
            self._shelves[shelf].append((len(self._kinds), copy))
        return copy

    def near(self, event: Event) -> list[Copy]:
        """Those that may be at its place on one of its days, in the order of their adding."""
        own = self._days(event)
        days = [*own, "a period"] if own else ["any day"]
        shelves = (
            self._shelves.get(one, ()) for one in product(_labels(event, seeking=True), days)
        )
        numbered = {number: copy for shelf in shelves for number, copy in shelf}
        return [numbered[number] for number in sorted(numbered)]

    def _days(self, event: Event) -> list[object]:
        """Empty for an event that is not filed by day."""
        single = self._by_day and all(one.first == one.last for one in event.dates)
        return list({one.first for one in event.dates}) if single else []


def _labels(event: Event, seeking: bool) -> Iterator[_Label]:
    """A place is filed under a label by which each that `_same_place` accepts seeks it."""
    place = event.place or event.meeting_point
    if place is None:
        yield ("no place",)
        return
    name, address = fold(place.name), place.address
    if place.plurio_id:
        yield "id", place.plurio_id
    if address.postcode:
        yield "name and postcode", name, address.postcode
        if address.street:
            yield "street", fold(f"{address.number} {address.street}"), address.postcode
    # Where either lacks a postcode, the towns must agree, unless either lacks that too.
    town, has_postcode = fold(address.city), bool(address.postcode)
    if seeking:
        postcodes = [False] if has_postcode else [False, True]
        towns: list[str | None] = [town, ""] if town else [None]
    else:
        postcodes, towns = [has_postcode], [town, None]
    for postcode, any_town in product(postcodes, towns):
        yield "name and town", name, postcode, any_town


def shared_id(snapshot: Snapshot, sources: Sequence[str]) -> tuple[str, str, str] | None:
    """Two sources and an id that both publish, as one with an outdated id template can."""
    if len(sources) < 2:
        return None
    prefixes = {
        source: event.id.removesuffix(event.key)
        for source in sources
        for event in islice(snapshot.events(source), 1)
    }
    for one, other in permutations(prefixes, 2):
        if prefixes[one].startswith(prefixes[other]):
            ids = {event.id for event in snapshot.events(one)}
            for event in snapshot.events(other):
                if event.id in ids:
                    return one, other, event.id
    return None


def _same_place(event: Event, earlier: Event) -> bool:
    one, other = (copy.place or copy.meeting_point for copy in (event, earlier))
    if one is None or other is None:
        return one is other
    if one.plurio_id and other.plurio_id:
        return one.plurio_id == other.plurio_id
    a, b = one.address, other.address
    if a.postcode and b.postcode:
        if a.postcode != b.postcode:
            return False
        if a.street and fold(f"{a.number} {a.street}") == fold(f"{b.number} {b.street}"):
            return True
    elif a.city and b.city and fold(a.city) != fold(b.city):
        return False
    return fold(one.name) == fold(other.name)
