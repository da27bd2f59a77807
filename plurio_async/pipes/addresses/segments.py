"""The tokens of an address, and the segments into which its punctuation cuts them."""

from collections.abc import Iterator

from msgspec import Struct

from ..tokens import Token, Tokeniser
from .countries import DIGITS, PREFIXES

STREET_WORDS = ("street_first", "street_or_place", "street_last", "street_english")
EXTRA_WORDS = ("extra", "box", "room", "wing", "link")
NUMBERS = ("house", "ordinal", "number", "time", "postcode", "foreign_postcode")


def _prefixed(digits: int) -> str:
    """In "Haus F 54290 Trier" the letter is no prefix, so a space needs a separator before it."""
    prefix = "|".join(key for key, country in PREFIXES.items() if DIGITS.get(country) == digits)
    opening = r"(?:^|(?<=[,;(])|(?<=[,;|–-] ))"
    return rf"(?:{opening}(?:{prefix}) ?[-–.]? ?|(?<![\w-])(?:{prefix})(?:[-–] ?)?)\d{{{digits}}}\b"


_DUTCH_LETTERS = r"(?-i: ?(?!(?:LA|LE|DE|ST)\b\.? ?[A-Z-]{2})[A-Z]{2})\b(?= [\w']|,|$)"
_POSTCODES = (
    rf"(?:\bNL ?- ?)?\b[1-9]\d{{3}}{_DUTCH_LETTERS}",
    _prefixed(4),
    _prefixed(5),
    r"\bL ?[-–]? ?\d{4}\b",
    r"\b\d{5}\b",
    r"\b\d\d \d{3}(?= [^\W\d]{2})",
)
_FOREIGN_POSTCODES = (
    r"[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}",  # British
    r"[A-Z]\d[A-Z] ?\d[A-Z]\d",  # Canadian
    r"(?-i:[A-Z]\d[\dW] ?[A-Z][A-Z\d]{3})",  # Irish
    r"\d{5}-\d{3,4}|\d{4}-\d{3}",  # American, Brazilian, Portuguese
)
_RANGE = r"(?:[-–/+]\d{1,4}[a-z]?| ?(?:[-–/+&]|à|et|bis|und) ?\d{1,3}[a-d]?(?!\. ?\w))\b"

tokenise = Tokeniser(
    "common",
    "address",
    link=r"\b(?:https?://|www\.)[^ ]*[^ ,;.)]",
    time=r"\d{1,2} ?: ?\d\d\b|\d{1,2}:\d\d",
    foreign_postcode=rf"\b(?:{'|'.join(_FOREIGN_POSTCODES)})\b",
    postcode="|".join(_POSTCODES),
    ordinal=r"\d{1,3}(?:er|[èe]re|re|i?[èe]me|è|(?-i:e)(?= \w)|ᵉ|st|nd|rd|th)\b",
    house=rf"\d{{1,4}}(?!\d)(?:[a-z]\b)?(?:{_RANGE}){{0,3}}",
)


class Segment(Struct, frozen=True, gc=False):
    """Some tokens in a row, at least one."""

    line: str
    """The whole address."""
    tokens: list[Token]
    after: str = ""
    """The sign that sets it off from the one before. Empty where there is only a space."""

    @property
    def start(self) -> int:
        return self.tokens[0].start

    @property
    def end(self) -> int:
        return self.tokens[-1].end

    @property
    def text(self) -> str:
        return self.line[self.start : self.end]

    def has(self, *roles: str) -> bool:
        return any(token.has(*roles) for token in self.tokens)

    def cut(self, position: int) -> list["Segment"]:
        """Before that token. At either end, that leaves it whole."""
        if not 0 < position < len(self.tokens):
            return [self]
        first = Segment(self.line, self.tokens[:position], self.after)
        return [first, Segment(self.line, self.tokens[position:])]

    def through(self, last: "Segment") -> "Segment":
        return Segment(self.line, self.tokens + last.tokens, self.after)

    @property
    def is_words(self) -> bool:
        """Whether it could be a proper name, and has no number."""
        return self.has("word") and all(token.has("word", "in_name") for token in self.tokens)

    @property
    def is_extra(self) -> bool:
        """Whether it names a floor, a gate, an entrance or the like."""
        return self.has(*EXTRA_WORDS)


def segments_of(line: str) -> Iterator[Segment]:
    tokens = tokenise(line)
    start, after = 0, ","
    for position, token in enumerate(tokens):
        if token.kind == "sign" and _separates(token, line):
            if start < position:
                yield Segment(line, tokens[start:position], after)
            start, after = position + 1, token.text
    if tokens[start:]:
        yield Segment(line, tokens[start:], after)


def _separates(sign: Token, line: str) -> bool:
    if sign.has("dash", "slash"):
        return not sign.glued and line[sign.end : sign.end + 1] in ("", " ")
    return sign.has("comma", "break", "colon", "open", "close", "separator")
