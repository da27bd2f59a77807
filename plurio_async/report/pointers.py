"""From a problem to the value that causes it: where the user has it, and how to correct it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple
from urllib.parse import quote

from ..model import Kind, LeftOut, Note, Record, causes
from ..model.reasons import each_of
from ..model.values import Value, excerpt, filled, several
from ..pipes.contacts import quotable
from ..pipes.corrections.applying import Corrections, corrected
from ..pipes.corrections.cells import Cells, Spot
from ..pipes.corrections.concerns import fields_concerned
from ..pipes.corrections.names import NOUNS, entry_label, given_record
from ..pipes.corrections.rows import CorrectionSheet
from ..pipes.fieldmap import is_supplied
from ..pipes.fields import FIELDS, FLAT_PLACE, MAPPABLE
from ..pipes.mentions import keys_in
from ..pipes.rules import Reading, Rules
from ..pipes.schedule import read_schedule
from ..store import lookups, raw_rows
from ..store.published import has_these_columns
from ..support.sqlite import Db
from .results import Finding

_QUOTING = ("value", "key", "country", "postcode", "name")
"""The arguments in which a note may quote the value."""
_OF_AN_ADDRESS = ("street", "postcode", "city")
_FOR_LACK_OF_A_PLACE = {causes.NO_PLACE, *causes.STAND_INS}


class Pointer(NamedTuple):
    id: str
    """As a correction names the event or the entry."""
    spot: Spot | None
    """None if no correction can help."""
    value: Value
    column: str
    rows: list[int]
    """In a spreadsheet: all that have the value."""
    link: str


class _Concerned(NamedTuple):
    kind: Kind
    id: str
    records: Sequence[Record]


class Pointers:
    def __init__(
        self, db: Db, sources: Mapping[str, Rules], sheet: CorrectionSheet, today: date
    ) -> None:
        self._of_source = {
            name: _SourcePointers(db, rules, sheet.of_source(name), today)
            for name, rules in sources.items()
            if has_these_columns(db, rules)
        }

    def to(self, finding: Finding) -> list[Pointer]:
        """The first is the likeliest. There are none for a note on a whole source or output."""
        source = self._of_source.get(finding.source or "")
        return source.to(finding.id, finding.note) if source and finding.id else []


class _SourcePointers:
    def __init__(self, db: Db, rules: Rules, corrections: Corrections, today: date) -> None:
        self._db, self._rules, self._corrections, self._today = db, rules, corrections, today
        self._cells = {kind: Cells.of(kind, rules) for kind in FIELDS}

    def to(self, key: str, note: Note) -> list[Pointer]:
        subject = self._subject(key)
        if not subject:
            return []
        fields = fields_concerned(note, subject.kind, self._cells[subject.kind].table)
        if fields and fields[0] not in MAPPABLE[subject.kind]:
            return self._to_its_place(subject, fields, note)
        return [self._pointer(subject, fields, note)]

    def _subject(self, key: str) -> _Concerned | None:
        if rows := raw_rows.of_event(self._db, self._rules.source, key):
            return _Concerned("events", key, list(map(self._rules.maps["events"].record, rows)))
        noun, _, own_key = key.partition(" ")
        kind = next((kind for kind in NOUNS if NOUNS[kind] == noun), None)
        return self._entry(kind, own_key) if kind in self._rules.maps and kind else None

    def _entry(self, kind: Kind, key: str) -> _Concerned:
        rows = lookups.published_rows(self._db, self._rules.source, kind, [key]).get(key, [])
        record = given_record(kind, key, rows, self._rules)
        return _Concerned(kind, entry_label(kind, key, self._rules), [record])

    def _to_its_place(self, event: _Concerned, fields: Sequence[str], note: Note) -> list[Pointer]:
        """One correction there serves all the events at that place."""
        records = event.records
        if own := [one for one in self._corrections.around(event.id) if one.key == event.id]:
            records, _ = corrected(records, own, self._rules)
        field = FIELDS["events"]["place"]
        given = (record["place"] for record in records if record["place"] is not None)
        keys = (key for value in given for key in keys_in(field, value, "events", self._rules).keys)
        places = [self._entry("places", key) for key in dict.fromkeys(keys)]
        if not places:
            return [self._pointer(event, (), note)]
        quoted = _quoted(note)
        place = next((one for one in places if _mentions(one.records[0], quoted)), places[0])
        pointers = [self._pointer(place, fields, note)]
        if note.cause in _FOR_LACK_OF_A_PLACE and not filled(place.records[0]["address"]):
            blank = (name for name in _OF_AN_ADDRESS if not filled(place.records[0][name]))
            pointers += (self._pointer(place, [name], note) for name in blank)
        if "places" not in self._rules.maps:  # the event's own row has the address
            pointers = [self._in_the_row_of(event, one) for one in pointers]
        return list({one.spot: one for one in pointers}.values())

    def _in_the_row_of(self, event: _Concerned, pointer: Pointer) -> Pointer:
        assert pointer.spot
        record, name = event.records[0], FLAT_PLACE.get(pointer.spot.field, "place")
        column = self._column("events", record, Spot(name), pointer.value)
        return pointer._replace(column=column, rows=_numbers([record]), link=_link(record))

    def _pointer(self, subject: _Concerned, fields: Sequence[str], note: Note) -> Pointer:
        records = subject.records
        if records[1:] and fields:
            records = [one for one in records if self._gives(one, note)] or records
        cells = self._cells[subject.kind]
        candidates = [
            _Candidate(record, spot, value)
            for field in fields
            if field in MAPPABLE[subject.kind]
            for record in records
            for spot in _spots(field, subject.kind, record)
            for value in _whole_and_each(cells.get(record, spot))
        ]
        if not candidates:
            return Pointer(subject.id, None, None, "", _numbers(records[:1]), _link(records[0]))
        quoted = _quoted(note)
        record, spot, value = max(
            candidates, key=lambda one: (quotable(one.value) in quoted, filled(one.value))
        )
        column = self._column(subject.kind, record, spot, value)
        alike = (one.record for one in candidates if (one.spot, one.value) == (spot, value))
        return Pointer(subject.id, spot, value, column, _numbers(alike), _link(record))

    def _gives(self, record: Record, note: Note) -> bool:
        """Whether the note is about what the source said of this row, or about its dates."""
        said = [*each_of(record.problem), *record.remarks]
        reading = Reading(self._rules, self._rules.maps["events"], "", said, self._today)
        try:
            read_schedule(record, reading)
        except LeftOut as omission:
            reading.notes.append(omission.note)
        sought = {(one.code, one.arguments) for one in note.unfolded()}
        return any((one.code, one.arguments) in sought for one in reading.notes)

    def _column(self, kind: Kind, record: Record, spot: Spot, value: Value) -> str:
        table = self._cells[kind].table
        field = FIELDS[kind][spot.field]
        name = field.translations if spot.language and field.translations else field.name
        columns = [one for one in table.columns_of(name, spot.language) if not is_supplied(one)]
        if not record.row:
            return ""
        holding = (one for one in columns if value in several(record.row[table.position(one)]))
        return next(holding, columns[0] if columns else "")


class _Candidate(NamedTuple):
    record: Record
    spot: Spot
    value: Value


def _spots(field: str, kind: Kind, record: Record) -> list[Spot]:
    texts = record[FIELDS[kind][field].translations or field]
    languages = list(texts) if isinstance(texts, dict) and len(texts) > 1 else [""]
    return [Spot(field, code) for code in languages]


def _whole_and_each(value: Value) -> Iterator[Value]:
    values = several(value)
    yield values if values[1:] else values[0] if values else None
    yield from values if values[1:] else ()


def _quoted(note: Note) -> set[str]:
    arguments = (pair for one in note.unfolded() for pair in one.arguments)
    return {
        value for name, value in arguments if name in _QUOTING and isinstance(value, str) and value
    }


def _mentions(record: Record, quoted: set[str]) -> bool:
    return any(text in excerpt(value) for value in record.fields.values() for text in quoted)


def _numbers(records: Iterable[Record]) -> list[int]:
    return sorted({record.row_number for record in records if record.row_number})


def _link(record: Record) -> str:
    if not (record.link_base and record.page):
        return ""
    return record.link_base + quote(record.page.replace(" ", "_"), safe="/:")
