"""Wikitext as a wiki sees it before anything else: text, calls and their arguments.

mwparserfromhell does this too, with all other markup, which takes much longer.
"""

import re
from dataclasses import dataclass, field

_TOKEN = re.compile(r"<(nowiki|pre)>[^<]*</\1>|\{{2,}|\}{2,}|\[\[|\]\]|[|=]")


@dataclass(slots=True)
class Argument:
    """What stands between two bars."""

    value: list["Piece"] = field(default_factory=list)
    name: list["Piece"] | None = None

    def whole(self) -> list["Piece"]:
        return self.value if self.name is None else [*self.name, "=", *self.value]


@dataclass(slots=True)
class Braces:
    """Two for a call, three for a template's parameter. The first part is the name."""

    count: int
    parts: list[Argument]
    open_links: int = 0


Piece = str | Braces


def pieces_of(text: str) -> list[Piece]:
    stack, done = [Braces(0, [Argument()])], 0
    for found in _TOKEN.finditer(text):
        token, current = found[0], stack[-1]
        part = current.parts[-1]
        part.value.append(text[done : found.start()])
        done = found.end()
        divides = current.count and not current.open_links
        if token[0] == "{":
            stack.append(Braces(len(token), [Argument()]))
        elif token[0] == "}":
            _close(stack, len(token))
        elif token == "|" and divides:
            current.parts.append(Argument())
        elif token == "=" and divides and part.name is None and len(current.parts) > 1:
            part.name, part.value = part.value, []
        else:
            part.value.append(token)
            change = {"[[": 1, "]]": -1}.get(token, 0)
            current.open_links = max(current.open_links + change, 0)
    stack[-1].parts[-1].value.append(text[done:])
    return [piece for unclosed in stack for piece in opened(unclosed)]


def _close(stack: list[Braces], available: int) -> None:
    while available >= 2 and len(stack) > 1:
        inner = stack.pop()
        used = min(inner.count, available, 3)
        left, inner.count = inner.count - used, used
        available -= used
        if left >= 2:
            stack.append(Braces(left, [Argument([inner])]))
        else:
            stack[-1].parts[-1].value += ["{" * left, inner]
    stack[-1].parts[-1].value.append("}" * available)


def opened(braces: Braces) -> list[Piece]:
    """As it was typed, up to its closing braces."""
    pieces: list[Piece] = ["{" * braces.count]
    for number, part in enumerate(braces.parts):
        pieces += ["|", *part.whole()] if number else part.whole()
    return pieces
