"""Texts that should be plain, but in which sites leave HTML, often escaped once more."""

import html
import re

from ...model import Note
from ...pipes.text import sanitised
from ...support.markup import plain

_REFERENCE = re.compile(r"&(?:amp;)?(#\d{1,7}|#x[0-9a-f]{1,6}|[a-z][a-z0-9]{1,30});", re.I)
_MARKUP = re.compile(r"</[a-z][a-z0-9]*>|<(?:br|hr|p) ?/?>|<img ", re.I)
_BREAKS = re.compile(r"<(?:br|p|div|li)\b", re.I)


def unescaped(text: str) -> str:
    """Only a whole character reference counts, so the `&copy=1` of a link stays."""
    return _REFERENCE.sub(_character, text)


def _character(reference: re.Match[str]) -> str:
    character = html.unescape(f"&{reference[1]};")
    return character if len(character) <= 2 else reference[0].replace("&amp;", "&")


def paragraphs(text: str, notes: list[Note]) -> str:
    if not _MARKUP.search(text):
        text = unescaped(text)
    if not _MARKUP.search(text):
        return text
    text = text.replace("\\n", "\n").replace("\\'", "'")  # WordPress escapes these twice
    return plain(sanitised(text if _BREAKS.search(text) else text.replace("\n", "<br>"), notes))


def one_line(text: str) -> str:
    return " ".join(paragraphs(text, []).split())
