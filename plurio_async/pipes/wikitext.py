"""Wikitext as readable HTML, links kept. The caller sanitises the result."""

import html
import re
from typing import Any
from urllib.parse import quote

import mwparserfromhell
from mwparserfromhell import nodes

from ..model import Note, Reason

_MARKUP = re.compile(r"[\[{<]|&#?\w+;|^[*#:;=-]|__|://", re.M)
_NOT_SHOWN = re.compile(r"(?i)\s*(category|catégorie|kategorie|file|image|fichier|datei|bild)\s*:")
_PAIRS = (("[", "]"), ("{", "}"), ("<", ">"))
_OPENING_TAG = re.compile(r"<(?!(?:br|hr|li|p)\b)[a-z][^<>]*(?<!/)>", re.I)
_HIDES = re.compile(r"(?i)^\s*hidden\b|display\s*:\s*none|visibility\s*:\s*hidden")
MOST_UNCLOSED = 40


def parse(text: str) -> Any:
    """The library's tree, or None for markup on which it would take quadratic time.

    It searches to the end of the text for each bracket or tag that is never closed.
    """
    unclosed = sum(max(text.count(left) - text.count(right), 0) for left, right in _PAIRS)
    unclosed += max(len(_OPENING_TAG.findall(text)) - text.count("</"), 0)
    unclosed += max(text.count("{{") - text.count("}}"), 0)
    unclosed += max(text.count("[[") - text.count("]]"), 0)
    unclosed += max(text.count("<!--") - text.count("-->"), 0)
    if unclosed > MOST_UNCLOSED:
        return None
    try:
        return mwparserfromhell.parse(text, skip_style_tags=True)
    except RecursionError:
        return None


def to_html(text: str, link_base: str, notes: list[Note]) -> str:
    if not _MARKUP.search(text):
        markup = html.escape(text, quote=False)
    elif (tree := parse(text)) is None:
        notes.append(Reason.UNCLOSED_WIKITEXT())
        markup = html.escape(text, quote=False)
    else:
        markup = _render(tree, link_base, notes)
    markup = "\n".join(map(_styled, markup.split("\n")))
    # As on the wiki, a single line break is a space, unless a list item follows.
    paragraphs = filter(None, map(str.strip, re.split(r"\n ?\n", markup)))
    return "<br><br>".join(p.replace("\n•", "<br>•").replace("\n", " ") for p in paragraphs)


def _styled(line: str) -> str:
    """Bold and italics, which end with their line. The library reads them in quadratic time."""
    for marks, tag in (("'''", "b"), ("''", "i")):
        parts = line.split(marks)
        line = "".join(f"<{tag}>{part}</{tag}>" if n % 2 else part for n, part in enumerate(parts))
    return line


def _render(tree: Any, base: str, notes: list[Note]) -> str:
    return "".join(_node(node, base, notes) for node in tree.nodes) if tree else ""


def _link(address: str, label: str) -> str:
    return f'<a href="{html.escape(address)}">{label}</a>'


def _node(node: Any, base: str, notes: list[Note]) -> str:
    if isinstance(node, nodes.Text):
        return re.sub("__[A-ZÀ-Þ][A-ZÀ-Þ_]{1,38}[A-Z]__", "", html.escape(node.value, quote=False))
    if isinstance(node, nodes.HTMLEntity):
        return str(node)
    if isinstance(node, nodes.ExternalLink):
        label = _render(node.title, base, notes).strip() or html.escape(str(node.url))
        return _link(html.unescape(str(node.url)), label)
    if isinstance(node, nodes.Wikilink):
        _, annotated, title = str(node.title).rpartition("::")
        if not annotated and _NOT_SHOWN.match(title):
            return ""
        title = title.strip().removeprefix(":")
        label = _render(node.text, base, notes) or html.escape(title)
        address = base + quote(title.replace(" ", "_"), safe="#:/")
        return _link(address, label) if base and not annotated and title[:1] not in "/#" else label
    if isinstance(node, nodes.Heading):
        return f"\n\n<b>{_render(node.title, base, notes).strip()}</b>\n\n"
    if isinstance(node, nodes.Template):
        name = str(node.name).strip()
        if name in ("!", "="):
            return name.replace("!", "|")
        notes.append(Reason.TEMPLATE_IN_TEXT(name=name[:60]))
    return _tag(node, base, notes) if isinstance(node, nodes.Tag) else ""


def _tag(node: Any, base: str, notes: list[Note]) -> str:
    name = str(node.tag).lower()
    if node.wiki_markup in ("*", "#", ":", ";"):
        return "• "
    is_hidden = any(_HIDES.search(str(attribute)) for attribute in node.attributes)
    if is_hidden or name in ("ref", "references", "gallery", "includeonly"):
        return ""
    if name in ("nowiki", "pre"):
        return html.escape(str(node.contents or ""))
    if name in ("br", "hr"):
        return "<br>"
    return f"<{name}>{_render(node.contents, base, notes)}</{name}>"
