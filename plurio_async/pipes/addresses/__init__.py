"""Postal addresses: in parts where every word and number has a role, and otherwise as typed."""

import re
from typing import NamedTuple

from msgspec.structs import replace

from ...model import NO_ADDRESS, Address, Note, Reason, Record
from ...model.values import excerpt, fold, shortened
from .columns import AddressColumns, GivenAddress
from .countries import POSTCODE_LAST, fits, named_country, read_country, with_leading_zero
from .parts import AddressParts
from .whole import name_and_room

_NUMBER_FIRST = ("LU", "FR")
"""Addresses there are shown with the number first, however they were typed."""
_UP_TO_A_COMMA = re.compile(r"[\d\W]*[^,]*")


class Located(NamedTuple):
    name: str
    """The place's own, or else the one that its address starts with, or else its street."""
    address: Address
    name_for_id: str
    address_for_id: str
    """Published ids derive from these two, so neither settings nor remarks may affect them."""


def read_address(
    record: Record, notes: list[Note], name: str = "", own_country: str | None = None
) -> Located:
    """`name` is the place's own. `own_country` is that of an address that names none."""
    given = GivenAddress.of(AddressColumns.of(record, notes), notes)
    parts = given.parts
    country = _country(parts, given.columns.country, notes)
    plain = Address(parts.street, parts.number, parts.postcode, parts.city, country)
    address = _completed(plain, given, own_country)
    shown = name or (name_and_room(parts.name)[0] if parts.street else parts.name)
    if parts.says_more or given.names_more_than(shown) or _would_show_wrongly(address, parts):
        address = replace(address, typed=given.as_typed(shown, address))
    if parts.unsplit and not parts.street:
        notes.append(Reason.ADDRESS_AS_TYPED(value=excerpt(address.typed)))
    for_id = _address_for_id(plain, given, name)
    if name:
        return Located(name, address, name, for_id)
    shown = shown or shortened(_street_or_town(address, parts))
    return Located(shown, address, _name_for_id(plain, given), for_id)


def _country(parts: AddressParts, column: str, notes: list[Note]) -> str:
    """The postcode's prefix is believed first, then the column."""
    code = read_country(column)
    if column and not code:
        notes.append(Reason.COUNTRY_UNKNOWN(country=excerpt(column)))
    named = code or parts.country
    if parts.prefix and named and parts.prefix != named:
        notes.append(Reason.COUNTRY_DISAGREES(code=parts.prefix, country=excerpt(column or named)))
    parts.says_more |= bool(column and not code) or parts.country not in ("", named)
    return parts.prefix or named


def _completed(address: Address, given: GivenAddress, own_country: str | None) -> Address:
    """With the source's country, unless the postcode is not from there, and with a lost zero."""
    country, postcode, columns = address.country, address.postcode, given.columns
    assumed = not (country or columns.country)
    if assumed and own_country and (address != NO_ADDRESS or given.parts.unsplit):
        country = named_country(address.city) or own_country
    is_spelt_out = f" {postcode} " in f" {columns.street} {columns.address} "  # text loses no zero
    may_be_a_number = columns.postcode.isdecimal() and not is_spelt_out
    if country and (may_be_a_number or (columns.postcode and not assumed)):
        postcode = with_leading_zero(postcode, country)
    if assumed and country and not fits(postcode, country):
        return address
    if (country, postcode) == (address.country, address.postcode):
        return address
    return replace(address, country=country, postcode=postcode)


def _would_show_wrongly(address: Address, parts: AddressParts) -> bool:
    """Whether the parts would be put in an order that is not used there."""
    if address.country in POSTCODE_LAST or parts.english:
        return bool(address.number or address.postcode)
    if not (parts.number_last and address.number) or address.country in _NUMBER_FIRST:
        return False
    return not address.street_line().startswith(address.street)


def _street_or_town(address: Address, parts: AddressParts) -> str:
    if address.street and address.typed and _would_show_wrongly(address, parts):
        pair = (address.street, address.number)
        return " ".join(pair if parts.number_last else reversed(pair)).strip()
    start = _UP_TO_A_COMMA.match(address.typed)
    return address.street_line() or (start[0] if start and parts.unsplit else address.city)


def _name_for_id(plain: Address, given: GivenAddress) -> str:
    """A name that comes from the address counts with commas for its dashes and bars."""
    name = given.line.text if given.line.unsplit else given.parts.name
    if not name:
        return shortened(plain.street_line() or plain.city)
    return ", ".join(filter(None, (part.strip() for part in re.split(",| [-–|] ", name))))


def _address_for_id(plain: Address, given: GivenAddress, name: str) -> str:
    """The parts, and whatever else tells this place from another with the same."""
    parts = given.parts
    if parts.city_in_full:
        plain = replace(plain, city=parts.city_in_full)
    others = list(parts.extras)
    if not parts.street:
        others.append(given.street.text)
        if name and (given.line.unsplit or fold(given.line.name) not in fold(name)):
            others.append(given.line.text)
    return ", ".join(filter(None, (str(plain), *others))) if others else str(plain)
