"""The fields, and the one mapping from a source's columns to them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import repeat
from operator import itemgetter

from msgspec import Struct

from ..errors import SourceError, suggest
from ..model import Kind
from ..values import Row, Value, as_text, filled, name_key, several
from .settings import (
    CalendarSource,
    DumpSource,
    EventSection,
    Section,
    SourceSettings,
    TableSource,
    as_list,
)


class Fields(Struct, gc=False):
    """One row, with its raw values under the names of our fields."""

    row: Row = ()
    id: Value = None
    description: Value = None
    url: Value = None
    email: Value = None
    phone: Value = None
    pictures: Value = None
    place: Value = None
    # What a source says about a row:
    _origin: Value = None
    _problem: Value = None
    _link_base: Value = None


class EventFields(Fields):
    title: Value = None
    subtitle: Value = None
    start: Value = None
    start_time: Value = None
    end: Value = None
    end_time: Value = None
    recurrence: Value = None
    cancelled: Value = None
    published: Value = None
    categories: Value = None
    ages: Value = None
    price: Value = None
    meeting_point: Value = None
    organisers: Value = None
    people: Value = None
    ticket_url: Value = None
    in_charge: Value = None


class EntryFields(Fields):
    name: Value = None
    plurio_id: Value = None
    address: Value = None
    street: Value = None
    number: Value = None
    postcode: Value = None
    city: Value = None
    country: Value = None
    first_name: Value = None
    last_name: Value = None
    identifier: Value = None


ADDRESS_FIELDS = ("address", "street", "number", "postcode", "city", "country")
FLAT_PLACE = ("name", "plurio_id", *ADDRESS_FIELDS)
"""What the `place` of an event holds where the source has no table of places."""

_ENTRY = ("id", "name", "plurio_id", "description", "url", "email", "phone", "pictures")
FIELDS: dict[Kind, tuple[str, ...]] = {
    "events": (
        *(name for name in EventFields.__struct_fields__[1:] if name[0] != "_"),
        *(f"place_{name}" for name in FLAT_PLACE[1:]),
    ),
    "places": (*_ENTRY, *ADDRESS_FIELDS),
    "people": (*_ENTRY, "first_name", "last_name", "identifier"),
    "organisations": (*_ENTRY, "place", "identifier"),
}
REFERENCES: dict[str, Kind] = {
    "place": "places",
    "meeting_point": "places",
    "organisers": "organisations",
    "people": "people",
    "pictures": "pictures",
}
TAKES_SEVERAL = frozenset(
    {"start", "start_time", "end", "end_time", "recurrence", "categories", "price"}
    | {"organisers", "people", "pictures", "url", "email", "phone"}
)

# Columns that a source supplies itself. No real column's name starts with NUL.
PAGE_ID, PAGE_TITLE, LINK_BASE, RULE, ORIGIN, PROBLEM = (
    f"\0{name}" for name in ("page id", "page title", "link base", "rule", "origin", "problem")
)
CALENDAR_FIELDS = (
    *("id", "title", "description", "start", "end", "recurrence", "cancelled", "published"),
    *("categories", "place_address", "url", "pictures"),
)
PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
EVENT_PLACEHOLDERS = (
    *("id", "title", "subtitle", "place", "meeting_point", "organisers", "people", "categories"),
    *("url", "ticket_url", "email", "phone"),
)
"""The placeholders of a text template that are not columns."""

_TAGGED = re.compile(r"(.*)@(lb|fr|de|en|nl|pt|es)(?:-[a-zA-Z]+)?", re.S)

Getter = Callable[[Row], Value]


def _default_mapping(kind: Kind, source: SourceSettings) -> dict[str, list[str]]:
    told = {"_origin": [ORIGIN], "_problem": [PROBLEM]}
    if isinstance(source, CalendarSource):
        return {name: [name] for name in CALENDAR_FIELDS} | {"_problem": [PROBLEM]}
    if source.is_wiki:
        title = "title" if kind == "events" else "name"
        return {
            "id": [PAGE_ID],
            title: [PAGE_TITLE],
            "_link_base": [LINK_BASE],
            "_problem": [PROBLEM],
        }
    return told if isinstance(source, TableSource) else {}


class Layout:
    """The columns that one kind of record uses. Sources deliver rows in this order."""

    def __init__(self, kind: Kind, section: Section, source: SourceSettings, language: str) -> None:
        self.kind, self.section = kind, section
        self.mapping = _default_mapping(kind, source)
        texts: dict[str, list[str]] = {}
        for field, columns in section.fields.items():
            if isinstance(columns, dict):
                texts = {code: as_list(names) for code, names in columns.items()}
            else:
                self.mapping[field] = as_list(columns)
        if isinstance(source, DumpSource) and kind == "events":
            self.mapping["recurrence"] = [*self.mapping.get("recurrence", ()), RULE]
        if "description" in self.mapping:
            texts = {language: self.mapping.pop("description")}
        extras = list(_template_columns(section))
        groups = (*self.mapping.values(), *texts.values(), extras)
        spelled = {column_key(name): name for names in groups for name in names}
        self.columns = tuple(spelled.values())
        self._positions = {key: n for n, key in enumerate(spelled)}
        self.texts = {code: self._getter("description", names) for code, names in texts.items()}
        if source.is_wiki:
            self.texts = {code: _in_language(get, code) for code, get in self.texts.items()}
        self.extras = {name: self._getter("", [name]) for name in extras}
        self.getters = {name: self._getter(name, names) for name, names in self.mapping.items()}
        for name in section.fields.keys() & {"title", "subtitle", "name"} if source.is_wiki else ():
            self.getters[name] = _in_language(self.getters[name], language, or_any=True)
        if kind == "events" and not source.places:
            self._flatten_places()

    def positions(self, *fields: str) -> list[int]:
        names = (name for field in fields for name in self.mapping.get(field, ()))
        return [self._positions[column_key(name)] for name in names]

    def _getter(self, field: str, names: list[str]) -> Getter:
        get = itemgetter(*(self._positions[column_key(name)] for name in names))
        if len(names) == 1:
            return get
        if field in TAKES_SEVERAL:
            return get
        return lambda row: next(filter(filled, get(row)), None)

    def _flatten_places(self) -> None:
        names = ("place", *(f"place_{name}" for name in FLAT_PLACE[1:]))
        parts = [self.getters.get(name) for name in names]
        if any(parts):
            self.getters["place"] = lambda row: tuple([get and get(row) for get in parts])
        if meeting_point := self.getters.get("meeting_point"):
            self.getters["meeting_point"] = lambda row: (meeting_point(row),)

    def column(self, field: str, rows: Sequence[Row]) -> Iterable[Value]:
        get = self.getters.get(field)
        return map(get, rows) if get else repeat(None, len(rows))

    def events(self, rows: Sequence[Row]) -> Iterator[EventFields]:
        names = EventFields.__struct_fields__[1:]
        return map(EventFields, rows, *(self.column(name, rows) for name in names))

    def entries(self, rows: Sequence[Row]) -> Iterator[EntryFields]:
        names = EntryFields.__struct_fields__[1:]
        return map(EntryFields, rows, *(self.column(name, rows) for name in names))

    def missing(self, available: Iterable[str]) -> list[str]:
        keys = set(map(column_key, available))
        return [name for name in self.columns if name[0] != "\0" and column_key(name) not in keys]

    def picker(self, available: Sequence[str]) -> Callable[[Sequence[Value]], Row]:
        """A function from a row with these columns to a row with ours."""
        if missing := self.missing(available):
            raise SourceError(
                f'the {self.kind} have no column "{missing[0]}". '
                + suggest(missing[0], (name for name in available if name[:1] != "\0"))
            )
        keys = list(map(column_key, available))
        for name in self.columns:
            if keys.count(column_key(name)) > 1:
                raise SourceError(f'the {self.kind} have two columns "{name}". Rename one.')
        indexes = [keys.index(column_key(name)) for name in self.columns]
        return itemgetter(*indexes) if indexes[1:] else lambda row: (row[indexes[0]],)


def _in_language(get: Getter, language: str, or_any: bool = False) -> Getter:
    """Picks among a wiki's monolingual texts, which are written "Fräie Summer@lb"."""

    def pick(row: Row) -> Value:
        value = get(row)
        tagged = [_TAGGED.fullmatch(text) for text in map(as_text, several(value))]
        if not (tagged and all(tagged)):
            return value
        texts = {found[2]: found[1] for found in tagged if found}
        return texts.get(language) or (texts[min(texts)] if or_any else None)

    return pick


def column_key(name: str) -> str:
    return name_key(name.replace("_", " ").replace("\ufeff", ""))


def _template_columns(section: Section) -> Iterator[str]:
    for addition in section.additions if isinstance(section, EventSection) else ():
        for template in (*addition.text.values(), addition.link or ""):
            names = PLACEHOLDER.findall(template)
            yield from (name for name in names if name not in EVENT_PLACEHOLDERS)


def layouts(source: SourceSettings, language: str) -> dict[Kind, Layout]:
    return {
        kind: Layout(kind, section, source, source.language or language)
        for kind, section in source.sections()
    }
