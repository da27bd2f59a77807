"""A record's raw values, one at a time, by the names that corrections use."""

from typing import NamedTuple

from msgspec.structs import replace

from ...model import Kind, Record
from ...model.values import Value, filled
from ..fieldmap import FieldMap
from ..fields import FIELDS, FLAT_PLACE
from ..rules import Rules

_PART_OF_A_PLACE = {name: part for part, name in FLAT_PLACE.items()}


class Spot(NamedTuple):
    """Where in a record a value is."""

    field: str
    language: str = ""
    """Empty for the field's usual one."""

    def __str__(self) -> str:
        return f"{self.field}.{self.language}" if self.language else self.field


def fields_changed(spot: Spot) -> list[str]:
    """Those of an event's record that `Cells.put` may fill."""
    if spot.field in _PART_OF_A_PLACE:
        return ["place"]
    return [spot.field, FIELDS["events"][spot.field].translations]


class Cells:
    """For one kind of record of one source."""

    def __init__(self, kind: Kind, table: FieldMap, has_places: bool) -> None:
        self._fields, self.table = FIELDS[kind], table
        self._own_place = kind == "events" and not has_places

    @classmethod
    def of(cls, kind: Kind, rules: Rules) -> "Cells":
        blank = replace(rules.maps["events"], fields={}, translated={}, flat_place={})
        return cls(kind, rules.maps.get(kind, blank), "places" in rules.maps)

    def get(self, record: Record, spot: Spot) -> Value:
        field = self._fields[spot.field]
        if self._own_place and spot.field in _PART_OF_A_PLACE:
            return self._place(record).get(_PART_OF_A_PLACE[spot.field])
        if field.by_language or (field.translations and spot.language):
            texts = self._texts(record, spot)
            return texts.get(spot.language or self._usual_language(texts))
        return record[spot.field]

    def put(self, record: Record, spot: Spot, value: Value) -> Record:
        """A copy with that value."""
        field = self._fields[spot.field]
        changes: dict[str, Value] = {spot.field: value}
        if self._own_place and spot.field in _PART_OF_A_PLACE:
            parts = self._place(record) | {_PART_OF_A_PLACE[spot.field]: value}
            changes = {"place": {part: parts[part] for part in FLAT_PLACE if part in parts}}
        elif field.by_language:
            texts = self._texts(record, spot)
            changes = {spot.field: texts | {spot.language or self._usual_language(texts): value}}
        elif field.translations and (spot.language or record[field.translations]):
            texts = self._texts(record, spot)
            shown_in = self._language_shown(record, spot, texts)
            changes = {field.translations: texts | {spot.language or shown_in: value}}
            if spot.language in ("", shown_in) or not filled(record[spot.field]):
                changes[spot.field] = value
        return replace(record, fields=record.fields | changes)

    def _place(self, record: Record) -> dict[str, Value]:
        """With no table of places, the field `place` has all that the row says of it."""
        given = record["place"]
        if isinstance(given, dict):
            return given
        if self.table.flat_place and isinstance(given, tuple):
            return dict(zip(self.table.flat_place, given, strict=True))
        return {"name": given}

    def _texts(self, record: Record, spot: Spot) -> dict[str, Value]:
        field = self._fields[spot.field]
        texts = record[field.translations or spot.field]
        if isinstance(texts, dict):
            return texts
        return {self.table.language: record[spot.field]} if field.translations else {}

    def _usual_language(self, texts: dict[str, Value]) -> str:
        has_others_only = texts and self.table.language not in texts
        return next(iter(texts)) if has_others_only else self.table.language

    def _language_shown(self, record: Record, spot: Spot, texts: dict[str, Value]) -> str:
        """That of the text which the field itself has, beside its translations."""
        usual = self._usual_language(texts)
        same = (code for code in (usual, *texts) if texts.get(code) == record[spot.field])
        return next(same, usual)
