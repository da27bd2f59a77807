"""The ids and the wikitext of pages, which a query does not give."""

from collections.abc import Iterable

from ...errors import Incomplete
from .api import Api, Json
from .subjects import WikiPage

_WITH_TEXT = {"prop": "revisions", "rvprop": "content", "rvslots": "main"}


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
