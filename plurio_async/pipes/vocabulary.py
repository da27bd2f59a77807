"""The words that parsers know. `words/README.md` describes the files."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path

from ..model.values import unaccented

FOLDER = Path(__file__).with_name("words")
PIECE = r"[^\W\d_]+|\d+|[^ ]"
"""A word, a number, or a single sign."""

Roles = dict[str, set[str]]
"""For each role of a word, the languages in which it has that role."""
Phrase = tuple[str, ...]

_PLAIN = str.maketrans(dict.fromkeys("‐‑–—−", "-") | dict.fromkeys("’‘´`", "'"))
_LONGEST_STEM = 20


@lru_cache(8192)
def spelling(piece: str) -> str:
    """As the vocabulary has it: in lower case, with plain dashes and apostrophes."""
    return piece.casefold().translate(_PLAIN)


@cache
def _files() -> dict[str, dict[str, dict[str, list[str]]]]:
    files = sorted(FOLDER.glob("*.toml"))
    return {file.stem: tomllib.loads(file.read_text(encoding="utf-8")) for file in files}


def entries(section: str) -> Iterator[tuple[str, str, str]]:
    """The language, the role, and the word or phrase."""
    for language, sections in _files().items():
        for role, phrases in sections.get(section, {}).items():
            yield from ((language, role, phrase) for phrase in phrases)


class Vocabulary:
    """Of some sections, in all languages at once."""

    def __init__(self, sections: Iterable[str]) -> None:
        self._roles: dict[Phrase, Roles] = {}
        self._stems: dict[str, Roles] = {}
        self._longest: dict[str, int] = {}
        """The most pieces of a phrase that starts with this one."""
        listed = [entry for section in sections for entry in entries(section)]
        short = {phrase for _, _, phrase in listed if len(phrase) == 2}
        for language, role, phrase in listed:
            exact, plain = spelling(phrase), unaccented(spelling(phrase))
            # Between two letters, the accent is all that tells "dë" from "de".
            for form in {exact} if plain in short else {exact, plain}:
                self._entry(form).setdefault(role, set()).add(language)
        self._by_stem = lru_cache(4096)(self._roles_by_stem)

    def _entry(self, form: str) -> Roles:
        if "*" in form and form != "*":
            return self._stems.setdefault(form, {})
        pieces = tuple(re.findall(PIECE, form))
        self._longest[pieces[0]] = max(self._longest.get(pieces[0], 0), len(pieces))
        return self._roles.setdefault(pieces, {})

    def longest_at(self, pieces: list[str], start: int) -> tuple[int, Roles]:
        """How many of the pieces, each in its `spelling`, make a phrase, and that one's roles."""
        first = pieces[start]
        if first.isdecimal() and first not in self._longest:
            return 1, {}
        longest = self._longest.get(first) or self._longest.get(unaccented(first), 0)
        for length in range(min(longest, len(pieces) - start), 0, -1):
            phrase = tuple(pieces[start : start + length])
            # "Ü" is not "U", so accents are dropped only if the word is not known with them.
            if roles := self._roles.get(phrase) or self._roles.get(tuple(map(unaccented, phrase))):
                return length, roles
        return 1, self._by_stem(first) if self._stems and first.isalpha() else {}

    def _roles_by_stem(self, word: str) -> Roles:
        """A compound has the roles of its ending and of its beginning."""
        word = unaccented(word)
        lengths = range(min(len(word), _LONGEST_STEM), 1, -1)
        endings, beginnings = (f"*{word[-n:]}" for n in lengths), (f"{word[:n]}*" for n in lengths)
        ending, beginning = (
            next((self._stems[stem] for stem in stems if stem in self._stems), {})
            for stems in (endings, beginnings)
        )
        return beginning | ending
