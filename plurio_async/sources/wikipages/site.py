"""What differs from one wiki to the next: its language, and the names of its namespaces."""

import re
from functools import cached_property

from msgspec import Struct

from ...pipes.fieldmap import column_key

FILE, TEMPLATE, CATEGORY, PROPERTY = 6, 10, 14, 102

_ON_EVERY_WIKI = {
    "Talk": 1,
    "User": 2,
    "User talk": 3,
    "Project": 4,
    "Project talk": 5,
    "File": FILE,
    "Image": FILE,
    "File talk": 7,
    "MediaWiki": 8,
    "MediaWiki talk": 9,
    "Template": TEMPLATE,
    "Template talk": 11,
    "Help": 12,
    "Help talk": 13,
    "Category": CATEGORY,
    "Category talk": 15,
    "Property": PROPERTY,
    "Form": 106,
    "Concept": 108,
}
_ALIASES = {"de": {"Bild": FILE}, "nl": {"Afbeelding": FILE}}
"""Usual on a wiki in that language, and missing from its list of namespaces."""
_DAY_FIRST = {"de", "es", "fi", "he", "hu", "it", "nb", "nl", "pl", "ru", "sk"}
"""In every other language, French included, Semantic MediaWiki reads the month first."""


class WikiSite(Struct, frozen=True, dict=True):
    language: str = ""
    """Of its content, without a region. Empty if a dump does not say."""
    own_namespaces: dict[str, int] = {}

    @property
    def month_first(self) -> bool:
        return bool(self.language) and self.language not in _DAY_FIRST

    @cached_property
    def namespaces(self) -> dict[str, int]:
        """By the `column_key` of each of their names."""
        named = _ON_EVERY_WIKI | _ALIASES.get(self.language, {}) | self.own_namespaces
        return {column_key(name): number for name, number in named.items() if name}

    def namespace_of(self, title: str) -> int:
        prefix, colon, _ = title.partition(":")
        return self.namespaces.get(column_key(prefix), 0) if colon else 0

    def without_prefix(self, title: str, namespace: int | None = None) -> str:
        """The title within that namespace, or within any."""
        found = self.namespace_of(title)
        if found and namespace in (None, found):
            return title.partition(":")[2].strip()
        return title

    def names_categories(self, column: str) -> bool:
        key = column_key(column)
        return key == "categories" or self.namespaces.get(key) == CATEGORY

    def in_english(self, wikitext: str) -> str:
        """With the prefixes by which later steps know a picture or a category."""

        def translated(link: re.Match[str]) -> str:
            english = {FILE: "[[File:", CATEGORY: "[[Category:"}
            return english.get(self.namespace_of(link[1]), link[0])

        return re.sub(r"\[\[([^\[\]|:]{2,40}:)(?!:)", translated, wikitext)
