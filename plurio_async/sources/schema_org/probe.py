"""For `plurio init`: a page's events, or else the folder of linked pages that have some."""

import re
from itertools import islice
from urllib.parse import urljoin, urlsplit

from ...errors import SourceError
from ...model.values import Value
from ..contract import FileSource
from ..samples import SAMPLE, Probing, Table, sampled
from .crawl import pages_under
from .events import events_in
from .graph import Node
from .page import ParsedPage
from .places import whereabouts
from .robots import robots_of
from .texts import one_line
from .visits import Visitor, first_page

_MOST_FOLDERS = 6
_PAGES_OF_A_FOLDER = 2
_OF_THE_EVENT = ("name", "description", "startDate", "location")
_OF_ITS_PLACE = ("place_address", "place_postcode", "place_country")


async def probe(settings: FileSource, probing: Probing) -> Table:
    page, whence = await first_page(settings, "", probing)
    if table := await probing.thread.run(_sample, page):
        return table
    if whence.addresses:
        site = urljoin(whence.addresses[-1], "/")
        visitor = Visitor(site, await robots_of(site, settings, probing), settings, probing)
        linked = [one for one in pages_under(site, page.links) if one not in whence.addresses]
        for folder, addresses in _likeliest_folders(linked, probing):
            for address in addresses[-_PAGES_OF_A_FOLDER:]:
                visit = await visitor.visit(address)
                if visit and (table := await probing.thread.run(_sample, visit.page)):
                    table.source_keys["follow"] = urljoin(site, folder)
                    return table
    raise SourceError(f"{settings.path.shown}: no schema.org events were found there.")


def _likeliest_folders(addresses: list[str], probing: Probing) -> list[tuple[str, list[str]]]:
    """A folder ends before the first number, since /events/2031/05/ would soon be past."""
    folders: dict[str, list[str]] = {}
    for address in addresses:
        parent = urlsplit(address).path.removesuffix("/").rpartition("/")[0]
        folders.setdefault(re.split(r"/\d", parent)[0] + "/", []).append(address)
    order = sorted(folders, key=lambda name: (not probing.promising(name), -len(folders[name])))
    return [(name, folders[name]) for name in order[:_MOST_FOLDERS]]


def _sample(page: ParsedPage) -> Table | None:
    events = islice(events_in(page.graph), SAMPLE)
    rows = [_row(event.node) for event in events]
    return sampled("events", {}, _OF_THE_EVENT + _OF_ITS_PLACE, rows) if rows else None


def _row(event: Node) -> list[Value]:
    """What shows the language and the region. Markup would be taken for a setting."""
    place = whereabouts(event, [])
    own = (one_line(event.text(name)) for name in _OF_THE_EVENT)
    return [*own, *map(place.get, _OF_ITS_PLACE)]
