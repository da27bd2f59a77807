"""Paragraphs that the configuration adds to descriptions. Templates only fill in values."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from urllib.parse import quote as percent_encode

from ..model import Event, Record, Unreadable
from ..model.values import as_text, name_key, several
from .contacts import read_url
from .rules import Addition, Reading
from .text import clean, escaped, public

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_VALUES: dict[str, Callable[[Event], object]] = {
    "id": lambda event: event.key,
    "title": lambda event: event.title,
    "subtitle": lambda event: event.subtitle,
    "place": lambda event: event.place and event.place.name,
    "meeting_point": lambda event: event.meeting_point and event.meeting_point.name,
    "organisers": lambda event: tuple(party.name for party in event.organisers),
    "people": lambda event: tuple(party.name for party in event.people),
    "categories": lambda event: event.categories,
    "url": lambda event: event.contact.urls[:1],
    "ticket_url": lambda event: event.ticket_url,
    "email": lambda event: event.contact.emails,
    "phone": lambda event: event.contact.phones,
}
"""The placeholders that show the event as it was read. Any other names a column."""


def template_columns(additions: Iterable[Addition]) -> Iterator[str]:
    for addition in additions:
        for template in (*addition.text.values(), addition.link or ""):
            yield from (name for name in _PLACEHOLDER.findall(template) if name not in _VALUES)


def add_paragraphs(event: Event, record: Record, reading: Reading) -> None:
    notes = reading.notes

    def fill(template: str, encode: Callable[[str], str]) -> str | None:
        """None if a value is missing."""
        parts = _PLACEHOLDER.split(template)
        for n, name in list(enumerate(parts))[1::2]:
            value = _VALUES[name](event) if name in _VALUES else reading.map.extra(name, record)
            if not (text := clean(as_text(several(value)), name, notes)):
                return None
            parts[n] = text if template == f"{{{name}}}" else encode(text)
        return "".join(parts)

    # A lone added line must not hide the full description in another language.
    mapped = reading.map.translated.get("description", {})
    blank = mapped.keys() - event.descriptions.keys() if event.descriptions else set()
    for addition in reading.rules.additions:
        link = addition.link and _link(fill(addition.link, lambda v: percent_encode(v, safe="")))
        if not _applies(addition, event) or (addition.link and not link):
            continue
        for language, template in addition.text.items():
            if language not in blank and (text := fill(template, str)):
                markup = public(escaped(clean(text, "template", notes)), "description", notes)
                markup = f'<a href="{html.escape(link)}">{markup}</a>' if link else markup
                append_paragraph(event.descriptions, language, markup)


def append_paragraph(descriptions: dict[str, str], language: str, markup: str) -> None:
    descriptions[language] = f"{descriptions.get(language, '')}<p>{markup}</p>"


def _link(address: str | None) -> str | None:
    try:
        return read_url(address) if address else None
    except Unreadable:
        return None


def _applies(addition: Addition, event: Event) -> bool:
    conditions = (
        (addition.organiser, (party.name for party in event.organisers)),
        (addition.category, event.categories),
    )
    return all(not want or name_key(want) in map(name_key, have) for want, have in conditions)
