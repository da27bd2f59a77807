"""Countries by name or code, and what their postcodes look like."""

from functools import cache, lru_cache

from ...model.values import fold
from ..vocabulary import entries

PREFIXES = {"L": "LU", "B": "BE", "D": "DE", "F": "FR", "A": "AT", "I": "IT", "E": "ES", "P": "PT"}
PREFIXES |= {code: code for code in ("LU", "BE", "DE", "FR", "NL", "CH", "AT", "IT", "ES")}
"""As written before a postcode."""

DIGITS = dict.fromkeys(("LU", "BE", "NL", "CH", "AT", "DK", "NO", "AU"), 4)
DIGITS |= dict.fromkeys(("DE", "FR", "IT", "ES", "FI", "US"), 5)
"""How many a postcode has."""

POSTCODE_LAST = frozenset(("GB", "IE", "US", "CA", "AU", "NZ"))
"""There the postcode follows the town, often with a state or a county between them."""


@lru_cache(512)
def read_country(text: str) -> str:
    """For a text that is known to mean a country: its ISO code, or empty if it is unknown."""
    if not text:
        return ""
    return PREFIXES.get(text.upper()) or named_country(text) or _world().get(fold(text), "")


def named_country(text: str) -> str:
    """For a text that may as well be a town or a state, such as "Georgia" or "CA"."""
    return _in_vocabulary().get(fold(text), "")


def country_after_town(text: str) -> str:
    """Any country's name, but only those codes that also stand before postcodes."""
    letters = fold(text)
    if len(letters) == 2:
        return PREFIXES.get(letters.upper()) or named_country(text)
    return read_country(text) if letters[2:] else ""


def fits(postcode: str, country: str) -> bool:
    """Whether the country may have that postcode."""
    digits = sum(map(str.isdecimal, postcode))
    return not postcode or DIGITS.get(country, digits) == digits


def with_leading_zero(postcode: str, country: str) -> str:
    """A spreadsheet stores 04109 as the number 4109."""
    lost = len(postcode) + 1 == DIGITS.get(country) and postcode.isdecimal() and postcode[0] != "0"
    lost &= (country, postcode[:1]) != ("DE", "5")  # no German postcode begins with 05
    return f"0{postcode}" if lost and (len(postcode) == 4 or country in ("NO", "AU")) else postcode


@cache
def _in_vocabulary() -> dict[str, str]:
    return {fold(name): code for _, code, name in entries("country")}


@cache
def _world() -> dict[str, str]:
    from babel import Locale

    return {
        fold(name): code
        for language in ("lb", "de", "fr", "en")
        for code, country in Locale(language).territories.items()
        if code.isalpha() and code not in ("ZZ", "EU", "EZ", "UN")
        for name in (code, country)
    }
