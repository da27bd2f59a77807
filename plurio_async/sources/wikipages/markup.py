"""Values and running text out of wikitext."""

import html
import re

from ...support.markup import without_struck

QUERY = re.compile(r"(?i)#(?:ask|show|concept|compound_query|calendar|queryformlink)\b")
"""The functions whose [[conditions]] say nothing of the page on which they stand."""

_ANY_MARKUP = re.compile(r"[\[<&{]|''")
_LINK = re.compile(r"\[\[(?:[^\[\]|]*::)?:?([^\[\]|]*)(?:\|([^\[\]]*))?\]\]")
_EXTERNAL_LINK = re.compile(r"\[(https?://[^\s\[\]]+)[^\[\]]*\]")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)|<includeonly>.*?(?:</includeonly>|\Z)", re.S)
_BRACES = re.compile(r"<(nowiki|pre)>[^<]*</\1>|\{\{|\}\}")
_SHOWS_NOTHING = re.compile(r"\{\{\s*(?:#set|#subobject|[A-Z]{4,}:)")
_OTHER_LANGUAGE = re.compile(r"^\[\[[a-z]{2,3}(?:-[a-z]+)?:(?!:)[^\[\]]*\]\]$", re.M)
_CATEGORY = re.compile(r"\[\[Category:[^\[\]]*\]\]")
_EMPTY_SECTION = re.compile(r"^(=+)[^=\n].*\n?(?=\s*\Z|\s*^\1[^=])", re.M)


def without_comments(text: str) -> str:
    return _COMMENT.sub("", text) if "<" in text else text


def without_queries(text: str) -> str:
    if not QUERY.search(text):
        return text
    kept, depth, done = [], 0, 0
    for brace in _BRACES.finditer(text):
        if brace[0] == "{{" and (
            depth or QUERY.match(text[brace.end() : brace.end() + 30].lstrip())
        ):
            kept += [] if depth else [text[done : brace.start()]]
            depth += 1
        elif brace[0] == "}}" and depth:
            depth, done = depth - 1, brace.end()
    return "".join(kept) + ("" if depth else text[done:])


def unmarked(text: str, by_label: bool = False, one_page: bool = False) -> str:
    """A short value. A link gives its label or its page; with `one_page`, that alone counts."""
    if not _ANY_MARKUP.search(text):
        return text.strip()
    text = without_struck(text)
    if one_page and len(links := _LINK.findall(text)) == 1:
        text = links[0][0]  # of "[[Hall]], first floor"
    text = _LINK.sub(lambda link: (by_label and link[2]) or link[1], text)
    text = re.sub(r"</?nowiki ?/?>|'{2,}", "", _EXTERNAL_LINK.sub(r"\1", text))
    text = re.sub(r"(?i)<ref\b[^<>]*(?:/>|>[^<]*</ref>)", "", text)
    text = re.sub(r"(?i)<br ?/?>", "\n", text).replace("{{!}}", "|")
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text).strip()


def free_text(wikitext: str) -> str:
    """A page's prose. A template that begins a line is a box or a form, and no part of it."""
    text = without_comments(wikitext)
    kept: list[str] = []
    depth = opened_at = done = 0
    begins_a_line = True
    for brace in _BRACES.finditer(text):
        if brace[0] == "{{":
            opened_at = opened_at if depth else brace.start()
            depth += 1
        elif brace[0] == "}}" and depth:
            depth -= 1
            if not depth:
                before, call = text[done:opened_at], text[opened_at : brace.end()]
                _, new_line, same_line = before.rpartition("\n")
                begins_a_line = (begins_a_line or bool(new_line)) and not same_line.strip()
                kept += [before, "" if begins_a_line or _SHOWS_NOTHING.match(call) else call]
                done = brace.end()
    prose = _CATEGORY.sub("", _OTHER_LANGUAGE.sub("", "".join(kept) + text[done:]))
    return _EMPTY_SECTION.sub("", re.sub(r"\n\s*\n", "\n\n", prose)).strip()
