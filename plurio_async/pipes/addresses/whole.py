"""Text that is kept whole: a name, or an address that cannot be split for certain."""

import re

from .countries import named_country
from .parts import AddressParts, cut_at
from .segments import NUMBERS, STREET_WORDS, Segment, segments_of
from .streets import is_english

_STARTS_WITH_A_POSTCODE = re.compile(r"\d, \d{4} \w")
"""After a house number."""


def kept_whole(line: str) -> AddressParts:
    """Of an address, only a name before it and a country at its end are told apart."""
    segments = list(segments_of(line))
    first = next((at for at, one in enumerate(segments) if _suggests_an_address(one)), None)
    if first is None:
        return AddressParts(line, name=line)
    parts = AddressParts(line, typed=line, says_more=True, unsplit=True)
    parts.country = named_country(segments[-1].text)
    before, start = segments[:first], segments[first]
    if start.has(*STREET_WORDS) and not any(one.has(*NUMBERS, *STREET_WORDS) for one in before):
        parts.name, parts.typed = cut_at(line, start.start)
    return parts


def _suggests_an_address(segment: Segment) -> bool:
    if segment.has("foreign_postcode") or (segment.has("postcode") and not segment.is_extra):
        return True
    if _STARTS_WITH_A_POSTCODE.match(segment.line, max(segment.start - 3, 0)):
        return True
    names_a_street = segment.has("street_first", "street_last") or is_english(segment.tokens)
    return names_a_street and segment.has("house")


def name_and_room(name: str) -> tuple[str, str]:
    """Takes apart "Museum (Room 2)", where an address follows."""
    if name.endswith(")"):
        segments = list(segments_of(name))
        if len(segments) == 2 and segments[1].is_extra and segments[1].has("house"):
            return cut_at(name, segments[1].start)
    return name, ""
