"""One source's corrections, and applying them to its records."""

from collections.abc import Iterator, Sequence
from functools import reduce

from msgspec import Struct
from msgspec.structs import replace

from ...model import Kind, Note, Reason, Record
from ...model.labelled import Labelled
from ...model.reasons import both, each_of
from ...model.values import Value, as_text, filled, several
from ...support.packing import digest, pack
from ..contacts import quotable
from ..flags import means_no
from ..keys import comparable
from ..rules import Rules
from .cells import Cells, Spot
from .concerns import DATE_FIELDS, fields_concerned
from .was import still_holds, unmarked


class Correction(Struct, frozen=True):
    kind: Kind
    key: str
    """An event's own, or one of `entry_names`."""
    spot: Spot
    value: Value
    was: Value
    """Both as typed."""

    @property
    def hides(self) -> bool:
        return self.spot.field == "published" and means_no(self.value, "published")


class Corrections(Struct, frozen=True):
    by_key: dict[tuple[Kind, str], list[Correction]] = {}
    """Events that share an id may still be told apart, so they stand under their `stem`."""

    def __bool__(self) -> bool:
        return bool(self.by_key)

    def add(self, correction: Correction) -> None:
        key = stem(correction.key) if correction.kind == "events" else correction.key
        self.by_key.setdefault((correction.kind, key), []).append(correction)

    def of_kind(self, kind: Kind) -> Iterator[Correction]:
        return (one for (own, _), listed in self.by_key.items() if own == kind for one in listed)

    def around(self, key: str) -> list[Correction]:
        """Of the event, and of those that share its id."""
        return self.by_key.get(("events", stem(key)), [])

    def of_entry(self, kind: Kind, names: Sequence[str]) -> list[Correction]:
        """The first name is the most exact, so its corrections come last, and win."""
        return [one for name in reversed(names) for one in self.by_key.get((kind, name), ())]


def stem(key: str) -> str:
    return key.partition("~")[0]


def digest_of(corrections: Sequence[Correction]) -> int:
    return digest(pack([(one.key, str(one.spot), one.value, one.was) for one in corrections]))


def corrected(
    records: Sequence[Record], corrections: Sequence[Correction], rules: Rules
) -> tuple[list[Record], list[Note]]:
    """The rows of one event or entry, and a note on each correction."""
    cells = Cells.of(corrections[0].kind, rules)
    results, notes = list(records), []
    for one in corrections:
        given = [cells.get(record, one.spot) for record in records]
        meant = _rows_meant(one, given, rules)
        for position in meant:
            value = _replaced(cells.get(results[position], one.spot), one, rules)
            results[position] = _cured(cells.put(results[position], one.spot, value), one, cells)
        if meant:
            was = quotable(several(given[meant[0]]))
            notes.append(Reason.CORRECTED(name=str(one.spot), was=was, value=quotable(one.value)))
        elif not filled(one.was):
            notes.append(Reason.WHICH_ROW(name=str(one.spot)))
        else:
            was, now = quotable(one.was), quotable(tuple(dict.fromkeys(several(tuple(given)))))
            notes.append(Reason.CORRECTION_LAPSED(name=str(one.spot), was=was, value=now))
    return results, notes


def _rows_meant(correction: Correction, given: Sequence[Value], rules: Rules) -> list[int]:
    """`given` has each row's value."""
    rows = range(len(given))
    if filled(correction.was):
        was = unmarked(correction.was)
        return [
            n
            for n in rows
            if any(still_holds(was, one, rules) for one in (given[n], *several(given[n])))
        ]
    # One date for rows that differ would make one date of many, so it can only fill a gap.
    if correction.spot.field in DATE_FIELDS and len(set(map(comparable, given))) > 1:
        return [n for n in rows if not filled(given[n])]
    return list(rows)


def _replaced(given: Value, correction: Correction, rules: Rules) -> Value:
    """Where `was` names one of several values, the others stay."""
    value, values = unmarked(correction.value), several(given)
    if not (values[1:] and filled(correction.was)) or still_holds(correction.was, given, rules):
        return value
    return tuple(
        _in_place_of(one, value) if still_holds(correction.was, one, rules) else one
        for one in values
    )


def _in_place_of(old: Value, new: Value) -> Value:
    """A bare amount keeps the label of the one that it replaces."""
    is_bare = filled(new) and not any(map(str.isalpha, as_text(new)))
    return Labelled(old.label, new) if isinstance(old, Labelled) and is_bare else new


def _cured(record: Record, correction: Correction, cells: Cells) -> Record:
    """Without what the source said of the value that is gone. A hidden event has no problems."""
    field, hides = correction.spot.field, correction.hides

    def stays(note: Note) -> bool:
        return not hides and field not in fields_concerned(note, correction.kind, cells.table)

    none: Note | None = None
    problem = reduce(both, filter(stays, each_of(record.problem)), none)
    return replace(record, problem=problem, remarks=tuple(filter(stays, record.remarks)))
