"""The pages of a dump as rows."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from ...errors import SourceError
from ...model import Kind, Note, Reason
from ...model.values import Row, Value
from ...pipes.fieldmap import FieldMap, column_key
from ...support.markup import without_struck
from ..contract import Reader, Send
from ..fetching import suffix
from ..files import source_file
from ..wikipages import page_row, with_series
from .facts import Values, template_key
from .pages import LARGEST_PAGE, Dump, normal_title
from .scan import Scan, Summary
from .settings import RULE, DumpSettings

_LINK = re.compile(r"\[\[(?:[^\[\]|]*::)?:?([^\[\]|]*)(?:\|([^\[\]]*))?\]\]")
_EXTERNAL_LINK = re.compile(r"\[(https?://[^\s\[\]]+)[^\[\]]*\]")
_FREQUENCIES = {"day": "DAILY", "week": "WEEKLY", "month": "MONTHLY", "year": "YEARLY"}


def _newest(summaries: Iterable[Any]) -> Summary:
    return Summary(*max(summaries, key=itemgetter(0)))


class DumpReader(Reader):
    settings: DumpSettings

    async def read(self, send: Send) -> None:
        settings, context = self.settings, self.context
        sections = {kind: settings.section(kind) for kind in context.maps}
        templates = frozenset(template_key(s.template) for s in sections.values() if s.template)
        properties = {column_key(name) for table in self.tables() for name in table.columns}
        async with source_file(settings.path, context, settings.timeout) as file:
            self._dump = Dump(file, suffix(settings.path))
            scan = Scan(self._dump, templates, properties, self.spool)
            try:
                await context.thread.run(
                    scan.run, settings.namespaces, context.workers, context.scanned
                )
            except SourceError as error:
                raise SourceError(f"{settings.path.shown}: {error}") from None
        self._trees = {
            kind: _subcategories(s.category, scan.parents) for kind, s in sections.items()
        }
        self._forms = {table.kind: _Form(table) for table in self.tables()}
        await self.pump(self._events(), send)
        for field, columns in context.maps["events"].fields.items():
            if field in settings.events.fields and self._forms["events"].found.isdisjoint(
                columns.names
            ):
                context.notes.append(Reason.UNUSED_PROPERTY(name=columns.names[0]))

    def _events(self) -> Iterator[Row]:
        table, tree = self.context.maps["events"], self._trees["events"]
        for _, revisions in groupby(self.spool.in_order(), key=itemgetter(0)):
            page = _newest(map(itemgetter(1), revisions))
            if page.redirect or (
                not (page.facts or page.too_large) and tree.isdisjoint(page.categories)
            ):
                continue
            dates = [self._row(table, page, _series(v)) for v in page.facts.get("series", ())]
            for row in self._own_rows(table, page):
                yield from with_series(table, row, dates)
            for name, values in page.facts.get("subobjects", ()):
                listed = (part for text in values.get("@category", ()) for part in text.split(","))
                if tree & set(map(normal_title, listed)):
                    subobject = page._replace(title=f"{page.title}#{name or '_'}", shown="")
                    yield self._row(table, subobject, values)

    def _own_rows(self, table: FieldMap, page: Summary) -> list[Row]:
        """One for each use of the section's template, or else one if the page belongs to it."""
        section, properties = self.settings.section(table.kind), page.facts.get("properties", {})
        template = template_key(section.template or "")
        uses = [values for name, values in page.facts.get("templates", ()) if name == template]
        anything_goes = not (section.category or section.template)
        if not uses and (anything_goes or self._trees[table.kind].intersection(page.categories)):
            uses = [{}]
        if page.too_large and table.kind == "events":
            return [self._row(table, page, {}, Reason.PAGE_TOO_LARGE(megabytes=LARGEST_PAGE >> 20))]
        if page.facts.get("unreadable") and table.kind == "events":
            return [self._row(table, page, {}, Reason.UNCLOSED_PAGE())]
        return [
            self._row(
                table,
                page,
                {key: [*use.get(key, ()), *properties.get(key, ())] for key in {*use, *properties}},
            )
            for use in uses
        ]

    def _row(
        self, table: FieldMap, page: Summary, values: Values, problem: Note | None = None
    ) -> Row:
        prefix, _, rest = page.title.partition(":")
        title = rest if rest and self._dump.namespaces.get(prefix) else page.title
        form = self._forms[table.kind]
        return page_row(
            table,
            page.id,
            title,
            page.shown,
            self._dump.link_base,
            lambda column: form.value(column, values, title),
            problem,
        )

    async def look_up(self, kind: Kind, keys: Sequence[str]) -> dict[str, list[Row]]:
        if kind != "pictures":
            return await self.context.thread.run(self._pages, kind, keys)
        names = {key: re.sub(r"(?i)^(file|image|datei|fichier):", "", key) for key in keys}
        found = await super().look_up(kind, list(names.values()))
        return {key: found[name] for key, name in names.items()}

    def _pages(self, kind: Kind, keys: Sequence[str]) -> dict[str, list[Row]]:
        titles, found = {key: normal_title(key) for key in keys}, {}
        for _ in range(4):  # redirects
            kept = self.spool.get(list(titles.values()))
            pages = {key: _newest(kept[title]) for key, title in titles.items() if title in kept}
            titles = {key: page.redirect for key, page in pages.items() if page.redirect}
            for key in pages.keys() - titles.keys():
                if rows := self._own_rows(self.context.maps[kind], pages[key]):
                    found[key] = rows[:1]
        return found


class _Form:
    """Takes the wiki markup off the values of one kind of record, except off its running texts."""

    def __init__(self, table: FieldMap) -> None:
        self.found: set[str] = set()
        self._keys = {column: column_key(column) for column in table.columns}
        fields = [field for field in table.fields if field != "subtitle"]
        self._bare = {table.columns[n] for n in table.positions(*fields)}
        self._named = {table.columns[n] for n in table.positions("title", "name", "price")}
        self._places = {table.columns[n] for n in table.positions("place", "meeting_point")}
        lists = {name for name, columns in table.fields.items() if columns.take_all}
        lists -= {"price", "recurrence", "url"}
        self._lists = {table.columns[n] for n in table.positions(*lists)}
        self._separator = table.separator

    def value(self, column: str, values: Values, title: str) -> Value:
        texts = [text.replace("{{PAGENAME}}", title) for text in values.get(self._keys[column], ())]
        if column in self._bare and column != RULE:
            texts = [self._unmarked(text, column) for text in texts]
        if self._separator and column in self._lists:
            texts = [part.strip() for text in texts for part in text.split(self._separator)]
        found = tuple(dict.fromkeys(filter(None, texts)))
        if found:
            self.found.add(column)
        return found[0] if len(found) == 1 else found or None

    def _unmarked(self, text: str, column: str) -> str:
        by_label = column in self._named
        text = without_struck(text)
        if column in self._places and len(links := _LINK.findall(text)) == 1:
            text = links[0][0]  # of "[[Hall]], first floor", the page
        text = _LINK.sub(lambda link: (by_label and link[2]) or link[1], text)
        text = re.sub(r"</?nowiki ?/?>|'{2,}", "", _EXTERNAL_LINK.sub(r"\1", text))
        text = re.sub(r"(?i)<br ?/?>", "\n", text).replace("{{!}}", "|")
        return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text).strip()


def _subcategories(category: str | None, parents: dict[str, tuple[str, ...]]) -> set[str]:
    name = re.sub(r"(?i)^category:", "", category or "")
    tree = {normal_title(name)} if name else set()
    while more := {child for child, above in parents.items() if tree.intersection(above)} - tree:
        tree |= more
    return tree


def _series(values: Values) -> Values:
    """The arguments of #set_recurring_event, as a start and a recurrence rule."""

    def given(name: str, default: str = "") -> str:
        return next(filter(None, values.get(name, ())), default)

    unit = given("unit", "day").lower()
    rule = f"FREQ={_FREQUENCIES.get(unit, unit)};INTERVAL={given('period', '1')}"
    if week := given("week number"):
        rule += f";BYDAY={week}"
    if end := given("end"):
        rule += f";UNTIL={end}{'' if ':' in end else ' 00:00'}"  # a bare day is its midnight
    if limit := given("limit"):
        rule += f";COUNT={limit}"
    lines = [rule]
    for argument, name in (("include", "RDATE"), ("exclude", "EXDATE")):
        dates = (date for text in values.get(argument, ()) for date in text.split(";"))
        lines += (f"{name}:{date.strip()}" for date in dates if date.strip())
    own = {
        "property",
        "start",
        "end",
        "unit",
        "period",
        "week number",
        "limit",
        "include",
        "exclude",
    }
    rest = {name: texts for name, texts in values.items() if name not in own}
    return rest | {column_key(given("property")): [given("start")], RULE: ["\n".join(lines)]}
