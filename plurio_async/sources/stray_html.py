"""Texts that should be plain, but in which programs leave HTML, often escaped once more."""

import html
import re

from ..model import Note
from ..pipes.text import sanitised
from ..support.markup import plain

_REFERENCE = re.compile(r"&(?:amp;)?(#\d{1,7}|#x[0-9a-f]{1,6}|[a-z][a-z0-9]{1,30});", re.I)
_MARKUP = re.compile(r"</[a-z][a-z0-9]*>|<(?:br|hr|p) ?/?>|<img ", re.I)
_BREAKS = re.compile(r"<(?:br|p|div|li)\b", re.I)


def unescaped(text: str) -> str:
    """Only a whole character reference counts, so the `&copy=1` of a link stays."""
    return _REFERENCE.sub(_character, text) if "&" in text else text


def _character(reference: re.Match[str]) -> str:
    character = html.unescape(f"&{reference[1]};")
    return character if len(character) <= 2 else reference[0].replace("&amp;", "&")


def has_markup(text: str) -> bool:
    return bool(_MARKUP.search(text))


def without_markup(text: str, notes: list[Note]) -> str:
    """Its line breaks count unless tags give some."""
    return plain(sanitised(text if _BREAKS.search(text) else text.replace("\n", "<br>"), notes))
