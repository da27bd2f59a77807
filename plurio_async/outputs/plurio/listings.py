"""The portal's listings of localisations and categories, and the rule that matches a town."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from ...errors import OutputError
from ...model import Address, Reason, Unreadable
from ...model.values import fold
from ...support import safe_xml

_COUNTRIES = {"L": "LU", "B": "BE", "D": "DE", "F": "FR"}
_LANGUAGES = ("german", "french", "english")


class ListingError(OutputError):
    """A listing or a schema is not what it should be."""


class Localisation(NamedTuple):
    id: str
    country: str
    postcode: str
    city: str


def _root(data: bytes, what: str) -> etree._Element:
    try:
        return safe_xml.parse(data)
    except etree.XMLSyntaxError as error:
        raise ListingError(f"the {what} listing is not XML: {error.msg}") from None


def _localisations(data: bytes) -> Iterator[etree._Element]:
    """One at a time, since the whole tree would take ten times the listing's size."""
    try:
        for _, entry in etree.iterparse(BytesIO(data), tag="localisation", **safe_xml.OPTIONS):
            safe_xml.refuse_entities(entry)
            yield entry
            safe_xml.release(entry)
    except etree.XMLSyntaxError as error:
        raise ListingError(f"the localisations listing is not XML: {error.msg}") from None


def read_localisations(data: bytes) -> list[Localisation]:
    found = []
    for entry in _localisations(data):
        values = {child.tag: (child.text or "").strip() for child in entry}
        prefix, _, code = values.get("zipcode", "").rpartition("-")
        if code and values.get("city") and re.fullmatch(r"L\d{14}", key := entry.get("id", "")):
            found.append(Localisation(key, _COUNTRIES.get(prefix, prefix), code, values["city"]))
    if not found:
        raise ListingError("the localisations listing has no localisations")
    return found


def read_categories(data: bytes) -> dict[int, list[str]]:
    """The names of each agenda category: one, or one for each language of the later shape."""
    root = _root(data, "categories")
    later = [entry for name in _LANGUAGES for entry in root.iterfind(f"{name}/agenda/category")]
    names: dict[int, list[str]] = {}
    for entry in later or root.findall("category"):
        if (key := entry.get("id", "")).isdecimal():
            levels = (entry.findtext(f"level{n}") for n in (1, 2, 3))
            names.setdefault(int(key), []).append(" > ".join(filter(None, levels)))
    if not names:
        raise ListingError("the categories listing has no categories")
    return names


def town_key(name: str) -> str:
    """Without case, accents, punctuation and "sur", and with ü, ue and u alike."""
    words = (word for word in fold(name).split() if word not in ("sur", "s"))
    return re.sub("(?<=[aou])e", "", "".join(words))


def _before_qualifier(city: str) -> str:
    return re.split(r"(?i) ?\(|[ -]sur[ -]|-les-|-la-", city)[0]


class Towns:
    """Postcode and name must agree on exactly one locality."""

    def __init__(self, listing: list[Localisation], aliases: Mapping[str, str]) -> None:
        self.countries = {entry.country for entry in listing}
        self._own_aliases = aliases
        self._by_postcode: dict[str, list[Localisation]] = {}
        self._matched: dict[tuple[str, str, str], str] = {}
        for entry in listing:
            self._by_postcode.setdefault(entry.postcode, []).append(entry)

    @cached_property
    def _aliases(self) -> dict[str, set[str]]:
        shipped = tomllib.loads(Path(__file__).with_name("towns.toml").read_text(encoding="utf-8"))
        pairs = [(alias, town) for town, names in shipped.items() for alias in names]
        aliases: dict[str, set[str]] = {}
        for alias, town in (*pairs, *self._own_aliases.items()):
            aliases.setdefault(town_key(alias), set()).add(town_key(town))
        return aliases

    def covers(self, country: str) -> bool:
        return not country or country in self.countries or "" in self.countries

    def localisation(self, address: Address) -> str:
        """The id of the address's locality. Raises Unreadable."""
        key = address.country, address.postcode, address.city
        if key not in self._matched:
            self._matched[key] = self._match(*key)
        return self._matched[key]

    def _match(self, country: str, postcode: str, city: str) -> str:
        if not (postcode and city):
            raise Unreadable(Reason.NO_TOWN() if postcode else Reason.NO_POSTCODE())
        listed = [
            entry
            for entry in self._by_postcode.get(postcode, ())
            if not (country and entry.country) or entry.country == country
        ]
        if not listed:
            raise Unreadable(Reason.POSTCODE_UNLISTED(postcode=postcode))
        found = [entry for entry in listed if entry.city == city.upper()]
        for names in () if found else self._readings(city):
            found = [entry for entry in listed if town_key(entry.city) in names] or [
                entry for entry in listed if town_key(_before_qualifier(entry.city)) in names
            ]
            if found:
                break
        if len({(entry.country, entry.city) for entry in found}) == 1:
            return found[0].id
        towns = ", ".join(dict.fromkeys(entry.city for entry in listed))
        raise Unreadable(Reason.OTHER_TOWN(town=city, postcode=postcode, listed=towns))

    def _readings(self, city: str) -> list[set[str]]:
        """The name, then what it is an alias of, then "Luxembourg-Grund" as town and district."""

        def meanings(name: str) -> set[str]:
            return {town_key(name), *self._aliases.get(town_key(name), ())}

        cuts = (gap.start() for gap in re.finditer(r"\W+", city))
        agreed = {town for at in cuts for town in meanings(city[:at]) & meanings(city[at:])}
        return [{town_key(city)}, meanings(city), agreed]
