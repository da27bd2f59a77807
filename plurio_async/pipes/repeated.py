"""Several records with one id: the dates of one event, as from a join, or different events."""

from collections.abc import Iterator

from msgspec.structs import replace

from ..model import Note, Reason, Record, Unreadable
from ..model.values import as_text, several
from .fields import FIELDS, Merge
from .flags import is_published, read_flag
from .identity import derived_key
from .keys import canonical_dates, comparable
from .rules import Rules


def events_in(key: str, records: list[Record], rules: Rules) -> Iterator[tuple[str, list[Record]]]:
    """Another title or place means another event. The largest public one has `key`."""

    def earliest_first(record: Record) -> tuple[str, str]:
        return canonical_dates(record["start"], rules), as_text(record.row)

    groups: dict[tuple[str, str], list[Record]] = {}
    for record in sorted(records, key=earliest_first):
        mark = comparable(record["title"]), comparable(record["place"])
        groups.setdefault(mark, []).append(record)
    drafts_too = "published" not in rules.maps["events"].fields
    sizes = {
        mark: sum(1 for record in group if drafts_too or is_published(record, []))
        for mark, group in groups.items()
    }
    largest = max(sizes, key=sizes.__getitem__)
    for mark, group in groups.items():
        yield key if mark == largest else f"{key}~{derived_key(*mark)[:8]}", group


def _takes_place(record: Record) -> bool:
    try:
        return not read_flag(record["cancelled"], "cancelled")
    except Unreadable:
        return False


def merged(records: list[Record]) -> tuple[Record, list[Note]]:
    """One record for everything but the dates, by each field's merge rule."""
    records = [r for r in records if is_published(r, [])] or records  # a draft's text stays private
    records = list(filter(_takes_place, records)) or records
    if len(records) == 1:
        return records[0], []
    fields = dict(records[0].fields)
    notes = []
    for name in fields:
        values = [record[name] for record in records]
        rule = FIELDS["events"][name].merge
        if rule is Merge.POOL:
            fields[name] = tuple(dict.fromkeys(several(tuple(values))))
        elif rule is Merge.FIRST:
            fields[name] = next(filter(comparable, values), values[0])
            if len(set(map(comparable, values)) - {""}) > 1:
                notes.append(Reason.ROWS_DIFFER(field=name))
    # Text templates take their columns from the row that gives the description.
    described = next((r for r in records if comparable(r["description"])), records[0])
    problem = next((record.problem for record in records if record.problem), None)
    return replace(described, fields=fields, problem=problem), notes
