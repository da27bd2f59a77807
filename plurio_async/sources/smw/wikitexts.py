"""The ids and the wikitext of pages, which a query does not give."""

from collections.abc import Iterable
from typing import NamedTuple

import anyio

from ...errors import Incomplete
from ..wikipages.braces import Piece, pieces_of
from ..wikipages.site import WikiSite
from .api import Api, Json
from .ask import is_a_title
from .expanding import as_included, templates_called

_WITH_TEXT = {"prop": "revisions", "rvprop": "content", "rvslots": "main"}
_MOST_TEMPLATES = 2000


class WikiPage(NamedTuple):
    id: int | None
    text: str


async def fetch_pages(api: Api, titles: Iterable[str], with_text: bool) -> dict[str, Json]:
    """What `action=query` says of each title."""
    pages = await api.pages(list(titles), **(_WITH_TEXT if with_text else {}))
    # An answer has a size limit, at which the wiki leaves out the remaining texts.
    waiting = [title for title, page in pages.items() if with_text and _lacks_its_text(page)]
    while waiting:
        pages |= await api.pages(waiting, **_WITH_TEXT)
        still = [title for title in waiting if _lacks_its_text(pages[title])]
        if still == waiting:
            raise Incomplete(f'the wiki does not send the text of "{waiting[0]}"')
        waiting = still
    return pages


def _lacks_its_text(page: Json) -> bool:
    return "pageid" in page and "revisions" not in page


def as_page(page: Json) -> WikiPage:
    revision = (page.get("revisions") or [{}])[0]
    main = revision.get("slots", {}).get("main", revision)  # MediaWiki 1.31 has no slots
    return WikiPage(page.get("pageid"), str(main.get("content", "")))


def renamed(title: str) -> Incomplete:
    return Incomplete(f'the page "{title}" was renamed or deleted while the wiki was being read')


class Templates:
    """Those that the pages use, each fetched once."""

    def __init__(self, api: Api, site: WikiSite) -> None:
        self._api, self._site = api, site
        self._asked: set[str] = set()
        self._fetching = anyio.Lock()
        self.by_name: dict[str, list[Piece]] = {}

    async def fetch_for(self, texts: Iterable[str]) -> None:
        called = templates_called("\n".join(texts), self._site)
        async with self._fetching:
            while names := sorted(filter(is_a_title, called - self._asked)):
                if len(self._asked) > _MOST_TEMPLATES:
                    return
                self._asked.update(names)
                titles = {name: f"Template:{name}" for name in names}
                pages = await fetch_pages(self._api, titles.values(), with_text=True)
                bodies = {
                    name: as_included(as_page(pages[title]).text)
                    for name, title in titles.items()
                    if "pageid" in pages[title]
                }
                self.by_name |= {name: pieces_of(body) for name, body in bodies.items()}
                called = templates_called("\n".join(bodies.values()), self._site)
