"""What the name of a column or a table says. It is understood only if each of its words is."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files

import msgspec

from ...model.values import fold

LANGUAGES = {
    "fr": "fr fra fre francais french",
    "de": "de deu ger deutsch german",
    "en": "en eng english anglais englisch",
    "lb": "lb lu ltz",
    "nl": "nl",
    "it": "it ita",
    "es": "es",
    "pt": "pt",
}
_ANYWHERE = frozenset({"filler", "event"})
_WORD_BOUNDARY = re.compile(r"^ID(?=[a-z])|(?<=[a-zé])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_LONGEST_COMPOUND = 40


class _Clue(msgspec.Struct):
    meanings: list[str] = msgspec.field(name="is")
    beside: str = ""


class _NameList(msgspec.Struct):
    ideas: dict[str, str]
    fields: dict[str, _Clue]


@cache
def _names() -> _NameList:
    text = files(__package__).joinpath("names.toml").read_text(encoding="utf-8")
    return msgspec.convert(tomllib.loads(text), _NameList)


@cache
def _lexicon() -> dict[str, set[str]]:
    lexicon: dict[str, set[str]] = {}
    for idea, listed in _names().ideas.items():
        for word in listed.split():
            lexicon.setdefault(word, set()).add(idea)
    return lexicon


@lru_cache(4096)
def ideas_of(word: str) -> frozenset[str]:
    stems = [word.removesuffix(ending) for ending in ("s", "e", "n", "x", "en", "es")]
    forms = [word, *(stem for stem in stems if len(stem) > 2)]
    return frozenset(next((_lexicon()[form] for form in forms if form in _lexicon()), ()))


@lru_cache(4096)
def _parts(word: str) -> tuple[str, ...]:
    """The known words that make up a compound. Empty if they do not make up all of it."""
    if ideas_of(word):
        return (word,)
    for cut in range(len(word) - 2, 1, -1) if len(word) <= _LONGEST_COMPOUND else ():
        head, rest = word[:cut], _parts(word[cut:])
        if rest and ideas_of(head) and all(len(p) > 2 or p in ("id", "nr") for p in (head, *rest)):
            return (head, *rest)
    return ()


def words_of(name: str) -> tuple[str, ...]:
    """ "IDlieu" is id and lieu, "venue.name" is venue and name, "Startdatum" is start and datum."""
    spaced = fold(_WORD_BOUNDARY.sub(r"\g<0> ", name))
    spaced = re.sub(r"\btime zone\b", "timezone", spaced)
    return tuple(part for word in spaced.split() for part in _parts(word) or (word,))


def without_language(words: tuple[str, ...]) -> tuple[tuple[str, ...], str]:
    """The other words, and the code of the language that the last or the first one names."""
    for code, forms in LANGUAGES.items() if words[1:] else ():
        if words[-1] in forms.split():
            return words[:-1], code
        if words[0] == code:
            return words[1:], code
    return words, ""


def has_idea(words: Iterable[str], *ideas: str) -> bool:
    return any(not ideas_of(word).isdisjoint(ideas) for word in words)


def only_ideas(words: Iterable[str], *ideas: str) -> bool:
    """Whether each word is one of those ideas, or may stand anywhere."""
    return all(has_idea([word], *ideas, *_ANYWHERE) for word in words)


def rank(words: tuple[str, ...], field: str, context: tuple[str, ...] = ()) -> int | None:
    """0 for the most telling name of that field, and None for one that is not understood as it.

    Words of the `context`, which is the table's own name, need no meaning.
    """
    clue = _names().fields[field]
    own = [word for word in words if not any(same_word(word, other) for other in context)]
    for position, meaning in enumerate(clue.meanings):
        ideas = meaning.split()
        if _has_all(words, ideas) and only_ideas(own, *ideas, *clue.beside.split()):
            return position
    return None


def hints_at(words: tuple[str, ...], field: str) -> bool:
    """Whether it has a word for that field, whatever else it says."""
    return any(_has_all(words, meaning.split()) for meaning in _names().fields[field].meanings[:2])


def _has_all(words: tuple[str, ...], ideas: list[str]) -> bool:
    return all(has_idea(words, idea) for idea in ideas)


def same_word(first: str, second: str) -> bool:
    """Apart from an ending such as that of a plural."""
    shorter, longer = sorted((first, second), key=len)
    stem = shorter.removesuffix("y")
    return first == second or (
        len(stem) > 2 and longer.startswith(stem) and len(longer) - len(stem) <= 3
    )
