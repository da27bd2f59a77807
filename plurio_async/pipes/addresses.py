"""Postal addresses from fields that people fill in every way."""

import re
from functools import lru_cache

from ..model import Address, Note, Reason, Record
from ..model.values import SHORT, excerpt, fold
from .text import line

_PREFIXES = {"L": "LU", "B": "BE", "D": "DE", "F": "FR", "A": "AT", "I": "IT", "E": "ES", "P": "PT"}
_PREFIXES |= {code: code for code in ("LU", "BE", "DE", "FR", "NL", "CH", "AT")}
_NEIGHBOURS = {
    "LU": "luxembourg|luxemburg|letzebuerg|lux|gdl|g d de luxembourg|grand duche de luxembourg"
    "|grand duche du luxembourg|grand duchy of luxembourg|grossherzogtum luxemburg|grand duche",
    "BE": "belgique|belgien|belgium|belsch|belgie|bel",
    "DE": "deutschland|allemagne|germany|daitschland|deu|brd",
    "FR": "france|frankreich|frankraich|fra",
    "NL": "pays bas|niederlande|netherlands|nederland|holland",
}
_COUNTRIES = {name: code for code, names in _NEIGHBOURS.items() for name in names.split("|")}

_NUMBER = r"\d{1,4}(?: ?(?:bis|ter|[a-z])\b)?(?: ?[-–/+] ?\d{1,4}[a-z]?\b)?"
_NUMBER_FIRST = re.compile(rf"(?:n[°o]\.? ?)?(?P<number>{_NUMBER})(?:, ?| )(?P<street>\D.*)", re.I)
_NUMBER_LAST = re.compile(rf"(?P<street>.*?[^\d, ]),? ?(?:n[°or]\.? ?)?(?P<number>{_NUMBER})", re.I)
# The number in "rue du 10 Septembre 1944", "Route 66" or "CR 101" belongs to the name.
_NUMBERED_NAME = re.compile(r"(?i)(.* \d+(er)? \w+ (18|19|20)\d\d|(cr|rn?|n|a|route) ?\d+)")
_CODE = r"(?:(?P<prefix>[a-z]{1,2}) ?[-–.]? ?)?(?P<code>\d{4,5}(?: ?(?-i:[A-Z]{2})\b(?= \w{3}|$))?)"
_AS_NUMBER = re.compile(r"(\d\d?)[ .,']?(\d{3})(?:[.,]0+)?")  # as spreadsheets format numbers
_CODE_FIRST = re.compile(rf"{_CODE}(?:[ ,–-]+(?P<city>\D.*))?", re.I)
_CODE_LAST = re.compile(rf"(?P<city>\D+?)[ ,(]+{_CODE}\)?", re.I)
_STREET_THEN_TOWN = re.compile(r"(.+?),? ((?:[A-Z]{1,2} ?- ?)?\d{4,5} [^\d,]+)")
_STREET_WORD = re.compile(
    r"\b(rue|avenue|av|boulevard|bd|place|route|rte|chemin|allee|montee|quai|impasse|cite|square"
    r"|street|road|am|an der|um|op der|beim)\b|(strasse"
    r"|strooss|str|weg|wee|platz|plaz|gasse|gaass)\b"
)


def read_address(record: Record, notes: list[Note]) -> tuple[str, Address]:
    """The name that a one-line address starts with, if any, and the address."""
    name = street = town = country = ""
    if record["address"] is not None:
        name, street, town, country = split_location(record["address"], notes)
    street = line(record["street"], "street", notes) or street
    number = line(record["number"], "house number", notes)
    postcode = line(record["postcode"], "postcode", notes)
    if formatted := _AS_NUMBER.fullmatch(postcode):
        postcode = formatted[1] + formatted[2]
    city = line(record["city"], "town", notes) or town
    if not (postcode or city) and (whole := _STREET_THEN_TOWN.fullmatch(street)):
        street, city = whole.groups()
    if not number or street.startswith(number) or street.endswith(f" {number}"):
        street, number = _split_street(street, number)
    prefix, postcode, city = _split_town(postcode, city, notes)
    country = line(record["country"], "country", notes) or country
    code = read_country(country)
    if country and not code:
        notes.append(Reason.COUNTRY_UNKNOWN(country=excerpt(country)))
    if prefix and code and prefix != code:
        notes.append(Reason.COUNTRY_DISAGREES(code=prefix, country=excerpt(country)))
    return name, Address(street, number, postcode, city, prefix or code)


def split_location(value: object, notes: list[Note]) -> tuple[str, str, str, str]:
    """Name, street, town and country from "Museum, 25, rue Münster, L-2160 Luxembourg"."""
    if isinstance(value, str):
        value = ", ".join(value[: SHORT * 2].splitlines())
    text = re.sub(r"^([^(),]+) \((.*\d.*,.*)\)$", r"\1, \2", line(value, "address", notes))
    parts = [part.strip() for part in re.split(",| [-–|] ", text)]
    parts = list(filter(None, parts))
    for n, part in reversed(list(enumerate(parts))):
        if _CODE_FIRST.fullmatch(part) and (n or not parts[1:]) and part != part[-4:] * (not n):
            before, town, after = parts[:n], part, parts[n + 1 :]
            break
        if (whole := _STREET_THEN_TOWN.fullmatch(part)) and _is_street(whole[1]):
            before, town, after = [*parts[:n], whole[1]], whole[2], parts[n + 1 :]
            break
    else:
        street_at = next((n for n, part in enumerate(parts) if n and _is_street(part)), None)
        if street_at is None or street_at == len(parts) - 1:
            return ", ".join(parts), "", "", ""
        before, town, after = parts[: street_at + 1], parts[street_at + 1], parts[street_at + 2 :]
    last_street = max((n for n, part in enumerate(before) if _is_street(part)), default=len(before))
    if town[-1].isdigit() and before[last_street + 1 :] and len(before[last_street + 1]) > 4:
        # As maps give it: street, district, town, canton, postcode, country.
        areas = [part for part in before[last_street + 1 :] if not part.startswith("Canton")]
        before, town = before[: last_street + 1], " ".join([town, *areas[-1:]])
    elif town[-1].isdigit() and after:  # "8018, Strassen"
        town = f"{town} {after.pop(0)}"
    if len(before) > 1 and any(re.fullmatch(_NUMBER, part, re.I) for part in before[-2:]):
        before[-2:] = [", ".join(before[-2:])]
    street = before.pop() if before and (before[1:] or _is_street(before[-1])) else ""
    return ", ".join(before), street, town, after[-1] if after else ""


def _is_street(text: str) -> bool:
    return bool(_NUMBER_FIRST.fullmatch(text) or _STREET_WORD.search(fold(text)))


def _split_street(street: str, number: str) -> tuple[str, str]:
    found = _NUMBER_FIRST.fullmatch(street)
    if not found and not _NUMBERED_NAME.fullmatch(street):
        found = _NUMBER_LAST.fullmatch(street)
    if found and number in ("", found["number"]):
        return found["street"].strip(), found["number"]
    return street, number


def _split_town(postcode: str, city: str, notes: list[Note]) -> tuple[str, str, str]:
    """The country of the postcode's prefix, the bare postcode, and the town."""
    own = _CODE_FIRST.fullmatch(postcode)
    inside = _CODE_FIRST.fullmatch(city) or (
        _CODE_LAST.fullmatch(city) if city[-1:] in "0123456789)" else None
    )
    if postcode and not own:
        return "", postcode, city
    if own and inside and own["code"] != inside["code"]:
        notes.append(Reason.TOWN_DISAGREES(postcode=excerpt(postcode), town=excerpt(city)))
        return "", "", inside["city"] or ""
    if not (found := own or inside):
        return "", "", city
    prefix = (found["prefix"] or (inside and inside["prefix"]) or "").upper()
    town = (inside["city"] if inside else city) or found["city"] or ""
    return _PREFIXES.get(prefix) or read_country(prefix), found["code"], town


@lru_cache(512)
def read_country(text: str) -> str:
    """The ISO code for a name, a code or a postcode's prefix; empty if unknown."""
    if not text:
        return ""
    return _PREFIXES.get(text.upper()) or _COUNTRIES.get(fold(text)) or _world().get(fold(text), "")


@lru_cache(1)
def _world() -> dict[str, str]:
    from babel import Locale

    return {
        fold(name): code
        for language in ("lb", "de", "fr", "en")
        for code, country in Locale(language).territories.items()
        if code.isalpha() and code not in ("ZZ", "EU", "EZ", "UN")
        for name in (code, country)
    } | {"uk": "GB", "usa": "US"}
