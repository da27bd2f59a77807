"""The conditions of an ask query. Each selects subjects, and takes up room in the query."""

import operator
import re
from dataclasses import dataclass

from .properties import comparable


def _like(text, pattern):
    pattern = re.escape(pattern).replace(r"\*", ".*").replace(r"\?", ".")
    return bool(re.fullmatch(pattern, text, re.DOTALL))


# The longer signs come first, as they are tried in this order. A single < or > includes its bound.
COMPARATORS = {
    "!~": lambda text, pattern: not _like(text, pattern),
    "<<": operator.lt,
    ">>": operator.gt,
    "<": operator.le,
    "≤": operator.le,
    ">": operator.ge,
    "≥": operator.ge,
    "!": operator.ne,
    "~": _like,
    "": operator.eq,
}


class Condition:
    size = 1
    depth = 0
    anchored = True
    """False if a real wiki would search all its entities, internal ones included."""


@dataclass(frozen=True)
class Anything(Condition):
    size = 0
    anchored = False

    def select(self, index):
        return set(index.subjects.values())


@dataclass(frozen=True)
class Titled(Condition):
    title: str

    def select(self, index):
        return {index.find(self.title)} - {None}


@dataclass(frozen=True)
class InNamespace(Condition):
    namespace: int
    anchored = False

    def select(self, index):
        return {one for one in index.subjects.values() if one.namespace == self.namespace}


@dataclass(frozen=True)
class Compared(Condition):
    """Of a page it is the sort key that is compared, not the title."""

    sign: str
    bound: object
    anchored = False

    def accepts(self, key):
        return COMPARATORS[self.sign](key, self.bound)

    def select(self, index):
        return {one for one in index.subjects.values() if self.accepts(one.sortkey)}


@dataclass(frozen=True)
class InCategory(Condition):
    titles: tuple

    def select(self, index):
        tree = list(filter(None, map(index.find, self.titles)))
        for category in tree:
            below = category.values.get("-Subcategory of", ())
            tree += [one for one in below if one not in tree]
        return {member for category in tree for member in category.values.get("-Category", ())}


@dataclass(frozen=True)
class HasValue(Condition):
    name: str
    wanted: Condition

    @property
    def size(self):
        return 1 + self.wanted.size

    @property
    def depth(self):
        return 1 + self.wanted.depth

    def select(self, index):
        holders = [one for one in index.subjects.values() if one.values.get(self.name)]
        if self.wanted == Anything():
            return set(holders)
        if index.holds_pages(self.name):
            pages = index.matches(self.wanted)
            return {one for one in holders if not pages.isdisjoint(one.values[self.name])}
        type_id = index.type(self.name)
        return {
            one
            for one in holders
            if any(self.wanted.accepts(comparable(v, type_id)) for v in one.values[self.name])
        }


@dataclass(frozen=True)
class Group(Condition):
    parts: tuple

    @property
    def size(self):
        return sum(part.size for part in self.parts)

    @property
    def depth(self):
        return max(part.depth for part in self.parts)


class AllOf(Group):
    @property
    def anchored(self):
        return any(part.anchored for part in self.parts)

    def select(self, index):
        return set.intersection(*map(index.matches, self.parts))


class AnyOf(Group):
    @property
    def anchored(self):
        return all(part.anchored for part in self.parts)

    def accepts(self, key):
        return any(part.accepts(key) for part in self.parts)

    def select(self, index):
        return set.union(*map(index.matches, self.parts))
