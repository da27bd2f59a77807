"""An address from its separate columns, which people fill in every way."""

import re
from functools import lru_cache
from typing import NamedTuple

from ...model import Address, Note, Reason, Record
from ...model.values import SHORT, excerpt, fold
from ..text import line, one
from .countries import POSTCODE_LAST, PREFIXES, read_country
from .one_line import Column, split_line
from .parts import AddressParts
from .segments import EXTRA_WORDS, tokenise
from .whole import kept_whole, name_and_room

_AS_NUMBER = re.compile(r"(\d\d?)[ .,']?(\d{3})(?:[.,]0+)?")  # as spreadsheets format numbers
_CODE = r"(?:(?P<prefix>[a-z]{1,2}) ?[-–.]? ?)?(?P<code>\d{4,5}(?: ?(?-i:[A-Z]{2})$)?)"
_DUTCH = r"(?P<prefix>)(?P<code>\d{4} ?(?-i:(?!LA|LE|DE|ST)[A-Z]{2})) (?P<city>\D+)"
_TOWN = r"(?P<city>['\w](?<!\d).*)"
_CODE_FIRST = (re.compile(_DUTCH), re.compile(rf"{_CODE}(?:[ ,–-]+{_TOWN})?", re.I))
_NO_STATE = r"(?<! [A-Z])(?<! [A-Z]{2})"
_CODE_LAST = re.compile(rf"(?P<city>[^\W\d]\D*[^\d ,(]){_NO_STATE}[ ,(]+(?i:{_CODE})\)?")
_ONLY_WORDS = re.compile(r"[^\d,;:(@|]*")
_WORDS = r"[^\W\d_]+(?:[ '’-][^\W\d_]+)*"
_NUMBER_FIRST = re.compile(rf"(?P<number>\d{{1,3}}[a-dA-D]?),? (?P<street>{_WORDS})")
_NUMBER_LAST = re.compile(rf"(?P<street>{_WORDS}) (?P<number>\d{{1,3}}[a-dA-D]?)")
_BEFORE_A_NUMBER = ("road", "number_sign", "street_first")
_BLANK = AddressParts()


class AddressColumns(NamedTuple):
    """Each as one line of text."""

    address: str
    street: str
    number: str
    postcode: str
    city: str
    country: str

    @classmethod
    def of(cls, record: Record, notes: list[Note]) -> "AddressColumns":
        get = record.fields.get
        postcode = line(get("postcode"), "postcode", notes)
        if not postcode.isdecimal() and (formatted := _AS_NUMBER.fullmatch(postcode)):
            postcode = formatted[1] + formatted[2]
        columns = cls(
            _lines_joined(get("address"), "address", notes),
            _lines_joined(get("street"), "street", notes),
            line(get("number"), "house number", notes),
            postcode,
            line(get("city"), "town", notes),
            line(get("country"), "country", notes),
        )
        if not (columns.address or columns.street) and _is_a_whole_address(columns.city):
            return columns._replace(address=columns.city, city="")
        return columns


def _is_a_whole_address(town: str) -> bool:
    parts = split_line(town, Column.ADDRESS) if "," in town else None
    return bool(parts and parts.street and parts.city)


def _lines_joined(value: object, what: str, notes: list[Note]) -> str:
    value = one(value, what, notes)
    if isinstance(value, str) and not value.isprintable():
        joined = ""
        for text in filter(None, (text.strip(" ,") for text in value[: SHORT * 2].splitlines())):
            joined += (" " if _runs_on(joined, text) else ", ") + text
        value = joined.lstrip(" ,")
    return line(value, what, notes)


def _runs_on(before: str, text: str) -> bool:
    """Whether a line break is in the middle of a phrase, or before a bracket."""
    last = tokenise(before.rpartition(" ")[2])[-1:]
    return text.startswith("(") or any(word.has("article") and word.text.islower() for word in last)


class GivenAddress(NamedTuple):
    """What the columns say together, and what the two that may hold a name say."""

    columns: AddressColumns
    parts: AddressParts
    street: AddressParts
    line: AddressParts

    @classmethod
    def of(cls, columns: AddressColumns, notes: list[Note]) -> "GivenAddress":
        parts, street = _town_parts(columns, notes), _street_parts(columns)
        parts.add(street)
        if not columns.address:
            return cls(columns, parts, street, _BLANK)
        has_town = parts.postcode or parts.city
        column = Column.ADDRESS_BESIDE_A_TOWN if has_town else Column.ADDRESS
        whole = split_line(columns.address, column) or kept_whole(columns.address)
        agree = _says(whole.city, parts.city) or _says(parts.city, whole.city)
        if whole.postcode and not (parts.postcode or agree):  # a postcode keeps its own town
            parts.city, parts.says_more = whole.city, True
        parts.add(whole)
        parts.says_more |= bool(parts.number and not parts.street)
        return cls(columns, parts, street, whole)

    def names_more_than(self, name: str) -> bool:
        """Whether the address starts with a name that says more than the place's."""
        if not self.parts.name:
            return False
        return not (_says(name, self.line.name) and _says(name, self.street.name))

    def as_typed(self, name: str, address: Address) -> str:
        """All on one line, but for the place's name and what would only be a repetition."""
        columns, typed = self.columns, ""
        postcode = columns.postcode
        if postcode.lstrip("0") == address.postcode.lstrip("0"):
            postcode = address.postcode
        town = [postcode, columns.city]
        street = [columns.number, _without_name(self.street, name)]
        if _says(street[1], columns.number):
            del street[0]
        elif self.parts.number_last or address.street_line().startswith(address.street):
            street.reverse()
        if address.country in POSTCODE_LAST:
            town.reverse()
        groups = [[_without_name(self.line, name)], street, town]
        if not (address.country and address.country == read_country(columns.country)):
            groups.append([columns.country])
        for group in groups:
            if not all(_says(typed, text) for text in group):
                typed = ", ".join(filter(None, (typed, " ".join(filter(None, group)))))
        return typed


def _says(text: str, part: str) -> bool:
    return not part or f" {fold(part)} " in f" {fold(text)} "


def _without_name(parts: AddressParts, name: str) -> str:
    if _says(name, parts.name):
        return parts.typed
    start, room = name_and_room(parts.name)
    return ", ".join(filter(None, (room, parts.typed))) if start == name else parts.text


def _street_parts(columns: AddressColumns) -> AddressParts:
    """What cannot be split is the street, unless it seems to be the whole address."""
    street, number = columns.street, columns.number
    if not _ONLY_WORDS.fullmatch(street):
        parts = _plain_street(street) or split_line(street, Column.STREET)
        if parts and not (number and parts.number and fold(number) != fold(parts.number)):
            parts.number = parts.number or number
            parts.says_more |= bool(parts.number and not parts.street)
            return parts
        may_be_all = "," in street and not (columns.postcode or columns.city)
        if may_be_all and (whole := kept_whole(street)).unsplit:
            return whole
    alone = bool(number and not (street or columns.address))
    return AddressParts(street, "", street, street, number, says_more=alone)


def _plain_street(text: str) -> AddressParts | None:
    """A short cut for "25, rue Münster" and "Hauptstraße 5", which the grammar reads the same."""
    found = _NUMBER_FIRST.fullmatch(text) or _NUMBER_LAST.fullmatch(text)
    if not (found and _is_plain_name(found["street"])):
        return None
    number_last = found.re is _NUMBER_LAST
    return AddressParts(text, "", text, found["street"], found["number"], number_last=number_last)


@lru_cache(4096)
def _is_plain_name(name: str) -> bool:
    first, *others = tokens = tokenise(name)
    if not others:
        return first.has("street_last")
    if not first.has("street_first") or tokens[-1].has(*_BEFORE_A_NUMBER):
        return False
    return not any(token.has("before_town", *EXTRA_WORDS) for token in others)


def _town_parts(columns: AddressColumns, notes: list[Note]) -> AddressParts:
    """Either of the two columns may hold both the postcode and the town."""
    postcode, city = columns.postcode, columns.city
    if postcode.isdecimal() and _ONLY_WORDS.fullmatch(city):
        return AddressParts(postcode=postcode, city=city)
    own = _code_and_town(postcode)
    inside = None if _ONLY_WORDS.fullmatch(city) else _code_and_town(city)
    if not own:
        return inside if inside and not postcode else AddressParts(postcode=postcode, city=city)
    if inside and own.postcode.lstrip("0") != inside.postcode.lstrip("0"):
        notes.append(Reason.TOWN_DISAGREES(postcode=excerpt(postcode), town=excerpt(city)))
        return AddressParts(city=inside.city, says_more=True)
    town = (inside.city if inside else city) or own.city
    own.says_more = bool(own.city) and fold(own.city) != fold(town)
    own.city = town
    if inside:
        own.postcode = max(own.postcode, inside.postcode, key=len)
        own.says_more |= inside.prefix not in ("", own.prefix or inside.prefix)
        own.prefix = own.prefix or inside.prefix
    return own


def _code_and_town(text: str) -> AddressParts | None:
    for pattern in (*_CODE_FIRST, _CODE_LAST):
        if found := pattern.fullmatch(text):
            prefix = found["prefix"] or ""
            # Letters that no dash ties to the code may be a state, as in "CA 94080".
            country = read_country(prefix) if "-" in text else PREFIXES.get(prefix.upper(), "")
            if prefix and not country:
                return None
            return AddressParts(postcode=found["code"], prefix=country, city=found["city"] or "")
    return None
