"""From the rows of the editor's sheet to each source's corrections."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, time
from typing import NamedTuple

from ...model import Kind, Note, Reason, Unreadable
from ...model.values import Value, as_text, excerpt, key_of, name_key
from ..fields import FLAT_PLACE, MAPPABLE
from ..identity import published_id, tidy_key
from ..languages import language_code
from ..rules import Rules
from .applying import Correction, Corrections
from .cells import Spot
from .names import NOUNS

_ENTRY = re.compile(rf"({'|'.join(NOUNS.values())})[\s:]+(.+)", re.I | re.S)
_IN_A_LANGUAGE = re.compile(r"([a-z]+)[._\s(]+([a-z]{2,3}(?:-[a-z0-9]{2,8})*)\)?", re.I)
_KINDS = {noun: kind for kind, noun in NOUNS.items()}


class SheetRow(NamedTuple):
    source: Value
    id: Value
    field: Value
    value: Value
    was: Value
    number: int


class UsedRow(NamedTuple):
    row: SheetRow
    source: str
    readings: list[Correction]
    """Its id may be a published one, or else just start like one."""


class RefusedRow(NamedTuple):
    row: SheetRow
    source: str | None
    why: Note


@dataclass
class CorrectionSheet:
    rows: Sequence[SheetRow] = ()
    used: list[UsedRow] = field(default_factory=list)
    refused: list[RefusedRow] = field(default_factory=list)

    def hidden(self) -> set[tuple[str, str]]:
        """The source and the key of each event that it hides."""
        return {
            (used.source, used.readings[-1].key) for used in self.used if used.readings[-1].hides
        }

    def of_source(self, source: str) -> Corrections:
        corrections = Corrections({})
        for used in self.used:
            for one in used.readings if used.source == source else ():
                corrections.add(one)
        return corrections


def read_sheet(rows: Sequence[SheetRow], sources: Mapping[str, Rules]) -> CorrectionSheet:
    """Of two rows for one value, the later holds."""
    sheet = CorrectionSheet(rows)
    by_name = {name_key(name): rules for name, rules in sources.items()}
    latest: dict[object, UsedRow] = {}
    for row in rows:
        given = key_of(row.source)
        rules = sources.get(given) or by_name.get(name_key(given))
        try:
            if not rules:
                raise Unreadable(Reason.NO_SUCH_SOURCE(name=excerpt(given)))
            used = UsedRow(row, rules.source, _readings(row, rules))
        except Unreadable as error:
            sheet.refused.append(RefusedRow(row, rules.source if rules else None, error.why))
            continue
        meant = used.readings[-1]
        target = used.source, meant.kind, meant.key, meant.spot, name_key(as_text(meant.was))
        if (earlier := latest.pop(target, None)) and earlier.row.value != row.value:
            why = Reason.OVERRULED(line=row.number)
            sheet.refused.append(RefusedRow(earlier.row, used.source, why))
        latest[target] = used
    sheet.used = list(latest.values())
    return sheet


def _readings(row: SheetRow, rules: Rules) -> list[Correction]:
    name = " ".join(as_text(row.field).split())
    given = key_of(row.id)
    kind, keys = _subject(given, name, rules)
    spot = _spot(name, kind, rules)
    if not spot:
        raise Unreadable(Reason.NO_SUCH_FIELD(name=excerpt(name)))
    return [Correction(kind, key, spot, _as_meant(row.value), row.was) for key in keys]


def _subject(given: str, name: str, rules: Rules) -> tuple[Kind, list[str]]:
    if entry := _ENTRY.fullmatch(given):
        kind = _KINDS[entry[1].lower()]
        if _spot(name, kind, rules):
            return kind, [name_key(entry[2])]
    place_prefix = published_id(rules.place_id, rules.source, "")
    is_an_address = name.lower() in FLAT_PLACE and not _spot(name, "events", rules)
    if is_an_address or (place_prefix and given.startswith(place_prefix)):
        return "places", [name_key(key) for key in _with_and_without(place_prefix, given)]
    event_prefix = published_id(rules.event_id, rules.source, "")
    return "events", list(map(tidy_key, _with_and_without(event_prefix, given)))


def _with_and_without(prefix: str, given: str) -> list[str]:
    return list(dict.fromkeys([given, given.removeprefix(prefix)]))


def _spot(name: str, kind: Kind, rules: Rules) -> Spot | None:
    """By the name of a field, perhaps with a language, or by the user's own column."""
    fields = {key: one for key, one in MAPPABLE[kind].items() if key not in ("id", "identifier")}
    if kind == "events" and "places" in rules.maps:
        fields = {
            k: one for k, one in fields.items() if k == "place" or k not in FLAT_PLACE.values()
        }
    plain = name.lower().replace(" ", "_")
    if kind == "places":
        plain = plain.removeprefix("place_")
    if plain in fields:
        return Spot(plain)
    if (found := _IN_A_LANGUAGE.fullmatch(name)) and (one := fields.get(found[1].lower())):
        base, dash, region = found[2].partition("-")
        if (one.by_language or one.translations) and language_code(base):
            return Spot(one.name, base.lower() + dash + region)
    table = rules.maps.get(kind)
    mapped = table.fields_of(name) if table else []
    is_of_one_field = len(mapped) == 1 and mapped[0] in fields
    if table and is_of_one_field and len(table.columns_of(mapped[0])) == 1:
        return Spot(mapped[0])
    return None


def _as_meant(cell: Value) -> Value:
    """A spreadsheet has no other way to give a day than as its midnight."""
    return cell.date() if isinstance(cell, datetime) and cell.time() == time.min else cell
