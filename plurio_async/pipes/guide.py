"""Places, people and organisations, from their rows or from a bare name."""

from typing import Any

from .. import causes
from ..config.fields import EntryFields, Fields
from ..errors import Unreadable
from ..model import Kind, Note, Organisation, Person, Place
from ..values import as_text, key_of, name_key, quote, shortened
from .addresses import read_address
from .contacts import read_contact
from .identity import derived_key, entity_id, id_for_name, published_id, tidy_key
from .rules import Rules
from .text import description, line, one


def read_descriptions(row: Fields, kind: Kind, rules: Rules, notes: list[Note]) -> dict[str, str]:
    layout = rules.layouts[kind]
    form = layout.section.description_format or ("wikitext" if rules.settings.is_wiki else "text")
    found, link_base = {}, as_text(row._link_base)
    for language, get in layout.texts.items():
        value = get(row.row)
        if value is not None and (text := description(value, form, link_base, notes)):
            found[language] = text
    return found


def _details(
    row: EntryFields, kind: Kind, pictures: tuple[str, ...], rules: Rules, notes: list[Note]
) -> dict[str, Any]:
    details: dict[str, Any] = {
        "contact": read_contact(row, rules.country, notes),
        "pictures": pictures,
    }
    if row.row and rules.layouts[kind].texts:
        details["descriptions"] = tuple(read_descriptions(row, kind, rules, notes).items())
    if row.plurio_id is not None:
        try:
            details["plurio_id"] = _portal_id(key_of(one(row.plurio_id, "plurio id", notes)))
        except Unreadable as error:
            reason = f"The plurio id {quote(row.plurio_id)} {error}, so it is left out."
            notes.append(Note(causes.BAD_ADDRESS, reason))
    return details


def _portal_id(text: str) -> int | None:
    if text and not (text.isascii() and text.isdigit() and len(text) < 18):
        raise Unreadable("is not a number")
    return int(text or 0) or None


def build_place(
    row: EntryFields, pictures: tuple[str, ...], rules: Rules, notes: list[Note]
) -> Place | None:
    named_in_address, address = read_address(row, notes)
    name = line(row.name, "name", notes) or named_in_address
    name = name or shortened(address.street_line() or address.city)
    details = _details(row, "places", pictures, rules, notes)
    if not (name or details.get("plurio_id")):
        return None
    key = tidy_key(key_of(one(row.id, "id", notes)))
    key = key or derived_key(name_key(name), name_key(str(address)), details.get("plurio_id"))
    place_id = published_id(rules.settings.place_id, rules.source, key)
    return Place(place_id, name, address=address, **details)


def build_party(
    kind: Kind,
    row: EntryFields,
    place: Place | None,
    pictures: tuple[str, ...],
    aliases: dict[str, tuple[str, str]],
    rules: Rules,
    notes: list[Note],
) -> Person | Organisation | None:
    first, last = line(row.first_name, "first name", notes), line(row.last_name, "name", notes)
    name = shortened(f"{first} {last}".strip()) if last else line(row.name, "name", notes) or first
    if not name:
        return None
    own_id = _own_id(kind, row, rules, notes)
    party_id = own_id or id_for_name(kind, name)
    details = _details(row, kind, pictures, rules, notes)
    if party_id in aliases:
        party_id, new_name = aliases[party_id]
        details["aliased"] = True
        if new_name:
            name, first, last = line(new_name, "name", notes), "", ""
    else:
        details["weak"] = not own_id
    if kind == "organisations":
        return Organisation(party_id, name, place=place, **details)
    return Person(party_id, name, first_name=first if last else "", last_name=last, **details)


def _own_id(kind: Kind, row: EntryFields, rules: Rules, notes: list[Note]) -> str:
    authority = rules.settings.authority
    if identifier := key_of(one(row.identifier, "identifier", notes)):
        return entity_id(kind, "id", authority or rules.source, identifier)
    if not (key := key_of(one(row.id, "id", notes))):
        return ""
    # Row 5 is not member 5, so keys have an authority of their own, unless they are the only ids.
    if not authority or "identifier" in rules.layouts[kind].mapping:
        authority = f"{rules.source}/keys"
    return entity_id(kind, "id", authority, key)
