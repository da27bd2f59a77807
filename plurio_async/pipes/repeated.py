"""Several records with one id: the dates of one event, as from a join, or different events."""

from collections.abc import Iterator

from msgspec.structs import replace

from ..model import LeftOut, Note, Reason, Record
from ..model.values import as_text, filled, several
from .fields import FIELDS, Merge
from .flags import is_published
from .identity import derived_key
from .keys import canonical, comparable
from .rules import Rules
from .status import standing_of


def events_in(key: str, records: list[Record], rules: Rules) -> Iterator[tuple[str, list[Record]]]:
    """Another title means another event, as does another place at the same time.

    The largest public one has `key`.
    """

    def earliest_first(record: Record) -> tuple[str, str]:
        return canonical("start", record, rules), as_text(record.row)

    titled: dict[str, list[Record]] = {}
    for record in sorted(records, key=earliest_first):
        titled.setdefault(canonical("title", record, rules), []).append(record)
    groups: dict[tuple[str, ...], list[Record]] = {}
    for title, alike in titled.items():
        # A page's id is its own, so there it is one event in two rooms.
        apart = not rules.dialect.has_pages and _in_two_places_at_once(alike, rules)
        telling = _telling_namesakes_apart(alike, rules)
        for record in alike:
            place = comparable((record if apart else alike[0])["place"])
            own = (comparable(record[field]) for field in telling)
            groups.setdefault((title, place, *own), []).append(record)
    drafts_too = "published" not in rules.maps["events"].getters
    sizes = {
        mark: sum(1 for record in group if drafts_too or is_published(record, []))
        for mark, group in groups.items()
    }
    largest = max(sizes, key=sizes.__getitem__)
    for mark, group in groups.items():
        yield key if mark == largest else f"{key}~{derived_key(*mark)[:8]}", group


def _telling_namesakes_apart(records: list[Record], rules: Rules) -> list[str]:
    """Where we made the id, only a title and a day say that they are one event."""
    if rules.id_from or "id" in records[0].fields:
        return []
    records = list(filter(_takes_place, records))  # one that cancels another may say why
    return [
        field
        for field in ("description", "url")
        if len({comparable(record[field]) for record in records} - {""}) > 1
    ]


def _in_two_places_at_once(records: list[Record], rules: Rules) -> bool:
    places = [comparable(record["place"]) for record in records]
    if len(set(places) - {""}) < 2:
        return False
    seen: dict[object, str] = {}
    for record, place in zip(records, places, strict=True):
        when = [canonical(field, record, rules) for field in ("start", "start_time")]
        if place and seen.setdefault((*when, filled(record["recurrence"])), place) != place:
            return True
    return False


def _takes_place(record: Record) -> bool:
    try:
        return standing_of(record).takes_place
    except LeftOut:
        return False


def merged(records: list[Record], of_one_date: bool = False) -> tuple[Record, list[Note]]:
    """One record for everything but the dates, by each field's merge rule.

    In what each date keeps for itself, only the rows `of_one_date` are noted for differing.
    """
    records = [r for r in records if is_published(r, [])] or records  # a draft's text stays private
    records = list(filter(_takes_place, records)) or records
    if len(records) == 1:
        return records[0], []
    fields = dict(records[0].fields)
    notes = []
    for name in fields:
        values = [record[name] for record in records]
        field = FIELDS["events"][name]
        if field.merge is Merge.POOL:
            fields[name] = tuple(dict.fromkeys(several(tuple(values))))
        elif field.merge is Merge.FIRST:
            fields[name] = next(filter(comparable, values), values[0])
            noted = field.by_date == of_one_date and name not in ("title", "titles")
            if noted and len(set(map(comparable, values)) - {""}) > 1:
                notes.append(Reason.ROWS_DIFFER(field=name))
    # Text templates take their columns from the row that gives the description.
    described = next((r for r in records if comparable(r["description"])), records[0])
    problem = next((record.problem for record in records if record.problem), None)
    return replace(described, fields=fields, problem=problem), notes
