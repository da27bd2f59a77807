"""Which fields a further query may map, and the columns that it adds to the events."""

from collections.abc import Mapping

from ...errors import require, suggest
from ...pipes.fields import FIELDS, MAPPABLE
from ..contract import Mapped
from .settings import Detail, SqlEvents

LANGUAGE, PRICE_LABEL = "language", "price_label"
WEEKDAY, OPENS, CLOSES = "weekday", "opens", "closes"
_HELPERS = (LANGUAGE, PRICE_LABEL, WEEKDAY, OPENS, CLOSES)
"""These are no fields of an event. Each is read together with others of its row."""
TRANSLATED = [n for n, one in MAPPABLE["events"].items() if one.by_language or one.translations]


def gives_dates(detail: Detail) -> bool:
    return "start" in detail.fields


def fields_given(detail: Detail) -> list[str]:
    own = [name for name in detail.fields if name not in _HELPERS]
    return [*own, "hours"] if WEEKDAY in detail.fields else own


def column_of(detail_name: str, field: str) -> str:
    return f"{detail_name}.{field}"


def added_columns(details: Mapping[str, Detail], translated: bool) -> Mapped:
    """Either those whose texts name their language, or the others."""
    found: Mapped = {}
    for name, detail in details.items():
        for field in fields_given(detail):
            if translated == (LANGUAGE in detail.fields and field in TRANSLATED):
                found.setdefault(field, []).append(column_of(name, field))
    return found


def check_details(key: str, events: SqlEvents) -> None:
    require(
        "id" in events.fields or not events.details,
        f"{key}.fields.id",
        "this key is required, since `details` refer to it.",
    )
    for name, detail in events.details.items():
        _check_fields(f"{key}.details.{name}.fields", detail)
    for field in added_columns(events.details, translated=False):
        has_languages = isinstance(events.fields.get(field), dict)
        problem = "`details` give it too, so map their `language`."
        require(not has_languages, f"{key}.fields.{field}", problem)


def _check_fields(key: str, detail: Detail) -> None:
    fields, known = detail.fields, [*MAPPABLE["events"].keys() - {"id"}, *_HELPERS]
    require(fields, key, "map at least one field.")
    for name, columns in fields.items():
        require(name != "id", f"{key}.id", "name the column of the event's id as `key`.")
        require(name in known, f"{key}.{name}", f"unknown field. {suggest(name, sorted(known))}")
        require(columns, f"{key}.{name}", "name a column.")
    needs = {PRICE_LABEL: "price", OPENS: WEEKDAY, CLOSES: OPENS, "end": "start"}
    for name, needed in needs.items():
        require(name not in fields or needed in fields, f"{key}.{name}", f"it needs `{needed}`.")
    require(WEEKDAY not in fields or "hours" not in fields, f"{key}.hours", "map `opens` instead.")
    if LANGUAGE in fields:
        # Any other would come once for each language, and not say in which.
        others = [name for name in fields if name not in (LANGUAGE, *TRANSLATED)]
        problem = f"beside `language`, map only {', '.join(TRANSLATED)}."
        require(not others, f"{key}.{''.join(others[:1])}", problem)


def takes_several(field: str) -> bool:
    return field not in _HELPERS and FIELDS["events"][field].several
