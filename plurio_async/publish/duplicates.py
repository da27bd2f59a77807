"""Finding the same event in several sources."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, permutations, product

from msgspec.structs import replace

from ..model import Event, Occurrence
from ..model.values import fold
from ..store.published import Snapshot

Start = tuple[object, ...]
"""What two sources must agree on for a date to be the same one."""
_Label = tuple[object, ...]


@dataclass(eq=False)
class Copy:
    """An event as one source has it."""

    event: Event
    """Without its descriptions."""
    starts: frozenset[Start]
    keys: list[str]
    """Its own, and those of other records of its source that cannot be told from it."""
    earlier: list["Copy"] = field(default_factory=list)
    """The copies in earlier sources, in order."""


def start_of(one: Occurrence) -> Start:
    return one.first, one.start, one.last


def find_copies(snapshot: Snapshot, like: Event | None = None) -> list[Copy]:
    """Those that have earlier ones: all of them, or only those that start when `like` does."""
    found = []
    for group in snapshot.lookalikes(like.dates[0] if like else None):
        group.sort(key=lambda event: snapshot.sources.index(event.source))
        seen = _ByPlace()
        for event in group:
            if copy := seen.add(event):
                others = (one for one in seen.near(event) if one.event.source != event.source)
                copy.earlier = [one for one in others if _same_place(event, one.event)]
                found += [copy] if copy.earlier else []
    return found


class _ByPlace:
    """Events with one title and one start, as a night of museums has at a thousand places."""

    def __init__(self) -> None:
        self._kinds: dict[object, Copy] = {}
        self._shelves: defaultdict[_Label, list[tuple[int, Copy]]] = defaultdict(list)

    def add(self, event: Event) -> Copy | None:
        """None if it has one just like it already."""
        labels = frozenset(_labels(event, seeking=False))
        kind = (event.source, event.categories, event.dates, event.cancelled, labels)
        if twin := self._kinds.get(kind):
            twin.keys.append(event.key)
            return None
        starts = frozenset(map(start_of, event.dates))
        copy = self._kinds[kind] = Copy(replace(event, descriptions={}), starts, [event.key])
        for label in labels:
            self._shelves[label].append((len(self._kinds), copy))
        return copy

    def near(self, event: Event) -> list[Copy]:
        """Those that may be at its place, in the order in which they were added."""
        shelves = (self._shelves[label] for label in _labels(event, seeking=True))
        numbered = {number: copy for shelf in shelves for number, copy in shelf}
        return [numbered[number] for number in sorted(numbered)]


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
