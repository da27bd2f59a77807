"""The pages of a dump as rows."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from ...errors import SourceError
from ...model import Kind, Note, Reason
from ...model.values import Row
from ...pipes.fieldmap import column_key
from ..contract import Reader, Send
from ..fetching import suffix
from ..files import source_file
from ..mapping import LINK_BASE, PROBLEM
from ..wikipages.columns import FREE_TEXT, PAGE, PAGE_ID, PAGE_TITLE
from ..wikipages.dates import WikiDates
from ..wikipages.facts import Values, template_key
from ..wikipages.form import Form
from ..wikipages.markup import free_text
from ..wikipages.rows import Cells, EventRows, Subobject, as_cell, as_row, subobject_name
from ..wikipages.site import CATEGORY, FILE
from .pages import LARGEST_PAGE, Dump, normal_title
from .scan import Scan, Summary, Wanted
from .settings import DumpSettings


def _newest(summaries: Iterable[Any]) -> Summary:
    return Summary(*max(summaries, key=itemgetter(0)))


class DumpReader(Reader):
    settings: DumpSettings

    async def read(self, send: Send) -> None:
        settings, context = self.settings, self.context
        async with source_file(settings.path, context, settings) as file:
            dump = Dump(file, suffix(settings.path))
            try:
                self._scan = await context.thread.run(self._scanned, dump)
            except SourceError as error:
                raise SourceError(f"{settings.path.shown}: {error}") from None
        self._site, self._link_base = dump.site, dump.link_base
        dates = WikiDates(dump.site, context.zone, settings.month_first)
        self._forms = {kind: Form(table, dates) for kind, table in context.maps.items()}
        self._trees = {kind: self._tree(settings.section(kind).category) for kind in context.maps}
        self._event_rows = EventRows(context.maps["events"], dates)
        self._filled: set[str] = set()
        await self.pump(self._events(), send)
        context.notes += self._unused()

    def _scanned(self, dump: Dump) -> Scan:
        settings, context = self.settings, self.context
        templates = [settings.section(kind).template for kind in context.maps]
        wanted = Wanted(
            settings.namespaces,
            list(filter(None, [*templates, settings.events.slot_template])),
            [name for table in self.tables() for name in table.columns],
        )
        scan = Scan(dump, wanted, self.spool)
        scan.run(context.workers, context.scanned)
        return scan

    def _tree(self, category: str | None) -> set[str]:
        """The category, and all that lie below it."""
        tree = {normal_title(self._site.without_prefix(category, CATEGORY))} if category else set()
        parents = self._scan.parents.items()
        while more := {child for child, above in parents if tree.intersection(above)} - tree:
            tree |= more
        return tree

    def _unused(self) -> Iterator[Note]:
        events = self.settings.events
        if PAGE_ID not in self._filled:  # it has no event
            if events.category:
                yield Reason.UNUSED_CATEGORY(name=events.category)
            if events.template:
                yield Reason.UNUSED_TEMPLATE(name=events.template)
            return
        for field, columns in self.context.maps["events"].fields.items():
            if field in events.fields and self._filled.isdisjoint(columns.names):
                yield Reason.UNUSED_PROPERTY(name=columns.names[0])

    def _events(self) -> Iterator[Row]:
        for _, revisions in groupby(self.spool.in_order(), key=itemgetter(0)):
            page = _newest(map(itemgetter(1), revisions))
            is_listed = not self._trees["events"].isdisjoint(page.categories)
            if not page.redirect and (page.facts or page.too_large or is_listed):
                yield from self._events_of(page)

    def _events_of(self, page: Summary) -> Iterator[Row]:
        rows, title = self._event_rows, self._site.without_prefix(page.title)
        if problem := _problem(page):
            cells = self._own_cells("events", page, {}) | {PROBLEM: problem}
            yield as_row(self.context.maps["events"], cells)
            return
        calls = map(self._split, page.facts.get("series", ()))
        series = list(filter(None, (self._forms["events"].series(call, title) for call in calls)))
        listed, slots = self._subobjects(page)
        for cells in series:
            self._filled.update(cells)
        uses = self._uses("events", page)
        for number, values in enumerate(uses or [{}] * bool(listed)):
            cells = self._own_cells("events", page, values)
            if not uses:
                yield from rows.of(cells, slots=listed, is_an_event=False)
                continue
            # A page that has a date of its own is no mere holder of slots.
            own = self._templated_slots(page) + ([] if rows.has_start(cells) else slots)
            yield from rows.of(cells, series, slots=[] if number else listed + own)

    def _subobjects(self, page: Summary) -> tuple[list[Subobject], list[Subobject]]:
        """Those that are in the category themselves, and the others that have a start."""
        listed, slots = [], []
        for name, values in page.facts.get("subobjects", ()):
            parts = (part for text in values.get("@category", ()) for part in text.split(","))
            categories = [normal_title(self._site.without_prefix(one, CATEGORY)) for one in parts]
            cells = self._cells("events", page, values, categories)
            if self._trees["events"].intersection(categories):
                listed.append(Subobject(subobject_name(f"#{name}"), cells))
            elif self._event_rows.has_start(cells):
                slots.append(Subobject(subobject_name(f"#{name}"), cells))
        return listed, slots

    def _templated_slots(self, page: Summary) -> list[Subobject]:
        uses = self._arguments(page, self.settings.events.slot_template)
        return [Subobject("", self._cells("events", page, values)) for values in uses]

    def _arguments(self, page: Summary, template: str | None) -> list[Values]:
        wanted = template_key(template or "", self._site)
        return [values for name, values in page.facts.get("templates", ()) if name == wanted]

    def _uses(self, kind: Kind, page: Summary) -> list[Values]:
        """One for each use of the section's template, or else one if the page belongs to it."""
        section = self.settings.section(kind)
        anything_goes = not (section.category or section.template)
        belongs = anything_goes or self._trees[kind].intersection(page.categories)
        return self._arguments(page, section.template) or [{}] * bool(belongs)

    def _own_cells(self, kind: Kind, page: Summary, arguments: Values) -> Cells:
        properties = page.facts.get("properties", {})
        values = {
            key: [*arguments.get(key, ()), *properties.get(key, ())]
            for key in {*arguments, *properties}
        }
        cells = self._cells(kind, page, values, page.categories) | {
            PAGE_ID: page.id,
            PAGE_TITLE: page.shown or self._site.without_prefix(page.title),
            PAGE: page.title,
            LINK_BASE: self._link_base,
        }
        if page.text:
            cells[FREE_TEXT] = free_text(self._site.in_english(page.text)) or None
        if kind == "events":
            self._filled.update((PAGE_ID, FREE_TEXT))
        return cells

    def _cells(
        self, kind: Kind, page: Summary, values: Values, categories: Sequence[str] = ()
    ) -> Cells:
        form = self._forms[kind]
        cells = form.cells(self._split(values), self._site.without_prefix(page.title))
        for column in filter(self._site.names_categories, form.properties if categories else ()):
            cells.setdefault(column, as_cell(categories))
        if kind == "events":
            self._filled.update(cells)
        return cells

    def _split(self, values: Values) -> Values:
        """A reference's first field is its value. A record's fields are one value together."""
        scan, form = self._scan, self._forms["events"]
        values = dict(values)
        for key in scan.references.intersection(values):
            values[key] = [text.partition(";")[0] for text in values[key]]
        for key in scan.records.intersection(values):
            is_a_span = key in map(column_key, (*form.starts, *form.ends))
            values[key] = [_as_one(text.split(";"), is_a_span) for text in values[key]]
        return values

    async def look_up(self, kind: Kind, keys: Sequence[str]) -> dict[str, list[Row]]:
        if kind != "pictures":
            return await self.context.thread.run(self._pages, kind, keys)
        names = {key: self._site.without_prefix(key, FILE) for key in keys}
        found = await super().look_up(kind, list(names.values()))
        return {key: found[name] for key, name in names.items()}

    def _pages(self, kind: Kind, keys: Sequence[str]) -> dict[str, list[Row]]:
        titles, found = {key: normal_title(key) for key in keys}, {}
        for _ in range(4):  # redirects
            kept = self.spool.get(list(titles.values()))
            pages = {key: _newest(kept[title]) for key, title in titles.items() if title in kept}
            titles = {key: page.redirect for key, page in pages.items() if page.redirect}
            for key in pages.keys() - titles.keys():
                if uses := self._uses(kind, pages[key]):
                    cells = self._own_cells(kind, pages[key], uses[0])
                    found[key] = [as_row(self.context.maps[kind], cells)]
        return found


def _as_one(fields: list[str], is_a_span: bool) -> str:
    """A question mark leaves a field open. An end alone is no date."""
    given = ["" if field.strip() == "?" else field.strip() for field in fields]
    if is_a_span:
        return given[0] and " - ".join(filter(None, given))
    return " ".join(filter(None, given))


def _problem(page: Summary) -> Note | None:
    if page.too_large:
        return Reason.PAGE_TOO_LARGE(megabytes=LARGEST_PAGE >> 20)
    return Reason.UNCLOSED_PAGE() if page.facts.get("unreadable") else None
