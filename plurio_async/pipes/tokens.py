"""Typed text as tokens with roles, and the cursor with which a grammar goes through them."""

import re
import unicodedata
from functools import cached_property

from msgspec import Struct

from ..model import Reason, Unreadable
from ..model.values import SHORT, Value, as_text
from ..support.markup import as_seen
from .vocabulary import PIECE, Roles, Vocabulary, spelling

NEW_LINE = "\n"
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\ufeff]")


def typed_text(value: Value, limit: int = SHORT) -> str:
    """A parser's input: single spaces, no empty line, and short enough to cost little."""
    text = as_text(value)
    if len(text) > limit and len(text := text.strip()) > limit:
        raise Unreadable(Reason.TOO_LONG(limit=limit))
    lines = unicodedata.normalize("NFC", _INVISIBLE.sub("", as_seen(text))).splitlines()
    return NEW_LINE.join(filter(None, (" ".join(line.split()) for line in lines)))


class Token(Struct, frozen=True, gc=False):
    text: str
    """As typed."""
    kind: str
    """"word", "number", "sign", the name of a shape, or "" past the end."""
    roles: Roles
    tags: frozenset[str]
    """Its kind and its roles."""
    start: int
    end: int
    glued: bool
    """Whether it follows the one before without a space."""

    def has(self, *roles: str) -> bool:
        """Its kind counts as a role."""
        return not self.tags.isdisjoint(roles)


_NOTHING = Token("", "", {}, frozenset({""}), 0, 0, False)


class Tokeniser:
    def __init__(self, *sections: str, **shapes: str) -> None:
        """`sections` are those of the vocabulary.

        `shapes` are patterns, tried in order, for what is to stay one token, such as "7,50".
        """
        self._sections, self._shapes = sections, shapes

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self._sections)

    @cached_property
    def _pieces(self) -> re.Pattern[str]:
        shapes = (f"(?P<{name}>{pattern})" for name, pattern in self._shapes.items())
        return re.compile("|".join([*shapes, PIECE]), re.I)

    def __call__(self, text: str) -> list[Token]:
        """Every character but the spaces is in exactly one token. The longest phrase wins."""
        found = list(self._pieces.finditer(text))
        pieces = [spelling(piece[0]) for piece in found]
        tokens, position, last_end = [], 0, -1
        while position < len(found):
            length, roles = self._vocabulary.longest_at(pieces, position)
            first, end = found[position], found[position + length - 1].end()
            start = first.start()
            is_a_phrase = length > 1 and any(map(str.isalnum, text[start:end]))  # "//" is none
            kind = "word" if is_a_phrase else _kind(first)
            tags = frozenset((kind, *roles))
            tokens.append(Token(text[start:end], kind, roles, tags, start, end, start == last_end))
            position, last_end = position + length, end
        return tokens


def _kind(piece: re.Match[str]) -> str:
    if piece.lastgroup:
        return piece.lastgroup
    return "number" if piece[0].isdecimal() else "word" if piece[0].isalpha() else "sign"


class Cursor:
    """To go back, set `position` to what it was."""

    def __init__(self, tokens: list[Token]) -> None:
        self.tokens, self.position = tokens, 0

    @property
    def done(self) -> bool:
        return self.position >= len(self.tokens)

    def peek(self, ahead: int = 0) -> Token:
        """Beyond either end there is a token of the kind ""."""
        position = self.position + ahead
        return self.tokens[position] if 0 <= position < len(self.tokens) else _NOTHING

    def take(self, *roles: str) -> Token | None:
        """The next token, if it has one of the roles."""
        position = self.position
        if position >= len(self.tokens) or self.tokens[position].tags.isdisjoint(roles):
            return None
        self.position += 1
        return self.tokens[position]

    def skip(self, *roles: str) -> list[Token]:
        """The next tokens, for as long as they have one of the roles."""
        start = self.position
        while self.take(*roles):
            pass
        return self.tokens[start : self.position]
