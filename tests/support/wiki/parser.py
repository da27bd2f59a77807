"""From the text of an ask query to its conditions."""

import re
from datetime import UTC, datetime

from .conditions import (
    COMPARATORS,
    AllOf,
    AnyOf,
    Anything,
    Compared,
    HasValue,
    InCategory,
    InNamespace,
    Titled,
)
from .errors import Refusal, Unsupported, require
from .properties import asked_name, text_key
from .titles import CATEGORY, MAIN

BOOLEANS = {"true": "t", "yes": "t", "1": "t", "false": "f", "no": "f", "0": "f"}
NOT_CLOSED = 'Some use of "<nowiki>[[</nowiki>" in your query was not closed by a matching "]]".'
NO_CATEGORY = {
    "en": (
        '"{}" is not recognized as valid category or value annotation.',
        "Some subquery has no valid condition.",
    ),
    "de": (
        "„{}“ wurde nicht als gültige Kategorie oder als Annotation eines gültigen Wertes erkannt.",
        "Eine Unterabfrage enthält eine ungültige Bedingung.",
    ),
}


class Parser:
    def __init__(self, text, index, language):
        self._rest = text
        self._index = index
        self._titles = index.titles
        self._language = language

    def query(self, end=r"\Z"):
        alternatives = [[]]
        while self._take(end) is None:
            if self._take(r"OR\b|\|\|"):
                alternatives.append([])
            elif self._take("<q>"):
                alternatives[-1].append(self.query("</q>"))
            else:
                self._expect(r"\[\[")
                alternatives[-1].append(self._condition())
                if not self._rest.strip():
                    raise Refusal(query=[NOT_CLOSED])
                self._expect(r"\]\]")
        return _joined(AnyOf, [_joined(AllOf, parts) for parts in alternatives])

    def _take(self, pattern):
        match = re.match(rf"\s*({pattern})", self._rest)
        if not match:
            return None
        self._rest = self._rest[match.end() :]
        return match[1]

    def _expect(self, pattern):
        taken = self._take(pattern)
        require(taken, f"the query syntax at {self._rest[:40]!r}")
        return taken

    def _alternatives(self, read_one):
        found = [read_one()]
        while self._take(r"\|\|"):
            found.append(read_one())
        return found

    def _text(self):
        return self._expect(r"[^|\[\]]+").strip()

    def _condition(self):
        if written := self._take(r"[^:|\]]+::"):
            return self._property(written.removesuffix("::"))
        if self._titles.namespace(self._rest) == CATEGORY:
            self._expect("[^:]+:")
            return InCategory(tuple(self._alternatives(self._category)))
        return _joined(AnyOf, self._alternatives(lambda: self._page(self._text())))

    def _category(self):
        name = self._text()
        require(not name.startswith(("!", "~", "+")), "a comparator on a category")
        return self._titles.normal(name, CATEGORY)

    def _property(self, written):
        name = asked_name(written, self._index)
        if name == "Category":
            quoted = f"[[{written}&#58;&#58;{self._text()}]]"
            messages = NO_CATEGORY.get(self._language, NO_CATEGORY["en"])
            raise Refusal(query=[message.format(quoted) for message in messages])
        return HasValue(name, _joined(AnyOf, self._alternatives(lambda: self._value(name))))

    def _value(self, name):
        if self._index.holds_pages(name) and self._take("<q>"):
            return self.query("</q>")
        text = self._text()
        if text == "+":
            return Anything()
        if self._index.holds_pages(name):
            return self._page(text)
        sign, text = _split_comparator(text)
        return Compared(sign, _bound(sign, text, self._index.type(name)))

    def _page(self, text):
        sign, text = _split_comparator(text)
        namespace, name = self._titles.split(text)
        if not sign and (text == ":+" or (namespace and name == "+")):
            return InNamespace(namespace)
        illegal = re.search(r"^[:+]?$|[<>{}]|%[0-9A-Fa-f]{2}|&#?\w+;", text)
        require(not illegal, f"the title {text!r}")
        if not sign:
            return Titled(self._titles.normal(text))
        require(namespace == MAIN and text[0] != ":", "a title comparator with a namespace")
        return Compared(sign, text.replace("_", " ").partition("#")[0])


def _joined(group, parts):
    parts = tuple(dict.fromkeys(parts))
    require(parts, "an empty query or subquery")
    if len(parts) == 1:
        return parts[0]
    require(Anything() not in parts, "a wildcard in a list")
    return group(parts)


def _split_comparator(text):
    unknown = re.match(r"like:|nlike:|in:|not:|phrase:|~[~=]|!\+|[^:].*::", text)
    require(not unknown, f"the value {text!r}")
    sign = next(sign for sign in COMPARATORS if text.startswith(sign))
    return sign, text.removeprefix(sign).strip()


def _bound(sign, text, type_id):
    if type_id == "_txt":
        return text_key(text)
    require("~" not in sign, f"a pattern for a value of the type {type_id}")
    try:
        if type_id == "_boo":
            return BOOLEANS[text.lower()]
        if type_id == "_num":
            return float(text)
        require(type_id == "_dat", f"a condition on a value of the type {type_id}")
        moment = datetime.fromisoformat(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (KeyError, ValueError):
        raise Unsupported(f"{text!r} as a value of the type {type_id}") from None
