"""One pass over a dump, which sets aside what each page says. Pages may come in any order."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import NamedTuple

from ...support.spool import Spool
from ...support.stopping import checkpoint
from ...support.threads import in_threads
from ...support.workers import Workers
from .facts import Facts, ReadFacts
from .pages import CATEGORY, Dump, Page, normal_title

_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<(nowiki|pre|includeonly)>.*?(?:</\1>|\Z)", re.S | re.I)
_REDIRECT = re.compile(
    r"\s*#(?:REDIRECT|REDIRECTION|WEITERLEITUNG|VIRULEEDUNG)\s*:?\s*\[\[([^\]|#]+)", re.I
)
_DISPLAY_TITLE = re.compile(r"\{\{\s*(?:DISPLAYTITLE|SEITENTITEL|AFFICHERTITRE)\s*:([^{}|]*)")
_BATCH = 2**18
"""Characters of wikitext to parse at a time."""


class Summary(NamedTuple):
    timestamp: str
    title: str
    id: int | str
    redirect: str
    shown: str
    categories: tuple[str, ...]
    facts: Facts
    too_large: bool = False
    """Whether it may hold facts, but is past the limit for parsing."""


class Unparsed(NamedTuple):
    summary: Summary
    text: str


def _any_of(names: Iterable[str]) -> str:
    return "|".join(r"[\s_]+".join(map(re.escape, name.split())) for name in names) or "(?!)"


class Scan:
    def __init__(
        self, dump: Dump, templates: frozenset[str], properties: set[str], spool: Spool
    ) -> None:
        """Only pages that name one of these templates or properties are parsed."""
        self._dump, self._spool = dump, spool
        self.parents: dict[str, tuple[str, ...]] = {}
        """The categories that each category is in."""
        self._calls = re.compile(
            rf"\{{\{{\s*(?i:#set|#subobject|(?:\w+:)?(?:{_any_of(templates)})\s*[|}}<])"
        )
        self._annotates = re.compile(rf"(?i:{_any_of(properties)})\s*::")
        self._read_facts = ReadFacts(templates)
        self._category: re.Pattern[str] | None = None

    def run(self, namespaces: list[int], workers: Workers, progress: Callable[[int], None]) -> None:
        def parsed(batch: list[Unparsed]) -> list[Summary]:
            facts = workers.call(self._read_facts, [page.text for page in batch])
            return [page.summary._replace(facts=f) for page, f in zip(batch, facts, strict=True)]

        batches = self._to_parse(namespaces, progress)
        with closing(in_threads(parsed, batches, workers.count)) as results:
            for summaries in results:
                self._keep(summaries)

    def _to_parse(
        self, namespaces: list[int], progress: Callable[[int], None]
    ) -> Iterator[list[Unparsed]]:
        """Batches of the pages that can matter. The others are set aside on the way."""
        plain: list[Summary] = []
        waiting: list[Unparsed] = []
        size = 0
        for count, page in enumerate(self._dump.pages(), 1):
            if page.namespace == CATEGORY:
                name = normal_title(page.title.partition(":")[2])
                self.parents[name] = self._summary(page).categories
            if page.namespace in namespaces:
                summary = self._summary(page)
                if not self._can_matter(page.text):
                    plain.append(summary)
                elif page.too_large:
                    plain.append(summary._replace(too_large=True))
                else:
                    waiting.append(Unparsed(summary, page.text))
                    size += len(page.text)
            if size > _BATCH:
                yield waiting
                waiting, size = [], 0
            if count % 500 == 0:
                self._keep(plain)
                plain = []
                progress(count)
        self._keep(plain)
        yield waiting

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

    def _keep(self, summaries: list[Summary]) -> None:
        checkpoint()
        self._spool.add((normal_title(summary.title), tuple(summary)) for summary in summaries)
