"""One pass over a dump, which sets aside what each page says. Pages may come in any order."""

import html
import re
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from functools import partial
from typing import NamedTuple

from ...config.fields import Layout, column_key
from ...helper import Helper
from ...store.spool import Spool
from ...threads import checkpoint
from .facts import Facts, read_all, template_key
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


Batch = list[tuple[Summary, str]]
"""Pages to parse, with their wikitext."""


def _any_of(names: Iterable[str]) -> str:
    return "|".join(r"[\s_]+".join(map(re.escape, name.split())) for name in names) or "(?!)"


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
        self._read = partial(read_all, self._templates)
        self._asked: deque[tuple[Batch, Future[list[Facts] | None]]] = deque()
        self._category: re.Pattern[str] | None = None

    def run(self, namespaces: list[int], progress: Callable[[int], None]) -> None:
        plain: list[Summary] = []
        waiting: Batch = []
        size = parsed = 0
        with Helper(self._read) as helper:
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
                    if parsed > _ALONE_UP_TO and helper.has_room(4):
                        self._asked.append((waiting, helper.submit([text for _, text in waiting])))
                    else:
                        self._finish(waiting)
                    waiting, size = [], 0
                    self._collect(wait=False)
                if count % 500 == 0:
                    self._keep(plain)
                    plain = []
                    progress(count)
            self._keep(plain)
            self._finish(waiting)
            self._collect(wait=True)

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

    def _collect(self, wait: bool) -> None:
        while self._asked and (wait or self._asked[0][1].done()):
            batch, answer = self._asked.popleft()
            self._finish(batch, answer.result())

    def _finish(self, batch: Batch, facts: list[Facts] | None = None) -> None:
        facts = facts or self._read([text for _, text in batch])
        self._keep([page._replace(facts=f) for (page, _), f in zip(batch, facts, strict=True)])

    def _keep(self, summaries: list[Summary]) -> None:
        checkpoint()
        self._spool.add((normal_title(summary.title), tuple(summary)) for summary in summaries)
