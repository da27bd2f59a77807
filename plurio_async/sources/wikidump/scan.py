"""One pass over a dump, which sets aside what each page says. Pages may come in any order."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import chain
from typing import NamedTuple

from ...errors import SourceError, suggest
from ...pipes.fieldmap import column_key
from ...support.spool import Spool
from ...support.stopping import checkpoint
from ...support.threads import in_threads
from ...support.workers import Workers
from ..wikipages.columns import FREE_TEXT
from ..wikipages.facts import Facts, ReadFacts, template_key
from ..wikipages.markup import without_queries
from ..wikipages.site import CATEGORY, PROPERTY, WikiSite
from .pages import Dump, Page, normal_title

_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<(nowiki|pre|includeonly)>.*?(?:</\1>|\Z)", re.S | re.I)
_REDIRECT = re.compile(
    r"\s*#(?:REDIRECT|REDIRECTION|WEITERLEITUNG|VIRULEEDUNG)\s*:?\s*\[\[([^\]|#]+)", re.I
)
_DISPLAY_TITLE = re.compile(r"\{\{\s*(?:DISPLAYTITLE|SEITENTITEL|AFFICHERTITRE)\s*:([^{}|]*)")
_COMPOUND_TYPE = re.compile(
    r"(?i)(?:::|=)\s*(?:(?P<reference>Referen(?:ce|zierung|cia))"
    r"|Record|Verbund|Enregistrement|Registro)\s*(?:\]\]|\||\}\})"
)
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
    text: str
    """Empty unless the free text is mapped."""
    too_large: bool = False
    """Whether it may hold facts, but is past the limit for parsing."""


class Unparsed(NamedTuple):
    summary: Summary
    text: str


class Wanted(NamedTuple):
    """As the configuration names them. Only pages that use a template or a property are parsed."""

    namespaces: list[int | str]
    templates: list[str]
    columns: list[str]


def _any_of(names: Iterable[str]) -> str:
    return "|".join(r"[\s_]+".join(map(re.escape, name.split())) for name in names) or "(?!)"


class Scan:
    def __init__(self, dump: Dump, wanted: Wanted, spool: Spool) -> None:
        """Reads the first page, by which the dump has named its language and its namespaces."""
        pages = dump.pages()
        self._pages = chain([next(pages)], pages)
        self._spool, site = spool, dump.site
        self.parents: dict[str, tuple[str, ...]] = {}
        """The categories that each category is in."""
        self.references: set[str] = set()
        self.records: set[str] = set()
        """The keys of the properties whose values have several fields."""
        self._namespaces = {_number_of(one, site) for one in wanted.namespaces}
        self._keeps_text = FREE_TEXT in wanted.columns
        templates = frozenset(template_key(name, site) for name in wanted.templates)
        self._calls = re.compile(
            rf"\{{\{{\s*(?i:#set|#subobject|(?:\w+:)?(?:{_any_of(templates)})\s*[|}}<])"
        )
        self._annotates = re.compile(rf"(?i:{_any_of(map(column_key, wanted.columns))})\s*::")
        self._read_facts = ReadFacts(templates, site)
        names = [name for name, number in site.namespaces.items() if number == CATEGORY]
        self._category = re.compile(rf"\[\[ *(?i:{_any_of(names)}) *:([^\[\]|]+)")

    def run(self, workers: Workers, progress: Callable[[int], None]) -> None:
        def parsed(batch: list[Unparsed]) -> list[Summary]:
            facts = workers.call(self._read_facts, [page.text for page in batch])
            return [page.summary._replace(facts=f) for page, f in zip(batch, facts, strict=True)]

        with closing(in_threads(parsed, self._to_parse(progress), workers.count)) as results:
            for summaries in results:
                self._keep(summaries)

    def _to_parse(self, progress: Callable[[int], None]) -> Iterator[list[Unparsed]]:
        """Batches of the pages that can matter. The others are set aside on the way."""
        plain: list[Summary] = []
        waiting: list[Unparsed] = []
        size = 0
        for count, page in enumerate(self._pages, 1):
            if page.namespace in (CATEGORY, PROPERTY):
                self._learn(page)
            if page.namespace in self._namespaces:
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

    def _learn(self, page: Page) -> None:
        name = page.title.partition(":")[2]
        if page.namespace == CATEGORY:
            self.parents[normal_title(name)] = self._summary(page).categories
        elif found := _COMPOUND_TYPE.search(page.text):
            (self.references if found["reference"] else self.records).add(column_key(name))

    def _can_matter(self, text: str) -> bool:
        if self._calls.search(text):
            return True
        ends = re.finditer("::", text) if "::" in text else ()
        return any(self._annotates.search(text, max(e.start() - 80, 0), e.end()) for e in ends)

    def _summary(self, page: Page) -> Summary:
        text = _HIDDEN.sub("", page.text) if "<" in page.text else page.text
        text = without_queries(text)
        redirect, shown = _REDIRECT.match(text), _DISPLAY_TITLE.findall(text)
        return Summary(
            page.timestamp,
            page.title,
            page.id,
            normal_title(page.redirect or (redirect[1] if redirect else "")),
            html.unescape(re.sub("</?[a-z][^<>]*>|'{2,}", "", shown[-1])).strip() if shown else "",
            tuple(map(normal_title, self._category.findall(text))),
            {},
            page.text if self._keeps_text and not page.too_large else "",
        )

    def _keep(self, summaries: list[Summary]) -> None:
        checkpoint()
        self._spool.add((normal_title(summary.title), tuple(summary)) for summary in summaries)


def _number_of(namespace: int | str, site: WikiSite) -> int:
    if isinstance(namespace, int):
        return namespace
    if not (number := site.namespace_of(f"{namespace}:")):
        hint = suggest(namespace, site.own_namespaces)
        raise SourceError(f'it has no namespace "{namespace}". {hint}')
    return number
