"""The events among a page's nodes, each with what it takes from those that hold it."""

from collections.abc import Iterator
from typing import NamedTuple

from ...model.values import name_key
from ...pipes.status import unmarked
from .graph import Graph, Node

OTHER_EVENT_TYPES = ("EventSeries", "Hackathon", "CourseInstance")
"""The names of all other subtypes of Event end in that word or in "Festival"."""
_DEEPEST = 8
"""Of events within events. A longer chain is taken for a circle."""
_WHEN = ("startDate", "endDate", "duration", "eventSchedule")
_NAMES = ("identifier", "url", "@id")
_OF_A_PROGRAMME = ("location", "eventAttendanceMode", "organizer", "eventStatus")
"""What a part with a title of its own takes from the whole."""
_OF_A_SERIES = (
    *_OF_A_PROGRAMME,
    *("name", "alternateName", "description", "url", "image", "keywords", "performer"),
    *("offers", "isAccessibleForFree", "typicalAgeRange", "audience"),
)


class FoundEvent(NamedTuple):
    node: Node
    named_by: Node
    """The series that it is a date of, or else the event itself."""
    has_parts: bool
    """Parts that stand for it. A festival with its own days stands beside its concerts."""
    is_a_part: bool


def title_key(node: Node) -> str:
    return name_key(unmarked(node.text("name")))


def events_in(graph: Graph) -> Iterator[FoundEvent]:
    events = _events(graph)
    parents = _parents(events)
    lineages = {event: _ancestors(event, parents) for event in events}
    wholes = {
        whole
        for event in filter(_is_dated, events)
        for whole in lineages[event]
        if _is_a_date_of(event, whole) or "startDate" not in whole.properties
    }
    held = _held(graph)
    for event, ancestors in lineages.items():
        own = (event.fallback.properties if event.fallback else {}) | event.properties
        for key in _WHEN:  # which never come from another date with its `@id`
            if key not in event.properties:
                own.pop(key, None)
        node, named_by = Node(graph, own), event
        for whole in ancestors:
            is_its_date = _is_a_date_of(node, whole)
            _inherit(node, whole, _OF_A_SERIES if is_its_date else _OF_A_PROGRAMME)
            if is_its_date and any(map(whole.values, _NAMES)):
                named_by = whole
        for one in (event, *ancestors):
            for key, holder in held.get(one, []) + held.get(one.id, []):
                own.setdefault(key, [holder])
        if _is_dated(event) or (title_key(node) and not ancestors):
            yield FoundEvent(node, named_by, event in wholes, bool(ancestors))


def _is_a_date_of(part: Node, whole: Node) -> bool:
    return title_key(part) in ("", title_key(whole))


def _events(graph: Graph) -> list[Node]:
    """A part needs no type of its own. A mere reference to a dated event is not another one."""
    typed = [node for node in graph.nodes if any(map(_is_an_event_type, node.terms("@type")))]
    related = (
        one
        for node in typed
        for key in ("subEvent", "subEvents", "superEvent")
        for one in node.properties.get(key, ())
        if isinstance(one, Node)
    )
    events = list(dict.fromkeys([*typed, *related]))
    fullest: dict[str, Node] = {}
    for event in sorted(events, key=lambda one: (_is_dated(one), len(one.properties))):
        fullest[event.id] = event
    return [e for e in events if _is_dated(e) or not _is_a_reference(e, fullest[e.id])]


def _is_a_reference(node: Node, to: Node) -> bool:
    return bool(node.id) and node is not to and title_key(node) == title_key(to)


def _is_an_event_type(name: str) -> bool:
    return name.isalpha() and (
        name.lower().endswith(("event", "festival")) or name in OTHER_EVENT_TYPES
    )


def _is_dated(node: Node) -> bool:
    return "startDate" in node.properties or "eventSchedule" in node.properties


def _parents(events: list[Node]) -> dict[Node, Node]:
    known = set(events)
    by_id = {event.id: event for event in reversed(events) if event.id}
    claimed: dict[Node | str, Node] = {}
    for event in events:
        for key in ("subEvent", "subEvents"):
            for part in _own_or_shared(event, key):
                claimed[part if part in known else part.id] = event
    claimed.pop("", None)
    parents = {}
    for event in events:
        named = (one if one in known else by_id.get(one.id) for one in event.nodes("superEvent"))
        if parent := claimed.get(event) or claimed.get(event.id) or next(named, None):
            parents[event] = parent
    return parents


def _own_or_shared(event: Node, key: str) -> list[Node]:
    """Dates with one `@id` do not each go through the list that one of them has."""
    return event.nodes(key) if key in event.properties or not _is_dated(event) else []


def _ancestors(event: Node, parents: dict[Node, Node]) -> list[Node]:
    """The nearest first. In a circle, nothing is a part of anything."""
    found: list[Node] = []
    while event in parents:
        if len(found) == _DEEPEST:
            return []
        found.append(event := parents[event])
    return found


def _inherit(part: Node, whole: Node, keys: tuple[str, ...]) -> None:
    if "offers" in part.properties:
        keys = tuple(key for key in keys if key != "isAccessibleForFree")
    for key in keys:
        if values := whole.values(key):
            part.properties.setdefault(key, values)
    if "EventCancelled" in whole.terms("eventStatus"):
        part.properties["eventStatus"] = ["EventCancelled"]


def _held(graph: Graph) -> dict[Node | str, list[tuple[str, Node]]]:
    """For an event or its `@id`: the place, organiser and performer that list it as theirs."""
    found: dict[Node | str, dict[str, Node]] = {}
    written = set(graph.nodes)
    for holder in graph.nodes:
        for key in holder.properties.keys() & {"event", "events", "performerIn"}:
            role = "performer" if key == "performerIn" else _role(holder)
            for event in holder.nodes(key) if role else ():
                listed = event if _is_dated(event) and event in written else event.id or event
                found.setdefault(listed, {}).setdefault(role, holder)
    return {event: list(roles.items()) for event, roles in found.items()}


def _role(holder: Node) -> str:
    """An organisation's address is its office, so only other things with one are venues."""
    types = holder.terms("@type")
    if any(name.endswith(("Person", "Group", "Team")) for name in types):
        return "performer"
    if "Place" in types:
        return "location"
    if any(name.endswith(("Organization", "NGO", "Corporation")) for name in types):
        return "organizer"
    return "location" if holder.values("address") or holder.values("geo") else ""
