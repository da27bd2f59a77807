"""A page with its templates filled in, which shows what text each property was given.

The wiki cannot do this for us: it would carry out each `#set`, and leave no trace of it. A function
that needs more than comparing texts stays as it is, and so does a template that we do not have.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..wikipages.braces import Argument, Braces, Piece, opened, pieces_of
from ..wikipages.markup import without_comments
from ..wikipages.site import TEMPLATE, WikiSite

_DEEPEST = 40
_MOST_CHARACTERS = 20 * 2**20
"""Of all the steps for one page. Past either limit, the page counts as it was typed."""
_CALLED = re.compile(r"(?<!\{)\{\{\s*([^{}|#<>\[\]\n]{1,200}?)\s*(?=\||\}\}|<!--)")
_NOT_INCLUDED = re.compile(
    r"(?s)<!--.*?(?:-->|\Z)|<noinclude>.*?(?:</noinclude>|\Z)|</?includeonly>"
)
_RECURS = re.compile(r"(?i)\{\{\s*#set_recurring_event\s*:[^|{}]*")
_IS_A_FUNCTION = re.compile(
    r"[A-Z]{4,}(?::|$)|(?i:lc|uc|lcfirst|ucfirst|int|ns|fullurl|urlencode):"
)
_BAR = "\0"
"""Stands for {{!}} until the end, since that bar divides no arguments."""

UNSURE = "|?={{?}}"
"""An argument for a call that the wiki may not carry out."""


class _TooMuch(Exception):
    pass


def template_name(called: str, site: WikiSite) -> str:
    name = " ".join(site.without_prefix(called, TEMPLATE).replace("_", " ").split())
    return name[:1].upper() + name[1:]


def templates_called(text: str, site: WikiSite) -> set[str]:
    """Without words such as {{PAGENAME}}, {{!}} and {{lc:…}}, which are no pages."""
    names = (template_name(called, site) for called in set(_CALLED.findall(text)))
    return {name for name in names if name[:1].isalnum() and not _IS_A_FUNCTION.match(name)}


def as_included(template: str) -> str:
    only = re.findall(r"(?s)<onlyinclude>(.*?)</onlyinclude>", template)
    return _NOT_INCLUDED.sub("", "".join(only) if only else template)


def expanded(text: str, templates: Mapping[str, list[Piece]], site: WikiSite) -> str:
    if templates.keys().isdisjoint(templates_called(text, site)):
        return text
    try:
        expander = _Expander(templates, site)
        return expander.text(pieces_of(without_comments(text)), _Frame({}, 0)).replace(_BAR, " ")
    except (_TooMuch, RecursionError):
        return text


class _Frame(NamedTuple):
    """One use of a template."""

    arguments: dict[str, str]
    depth: int


class _Expander:
    def __init__(self, templates: Mapping[str, list[Piece]], site: WikiSite) -> None:
        self._templates, self._site = templates, site
        self._variables: dict[str, str] = {}
        self._room = _MOST_CHARACTERS

    def text(self, pieces: Sequence[Piece], frame: _Frame) -> str:
        text = "".join(
            [one if isinstance(one, str) else self._braces(one, frame) for one in pieces]
        )
        self._room -= len(text) + 20
        if self._room < 0 or frame.depth > _DEEPEST:
            raise _TooMuch
        return text

    def _braces(self, braces: Braces, frame: _Frame) -> str:
        head, *rest = braces.parts
        name = self.text(head.value, frame).strip()
        if braces.count == 3:
            if name in frame.arguments:
                return frame.arguments[name]
            return self.text(rest[0].whole(), frame) if rest else "{{{" + name + "}}}"
        if name == "!":
            return _BAR
        function, colon, first = name.partition(":")
        if (
            colon
            and (result := self._function(function.lower(), first.strip(), rest, frame)) is not None
        ):
            return result
        body = self._templates.get(template_name(name, self._site))
        if body is None:
            return self._as_it_is(name, rest, frame)
        return self.text(body, _Frame(self._arguments(rest, frame), frame.depth + 1))

    def _arguments(self, parts: Sequence[Argument], frame: _Frame) -> dict[str, str]:
        arguments, position = {}, 0
        for part in parts:
            if part.name is None:
                position += 1
                arguments[str(position)] = self.text(part.value, frame)
            else:
                arguments[self.text(part.name, frame).strip()] = self.text(
                    part.value, frame
                ).strip()
        return arguments

    def _as_it_is(self, name: str, parts: Sequence[Argument], frame: _Frame) -> str:
        inside = self.text(opened(Braces(0, [Argument([name]), *parts])), frame)
        if name.lower().startswith("#invoke"):  # a module reads its template's arguments
            inside += "".join(f"|{key}={value}" for key, value in frame.arguments.items())
        return "{{" + _RECURS.sub(lambda call: call[0] + UNSURE, inside) + "}}"

    def _function(self, name: str, first: str, rest: list[Argument], frame: _Frame) -> str | None:
        """None if we cannot tell its result."""

        def argument(position: int) -> str:
            return self.text(rest[position].whole(), frame).strip() if rest[position:] else ""

        if name == "#vardefine":
            self._variables[first] = argument(0)
            return ""
        if name == "#var":
            return self._variables.get(first) or argument(0)
        if name == "#if" and not re.match(r"\{\{(?!\{)", first):
            return argument(0 if first else 1)
        if "{{" in first.replace("{{{", ""):
            return None
        if name == "#ifeq" and "{{" not in argument(0):
            return argument(1 if first == argument(0) else 2)
        if name == "#switch":
            return self._switch(first, rest, frame)
        return {"lc": first.lower(), "uc": first.upper()}.get(name)

    def _switch(self, wanted: str, cases: Sequence[Argument], frame: _Frame) -> str:
        """A case without a result has that of the next. The last such is the default."""
        is_found, default = False, list[Piece]()
        for case in cases:
            label = self.text(case.value if case.name is None else case.name, frame).strip()
            is_found |= label == wanted
            if case.name is not None and is_found:
                return self.text(case.value, frame).strip()
            if label == "#default" or (case.name is None and case is cases[-1]):
                default = case.value
        return self.text(default, frame).strip()
