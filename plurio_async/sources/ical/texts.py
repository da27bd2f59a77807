"""An entry's texts. By the standard they are plain, but many programs leave HTML in them."""

import html
import re

from ...model import Note
from ...pipes.text import sanitised
from ...support.markup import plain
from .content import Properties, text_of

# Google Calendar appends the link and the PIN of a video call below such a rule.
_VIDEO_CALL = re.compile(r"-::~:~::~[:~]*-.*", re.S)
_REFERENCE = re.compile(r"&(?:#\d{1,7}|#x[0-9a-f]{1,6}|[a-z][a-z0-9]{1,30});", re.I)
_MARKUP = re.compile(r"</[a-z][a-z0-9]*>|<(?:br|hr|p) ?/?>|<img ", re.I)
_BREAKS = re.compile(r"<(?:br|p|div|li)\b", re.I)


def unescaped(text: str) -> str:
    """Only a whole character reference counts, so the `&copy=1` of a link stays."""
    return _REFERENCE.sub(_character, text) if "&" in text else text


def _character(reference: re.Match[str]) -> str:
    character = html.unescape(reference[0])
    return character if len(character) <= 2 else reference[0]


def description(event: Properties, as_typed: bool, notes: list[Note]) -> str:
    """Plain text, unless the configuration says what the descriptions are."""
    text = _VIDEO_CALL.sub("", text_of(event, "DESCRIPTION"))
    if as_typed:
        return text
    if not _MARKUP.search(text):
        return unescaped(text)
    return plain(sanitised(text if _BREAKS.search(text) else text.replace("\n", "<br>"), notes))
