"""Which table holds the events, and what the others are to it."""

import re
from dataclasses import dataclass, field

from ...model import Kind
from ...model.values import key_of, several
from ...pipes.fields import REFERENCES
from ...sources.samples import Table
from .addresses import PARTS, POSITION
from .columns import SampledColumn, columns_of
from .details import match_detail
from .joins import Widened, widened
from .links import ForeignKey, find_links
from .match import Match
from .matching import has_address, match_entries, match_events
from .names import has_idea, only_ideas, words_of
from .texts import match_title_by_values

_IDEAS = {
    "meeting_point": ("meeting",),
    "place": ("place", "room"),
    "organisers": ("organiser",),
    "people": ("performer",),
}
"""For each field that refers to a table: what its column, or that table, is called."""
_STALE = re.compile(r"(?i)archiv|backup|past|(\b|_)(old|alt|bak|copy|copie|kopie|logs?|tmp)(\b|_)")


@dataclass
class SourceLayout:
    events: Match
    details: dict[str, Match] = field(default_factory=dict)
    entries: dict[Kind, Match] = field(default_factory=dict)

    def matches(self) -> list[Match]:
        return [self.events, *self.details.values(), *self.entries.values()]

    def has(self, name: str) -> bool:
        return any(match.has(name) for match in [self.events, *self.details.values()])

    def columns(self) -> list[SampledColumn]:
        return [column for match in self.matches() for column in match.columns]

    def mapped(self, *fields: str) -> list[SampledColumn]:
        """The columns drafted for those fields, of events or of their places, in any language."""
        return [
            column
            for match in self.matches()
            for name, columns in match.lines.items()
            if name.partition(".")[0].removeprefix("place_") in fields
            for column in columns
        ]

    def score(self) -> tuple[bool, float]:
        table = self.events.table
        lines = {name.partition(".")[0] for match in self.matches() for name in match.lines}
        named = has_idea(words_of(table.name)[-1:], "event")
        titles = self.events.column("title")
        dated_titles = bool(titles and titles.matching(r"\d\d:\d\d") > 0.8)
        doubts = bool(_STALE.search(table.name)) + dated_titles
        rows = min(len(self.events.columns[0].cells), 20)
        return self.has("title"), len(lines) + 3 * named - 6 * doubts + rows / 5


def is_promising(name: str) -> bool:
    """Whether a table of this name may hold events, or what they refer to."""
    return has_idea(words_of(name), "event", "dates", "place", "room", "organiser", "performer")


def find_layout(tables: list[Table], has_pages: bool) -> SourceLayout | None:
    """None if no table has dates of events."""
    tables = [table for table in tables if table.columns]
    # Only a database or a workbook has several tables. Others offer several ways to read one.
    related = [table for table in tables if not has_pages and "records" not in table.locator]
    links = find_links(related)
    layouts = [
        _of_pages(table, tables) if has_pages else _Assembly(table, links).layout
        for table in tables
    ]
    dated = [layout for layout in layouts if layout.has("start")]
    return max(dated, key=SourceLayout.score, default=None)


def _of_pages(table: Table, tables: list[Table]) -> SourceLayout:
    """A wiki finds the page of a place by its name, wherever that page is."""
    layout = SourceLayout(Match(table, columns_of(table)))
    match_events(layout.events, has_pages=True)
    if layout.events.has("place") and not any(layout.events.has(f"place_{n}") for n in PARTS):
        places = [Match(other, columns_of(other)) for other in tables if other is not table]
        for match in places:
            match_entries(match, "places", has_pages=True)
        if places := [match for match in places if has_address(match)]:
            layout.entries["places"] = max(places, key=lambda match: len(match.lines))
            _without_own_address(layout.events)
    return layout


def _without_own_address(events: Match) -> None:
    for part in (*PARTS, *POSITION):
        events.doubt(f"place_{part}", "the places have their own section")


class _Assembly:
    """The layout in which one table holds the events."""

    def __init__(self, table: Table, links: list[ForeignKey]) -> None:
        self._links = links
        self._entries: dict[Kind, Match] = {}
        self._root = self._with_references(table, apart=[])
        events = self._root.match
        children = [link for link in links if link.parent is table and link.child is not table]
        own = {column.name: column for column in events.columns}
        if children and table.sql_name and own[children[0].key].is_key:
            events.lines["id"] = [own[children[0].key]]
        match_events(events, is_alone=not children)
        self.layout = SourceLayout(events, entries=self._entries)
        for link in children if table.sql_name and events.has("id") else ():
            if link.key == events.lines["id"][0].name:
                self._add_detail(link)
        if children and not self.layout.has("title"):
            match_title_by_values(events)
        self._drop_unused_entries()
        self._root.finish(self._drafts_left_out())

    def _with_references(self, table: Table, apart: list[Table]) -> Widened:
        """With a line for each column that refers to places, people or organisations."""
        references: dict[str, ForeignKey] = {}
        for link in self._links:
            if link.child is not table or any(link.parent is other for other in apart):
                continue
            if name := self._field_of(link):
                references.setdefault(name, link)
        wide = widened(table, self._links, [*apart, *(one.parent for one in references.values())])
        own = {column.name: column for column in wide.match.columns}
        wide.match.lines |= {name: [own[link.column]] for name, link in references.items()}
        return wide

    def _field_of(self, link: ForeignKey) -> str:
        """Empty unless the parent can be a section. Users and customers never are."""
        column, parent = words_of(link.column), words_of(link.parent.name)
        names = [name for name, ideas in _IDEAS.items() if has_idea(column, *ideas)]
        if only_ideas(set(column) - set(parent), "id", "person"):
            names += [name for name, ideas in _IDEAS.items() if has_idea(parent[-1:], *ideas)]
            if has_idea(words_of(link.child.name), "performer") and has_idea(parent, "person"):
                names.append("people")
        is_unknown = not any(has_idea([word], "person", "contact", "event") for word in parent)
        name = names[0] if names else "place" if is_unknown else ""
        if not name:
            return ""
        kind = REFERENCES[name]
        if known := self._entries.get(kind):
            return name if known.table is link.parent else ""
        wide = widened(link.parent, self._links, [link.child])
        match = wide.match
        key = next(column for column in match.columns if column.name == link.key)
        if has_idea(key.words, "id"):
            match.lines["id"] = [key]
        match_entries(match, kind)
        is_a_venue = has_address(match) and not any(c.is_personal for c in match.columns)
        if not (match.has("name") or match.has("last_name")) or not (names or is_a_venue):
            return ""
        wide.finish()
        self._entries[kind] = match
        return name

    def _add_detail(self, link: ForeignKey) -> None:
        events, details = self.layout.events, self.layout.details
        wide = self._with_references(link.child, apart=[link.parent])
        key = next(column for column in wide.match.columns if column.name == link.column)
        if link.child.name in details or not match_detail(wide, events, key):
            return
        match = details[link.child.name] = wide.match
        wide.finish(wide.public_rows())
        match.settings["key"] = link.column
        match.kept_rows = {}
        if match.has("start") and events.has("start"):
            self._without_summary(link, key, wide)
        for name in [name for name in events.lines if match.has(name.partition(".")[0])]:
            if "." in name or (name == "price" and not match.has("start")):
                events.doubt(name, f"{link.child.name} has this too")

    def _without_summary(self, link: ForeignKey, key: SampledColumn, dates: Widened) -> None:
        """An event's own dates count only if it has no others, which they may merely sum up."""
        root, events = self._root, self.layout.events
        rows = zip(events.lines["id"][0].cells, events.lines["start"][0].cells, strict=True)
        if not any(several(start) and key_of(event) in key.keys for event, start in rows):
            return
        others = (
            f"SELECT 1 FROM {link.child.sql_name} d "
            f"WHERE d.{dates.quoted(link.column)} = t.{root.quoted(link.key)}"
        )
        for name in ("start", "end", "start_time", "end_time"):
            if column := events.column(name):
                own = SampledColumn(f"own_{column.name}", column.words, column.cells)
                root.add(own, f"CASE WHEN NOT EXISTS ({others}) THEN {root.expression(column)} END")
                events.lines[name] = [own]
                events.set_aside.add(column)

    def _drop_unused_entries(self) -> None:
        wanted = {kind for name, kind in REFERENCES.items() if self.layout.has(name)}
        for kind in self._entries.keys() - wanted:
            del self._entries[kind]
        if "places" in self._entries:
            _without_own_address(self.layout.events)

    def _drafts_left_out(self) -> list[str]:
        """A day of publication that is blank marks a draft, which `only` cannot say."""
        events = self.layout.events
        return [
            f"{self._root.expression(column)} IS NOT NULL"
            for column in events.named("published")
            if column.matching(r"^\d{4}-\d\d-\d\d") == 1 and column not in self._root.added
        ]
