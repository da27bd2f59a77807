"""JSON-LD as nodes. No context is fetched: names are taken to be those of schema.org."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urljoin

from ...model.labelled import InLanguage
from ...model.values import Value, as_text, filled
from ...pipes.languages import language_code
from ..stray_html import unescaped
from .texts import one_line

_VOCABULARY = re.compile(r"^(?:(?:https?://)?(?:www\.)?schema\.org/|schema:)", re.I)
_KEYWORDS = {"id": "@id", "type": "@type"}
_STRING_OR_CLUTTER = re.compile(
    r'("(?:[^"\\]|\\.)*+"?)|/\*.*?(?:\*/|\Z)|//[^\n]*|<!--|-->|<!\[CDATA\[|\]\]>|;|,(?=\s*+[]}])',
    re.S,
)
"""What templates leave around JSON: comments, a semicolon, and a comma before a bracket."""
_ESCAPE = re.compile(r'(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|\\')


def term(name: Value) -> str:
    """Of "https://schema.org/Monday", "schema:Monday" or "Monday": the last."""
    return _VOCABULARY.sub("", as_text(name).strip())


@dataclass(eq=False)
class Node:
    graph: "Graph"
    properties: dict[str, list[Any]]
    """The filled values of each: nodes, texts, numbers and truth values."""
    fallback: "Node | None" = None
    """What the page says elsewhere of the same `@id`."""

    def values(self, name: str) -> list[Any]:
        elsewhere = self.fallback.properties if self.fallback else {}
        return self.properties.get(name) or elsewhere.get(name, [])

    def linked(self, name: str) -> list[Any]:
        """Its values, with the node in place of a text that is a node's `@id`."""
        return [
            self.graph.defined(value) or value if isinstance(value, str) else value
            for value in self.values(name)
        ]

    def nodes(self, name: str) -> list["Node"]:
        return [value for value in self.linked(name) if isinstance(value, Node)]

    def literals(self, name: str) -> list[Value]:
        """A node counts by its name, as a country does."""
        each = (v.values("name") if isinstance(v, Node) else [v] for v in self.values(name))
        return [value for values in each for value in values if not isinstance(value, Node)]

    def text(self, name: str) -> str:
        """The first value, as one plain line."""
        return one_line(as_text(next(iter(self.literals(name)), None)))

    def terms(self, name: str) -> list[str]:
        """The values of an enumeration."""
        return [
            term(value.text("@id") or value.text("name") if isinstance(value, Node) else value)
            for value in self.values(name)
        ]

    def urls(self, name: str) -> list[str]:
        """Absolute, where the page's address is known."""
        typed = (v.text("@id") if isinstance(v, Node) else as_text(v) for v in self.values(name))
        return [self.graph.absolute(unescaped(one)) for one in typed if one]

    @property
    def id(self) -> str:
        return next(iter(self.urls("@id")), "")


@dataclass(eq=False)
class Graph:
    """All the blocks of one page."""

    base: str
    nodes: list[Node] = field(default_factory=list)
    _definitions: dict[str, Node] = field(default_factory=dict)

    def add(self, block: str) -> bool:
        """Returns whether the JSON is JSON-LD. Raises ValueError if it is no JSON."""
        try:
            top, nodes = self._decoded(block)
        except ValueError:
            top, nodes = self._decoded(_repaired(block))
        self.nodes += nodes
        return top == [] or any(node.properties.keys() & {"@type", "@context"} for node in nodes)

    def resolve(self) -> None:
        """Once all blocks are in. Namesakes share what is said of their `@id`; others do not."""
        by_name: dict[tuple[str, str], Node] = {}
        named_first = sorted(self.nodes, key=lambda node: "name" not in node.properties)
        for node in filter(lambda node: node.id, named_first):
            name = node.text("name")
            whole = by_name.setdefault((node.id, name), Node(self, {})) if name else None
            first = self._definitions.setdefault(node.id, whole or Node(self, {}))
            # Sites give all the dates of a series one `@id`, so each date speaks for itself.
            if "startDate" not in node.properties or not name:
                node.fallback = whole or first
            for key, values in node.properties.items():
                (whole or first).properties.setdefault(key, values)

    def defined(self, reference: str) -> Node | None:
        return self._definitions.get(self.absolute(reference))

    def absolute(self, url: str) -> str:
        url = url.strip()
        if url.startswith(("www.", "_:")):
            return url
        try:
            return urljoin(self.base or ("https:" if url.startswith("//") else ""), url)
        except ValueError:
            return url

    def _decoded(self, block: str) -> tuple[object, list[Node]]:
        nodes: list[Node] = []

        def convert(given: dict[str, Any]) -> object:
            if "@value" in given:
                return _in_language(given.get("@language"), given["@value"])
            if wrapper := given.keys() & {"@list", "@set"}:
                return given[min(wrapper)]
            if given and all(key not in _KEYWORDS and language_code(key) for key in given):
                return [_in_language(key, one) for key in given for one in _flat(given[key])]
            properties = {_KEYWORDS.get(k, term(k)): list(_flat(v)) for k, v in given.items()}
            nodes.append(Node(self, {key: values for key, values in properties.items() if values}))
            return nodes[-1]

        try:
            return json.loads(block, object_hook=convert, strict=False), nodes
        except RecursionError:
            raise ValueError("it is nested too deeply") from None


def _repaired(block: str) -> str:
    """Without the clutter, and without a backslash that escapes nothing, as PHP's does."""
    return _ESCAPE.sub(r"\1", _STRING_OR_CLUTTER.sub(r"\1", block))


def _in_language(language: object, value: object) -> object:
    code = language_code(language) if isinstance(language, str) else None
    return InLanguage(code, value) if code and isinstance(value, str) and filled(value) else value


def _flat(value: object) -> Iterator[object]:
    waiting = [value]
    while waiting:
        if isinstance(one := waiting.pop(), list):
            waiting += reversed(one)
        elif filled(one):
            yield one
