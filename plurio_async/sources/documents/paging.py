"""From one page of a list to the next, until it is whole. Anything else fails as incomplete."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from urllib.parse import parse_qs, quote, unquote, urldefrag, urlencode, urljoin, urlsplit

from ...errors import Incomplete
from ...model.values import Value, as_text, key_of, several
from ...support.routes import origin, with_the_login_of
from ...support.secrets import Location
from .settings import DocumentSource

MOST_PAGES = 10_000
_TOTALS = ("x-total-count", "x-wp-total")
_NEXT_LINK = re.compile(r"""<([^<>]*)>[^<]*?;\s*rel=["']?(?:[^"',;]* )?next\b""", re.I)


class ListPage(NamedTuple):
    url: str
    """After any redirects. Empty for a file."""
    headers: Mapping[str, str]
    size: int
    digests: Sequence[int]
    """Of its records, if the list may have several pages."""
    next: Value
    total: Value


def is_paged(settings: DocumentSource, headers: Mapping[str, str]) -> bool:
    by_settings = settings.next or settings.page_parameter or settings.offset_parameter
    return bool(by_settings or _NEXT_LINK.search(headers.get("link", "")))


class Pager:
    def __init__(self, settings: DocumentSource, first: Location) -> None:
        self._settings, self._first = settings, first
        self._asked = [str(first)]
        self._digests: set[int] = set()
        self._count = self._repeated = self._largest = 0
        self._total: int | None = None
        self._last_was_short = False

    @property
    def number(self) -> int:
        """Of the page that is being read."""
        return len(self._asked)

    def ends_at_a_refusal(self, status: int) -> bool:
        """Many servers refuse the page after the last. That counts only after a short one."""
        if self.number == 1:
            return False
        if status in (400, 404) and self._last_was_short and self._counts_pages():
            self._check_the_total()
            return True
        advice = " If the list ends there, set `total`." * self._counts_pages()
        raise Incomplete(f"page {self.number} gives HTTP {status}.{advice}")

    def after(self, page: ListPage) -> Location | None:
        """The next page, or None if the list is whole."""
        self._take_the_total(page)
        repeated = sum(digest in self._digests for digest in page.digests)
        if repeated and repeated == page.size:
            if self._counts_pages() and self._last_was_short:
                self._check_the_total()
                return None  # it gives the last page for any later one
            raise Incomplete(f"page {self.number} only repeats earlier records")
        self._digests.update(page.digests)
        self._count, self._repeated = self._count + page.size, self._repeated + repeated
        self._last_was_short = page.size < self._largest
        self._largest = max(self._largest, page.size)
        if not (following := self._following(page)):
            self._check_the_total()
            return None
        if following in self._asked:
            raise Incomplete(f"page {self.number} leads back to an earlier one")
        if self.number >= MOST_PAGES:
            raise Incomplete(f"it has more than the limit of {MOST_PAGES:,} pages")
        self._asked.append(following)
        return Location(following)

    def _counts_pages(self) -> bool:
        settings = self._settings
        return bool(settings.offset_parameter or (settings.page_parameter and not settings.next))

    def _following(self, page: ListPage) -> str | None:
        settings, asked = self._settings, self._asked[-1]
        values = [one for one in several(page.next) if one is not False]
        if settings.next and settings.page_parameter:  # a cursor
            texts = list(map(key_of, values))
            return _with(asked, settings.page_parameter, texts) if texts and page.size else None
        if settings.next:
            return self._linked(as_text(values[0]), page) if values else None
        if parameter := settings.offset_parameter or settings.page_parameter:
            if not page.size or (self._total is not None and self._count >= self._total):
                return None
            given = parse_qs(urlsplit(asked).query).get(parameter, ["0"])[-1]
            step = page.size if settings.offset_parameter else 1
            return _with(asked, parameter, [str(step + int(given if given.isdecimal() else 0))])
        link = _NEXT_LINK.search(page.headers.get("link", ""))
        return self._linked(link[1], page) if link else None

    def _linked(self, link: str, page: ListPage) -> str:
        if not page.url:
            raise Incomplete("the file names a next page. Give the list's URL, or leave out `next`")
        if not re.search(r"[/?]|\.\w+$", link):
            raise Incomplete("`next` gives no address. For a cursor, set `page_parameter` too")
        try:
            url = urldefrag(urljoin(page.url, link.strip())).url
            if origin(url) == origin(self._first):
                return with_the_login_of(self._first, url)
            if origin(url) == origin(page.url):  # where `path` has redirected to
                return url
        except ValueError:
            raise Incomplete(f"page {self.number} names a next one that is not valid") from None
        raise Incomplete(f"its next page is on another origin, {Location(url).shown}")

    def _take_the_total(self, page: ListPage) -> None:
        stated = (page.headers[name] for name in _TOTALS if name in page.headers)
        text = key_of(page.total if self._settings.total else next(stated, None))
        if not re.fullmatch(r"[0-9]{1,12}", text):
            if self._settings.total and self.number == 1:
                raise Incomplete("`total` gives no number")
        elif self._total not in (None, int(text)) and page.size:
            raise Incomplete(f"its total changed from {self._total:,} to {text} between two pages")
        elif self._total is None:
            self._total = int(text)

    def _check_the_total(self) -> None:
        distinct = self._count - self._repeated
        if self._total not in (None, distinct):
            advice = "" if self.number > 1 else ". If it has pages, say how to reach the next"
            raise Incomplete(f"it gives {distinct:,} of a total of {self._total:,} records{advice}")


def _with(url: str, name: str, values: list[str]) -> str:
    """With that parameter set. The others stay as they are written."""
    parts = urlsplit(url)
    others = [one for one in parts.query.split("&") if unquote(one.partition("=")[0]) != name]
    own = urlencode({name: values}, doseq=True, quote_via=quote)
    return parts._replace(query="&".join(filter(None, [*others, own]))).geturl()
