"""Names and descriptions as plain text."""

from ...model import Note
from ..stray_html import has_markup, unescaped, without_markup


def paragraphs(text: str, notes: list[Note]) -> str:
    if not has_markup(text):
        text = unescaped(text)
    if not has_markup(text):
        return text
    text = text.replace("\\n", "\n").replace("\\'", "'")  # WordPress escapes these twice
    return without_markup(text, notes)


def one_line(text: str) -> str:
    return " ".join(paragraphs(text, []).split())
