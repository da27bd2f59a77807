"""One pass over a dump, which sets aside what each page says. Pages may come in any order."""

import html
import re
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import ExitStack
from typing import NamedTuple

from ...config.fields import Layout, column_key
from ...store.spool import Spool
from ...threads import checkpoint
from .facts import Facts, template_key
from .helper import Helper, read_all
from .pages import CATEGORY, Dump, Page, normal_title

_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<(nowiki|pre|includeonly)>.*?(?:</\1>|\Z)", re.S | re.I)
_REDIRECT = re.compile(
    r"\s*#(?:REDIRECT|REDIRECTION|WEITERLEITUNG|VIRULEEDUNG)\s*:?\s*\[\[([^\]|#]+)", re.I
)
_DISPLAY_TITLE = re.compile(r"\{\{\s*(?:DISPLAYTITLE|SEITENTITEL|AFFICHERTITRE)\s*:([^{}|]*)")
_BATCH = 2**16
_ALONE_UP_TO = 2**19
"""Characters of wikitext to parse, up to which a second process would not pay for its start."""


class Summary(NamedTuple):
    timestamp: str
    title: str
    id: int | str
    redirect: str
    shown: str
    categories: tuple[str, ...]
    facts: Facts


def _any_of(names: Iterable[str]) -> str:
    return "|".join(r"[ _]+".join(map(re.escape, name.split())) for name in names) or "(?!)"


class Scan:
    def __init__(self, dump: Dump, layouts: list[Layout], spool: Spool) -> None:
        self._dump, self._spool = dump, spool
        self.parents: dict[str, tuple[str, ...]] = {}
        """The categories that each category is in."""
        self._templates = frozenset(template_key(t) for x in layouts if (t := x.section.template))
        names = {column_key(name) for layout in layouts for name in layout.columns}
        self._calls = re.compile(
            rf"\{{\{{\s*(?i:#set|#subobject|(?:\w+:)?(?:{_any_of(self._templates)})\s*[|}}<])"
        )
        self._annotates = re.compile(rf"(?i:{_any_of(names)})\s*::")
        self._category: re.Pattern[str] | None = None

    def run(self, namespaces: list[int], progress: Callable[[int], None]) -> None:
        plain: list[Summary] = []
        waiting: list[tuple[Summary, str]] = []
        asked: deque[tuple[list[Summary], Future[list[Facts]]]] = deque()
        size = parsed = 0
        with ExitStack() as stack:
            helper = None
            for count, page in enumerate(self._dump.pages(), 1):
                if page.namespace == CATEGORY:
                    name = normal_title(page.title.partition(":")[2])
                    self.parents[name] = self._summary(page).categories
                if page.namespace in namespaces and self._can_matter(page.text):
                    waiting.append((self._summary(page), page.text))
                    size += len(page.text)
                elif page.namespace in namespaces:
                    plain.append(self._summary(page))
                if size > _BATCH:
                    parsed += size
                    if helper is None and parsed > _ALONE_UP_TO:
                        helper = stack.enter_context(Helper())
                    self._collect(asked, wait=False)
                    if helper and len(asked) < 4:  # else it is busy, and this process parses
                        texts = [text for _, text in waiting]
                        asked.append(
                            ([s for s, _ in waiting], helper.submit(texts, self._templates))
                        )
                    else:
                        self._parse(waiting)
                    waiting, size = [], 0
                    checkpoint()
                if count % 500 == 0:
                    self._keep(plain)
                    plain = []
                    progress(count)
                    checkpoint()
            self._keep(plain)
            self._parse(waiting)
            self._collect(asked, wait=True)

    def _can_matter(self, text: str) -> bool:
        if self._calls.search(text):
            return True
        ends = re.finditer("::", text) if "::" in text else ()
        return any(self._annotates.search(text, max(e.start() - 80, 0), e.end()) for e in ends)

    def _summary(self, page: Page) -> Summary:
        if self._category is None:  # by now the dump has named its namespaces
            names = [name for name, n in self._dump.namespaces.items() if n == CATEGORY]
            self._category = re.compile(rf"\[\[ *(?i:{_any_of(names)}) *:([^\[\]|]+)")
        text = _HIDDEN.sub("", page.text) if "<" in page.text else page.text
        redirect, shown = _REDIRECT.match(text), _DISPLAY_TITLE.findall(text)
        return Summary(
            page.timestamp,
            page.title,
            page.id,
            normal_title(redirect[1]) if redirect else "",
            html.unescape(re.sub("</?[a-z][^<>]*>|'{2,}", "", shown[-1])).strip() if shown else "",
            tuple(map(normal_title, self._category.findall(text))),
            {},
        )

    def _parse(self, pages: list[tuple[Summary, str]]) -> None:
        self._keep([s for s, _ in pages], read_all([text for _, text in pages], self._templates))

    def _collect(self, asked: deque[tuple[list[Summary], Future[list[Facts]]]], wait: bool) -> None:
        while asked and (wait or asked[0][1].done()):
            summaries, answer = asked.popleft()
            self._keep(summaries, answer.result())

    def _keep(self, summaries: list[Summary], facts: list[Facts] | None = None) -> None:
        if facts:
            summaries = [s._replace(facts=f) for s, f in zip(summaries, facts, strict=True)]
        self._spool.add((normal_title(summary.title), tuple(summary)) for summary in summaries)
