"""For `plurio init`: a page's events, or else the folder of linked pages that have some."""

import re
from itertools import islice
from urllib.parse import urljoin, urlsplit

from ...errors import SourceError
from ..contract import FileSource
from ..samples import SAMPLE, Probing, Table, sampled
from .crawl import pages_under
from .events import events_in
from .page import ParsedPage
from .robots import robots_of
from .visits import Visitor, first_page

_MOST_FOLDERS = 6
_PAGES_OF_A_FOLDER = 2
_HEADER = ("name", "startDate", "location")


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
    rows = [[event.node.text(name) for name in _HEADER] for event in events]
    return sampled("events", {}, _HEADER, rows) if rows else None
