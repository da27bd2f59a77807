"""All that the API has said of one page, as the rows of its events."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...model import Reason
from ...model.values import Row
from ...pipes.fieldmap import FieldMap
from ..mapping import LINK_BASE, REMARKS
from ..wikipages.braces import Piece
from ..wikipages.columns import PAGE, PAGE_ID, PAGE_TITLE
from ..wikipages.facts import Values, read_facts
from ..wikipages.recurring import argument, listed
from ..wikipages.rows import Cells, EventRows, Subobject, subobject_name
from .api import Json
from .expanding import expanded
from .explaining import Explainer
from .refusals import RefusedDate
from .subjects import PageSource, ReadResult, ResultReader
from .values import bare_title
from .wikitexts import WikiPage

_RECURS = re.compile(r"\{\{\s*#set_recurring_event", re.I)
_WIKI_STOPS_AT = 100


class PagePart(NamedTuple):
    """A subobject that belongs to a page."""

    result: Json
    is_a_slot: bool
    """Otherwise `series` links it to the page by a property, and so it is one of its dates."""


@dataclass
class Gathered:
    result: Json
    is_an_event: bool = True
    """False if the query found only subobjects of it."""
    parts: list[PagePart] = field(default_factory=list)


class _ReadPart(NamedTuple):
    subject: ReadResult
    is_a_slot: bool


def page_title(result: Json) -> str:
    return str(result["fulltext"]).partition("#")[0]


def own_cells(result: Json, page: PageSource, link_base: str) -> Cells:
    """What a page, or a subobject that is looked up, has without any property."""
    title, name = bare_title(result).partition("#")[0], subobject_name(result["fulltext"])
    return {
        PAGE_ID: page.id and (f"{page.id}#{name}" if name else page.id),
        PAGE_TITLE: f"{title}: {name}" if name else title,
        PAGE: page_title(result),
        LINK_BASE: link_base,
    }


class PageEvents:
    def __init__(
        self,
        table: FieldMap,
        subjects: ResultReader,
        explainer: Explainer,
        refused: Mapping[str, list[RefusedDate]],
        link_base: str,
    ) -> None:
        self._subjects, self._form, self._explainer = subjects, subjects.form, explainer
        self._refused, self._link_base = refused, link_base
        self._rows = EventRows(table, explainer.dates)

    def rows(
        self,
        gathered: Iterable[Gathered],
        pages: Mapping[str, WikiPage],
        templates: Mapping[str, list[Piece]],
    ) -> list[Row]:
        site = self._form.dates.site
        sources = {
            title: PageSource(page, expanded(page.text, templates, site), self._explainer)
            for title, page in pages.items()
        }
        return [row for one in gathered for row in self._of(one, sources)]

    def has_a_date(self, part: PagePart) -> bool:
        """A page's other subobjects, such as its speakers, are no slots."""
        result = part.result
        return self._subjects.has_start(result) or result["fulltext"] in self._refused

    def _read(self, result: Json, pages: Mapping[str, PageSource]) -> ReadResult:
        refused = self._refused.get(result["fulltext"], ())
        return self._subjects.read(result, pages[page_title(result)], refused)

    def _of(self, gathered: Gathered, pages: Mapping[str, PageSource]) -> Iterator[Row]:
        result, page = gathered.result, pages[page_title(gathered.result)]
        cells = own_cells(result, page, self._link_base) | self._read(result, pages).cells
        calls = self._calls(page)
        if not (calls or gathered.parts):
            return self._rows.of(cells)
        parts = [_ReadPart(self._read(part, pages), slot) for part, slot in gathered.parts]
        series = []
        for call in calls:
            given = [part for part in parts if self._comes_of(part.subject, call)]
            stored = given[0].subject.cells if given else None
            is_wanted = gathered.is_an_event or given
            if is_wanted and (found := self._series(call, stored, bare_title(result))):
                series.append(found)
                self._subjects.filled.update(found)
                titles = {part.subject.title for part in given}
                parts = [part for part in parts if part.subject.title not in titles]
        _note_a_cut([part.subject for part in parts if not part.is_a_slot])
        dates = [part.subject.cells for part in parts if not part.is_a_slot]
        slots = [
            Subobject(subobject_name(subject.title), subject.cells)
            for subject, is_a_slot in parts
            if is_a_slot
        ]
        return self._rows.of(cells, series, dates, slots, gathered.is_an_event)

    def _calls(self, page: PageSource) -> list[Values]:
        """Those of `#set_recurring_event` whose dates leave nothing to compute."""
        if not _RECURS.search(page.expanded):
            return []
        return [
            call
            for call in read_facts(page.expanded, frozenset(), self._form.dates.site).get(
                "series", ()
            )
            if argument(call, "start")
            and not any(_is_computed(texts) for name, texts in call.items() if name[:1] == "#")
        ]

    def _series(self, call: Values, stored: Cells | None, title: str) -> Cells | None:
        """`stored` is one of its dates, which has its computed values and shows that it ran."""
        typed = {name: texts for name, texts in call.items() if not _is_computed(texts)}
        if len(typed) < len(call) and stored is None:
            return None
        found = self._form.series(typed, title)
        left_out = (*self._form.starts, REMARKS)
        return found and {c: v for c, v in (stored or {}).items() if c not in left_out} | found

    def _comes_of(self, subject: ReadResult, call: Values) -> bool:
        if subobject_name(subject.title):
            return False
        if not subject.starts:  # the wiki could not read the start
            return True
        stored, _, typed = subject.starts[0].explained
        if typed and not typed.call.startswith("#set_recurring_event"):
            return False
        month_first = self._form.dates.site.month_first
        texts = [argument(call, "start"), *listed(call, "include")]
        shapes = [self._explainer.shape(text, month_first) for text in texts]
        is_unread = not self._form.dates.moment(self._form.dates.meant(texts[0]).date)
        return is_unread or stored.clock is None or any(one.day_behind(stored) for one in shapes)


def _is_computed(texts: Sequence[str]) -> bool:
    return any("{{" in text.replace("{{PAGENAME}}", "") for text in texts)


def _note_a_cut(dates: Sequence[ReadResult]) -> None:
    """On the last date of a series that a template has computed."""
    computed = [one for one in dates if one.starts and not one.starts[0].explained.typed]
    if len(computed) >= _WIKI_STOPS_AT:
        last = max(computed, key=lambda one: one.starts[0].explained.stored.text)
        last.cells[REMARKS] = (Reason.SERIES_CUT(day=last.starts[0].explained.stored.text[:10]),)
