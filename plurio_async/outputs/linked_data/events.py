"""An event as JSON-LD, in the shape that each reader expects."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from zoneinfo import ZoneInfo

import msgspec

from ...model import Event, Occurrence
from ..contract import Setup
from ..event_pages import EventPages
from ..issuer import Issuer
from .dates import extent, when
from .details import details, status
from .nodes import CONTEXT, Json

_OF_A_DATE = (
    "description",
    "eventStatus",
    "eventAttendanceMode",
    "location",
    "offers",
    "isAccessibleForFree",
    "typicalAgeRange",
    "audience",
)
_encode = msgspec.json.Encoder().encode


class LinkedData(msgspec.Struct, frozen=True):
    zone: ZoneInfo
    language: str
    issuer: Issuer
    pages: EventPages | None

    @classmethod
    def of(cls, setup: Setup) -> "LinkedData":
        return cls(setup.zone, setup.language, setup.issuer(), setup.pages)

    def for_a_graph(self, event: Event, dates: Sequence[Occurrence]) -> bytes:
        """One Event for each date."""
        return _script_safe(b",\n".join(map(_encode, self._nodes(event, dates))))

    def for_a_page(self, event: Event, dates: Sequence[Occurrence]) -> bytes:
        """A whole document. Search engines want a start, so a schedule moves to a subEvent."""
        nodes = list(self._nodes(event, dates))
        for one, node in zip(dates, nodes, strict=True):
            if schedule := node.pop("eventSchedule", None):
                node |= {"startDate": one.first, "endDate": one.last}
                node["subEvent"] = _part_of(node) | {"eventSchedule": schedule}
        content = {"@graph": nodes} if nodes[1:] else nodes[0]
        return _script_safe(_encode({"@context": CONTEXT} | content))

    def for_a_feed(self, event: Event) -> bytes:
        """One Event, whose several dates are its subEvents."""
        dates = event.dates
        nodes, described = list(self._dates(event, dates)), self._by_kind(event, dates)
        data, *others = described.values()
        if not dates[1:]:
            return _encode({"@context": CONTEXT} | data | nodes[0])
        differing = [key for key in _OF_A_DATE if any(o.get(key) != data.get(key) for o in others)]
        parts = [
            _part_of(data)
            | node
            | {key: described[one.kind][key] for key in differing if key in described[one.kind]}
            for one, node in zip(dates, nodes, strict=True)
        ]
        last = max(dates, key=Occurrence.over)
        whole = {"@context": CONTEXT} | {key: data[key] for key in data if key not in differing}
        whole["eventStatus"] = status(event)
        whole["startDate"] = extent(dates[0], self.zone)["startDate"]
        whole["endDate"] = extent(last, self.zone).get("endDate", last.last.isoformat())
        return _encode(whole | {"subEvent": parts})

    def _nodes(self, event: Event, dates: Sequence[Occurrence]) -> Iterator[Json]:
        described = self._by_kind(event, dates)
        for one, node in zip(dates, self._dates(event, dates), strict=True):
            yield described[one.kind] | node

    def _by_kind(self, event: Event, dates: Sequence[Occurrence]) -> dict[Hashable, Json]:
        page = self.pages.address(event, self.language) if self.pages else ""
        examples = {one.kind: one for one in dates}
        return {
            kind: details(event.on(one), self.language, self.issuer, page)
            for kind, one in examples.items()
        }

    def _dates(self, event: Event, wanted: Iterable[Occurrence]) -> Iterator[Json]:
        """Each of several has an id of its own."""
        has_several = len(event.schedule) + len(event.cancelled_dates) > 1
        events_id = self.issuer.iri(event.id)
        used: set[str] = set()
        for one in wanted:
            node = when(one, self.zone)
            if has_several:
                clock = "" if one.start is None else f"T{one.start.hour:02}{one.start.minute:02}"
                own_id = f"{events_id}/{one.first}{clock}"
                while own_id in used:
                    own_id += "-"
                used.add(own_id)
                node["@id"] = own_id
            yield node


def _part_of(whole: Json) -> Json:
    return {"@type": "Event", "name": whole["name"]}


def graph(events: Iterable[bytes]) -> Iterator[bytes]:
    """The JSON-LD document that holds what `for_a_graph` made of each event."""
    yield b'{"@context":"%s","@graph":[' % CONTEXT.encode()
    for position, nodes in enumerate(events):
        yield (b",\n" if position else b"\n") + nodes
    yield b"\n]}\n"


def _script_safe(json: bytes) -> bytes:
    """In JSON these characters can only be inside strings, where an escape means the same."""
    return json.replace(b"<", rb"\u003c").replace(b">", rb"\u003e").replace(b"&", rb"\u0026")
