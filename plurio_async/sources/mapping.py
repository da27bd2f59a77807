"""From a source's settings to its field maps, by the table of fields."""

from ..errors import ConfigError, require, suggest
from ..model import Kind
from ..pipes.additions import template_columns
from ..pipes.fieldmap import Columns, FieldMap, supplied
from ..pipes.fields import FIELDS, FLAT_PLACE
from ..support.settings import as_list
from .contract import Section, SourceSettings

ROW_NUMBER, PROBLEM, REMARKS, LINK_BASE = map(supplied, ("row", "problem", "remarks", "link base"))
"""Columns for what a source says of a row. A `Record` has an attribute for each."""


def field_maps(source: SourceSettings, language: str) -> dict[Kind, FieldMap]:
    """`language` is that of texts that name none, unless the source has its own."""
    return {
        kind: _field_map(kind, section, source, source.language or language)
        for kind, section in source.sections().items()
    }


def _field_map(kind: Kind, section: Section, source: SourceSettings, language: str) -> FieldMap:
    on_pages = source.dialect.has_pages
    plain = {name: as_list(c) for name, c in section.fields.items() if not isinstance(c, dict)}
    texts = {name: given for name, given in section.fields.items() if isinstance(given, dict)}
    fields = {}
    for name, columns in source.mapped(kind, plain).items():
        field = FIELDS[kind].get(name)
        if field and field.by_language:
            texts[name] = {language: columns}
        elif field and field.wording and on_pages and name in plain:
            fields[name] = Columns(tuple(columns), language=language, or_any_language=True)
        else:
            fields[name] = Columns(tuple(columns), take_all=bool(field and field.several))
    translated = {
        name: {
            code: Columns(tuple(as_list(columns)), language=code if on_pages else "")
            for code, columns in by_language.items()
        }
        for name, by_language in texts.items()
    }
    is_events = kind == "events"
    flat = {own: name for own, name in FLAT_PLACE.items() if name in fields}
    return FieldMap(
        kind=kind,
        fields=fields,
        translated=translated,
        flat_place=flat if is_events and not source.places else {},
        extras=tuple(template_columns(source.events.additions)) if is_events else (),
        markup=section.description_format or ("wikitext" if on_pages else "text"),
        separator=section.separator,
    )


def check_mapping(key: str, source: SourceSettings) -> None:
    for kind, section in source.sections().items():
        _check_section(f"{key}.{kind}.fields", kind, section, source)
    # With no mapping of the user's own, any field will do.
    known = {*source.mapped("events", {}), *source.events.fields} & FIELDS["events"].keys()
    for name in source.events.id_from or ():
        usable = sorted(known) if source.events.fields else FIELDS["events"]
        problem = f'"{name}" is not a mapped field. {suggest(name, usable)}'
        require(name in usable, f"{key}.events.id_from", problem)


def _check_section(key: str, kind: Kind, section: Section, source: SourceSettings) -> None:
    for name, columns in section.fields.items():
        at, field = f"{key}.{name}", FIELDS[kind].get(name)
        if field is None:
            raise ConfigError(f"{at}: unknown field. {suggest(name, FIELDS[kind])}")
        require(columns, at, "name a column.")
        require(field.by_language or not isinstance(columns, dict), at, "expected a column.")
        if kind == "events" and name != "place" and name in FLAT_PLACE.values():
            require(not source.places, at, "the places section already gives the address.")
    mapped = {*source.mapped(kind, {}), *section.fields}
    if kind == "events":
        for name in ("title", "start"):
            require(name in mapped, f"{key}.{name}", "this key is required.")
    else:
        require(mapped & {"name", "last_name"}, f"{key}.name", "this key is required.")
