"""One result of a query, which is a page or a subobject, as cells."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from ...model import Reason
from ...model.values import Value, excerpt
from ...pipes.fieldmap import FieldMap
from ..wikipages.columns import FREE_TEXT, PAGE_TITLE
from ..wikipages.dates import Meant
from ..wikipages.form import Form, in_its_language, put_dates
from ..wikipages.markup import free_text
from ..wikipages.rows import Cells, as_cell, subobject_name
from .api import Json
from .explaining import Explained, Explainer, PageDates, in_doubt
from .refusals import RefusedDate
from .typed import Role, Typed, TypedDates, typed_dates
from .values import StoredDate, StoredSpan, as_on_the_page, native, plain
from .wikitexts import WikiPage

_MAKE_SUBOBJECTS = ("#subobject", "#set_recurring_event")


class PageSource:
    """A page's wikitext, and what it shows of the dates of the page and of its subobjects."""

    def __init__(self, page: WikiPage, expanded: str, explainer: Explainer) -> None:
        """`expanded` is its text with its templates filled in."""
        self.id, self.text, self.expanded = page.id, page.text, expanded
        self._explainer = explainer
        self._scopes: dict[str, PageDates] = {}

    @cached_property
    def _typed(self) -> TypedDates:
        return typed_dates(self.expanded)

    @cached_property
    def _by_subobject(self) -> dict[str, list[Typed]]:
        """Those in a `#subobject` that has a name."""
        found: dict[str, list[Typed]] = {}
        for one in self._typed.dates:
            function, _, label = one.call.partition(":")
            if function.strip() == "#subobject" and (name := subobject_name(f"#{label.strip()}")):
                found.setdefault(name, []).append(one)
        return found

    def as_shown(self, refused: str) -> str:
        """The wiki's message quotes a date without its markup, and so with what is struck out."""
        struck = (one for one in self._typed.dates if one.shown != one.text)
        return next((one.shown for one in struck if one.text in refused), refused)

    def shares_its_dates(self, title: str) -> bool:
        """Whether the typed dates of this subobject cannot be told from those of others."""
        return "#" in title and subobject_name(title) not in self._by_subobject

    def dates_of(self, title: str) -> PageDates:
        scope = "#" if self.shares_its_dates(title) else subobject_name(title)
        if scope not in self._scopes:
            typed = self._typed
            if not scope:
                dates = [one for one in typed.dates if not one.call.startswith(_MAKE_SUBOBJECTS)]
                typed = typed._replace(dates=dates)
            elif scope != "#":
                typed = TypedDates(self._by_subobject[scope], [])
            self._scopes[scope] = PageDates(self._explainer, typed)
        return self._scopes[scope]


class Printout(NamedTuple):
    column: str
    label: str
    type_id: str
    is_looked_up: bool


class DateOf(NamedTuple):
    column: str
    explained: Explained


class ReadResult(NamedTuple):
    title: str
    cells: Cells
    starts: list[DateOf]


class ResultReader:
    """For one kind of record."""

    def __init__(
        self, table: FieldMap, form: Form, printouts: Sequence[Printout], explainer: Explainer
    ) -> None:
        self.form, self._printouts, self._explainer = form, printouts, explainer
        self._wants_free_text = FREE_TEXT in table.columns
        self.filled: set[str] = set()
        """The columns in which any result had a value."""

    def has_start(self, result: Json) -> bool:
        values = result["printouts"] or {}
        return any(
            values.get(one.label) for one in self._printouts if one.column in self.form.starts
        )

    def read(
        self, result: Json, page: PageSource, refused: Sequence[RefusedDate] = ()
    ) -> ReadResult:
        title, values = result["fulltext"], result["printouts"] or {}
        cells: Cells = (
            {PAGE_TITLE: str(result["displaytitle"])} if result.get("displaytitle") else {}
        )
        stored: dict[str, list[Value]] = {}
        for column, label, type_id, is_looked_up in self._printouts:
            if not values.get(label):
                continue
            self.filled.add(column)
            found = [native(one, type_id, is_looked_up) for one in values[label]]
            is_a_date = column in self.form.starts or column in self.form.ends
            if is_a_date and all(isinstance(one, StoredDate | StoredSpan) for one in found):
                stored[column] = found
            else:
                is_text = type_id != "_wpg"
                cells[column] = as_cell([self._plain(column, v, page, is_text) for v in found])
        if self._wants_free_text and "#" not in title:
            cells[FREE_TEXT] = free_text(self.form.dates.site.in_english(page.text)) or None
        starts = self._put_dates(cells, stored, title, page) if stored else []
        for one in refused:
            self.filled.add(one.column)
            self._put_refused(cells, one._replace(typed=page.as_shown(one.typed)))
        return ReadResult(title, cells, starts)

    def _plain(self, column: str, value: Value, page: PageSource, is_text: bool) -> Value:
        if not (is_text and isinstance(value, str)):
            return plain(value)
        if "<" in value or "QINU" in value:
            value = as_on_the_page(value, page.expanded)
        return in_its_language(self.form.cleaned(column, value))

    def _put_dates(
        self, cells: Cells, stored: dict[str, list[Value]], title: str, page: PageSource
    ) -> list[DateOf]:
        dates = page.dates_of(title)
        found: dict[Role, list[DateOf]] = {"start": [], "end": []}
        for column, values in stored.items():
            role: Role = "start" if column in self.form.starts else "end"
            for value in values:
                if isinstance(value, StoredDate):
                    found[role].append(DateOf(column, dates.explain(value, column, role)))
                elif isinstance(value, StoredSpan):
                    _add(cells, column, _span(value, column, dates))
        starts, ends = found["start"], found["end"]
        if not all(one.explained.typed for one in (*starts, *ends)):
            starts, ends = self._judged(starts, ends, dates, page.shares_its_dates(title))
        for column, explained in (*starts, *ends):
            _add(cells, column, explained.meant)
        return starts

    def _judged(
        self, starts: list[DateOf], ends: list[DateOf], dates: PageDates, is_shared: bool
    ) -> tuple[list[DateOf], list[DateOf]]:
        """A date that nothing explains stands, unless the page casts doubt on it."""
        used = [one.explained.typed for one in (*starts, *ends) if one.explained.typed]
        unused = dates.others(used, is_shared)
        moved = {
            role: any(self._explainer.moves(one) and one.stored.clock is not None for _, one in own)
            for role, own in (("start", starts), ("end", ends))
        }

        def judged(date: DateOf, role: Role, beside_utc: bool) -> DateOf:
            stored = date.explained.stored
            if date.explained.typed or stored.zone:
                return date
            if doubt := dates.contradiction(stored, date.column, role, unused):
                return date._replace(explained=Explained(stored, Meant(doubt)))
            repeats_one = is_shared and role == "start" and dates.may_repeat_a_misreading(stored)
            if (beside_utc or repeats_one) and stored.clock is not None:
                meant = in_doubt(stored.text, Reason.CLOCK_UNKNOWN())
                return date._replace(explained=Explained(stored, meant))
            return date

        # A template may make the start the end too, where the editor gave none.
        start_dates = {one.explained.stored for one in starts}
        ends = [
            one for one in ends if one.explained.typed or one.explained.stored not in start_dates
        ]
        return (
            [judged(one, "start", moved["end"]) for one in starts],
            [judged(one, "end", moved["start"]) for one in ends],
        )

    def _put_refused(self, cells: Cells, refused: RefusedDate) -> None:
        """We read more than the wiki does, such as "19h30" and "24:00"."""
        dates, value = self.form.dates, excerpt(refused.typed)
        meant = dates.meant(self.form.cleaned(refused.column, refused.typed))
        if dates.moment(meant.date):
            remark = Reason.DATE_REFUSED(value=value, reason=refused.reason)
            meant = Meant(meant.date, (*meant.remarks, remark))
        else:
            meant = in_doubt(value, Reason.REFUSED_BY_THE_WIKI(reason=refused.reason.rstrip(".")))
        _add(cells, refused.column, meant)


def _add(cells: Cells, column: str, meant: Meant) -> None:
    earlier = cells.get(column)
    put_dates(cells, column, [meant])
    if earlier:
        cells[column] = (*earlier, meant.date) if type(earlier) is tuple else (earlier, meant.date)


def _span(span: StoredSpan, column: str, dates: PageDates) -> Meant:
    first, last = (dates.explain(one, column, "start").meant for one in span)
    if not (isinstance(first.date, str) and isinstance(last.date, str)):
        return last if isinstance(first.date, str) else first
    return Meant(f"{first.date} - {last.date}", first.remarks + last.remarks)
