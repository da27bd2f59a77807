"""Places, people, organisations and pictures, from their rows or from a bare name."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..model import (
    NO_CONTACT,
    Entry,
    Kind,
    Note,
    Organisation,
    Person,
    Place,
    Reason,
    Record,
    Unreadable,
)
from ..model.values import Row, as_text, key_of, name_key, shortened
from .addresses import read_address
from .contacts import quotable, read_url
from .coordinates import named_point, read_coordinates
from .corrections.applying import Correction, corrected
from .corrections.names import NOUNS, given_record
from .fields import FIELDS, parse_fields, with_contact
from .identity import derived_key, entity_id, id_for_name, published_id, tidy_key
from .mentions import Mentions, as_attribute, decode_entry, keys_in, mentioned
from .online import is_only_online, without_online
from .rules import Reading, Rules
from .text import line, one


class Found(NamedTuple):
    """What a key gives."""

    entry: Entry | str | None
    own_notes: Sequence[Note] = ()
    """On the entry's own row. They are reported once, however many events name it."""
    notes_for_events: Sequence[Note] = ()
    online: str | None = None
    """If a place's name or address says that events there are online: the link, or else "".

    A hybrid event has an entry too.
    """


def read_entry(
    kind: Kind,
    key: str,
    rows: Sequence[Row],
    mentions: Mentions,
    rules: Rules,
    corrections: Sequence[Correction] = (),
) -> Found:
    """From the rows that the source has for the key, which may be none."""
    if kind == "pictures":
        return _picture(key, rows[0])
    notes: list[Note] = []
    online = None
    try:
        record = _record(kind, key, rows, rules, corrections, notes)
        if kind == "places":
            record, online = without_online(record, notes)
        entry = _entry(kind, record, mentions, rules, notes)
        if rows and not entry and online is None:
            raise Unreadable(Reason.ENTRY_UNNAMED())
    except Unreadable as error:
        return no_entry(kind, key, error.why)
    if rows:
        return Found(entry, own_notes=notes, online=online)
    return Found(entry, notes_for_events=notes, online=online)


def no_entry(kind: Kind, key: str, why: Note) -> Found:
    note = Reason.ENTRY_LEFT_OUT(what=NOUNS.get(kind, "picture"), key=quotable(key), why=why)
    return Found(None, notes_for_events=[note])


def _picture(name: str, row: Row) -> Found:
    url, problem = row
    try:
        if isinstance(problem, Note):
            raise Unreadable(problem)
        return Found(read_url(as_text(url)))
    except Unreadable as error:
        note = Reason.PICTURE_UNUSABLE(name=quotable(name), why=error.why)
        return Found(None, notes_for_events=[note])


def _record(
    kind: Kind,
    key: str,
    rows: Sequence[Row],
    rules: Rules,
    corrections: Sequence[Correction],
    notes: list[Note],
) -> Record:
    """Without a row, the key is a name, unless it is only a key into a table."""
    if len(set(rows)) > 1:
        raise Unreadable(Reason.ENTRY_AMBIGUOUS())
    record = given_record(kind, key, rows, rules)
    if corrections:
        (record,), on_correcting = corrected([record], corrections, rules)
        notes += on_correcting
    if record.problem:
        raise Unreadable(record.problem.in_row(record.row_number))
    notes += (note.in_row(record.row_number) for note in record.remarks)
    if rows or kind not in rules.maps or rules.dialect.has_pages:
        return record
    if kind == "places" and is_only_online(key):
        return Record({"name": key})
    if not (record["name"] or record["last_name"]):
        raise Unreadable(Reason.ENTRY_UNKNOWN(kind=kind))
    if not corrections:
        notes.append(Reason.ENTRY_BY_NAME(kind=kind, key=quotable(key)))
    return record


def _entry(
    kind: Kind, record: Record, mentions: Mentions, rules: Rules, notes: list[Note]
) -> Entry | None:
    fields = FIELDS[kind].values()
    reading = Reading(rules, rules.maps.get(kind, rules.maps["events"]), record.link_base, notes)
    values = with_contact(parse_fields(fields, record, reading), NO_CONTACT)
    for field in fields:
        if field.refers_to and field.name in record.fields:
            keys = keys_in(field, record[field.name], kind, rules)
            entries = mentioned(field, keys, mentions, reading).values()
            values[field.attribute] = as_attribute(field, map(decode_entry, entries))
        elif field.by_language and field.attribute in values:  # an entry is hashable
            values[field.attribute] = tuple(values[field.attribute].items())
    if kind == "places":
        return _place(record, values, rules, notes)
    return _party(kind, record, values, rules, notes)


def _place(record: Record, values: dict[str, Any], rules: Rules, notes: list[Note]) -> Place | None:
    located = read_address(record, notes, values.pop("name", ""), rules.own_country)
    if not (located.name or values.get("plurio_id")):
        return None
    key = tidy_key(key_of(one(record["id"], "id", notes))) or derived_key(
        name_key(located.name_for_id), name_key(located.address_for_id), values.get("plurio_id")
    )
    if point := read_coordinates(record, notes) or named_point(located.name):
        values["latitude"], values["longitude"] = point
    place_id = published_id(rules.place_id, rules.source, key)
    return Place(place_id, located.name, address=located.address, **values)


def _party(
    kind: Kind, record: Record, values: dict[str, Any], rules: Rules, notes: list[Note]
) -> Person | Organisation | None:
    first, last = values.pop("first_name", ""), values.pop("last_name", "")
    name = values.pop("name", "") or first
    if last:
        name = shortened(f"{first} {last}".strip())
    if not name:
        return None
    own_id = _own_id(kind, record, rules, notes)
    party_id = own_id or id_for_name(kind, name)
    if alias := rules.aliases[kind].get(party_id):
        party_id, values["aliased"] = alias.id, True
        if alias.name:
            name, first, last = line(alias.name, "name", notes), "", ""
    else:
        values["weak"] = not own_id
    if kind == "organisations":
        return Organisation(party_id, name, **values)
    return Person(party_id, name, first_name=first if last else "", last_name=last, **values)


def _own_id(kind: Kind, record: Record, rules: Rules, notes: list[Note]) -> str:
    authority = rules.authority
    if identifier := key_of(one(record["identifier"], "identifier", notes)):
        return entity_id(kind, "id", authority or rules.source, identifier)
    if not (key := key_of(one(record["id"], "id", notes))):
        return ""
    # Row 5 is not member 5, so keys have an authority of their own, unless they are the only ids.
    if not authority or "identifier" in record.fields:
        authority = f"{rules.source}/keys"
    return entity_id(kind, "id", authority, key)
