"""The safe HTML in which descriptions are kept."""

import html
import re

BLOCKS = {"p", "div", "ul", "ol", "li", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6"}
BLOCKS |= {"table", "tr", "dl", "dt", "dd", "pre", "section", "article"}


_STRUCK = re.compile(r"<(s|del|strike)>[^<]*(?:<(?!/?(?:s|del|strike)>)[^<]*)*</\1>", re.I)


def without_struck(markup: str) -> str:
    """What is struck out no longer holds, as in "<s>10 €</s> 5 €"."""
    return _STRUCK.sub("", markup)


_LINE_TAG = re.compile(r"</?(?:br|p|div|li|ul|ol|tr|h\d)\b[^<>]*>", re.I)
_INLINE_TAG = re.compile(
    r"</?(?:b|i|u|a|em|strong|span|sup|td|font)\b[^<>]*>|<!--[^<>]*(?:>|$)", re.I
)


def as_seen(typed: str) -> str:
    """A short value that may have come through a web page's editor. "<12 ans" is no tag."""
    typed = typed.replace("**", "")
    if "<" in typed:
        typed = _INLINE_TAG.sub("", _LINE_TAG.sub("\n", without_struck(typed)))
    return (
        re.sub(r"&#?\w+;", lambda found: html.unescape(found[0]), typed) if "&" in typed else typed
    )


def plain(markup: str, links: bool = True) -> str:
    """Safe HTML as plain text, with its paragraphs and, if wanted, the addresses of its links."""
    text = markup.replace("<br>", "\n")
    if "<" not in text:
        return html.unescape(text)
    from lxml import etree

    root = etree.HTML(f"<div>{markup}</div>", etree.HTMLParser(huge_tree=True))
    parts = []
    for action, element in etree.iterwalk(root, events=("start", "end")):
        if action == "start":
            lead = "\n• " if element.tag == "li" else "\n" * (element.tag in BLOCKS)
            parts += [lead, (element.text or "").replace("\n", " ")]
            continue
        href = element.get("href")
        if links and href and href != element.text:
            parts.append(f" ({href})")
        ends_line = element.tag == "br" or (element.tag in BLOCKS and element.tag != "li")
        gap = "\n" if ends_line else " " * (element.tag in ("td", "th"))
        parts += [gap, (element.tail or "").replace("\n", " ")]
    lines = (" ".join(part.split()) for part in "".join(parts).split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
