"""Going through a site: from the first page along all links under the prefix, one at a time."""

import re
from collections import deque
from collections.abc import AsyncGenerator, Iterable

from ...errors import SourceError
from ..contract import Context, FileSource
from .robots import robots_of
from .scope import is_under, page_address
from .visits import Visit, Visitor, first_page

MOST_PAGES = 2000
_NO_PAGE = re.compile(
    r"[^?]*\.(?:jpe?g|png|gif|webp|avif|svg|pdf|ics|zip|mp[34]|docx?|xlsx?|css|js)(?:\?.*)?", re.I
)


def pages_under(prefix: str, links: Iterable[str]) -> list[str]:
    addresses = dict.fromkeys(map(page_address, dict.fromkeys(links)))
    return [one for one in addresses if is_under(prefix, one) and not _NO_PAGE.fullmatch(one)]


async def crawl(settings: FileSource, prefix: str, context: Context) -> AsyncGenerator[Visit, None]:
    path = settings.path
    has_a_copy = path.is_url and context.downloads.last_copy(path, settings.headers_for(path))
    first = await first_page(settings, prefix, context)
    yield first
    if not prefix:
        return
    visitor = Visitor(prefix, await robots_of(prefix, settings, context), settings, context)
    known, waiting = set(first.whence.addresses), deque[str]()
    visit: Visit | None = first
    while True:
        if visit:
            known.update(visit.whence.addresses)
            linked = await context.thread.run(pages_under, prefix, visit.page.links)
            waiting += (address for address in linked if address not in known)
            known.update(linked)
        if not waiting:
            break
        if len(known) - len(set(first.whence.addresses)) > MOST_PAGES:
            raise SourceError(
                f"{path.shown}: more than {MOST_PAGES:,} pages are linked. Narrow `follow`."
            )
        if visit := await visitor.visit(waiting.popleft()):
            yield visit
    # While there are copies, a page that has none never gave an event.
    copies_are_lost = context.was_published and not (has_a_copy or visitor.found_copies)
    if visitor.failed_without_a_copy and copies_are_lost:
        raise SourceError(
            f"{visitor.failed_without_a_copy[0]}. Earlier copies are gone, so it is not "
            "known whether that page had events. The next run goes on without it."
        )
    context.notes += visitor.notes
