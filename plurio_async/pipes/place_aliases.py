"""`[aliases.places]`: other names of a place, in any source."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from ..errors import ConfigError
from ..model import Event, Place
from ..model.values import name_key
from .text import line


def resolved(aliases: Mapping[str, str]) -> dict[str, str]:
    """From each name or id, as `name_key` has it, to the end of its chain. Raises ConfigError."""
    steps = {name_key(alias): to for alias, to in aliases.items()}
    found = {}
    for alias in aliases:
        path, end = {name_key(alias)}, steps[name_key(alias)]
        while name_key(end) in steps and name_key(steps[name_key(end)]) != name_key(end):
            if name_key(end) in path:
                raise ConfigError(f'aliases.places: "{alias}" leads into a circle of aliases.')
            path.add(name_key(end))
            end = steps[name_key(end)]
        found[name_key(alias)] = line(end, "name", [])
    return found


def replacements(aliases: Mapping[str, str], places: Iterable[Place]) -> dict[str, Place]:
    """By the id of each aliased place: its target.

    If no source has the target, or several places have its name, only the name changes.
    """
    targets = resolved(aliases)
    wanted = set(map(name_key, targets.values()))
    named: dict[str, list[Place]] = {}
    aliased: dict[Place, str] = {}
    for place in places:
        keys = [name_key(place.id), name_key(place.name)]
        for key in wanted.intersection(keys):
            named.setdefault(key, []).append(place)
        if target := next((targets[key] for key in keys if key in targets), None):
            aliased[place] = target
    return {
        place.id: _target(place, target, named.get(name_key(target), []))
        for place, target in sorted(aliased.items(), key=lambda pair: pair[0].id)
    }


def _target(alias: Place, name: str, candidates: list[Place]) -> Place:
    located = [place for place in candidates if place.address.street or place.plurio_id]
    if len({(str(place.address), place.plurio_id) for place in located}) == 1:
        return min(located, key=lambda place: place.id)
    is_an_id = any(name_key(place.id) == name_key(name) for place in candidates)
    return replace(alias, name=candidates[0].name if is_an_id else name)


def apply(instead: Mapping[str, Place], event: Event) -> None:
    def other(place: Place | None) -> Place | None:
        return place and instead.get(place.id, place)

    event.place, event.meeting_point = other(event.place), other(event.meeting_point)
    for name in ("schedule", "cancelled_dates"):
        dates = (
            replace(one, own=replace(one.own, place=other(one.own.place))) if one.own else one
            for one in getattr(event, name)
        )
        setattr(event, name, tuple(dates))
