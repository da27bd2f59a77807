"""What one page says of one event, or of one of its dates."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple
from zoneinfo import ZoneInfo

from ...model import Unreadable
from ...model.values import Value, as_text, name_key, several
from ...pipes.dates import read_dates
from ...support.stopping import checkpoint
from .dates import Fields, dates_of
from .details import details
from .events import events_in, title_key
from .graph import Graph, Node
from .scope import page_address


class Whence(NamedTuple):
    """The page."""

    addresses: tuple[str, ...]
    """Before and after any redirects."""
    is_the_first: bool
    is_an_old_copy: bool = False


class Identity(NamedTuple):
    """What may tell an event from others."""

    title: str
    place: str
    identifier: str
    url: str
    node_id: str


class DaysCovered(NamedTuple):
    first: date
    clock: int | None
    last: date


@dataclass(eq=False)
class Sighting:
    page: Whence
    identity: Identity
    details: Fields
    dates: list[Fields]
    extent: DaysCovered | None
    """None if it has no readable start."""
    has_a_schedule: bool
    has_parts: bool
    is_a_part: bool
    is_on_its_own_page: bool = False

    @property
    def start(self) -> Value:
        return self.extent[:2] if self.extent else None


def sightings_in(
    graph: Graph, page: Whence, zone: ZoneInfo, country: str, keeps_markup: bool
) -> Iterator[Sighting]:
    for node, named_by, has_parts, is_a_part in events_in(graph):
        checkpoint()
        fields = details(node, country, keeps_markup)
        # Single dates can merge with those that the parts give.
        dates = dates_of(node, zone, as_single_dates=has_parts)
        place = several(fields.get("place") or fields.get("place_address"))[:1]
        names = _names(named_by, page)
        identity = Identity(title_key(node), name_key(as_text(place)), *names)
        extent, has_a_schedule = _extent(dates[0], zone), bool(node.nodes("eventSchedule"))
        yield Sighting(page, identity, fields, dates, extent, has_a_schedule, has_parts, is_a_part)


def _names(event: Node, page: Whence) -> tuple[str, str, str]:
    """An `@id` within the page may be a position, as #event-3 is, so it does not count."""
    values = event.values("identifier")
    each = (one.text("value") if isinstance(one, Node) else as_text(one) for one in values)
    url, node_id = next(iter(event.urls("url")), ""), event.id
    here = (*page.addresses, page_address(event.graph.base))
    if node_id.startswith("_:") or page_address(node_id) in here:
        node_id = ""
    if page.is_the_first and "#" not in url and page_address(url) in here:
        url = ""
    return next(each, "").strip(), url, node_id


def _extent(dates: Fields, zone: ZoneInfo) -> DaysCovered | None:
    moments = []
    for value in several((dates.get("start"), dates.get("end"))):
        try:
            moments += [start for start, _ in read_dates(value, zone)]
        except Unreadable:
            break
    days = [moment.day for moment in moments if moment.day]
    return (
        DaysCovered(days[0], moments[0].clock, max(days)) if days and dates.get("start") else None
    )
