"""The same event from two sources is published from the one that is configured first."""

from collections.abc import Sequence
from itertools import islice, permutations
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
"""For each event that repeats others: those others, which are from earlier sources."""


def find_duplicates(snapshot: Snapshot, like: Event | None = None) -> Duplicates:
    """All of them, or only those that start when `like` does."""
    found: Duplicates = {}
    for group in snapshot.lookalikes(like.schedule[0] if like else None):
        group.sort(key=lambda event: snapshot.sources.index(event.source))
        for position, event in enumerate(group):
            earlier = [other for other in group[:position] if _repeats(event, other)]
            if earlier:
                found[_copy(event)] = list(map(_copy, earlier))
    return found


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
    starts = [{(one.first, one.start, one.last) for one in e.schedule} for e in (event, earlier)]
    places = (e.place or e.meeting_point for e in (event, earlier))
    return event.source != earlier.source and starts[0] <= starts[1] and _same_place(*places)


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
