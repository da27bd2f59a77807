"""The street and its house number, among the segments of an address."""

from enum import IntEnum
from itertools import pairwise

from msgspec import Struct

from ...model.values import fold
from ..tokens import Cursor, Token
from .segments import EXTRA_WORDS, NUMBERS, STREET_WORDS, Segment

OPENERS = ("street_first", "street_or_place", "preposition")
_BINDS_THE_NEXT = ("article", "qualifier", "in_name", *OPENERS)
MOST_WORDS = 5
"""Of a street that has no street word. More are a sentence."""


class Evidence(IntEnum):
    """What shows that a segment is a street, the weakest first."""

    NONE = 0
    PREPOSITION = 1
    WORD = 2
    NUMBER = 3
    WORD_AND_NUMBER = 4


class Street(Struct, frozen=True, gc=False):
    name: str
    number: str
    number_last: bool
    evidence: Evidence
    english: bool


def read_street(segment: Segment) -> Street | None:
    """[number] name, or name [number]. None unless every token is part of one of the two."""
    tokens = segment.tokens
    if len(tokens) > 2 and tokens[-1].has("dot") and tokens[-2].has("house"):
        tokens = tokens[:-1]
    start = _end_of_number(tokens, 0)
    end = len(tokens) if start else _start_of_last_number(tokens)
    words, digits = tokens[start:end], tokens[:start] or tokens[end:]
    if not _is_name(words) or (digits and not start and _is_room_number(words)):
        return None
    digits = [token for token in digits if not token.has("number_sign")]
    number = segment.line[digits[0].start : digits[-1].end] if digits else ""
    name = segment.line[words[0].start : words[-1].end]
    return Street(name, number, end < len(tokens), _evidence(words, number), is_english(words))


def is_english(words: list[Token]) -> bool:
    """As "Main Street" and "5th Ave. NW"."""
    telling = [word for word in words if not word.has("compass", "dot")]
    if not telling or not telling[-1].has("street_english"):
        return False
    if telling[1:] and telling[0].has("street_first"):  # "rue de la Place"
        return False
    return not any(word.has("qualifier") for word in telling[-2:-1])  # "Petite Place"


def _end_of_number(tokens: list[Token], start: int) -> int:
    """After "n° 12 bis" or "12 A". `start` if no house number is there."""
    cursor = Cursor(tokens)
    cursor.position = start
    cursor.take("number_sign")
    number = cursor.take("house")
    if not number or cursor.peek().has("month") or _is_no_range(number.text):
        return start
    after = cursor.peek(1)
    letter_stands_alone = not after.kind or after.has("street_first", *EXTRA_WORDS)
    if cursor.peek().has("number_suffix") or (cursor.peek().has("letter") and letter_stands_alone):
        cursor.position += 1
    return cursor.position


def _is_no_range(text: str) -> bool:
    """In "Centre 451 - 9 rue Haute" the dash is between a name and a house number."""
    first, _, last = text.partition(" - ")
    return first.isdecimal() and last.isdecimal() and int(last) < int(first)


def _start_of_last_number(tokens: list[Token]) -> int:
    """The length of the tokens if they do not end with a house number."""
    for start in range(max(len(tokens) - 3, 1), len(tokens)):
        if _end_of_number(tokens, start) == len(tokens) and not _in_the_name(tokens, start):
            return start
    return len(tokens)


def _in_the_name(tokens: list[Token], position: int) -> bool:
    """As the numbers in "rue du 8 Mai 1945", "Straße des 17. Juni", "Albert 1er" and "CR 101"."""
    cursor = Cursor(tokens)
    cursor.position = position
    before, number, after = cursor.peek(-1), cursor.peek(), cursor.peek(1)
    if number.has("ordinal") or after.has("month"):
        return True
    if number.glued and before.has("word") and len(before.text) == 1:  # "Parking P2"
        return True
    if before.has("month"):
        return len(number.text) == 4
    if before.has("road") and (number.glued or cursor.peek(-2).has("", "road", "street_first")):
        return True
    if after.has("dot") and cursor.peek(2).has("month"):
        return True
    if before.has("article"):
        return bool(after.kind) or len(number.text) == 4
    return before.has(*OPENERS) and after.has("word") and not after.has("letter", "number_suffix")


def _is_name(words: list[Token]) -> bool:
    if not words or not words[0].has("word", "ordinal") or words[0].has("extra", "box", "link"):
        return False
    return all(
        word.has("word", "in_name") or (word.has("house", "ordinal") and _in_the_name(words, at))
        for at, word in enumerate(words)
    )


def _is_room_number(words: list[Token]) -> bool:
    """Whether a number after these words is that of a room: "Tor 2", but not "Am Tor 2"."""
    last = next(word for word in reversed(words) if not word.has("dot"))
    return last.has(*EXTRA_WORDS) and not words[0].has(*OPENERS)


def _evidence(words: list[Token], number: str) -> Evidence:
    words = [word for word in words if not word.has("dot")]
    first = next((word for word in words if not word.has("qualifier")), words[0])
    if not words[1:] and first.text.isalpha() and not first.has("street_last"):
        return Evidence.NUMBER if number and not first.has("preposition") else Evidence.NONE
    worded = (
        first.has("street_first", "street_or_place")
        or words[-1].has("street_last")
        or any(_goes_on(word, after) for word, after in pairwise(words))
        or is_english(words)
    )
    if worded:
        return Evidence.WORD_AND_NUMBER if number else Evidence.WORD
    is_a_count = bool(number) and all(word.text.islower() for word in words if word.kind == "word")
    if sum(not word.glued for word in words) > MOST_WORDS or is_a_count:  # "20 lieux"
        return Evidence.NONE
    if first.has("preposition"):
        return Evidence.WORD_AND_NUMBER if number else Evidence.PREPOSITION
    return Evidence.NUMBER if number else Evidence.NONE


def _goes_on(word: Token, after: Token) -> bool:
    """As "Weg am Bach" and "Hauptstraße/Ringweg"."""
    return word.has("street_last") and after.has("preposition", "article", "slash", "compass")


def regrouped(segments: list[Segment]) -> list[Segment]:
    """Cut where a street runs on from a name or into a floor, and joined to a lone number."""
    pieces: list[Segment] = []
    for segment in segments:
        *name, rest = segment.cut(_start_of_street(segment.tokens))
        pieces += [*name, *rest.cut(_end_of_street(rest.tokens))]
    joined: list[Segment] = []
    for piece in pieces:
        joined[-1:] = _with_number_before(joined[-1], piece) if joined else [piece]
    pieces, joined = joined, []
    for piece in pieces:
        if joined and _is_number(piece) and _lacks_a_number(joined[-1]) and piece.after != "(":
            joined[-1] = joined[-1].through(piece)
        else:
            joined.append(piece)
    return joined


def _is_number(segment: Segment) -> bool:
    return _end_of_number(segment.tokens, 0) == len(segment.tokens)


def _lacks_a_number(segment: Segment) -> bool:
    street = read_street(segment)
    return street is not None and not street.number


def _with_number_before(before: Segment, street: Segment) -> list[Segment]:
    """Joins "25, rue Münster", also where the number runs on from a name."""
    if not (before.has("house") and _lacks_a_number(street)):
        return [before, street]
    if _is_number(before):
        is_street = street.has(*STREET_WORDS, "preposition") or street.after == ","
        if is_street and not street.tokens[0].has(*EXTRA_WORDS):
            return [before.through(street)]
    elif street.after == "," and street.tokens[0].has("street_first"):
        *name, number = before.cut(_start_of_last_number(before.tokens))
        if name and not name[0].has(*STREET_WORDS) and _ends_a_name(name[0].tokens[-1]):
            return (
                [*name, number.through(street)] if not number.tokens[0].glued else [before, street]
            )
    return [before, street]


def _ends_a_name(token: Token) -> bool:
    return not token.has("extra", "box", "room", "joins", *_BINDS_THE_NEXT)


def _start_of_street(tokens: list[Token]) -> int:
    """In "Mairie 12 rue Haute", "Mairie rue Haute" and "Rathaus Hauptstraße 5". Otherwise 0."""
    if tokens[0].has("street_first", "preposition", "extra"):
        return 0
    for position in range(1, len(tokens) - 1):
        before, token = tokens[position - 1 : position + 1]
        if token.glued or not _ends_a_name(before):
            continue
        end = _end_of_number(tokens, position)
        if before.has(*NUMBERS, "number_sign") or _end_of_number(tokens, 0) >= position:
            continue
        if position < end < len(tokens) - 1 and tokens[end].has("street_first", "street_or_place"):
            return 0 if " - " in token.text else position  # "École 42 - 96 rue Haute"
        if tokens[0].has("house", "number_sign") or is_english(tokens):
            continue
        opens = token.has("street_first") and not token.has("street_last")  # "Trierer Allee"
        goes_on = tokens[position + 1].has("word") and not tokens[position + 1].has("room")
        if opens and goes_on and not tokens[0].has("street_or_place"):
            return position
        if before.has("venue") and token.has("street_last") and len(token.text) > 7:
            return position
    return 0


def _end_of_street(tokens: list[Token]) -> int:
    """In "Hauptstraße 5 Tor 2" and "12 rue Haute 1er étage". Otherwise 0."""
    cursor = Cursor(tokens)
    numbered = bool(_end_of_number(tokens, 0))
    worded = tokens[0].has(*OPENERS, "street_last")
    for position, token in enumerate(tokens[1:], 1):
        cursor.position = position
        if worded and not numbered and token.has("house") and not _in_the_name(tokens, position):
            end = _end_of_number(tokens, position)
            return end if tokens[end:] and tokens[end].has("word", "ordinal", "link") else 0
        if worded and not cursor.peek(-1).has(*_BINDS_THE_NEXT) and _starts_an_extra(cursor):
            return position
        worded = worded or token.has(*STREET_WORDS)
    return 0


def _starts_an_extra(cursor: Cursor) -> bool:
    token, after = cursor.peek(), cursor.peek(1)
    if token.has("ordinal"):
        return after.has("extra")
    if token.has("room", "wing"):
        return after.has("house", "letter") and cursor.tokens[0].has("house")
    return token.has("extra", "box", "link")


def choose_street(segments: list[Segment]) -> tuple[int, Street] | None:
    """The last segment of those with the best evidence. None if two of them have numbers."""
    found = [(at, street) for at, one in enumerate(segments) if (street := read_street(one))]
    if not found:
        return None

    def rank(pair: tuple[int, Street]) -> tuple[Evidence, bool, int]:
        at, street = pair
        return street.evidence, not segments[at].tokens[0].has("street_or_place"), at

    at, best = max(found, key=rank)
    for other_at, other in found:
        if best.number and other.evidence == best.evidence and not _same(other, best):
            return None
        if best.evidence == Evidence.NUMBER and other.evidence == Evidence.WORD and other_at > at:
            return None
    if best.number:  # a repetition is no part of the name
        at = next(at for at, other in found if _same(other, best))
    return (at, best) if best.evidence else None


def _same(one: Street, other: Street) -> bool:
    return (fold(one.name), one.number) == (fold(other.name), other.number)
