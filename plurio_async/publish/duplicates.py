"""The same event from two sources is published from the one that is configured first."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, permutations, product
from typing import NamedTuple

from ..model import Event, Place
from ..model.values import fold
from ..store.published import Snapshot


class Copy(NamedTuple):
    """An event as one source has it."""

    source: str
    key: str
    title: str
    categories: tuple[str, ...]


Duplicates = dict[Copy, list[Copy]]
"""For each event that repeats others: those others, which are from earlier sources.

Of several that an output cannot tell apart, it has the first.
"""


def find_duplicates(snapshot: Snapshot, like: Event | None = None) -> Duplicates:
    """All of them, or only those that start when `like` does."""
    found: Duplicates = {}
    for group in snapshot.lookalikes(like.schedule[0] if like else None):
        group.sort(key=lambda event: snapshot.sources.index(event.source))
        seen = _ByPlace()
        for event in group:
            earlier = [other for other in seen.near(event) if _repeats(event, other)]
            if earlier:
                found[_copy(event)] = list(map(_copy, earlier))
            seen.add(event)
    return found


class _ByPlace:
    """Events with one title and one start, as a night of museums has at a thousand places."""

    def __init__(self) -> None:
        self._kinds: set[object] = set()
        self._shelves: defaultdict[_Label, list[tuple[int, Event]]] = defaultdict(list)

    def add(self, event: Event) -> None:
        labels = frozenset(_labels(event, seeking=False))
        kind = (event.source, event.categories, _starts(event), labels)
        if kind not in self._kinds:
            self._kinds.add(kind)
            for label in labels:
                self._shelves[label].append((len(self._kinds), event))

    def near(self, event: Event) -> list[Event]:
        """Those that may be at its place, in the order in which they were added."""
        shelves = (self._shelves[label] for label in _labels(event, seeking=True))
        numbered = {number: other for shelf in shelves for number, other in shelf}
        return [numbered[number] for number in sorted(numbered)]


_Label = tuple[object, ...]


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


def _copy(event: Event) -> Copy:
    return Copy(event.source, event.key, event.title, event.categories)


def _repeats(event: Event, earlier: Event) -> bool:
    """An event with further dates is no repeat: dropping it would lose them."""
    places = (e.place or e.meeting_point for e in (event, earlier))
    no_further_dates = _starts(event) <= _starts(earlier)
    return event.source != earlier.source and no_further_dates and _same_place(*places)


def _starts(event: Event) -> frozenset[object]:
    return frozenset((one.first, one.start, one.last) for one in event.schedule)


def _same_place(one: Place | None, other: Place | None) -> bool:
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
