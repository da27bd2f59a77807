"""From a source's settings to its field maps, by the table of fields."""

from typing import NamedTuple

from ..errors import ConfigError, require, suggest
from ..model import Kind
from ..model.values import Value
from ..pipes.additions import template_columns
from ..pipes.fieldmap import Columns, FieldMap, supplied
from ..pipes.fields import FIELDS, FLAT_PLACE, MAPPABLE, READ_TOGETHER
from ..support.settings import as_list
from .contract import Section, SourceSettings

ROW_NUMBER, PROBLEM, REMARKS, LINK_BASE = map(supplied, ("row", "problem", "remarks", "link base"))
"""Columns for what a source says of a row. A `Record` has an attribute for each."""


def field_maps(source: SourceSettings, language: str) -> dict[Kind, FieldMap]:
    """`language` is the preferred one, and that of texts that name none if the source has none."""
    return {
        kind: _field_map(kind, section, source, language)
        for kind, section in source.sections().items()
    }


class _MappedColumns(NamedTuple):
    """See `FieldMap`."""

    fields: dict[str, Columns]
    translated: dict[str, dict[str, Columns]]
    any_language: dict[str, tuple[str, ...]]


def _columns(
    kind: Kind, section: Section, source: SourceSettings, preferred: str
) -> _MappedColumns:
    language, picks = source.language or preferred, source.dialect.names_languages
    plain = {name: as_list(c) for name, c in section.fields.items() if not isinstance(c, dict)}
    texts = {name: given for name, given in section.fields.items() if isinstance(given, dict)}
    supplied_texts = source.in_any_language(kind)
    found = _MappedColumns({}, {}, {})
    for name, columns in source.mapped(kind, plain).items():
        field = FIELDS[kind].get(name)
        if field and picks and name in plain and (field.by_language or field.translations):
            found.any_language[field.translations or name] = tuple(columns)
            found.translated[field.translations or name] = {}
        if field and (field.by_language or name in supplied_texts):
            texts[name] = {language: columns}
        else:
            found.fields[name] = Columns(
                tuple(columns),
                take_all=bool(field and field.several),
                language=language if picks and name in plain else "",
                or_any_language=True,
            )
    for name in dict.fromkeys([*texts, *supplied_texts]):
        given = {code: tuple(as_list(columns)) for code, columns in texts.get(name, {}).items()}
        with_languages = FIELDS[kind][name].translations or name
        found.translated[with_languages] = {
            code: Columns(columns, language=code if picks else "")
            for code, columns in given.items()
        }
        if own := tuple(supplied_texts.get(name, ())):
            found.any_language[with_languages] = own
        if with_languages != name:  # the field itself has the text in the preferred language
            codes = sorted(given, key=lambda code: (code != preferred, code != language))
            names = (*own, *(column for code in codes for column in given[code]))
            wanted = preferred if own else codes[0] if picks else ""
            found.fields[name] = Columns(names, language=wanted, or_any_language=True)
    return found


def _field_map(kind: Kind, section: Section, source: SourceSettings, preferred: str) -> FieldMap:
    on_pages, language = source.dialect.has_pages, source.language or preferred
    fields, translated, any_language = _columns(kind, section, source, preferred)
    is_events = kind == "events"
    defaults = _defaults(source, language) if is_events else {}
    flat = {own: name for own, name in FLAT_PLACE.items() if name in fields or name in defaults}
    return FieldMap(
        kind=kind,
        fields=fields,
        translated=translated,
        any_language=any_language,
        flat_place=flat if is_events and not source.places else {},
        extras=tuple(template_columns(source.events.additions)) if is_events else (),
        filtering=tuple(source.events.only) if is_events else (),
        defaults=defaults,
        rivals={
            name: tuple(other for other in group if other != name)
            for group in READ_TOGETHER
            for name in group
            if name in defaults and name != "online_url"
        },
        language=language,
        markup=section.description_format or ("wikitext" if on_pages else "text"),
        separator=section.separator,
    )


def _defaults(source: SourceSettings, language: str) -> dict[str, Value]:
    """Each as its field would have it from a row."""
    found: dict[str, Value] = {}
    for name, given in source.events.defaults.items():
        value = tuple(given) if isinstance(given, list) else given
        found[name] = {language: value} if FIELDS["events"][name].by_language else value
    return found


def check_mapping(key: str, source: SourceSettings) -> None:
    for kind, section in source.sections().items():
        _check_section(f"{key}.{kind}.fields", kind, section, source)
    events, fields = source.events, MAPPABLE["events"]
    for name in events.defaults:
        at = f"{key}.events.defaults.{name}"
        require(name in fields, at, f"unknown field. {suggest(name, fields)}")
        require(name != "id", at, "events cannot share an id.")
        _check_flat_place(at, name, source)
    usable = {*source.mapped("events", {}), *events.fields} & fields.keys()
    if not (source.places or usable.isdisjoint(FLAT_PLACE.values())):
        usable.add("place")
    for name in events.id_from or ():
        problem = f'"{name}" is not a mapped field. {suggest(name, sorted(usable))}'
        require(name in usable, f"{key}.events.id_from", problem)


def _check_flat_place(key: str, name: str, source: SourceSettings) -> None:
    if name != "place" and name in FLAT_PLACE.values():
        require(not source.places, key, "the places section already gives the address.")


def _check_section(key: str, kind: Kind, section: Section, source: SourceSettings) -> None:
    for name, columns in section.fields.items():
        at, field = f"{key}.{name}", MAPPABLE[kind].get(name)
        if field is None:
            raise ConfigError(f"{at}: unknown field. {suggest(name, MAPPABLE[kind])}")
        require(columns, at, "name a column.")
        has_languages = field.by_language or field.translations
        require(has_languages or not isinstance(columns, dict), at, "expected a column.")
        if kind == "events":
            _check_flat_place(at, name, source)
    mapped = {*source.mapped(kind, {}), *source.in_any_language(kind), *section.fields}
    if kind == "events":
        for name in ("title", "start"):
            given = name in mapped or name in source.events.defaults
            require(given, f"{key}.{name}", "this key is required.")
    else:
        require(mapped & {"name", "last_name"}, f"{key}.name", "this key is required.")
