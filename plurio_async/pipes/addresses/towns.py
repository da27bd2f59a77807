"""The postcode and the town, among the segments of an address."""

import re

from msgspec import Struct

from ..tokens import Cursor
from .countries import PREFIXES, country_after_town, named_country
from .segments import EXTRA_WORDS, STREET_WORDS, Segment
from .streets import is_english

_POSTCODE = re.compile(r"([a-z]*)\W*(\d+) ?(\d*)(.*)", re.I)
_STATE = re.compile(r"(?:^|[a-z.] )[A-Z]\.?[A-Z]\.?$")
_MOST_WORDS = 6
_TOWNS_TOO = ("LU", "MC", "SM", "SG")
"""Countries that have a town of their name."""


class Town(Struct, frozen=True, gc=False):
    name: str
    country: str = ""
    in_full: str = ""
    """If a district, an arrondissement or "Cedex" is written as part of it."""


def read_postcode(text: str) -> tuple[str, str]:
    """The country of a postcode token's prefix, and the bare postcode."""
    found = _POSTCODE.fullmatch(text)
    assert found
    prefix, digits, more_digits, letters = found.groups()
    space = " " if letters and f" {letters}" in text else ""
    return PREFIXES.get(prefix.upper(), ""), digits + more_digits + space + letters


def around_postcode(segments: list[Segment]) -> tuple[list[Segment], list[Segment]]:
    """What comes before the last postcode, and what starts with it, which may be nothing."""
    for at in reversed(range(len(segments))):
        segment = segments[at]
        for position in reversed(range(len(segment.tokens))):
            if _is_postcode(segment, position, segments[at + 1 : at + 2]):
                *before, rest = segment.cut(position)
                return segments[:at] + before, [rest, *segments[at + 1 :]]
    return segments, []


def _is_postcode(segment: Segment, position: int, following: list[Segment]) -> bool:
    """Four digits may as well be a year, a room or a house number."""
    token = segment.tokens[position]
    if not (token.kind == "postcode" or (len(token.text) == 4 and token.text.isdecimal())):
        return False
    cursor = Cursor(segment.tokens)
    cursor.position = position
    before, after = cursor.peek(-1), cursor.peek(1)
    if before.has("box") or (before.has(*EXTRA_WORDS) and not after.kind):
        return False
    if (after.has("street_first") and cursor.peek(2).kind) or is_english(segment.tokens[position:]):
        return False
    if token.kind == "postcode":
        return True
    if before.has("month", "article") or (token.glued and position):
        return False
    if after.kind:
        return after.has("word", "dash")
    if not position:
        return not (following and following[0].tokens[0].has("street_first"))
    return not segment.has(*STREET_WORDS) or segment.tokens[0].has("house")


def read_town(segment: Segment) -> Town | None:
    """[district] name [arrondissement or cedex] [country]"""
    cursor = Cursor(segment.tokens)
    cursor.skip("dash")
    start = cursor.position
    while not cursor.peek().has("cedex") and cursor.take("word", "in_name"):
        pass
    name = Segment(segment.line, segment.tokens[start : cursor.position])
    if not name.has("word") or len(name.text) < 2:
        return None
    if cursor.done:
        return _with_country(name)
    cursor.take("cedex")
    if len(cursor.peek().text.rstrip("e")) <= 2 or cursor.peek().has("ordinal"):
        cursor.take("house", "ordinal")
    cursor.skip("district_word", "cedex", "dot")
    in_full = segment.line[name.start : cursor.peek(-1).end]
    country = "" if cursor.done else named_country(segment.line[cursor.peek().start : segment.end])
    return _town(name, country, in_full) if cursor.done or country else None


def _with_country(name: Segment) -> Town | None:
    """A country ends "Paris France", but not "Roissy en France"."""
    for position in range(1, min(len(name.tokens), 4 * _MOST_WORDS)):
        town, rest = name.cut(position)
        before = town.tokens[-1]
        if rest.tokens[0].glued or before.has("article", "town_word", "dash"):
            continue
        if country := named_country(rest.text):
            if country == "LU" and position == 1 and before.has("district"):
                return _town(rest, in_full=name.text)
            return _town(town, country=country)
    return _town(name)


def _town(name: Segment, country: str = "", in_full: str = "") -> Town | None:
    words = [token for token in name.tokens if not token.glued]
    runs_on = any(word.has("extra", "box", "street_first") for word in words[1:])
    is_doubled = len(words) == 2 and name.text == f"{words[0].text} {words[0].text}"
    if runs_on or is_doubled or len(words) > _MOST_WORDS or ends_with_a_state(name):
        return None
    if any(word.has("street_english") and len(word.text) > 3 for word in words[1:]):
        return None
    if country_after_town(name.text) not in ("", *_TOWNS_TOO):
        return None
    text = name.text
    ends_a_sentence = text.endswith(".") and len(name.tokens[-2].text) > 4
    return Town(text[:-1] if ends_a_sentence else text, country, in_full)


def ends_with_a_state(segment: Segment) -> bool:
    """As "Tempe AZ" and "N.C."."""
    return bool(_STATE.search(segment.text))


def may_be_a_town(segment: Segment) -> bool:
    """For words that no postcode introduces. "AZ" and "vor dem Rathaus" are none."""
    return (
        segment.text[0].isupper()
        and not ends_with_a_state(segment)
        and not segment.tokens[0].has("preposition", "street_first", "canton")
        and not all(token.has("region") for token in segment.tokens)
        and not segment.has("venue", "extra", "box", "room", "house", "link")
        and not is_english(segment.tokens)
    )
