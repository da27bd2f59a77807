"""Several rows with one id: the dates of one event, as a join gives them, or different events."""

from collections.abc import Iterator

from msgspec.structs import replace

from .. import causes
from ..config.fields import EventFields
from ..errors import Unreadable
from ..model import Note
from ..values import Value, as_text, filled, name_key, several
from .events import is_published
from .flags import read_flag
from .identity import derived_key
from .keys import canonical_dates
from .rules import Rules

_POOLED = ("categories", "organisers", "people", "pictures", "price", "url", "email", "phone")
_SINGLE = ("title", "place", "subtitle", "ages", "meeting_point", "ticket_url", "in_charge")


def events_in(
    key: str, rows: list[EventFields], rules: Rules
) -> Iterator[tuple[str, list[EventFields]]]:
    """Rows that differ in title or place are different events. The largest public one has `key`."""
    groups: dict[tuple[str, str], list[EventFields]] = {}
    for row in sorted(rows, key=lambda row: (canonical_dates(row.start, rules), as_text(row.row))):
        groups.setdefault((_same(row.title), _same(row.place)), []).append(row)
    drafts_too = "published" not in rules.layouts["events"].mapping
    sizes = {
        mark: sum(drafts_too or is_published(r, []) for r in group)
        for mark, group in groups.items()
    }
    largest = max(sizes, key=sizes.__getitem__)
    for mark, group in groups.items():
        yield key if mark == largest else f"{key}~{derived_key(*mark)[:8]}", group


def _takes_place(row: EventFields) -> bool:
    try:
        return not read_flag(row.cancelled, "cancelled")
    except Unreadable:
        return False


def _same(value: Value) -> str:
    return name_key(as_text(several(value)))


def merged(rows: list[EventFields], rules: Rules) -> tuple[EventFields, list[Note]]:
    """One row for everything but the dates."""
    rows = [row for row in rows if is_published(row, [])] or rows  # a draft's text stays private
    rows = list(filter(_takes_place, rows)) or rows
    if len(rows) == 1:
        return rows[0], []
    pooled = {
        field: tuple(dict.fromkeys(several(tuple(getattr(row, field) for row in rows))))
        for field in _POOLED
    }
    values = {field: [getattr(row, field) for row in rows] for field in _SINGLE}
    firsts = {field: next(filter(filled, column), None) for field, column in values.items()}
    texts = rules.layouts["events"].texts.values()
    values["description"] = [tuple(get(row.row) for get in texts) for row in rows]
    notes = [
        Note(causes.ROWS_DIFFER, f"Its rows differ in {field}; the earliest one's is used.")
        for field, column in values.items()
        if len(set(map(_same, column)) - {""}) > 1
    ]
    described = (row for row, text in zip(rows, values["description"], strict=True) if filled(text))
    problem = next((row._problem for row in rows if row._problem), None)
    return replace(next(described, rows[0]), **pooled, **firsts, _problem=problem), notes
