"""Fitting an event's texts into a portal's fields."""

import html
import re
from collections.abc import Iterable

from ...model import Event
from ...model.values import shortened
from ...pipes.text import escaped
from ...support.markup import BLOCKS
from ..facts import Facts, access_text

_LINK = re.compile(r"(?<=: )https?://[^\s<]+")
_STARTS_A_BLOCK = re.compile(rf"<(?:{'|'.join(BLOCKS)})>")


def fitted(text: str, limit: int) -> str:
    """On one line. A portal may count an emoji as two characters."""
    text = " ".join(text.split())
    doubled = sum(ord(char) > 0xFFFF for char in text[:limit])
    return shortened(text, max(limit - doubled, limit // 2))


def other_facts(event: Event, language: str) -> Facts:
    """Those that no portal has a field for."""
    return {
        "meeting_point": str(event.meeting_point or "") if event.place else "",
        "people": ", ".join(person.name for person in event.people),
        "accessibility": access_text(event, language),
    }


def as_paragraphs(lines: Iterable[str]) -> str:
    """Safe HTML, in which an address that follows a label is a link."""

    def linked(found: re.Match[str]) -> str:
        return f'<a href="{html.escape(html.unescape(found[0]))}">{found[0]}</a>'

    return "".join(f"<p>{_LINK.sub(linked, escaped(line))}</p>" for line in lines)


def as_block(description: str) -> str:
    is_bare = description and not _STARTS_A_BLOCK.match(description)
    return f"<p>{description}</p>" if is_bare else description
