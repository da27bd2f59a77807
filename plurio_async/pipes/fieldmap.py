"""Which columns are which fields, and so how a row becomes a record."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import chain
from operator import itemgetter
from typing import Any, Literal

from msgspec import Struct

from ..errors import SourceError, suggest
from ..model import Kind, Record
from ..model.values import Row, Value, as_text, decoded, filled, name_key
from .flags import means_no
from .languages import by_language, in_language

Markup = Literal["text", "html", "wikitext"]
Getter = Callable[[Row], Value]


def column_key(name: str) -> str:
    return name_key(name.replace("_", " ").replace("\ufeff", ""))


def supplied(name: str) -> str:
    """The name of a column that a source fills itself. No real one starts with NUL."""
    return f"\0{name}"


def is_supplied(column: str) -> bool:
    return column.startswith("\0")


class Columns(Struct, frozen=True):
    """Where the value of one field is."""

    names: tuple[str, ...]
    take_all: bool = False
    """Otherwise the first that is filled counts."""
    language: str = ""
    """The one to pick among texts that name their language."""
    or_any_language: bool = False


class FieldMap(Struct, frozen=True, dict=True, kw_only=True):
    """For one kind of record of one source, which delivers rows in the order of `columns`."""

    kind: Kind
    fields: dict[str, Columns]
    translated: dict[str, dict[str, Columns]]
    """The fields that have a value for each language."""
    any_language: dict[str, tuple[str, ...]] = {}
    """For such a field: the columns whose texts name their language, and count for that one."""
    flat_place: dict[str, str]
    """Where the row describes its own place: the row's field for each field of that place."""
    extras: tuple[str, ...]
    """The columns that text templates name."""
    filtering: tuple[str, ...] = ()
    """Those that `only` names."""
    defaults: dict[str, Any] = {}
    """For fields that are blank or not mapped."""
    rivals: dict[str, tuple[str, ...]] = {}
    """For a default: the other fields in which a row may answer the same question."""
    language: str = ""
    """That of texts that name none."""
    markup: Markup
    separator: str | None

    @cached_property
    def columns(self) -> tuple[str, ...]:
        translated = (one for texts in self.translated.values() for one in texts.values())
        names = (name for one in chain(self.fields.values(), translated) for name in one.names)
        mapped = {column_key(name): name for name in chain(names, *self.any_language.values())}
        others = {column_key(name): name for name in self.extras + self.filtering}
        return (*mapped.values(), *(name for key, name in others.items() if key not in mapped))

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {column_key(name): position for position, name in enumerate(self.columns)}

    def position(self, column: str) -> int:
        return self._positions[column_key(column)]

    def positions(self, *fields: str) -> list[int]:
        mapped = (self.fields[field] for field in fields if field in self.fields)
        return [self._positions[column_key(name)] for one in mapped for name in one.names]

    def fields_of(self, column: str) -> list[str]:
        """Those that the column is mapped to."""
        key = column_key(column)
        fields = dict.fromkeys([*self.fields, *self.translated])
        return [field for field in fields if key in map(column_key, self.columns_of(field))]

    def columns_of(self, field: str, language: str = "") -> list[str]:
        texts = self.translated.get(field, {})
        mapped = [one for code, one in texts.items() if language in ("", code)]
        mapped += [self.fields[field]] if field in self.fields else []
        return [name for one in mapped for name in one.names]

    @cached_property
    def getters(self) -> dict[str, Getter]:
        """For each mapped field, the function from a row to its value."""
        getters = {field: self._getter(columns) for field, columns in self.fields.items()}
        for field, texts in self.translated.items():
            getters[field] = self._translations(field, texts)
        place = self._own_place(getters) if self.flat_place else None
        given = dict(getters)
        for field, default in self.defaults.items():
            rivals = [given[name] for name in self.rivals.get(field, ()) if name in given]
            getters[field] = _or_default(given.get(field, _blank), default, rivals)
        return getters | {"place": place} if place else getters

    def _own_place(self, getters: dict[str, Getter]) -> Getter:
        """A default place comes with its own address, which no other place may get."""
        parts = [getters.get(field, _blank) for field in self.flat_place.values()]
        defaults = [self.defaults.get(field) for field in self.flat_place.values()]
        name = name_key(as_text(self.defaults.get("place")))
        # A town or a country alone completes every place, and makes none.
        is_a_place = not self.defaults.keys().isdisjoint(("place", "place_street", "place_address"))
        online = getters.get("online_url", _blank)

        def as_given(row: Row) -> Row:
            return tuple([get(row) for get in parts])

        def completed(row: Row) -> Row:
            given = as_given(row)
            is_another = filled(given) and not (name and name_key(as_text(given[0])) == name)
            keeps_its_own = is_another if is_a_place else not filled(given)
            if keeps_its_own or (filled(online(row)) and not filled(given)):
                return given
            pairs = zip(given, defaults, strict=True)
            return tuple(own if filled(own) else default for own, default in pairs)

        return completed if filled(tuple(defaults)) else as_given

    def _getter(self, columns: Columns) -> Getter:
        get: Getter = itemgetter(*map(self.position, columns.names))
        has_several = len(columns.names) > 1
        if has_several and not columns.take_all:
            return _first_in_language(get, columns) if columns.language else _first_filled(get)
        if not columns.language:
            return get
        language, or_any = columns.language, columns.or_any_language
        return lambda row: in_language(get(row), language, or_any)

    def _translations(self, field: str, texts: dict[str, Columns]) -> Getter:
        getters = {code: self._getter(columns) for code, columns in texts.items()}
        positions = list(map(self.position, self.any_language.get(field, ())))

        def own(row: Row) -> dict[str, Value]:
            return {code: get(row) for code, get in getters.items()}

        def with_others(row: Row) -> dict[str, Value] | None:
            found = own(row)
            for code, texts in by_language(tuple([row[n] for n in positions])).items():
                found[code] = texts[0] if len(texts) == 1 else tuple(texts)
            return found or None

        return with_others if positions else own

    def record(self, row: Row) -> Record:
        row = decoded(row)
        fields: dict[str, Any] = {field: get(row) for field, get in self.getters.items()}
        return Record(
            fields,
            row,
            row_number=fields.pop("row_number", None),
            problem=fields.pop("problem", None),
            remarks=fields.pop("remarks", None) or (),
            link_base=fields.pop("link_base", ""),
            page=fields.pop("page", None) or "",
        )

    def extra(self, column: str, record: Record) -> Value:
        return record.row[self.position(column)]

    def missing(self, available: Iterable[str]) -> list[str]:
        keys = set(map(column_key, available))
        return [c for c in self.columns if not is_supplied(c) and column_key(c) not in keys]

    def picker(self, available: Sequence[str]) -> Callable[[Sequence[Value]], Row]:
        """A function from a row with these columns to a row with ours."""
        if missing := self.missing(available):
            raise SourceError(
                f'the {self.kind} have no column "{missing[0]}". '
                + suggest(missing[0], (name for name in available if not is_supplied(name)))
            )
        keys = list(map(column_key, available))
        for name in self.columns:
            if keys.count(column_key(name)) > 1:
                raise SourceError(f'the {self.kind} have two columns "{name}". Rename one.')
        indexes = [keys.index(column_key(name)) for name in self.columns]
        return itemgetter(*indexes) if indexes[1:] else lambda row: (row[indexes[0]],)


def _blank(row: Row) -> Value:
    return None


def _or_default(get: Getter, default: Value, rivals: list[Getter]) -> Getter:
    def value_or_default(row: Row) -> Value:
        value = get(row)
        if not all(means_no(rival(row), "free") for rival in rivals):
            return value
        return value if filled(tuple(value.values()) if type(value) is dict else value) else default

    return value_or_default


def _first_filled(get_all: Callable[[Row], Any]) -> Getter:
    return lambda row: next(filter(filled, get_all(row)), None)


def _first_in_language(get_all: Callable[[Row], Any], columns: Columns) -> Getter:
    """Another language counts only if no column has that one."""
    attempts = (False, True) if columns.or_any_language else (False,)

    def first(row: Row) -> Value:
        cells = get_all(row)
        found = (in_language(cell, columns.language, one) for one in attempts for cell in cells)
        return next(filter(filled, found), None)

    return first
