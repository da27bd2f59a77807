"""All that the API has said of one page, as the rows of its events."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...model import Note
from ...model.values import Row
from ...pipes.fieldmap import FieldMap
from ..mapping import LINK_BASE, REMARKS
from ..wikipages.columns import PAGE_ID, PAGE_TITLE
from ..wikipages.facts import Values, read_facts
from ..wikipages.recurring import argument, listed
from ..wikipages.rows import Cells, EventRows, Subobject, subobject_name
from .api import Json
from .counted import CountedSeries
from .explaining import Explainer
from .refusals import RefusedDate
from .subjects import ReadResult, ResultReader, WikiPage
from .values import bare_title

_RECURS = re.compile(r"\{\{\s*#set_recurring_event", re.I)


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


def own_cells(result: Json, page: WikiPage, link_base: str) -> Cells:
    """What a page, or a subobject that is looked up, has without any property."""
    title, name = bare_title(result).partition("#")[0], subobject_name(result["fulltext"])
    return {
        PAGE_ID: page.id and (f"{page.id}#{name}" if name else page.id),
        PAGE_TITLE: f"{title}: {name}" if name else title,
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

    def rows(self, gathered: Iterable[Gathered], pages: Mapping[str, WikiPage]) -> list[Row]:
        return [row for one in gathered for row in self._of(one, pages)]

    def has_a_date(self, part: PagePart) -> bool:
        """A page's other subobjects, such as its speakers, are no slots."""
        result = part.result
        return self._subjects.has_start(result) or result["fulltext"] in self._refused

    def _read(self, result: Json, pages: Mapping[str, WikiPage]) -> ReadResult:
        refused = self._refused.get(result["fulltext"], ())
        return self._subjects.read(result, pages[page_title(result)], refused)

    def _of(self, gathered: Gathered, pages: Mapping[str, WikiPage]) -> Iterator[Row]:
        result, page = gathered.result, pages[page_title(gathered.result)]
        cells = own_cells(result, page, self._link_base) | self._read(result, pages).cells
        calls = self._calls(page)
        if not (calls or gathered.parts):
            return self._rows.of(cells)
        parts = [_ReadPart(self._read(part, pages), slot) for part, slot in gathered.parts]
        series = []
        for call in calls:
            others = [part for part in parts if not self._comes_of(part.subject, call)]
            is_wanted = gathered.is_an_event or len(others) < len(parts)
            if is_wanted and (found := self._form.series(call, bare_title(result))):
                series.append(found)
                self._subjects.filled.update(found)
                parts = others
        for alike in _counted(parts, self._form.ends):
            series.append(self._series_of(alike, page))
            titles = {subject.title for subject in alike}
            parts = [part for part in parts if part.subject.title not in titles]
        dates = [part.subject.cells for part in parts if not part.is_a_slot]
        slots = [
            Subobject(subobject_name(subject.title), subject.cells)
            for subject, is_a_slot in parts
            if is_a_slot
        ]
        return self._rows.of(cells, series, dates, slots, gathered.is_an_event)

    def _calls(self, page: WikiPage) -> list[Values]:
        """Those of `#set_recurring_event` that stand on the page, with nothing left to compute."""
        if not _RECURS.search(page.text):
            return []
        dates = self._form.dates
        return [
            call
            for call in read_facts(page.text, frozenset(), dates.site).get("series", ())
            if dates.moment(dates.meant(argument(call, "start")).date)
            and "{{" not in str(call).replace("{{PAGENAME}}", "")
        ]

    def _comes_of(self, subject: ReadResult, call: Values) -> bool:
        if subobject_name(subject.title):
            return False
        if not subject.starts:  # the wiki could not read the start
            return True
        stored, _, typed = subject.starts[0].explained
        if typed:
            return typed.call.startswith("#set_recurring_event")
        month_first = self._form.dates.site.month_first
        texts = [argument(call, "start"), *listed(call, "include")]
        shapes = [self._explainer.shape(text, month_first) for text in texts]
        return stored.clock is None or any(one.day_behind(stored) for one in shapes)

    def _series_of(self, alike: list[ReadResult], page: WikiPage) -> Cells:
        starts = [subject.starts[0] for subject in alike]
        earliest = min(alike, key=lambda subject: subject.starts[0].explained.stored.text)
        if isinstance(earliest.starts[0].explained.meant.date, Note):
            return earliest.cells  # the other dates come of it, and so share the doubt
        call = CountedSeries([one.explained for one in starts], page, self._explainer).call()
        cells = {column: value for column, value in earliest.cells.items() if column != REMARKS}
        days = sorted({one.explained.stored.day for one in starts if one.explained.stored.day})
        for column in self._form.ends:
            end = self._form.dates.moment(cells.get(column) or "")
            if end and end.day and days[1:] and end.day >= days[1] and end.clock is None:
                del cells[column]  # it is that of the whole series
        return self._form.repeated(cells, starts[0].column, call)


def _counted(parts: Sequence[_ReadPart], ends: Sequence[str]) -> Iterator[list[ReadResult]]:
    """Unnamed subobjects that differ in nothing but a start which was not typed are a series."""
    groups: dict[object, list[ReadResult]] = {}
    for subject, _ in parts:
        starts = subject.starts
        if (
            len(starts) == 1
            and starts[0].explained.stored.day
            and not subobject_name(subject.title)
        ):
            apart = (starts[0].column, REMARKS, *ends)
            rest = tuple(item for item in subject.cells.items() if item[0] not in apart)
            groups.setdefault((rest, subject.stored_ends), []).append(subject)
    for alike in groups.values():
        if alike[1:] and not all(subject.starts[0].explained.typed for subject in alike):
            yield alike
