"""An entry's texts. By the standard they are plain, but many programs leave HTML in them."""

import re

from ...model import Note
from ..stray_html import has_markup, unescaped, without_markup
from .content import Properties, text_of

# Google Calendar appends the link and the PIN of a video call below such a rule.
_VIDEO_CALL = re.compile(r"-::~:~::~[:~]*-.*", re.S)


def description(event: Properties, as_typed: bool, notes: list[Note]) -> str:
    """Plain text, unless the configuration says what the descriptions are."""
    text = _VIDEO_CALL.sub("", text_of(event, "DESCRIPTION"))
    if as_typed:
        return text
    return without_markup(text, notes) if has_markup(text) else unescaped(text)
