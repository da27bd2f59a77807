"""The parsers of the field table. Each takes a raw value, the field's noun, and the reading.

What one cannot read is left out, with a note. Those named `sound_…` check what a user's pipe has
made, and raise.
"""

import re
from functools import lru_cache, partial

from ..model import Ages, Note, Price, Reason
from ..model.values import Value, as_text, excerpt, key_of, name_key, several, split
from ..support.markup import plain
from . import text
from .contacts import each, read_emails, read_phones, read_urls
from .rules import Reading
from .status import unmarked

_MAY_BE_MARKUP = re.compile(r"[\[{<&\n]|^\s*[*#:;=-]|__|''")


def line(value: Value, what: str, reading: Reading) -> str:
    return text.line(value, what, reading.notes)


def title(value: Value, what: str, reading: Reading) -> str:
    """Without a mark such as "Abgesagt:", which becomes the status. "--" is no title."""
    line = text.line(value, what, reading.notes)
    return unmarked(line) if line.strip("-–—_. ") else ""


def wording(value: Value, what: str, reading: Reading) -> str:
    return text.wording(value, what, reading.notes)


def as_it_is(value: Value, what: str, reading: Reading) -> Value:
    return value


def first_line(value: Value, what: str, reading: Reading) -> str:
    """For a value that is never published, and so is worth no note."""
    return text.line(several(value)[:1], what, [])


def marked_up_line(value: Value, what: str, reading: Reading) -> str:
    """On a wiki, it may hold links and emphasis, of which the words are kept."""
    if reading.rules.dialect.has_pages:
        first = text.one(value, what, reading.notes)
        value = first
        if _MAY_BE_MARKUP.search(as_text(first)):
            value = plain(text.description(first, "wikitext", "", reading.notes))
    return text.line(value, what, reading.notes)


def description(value: Value, what: str, reading: Reading) -> str:
    return text.description(value, reading.map.markup, reading.link_base, reading.notes)


def safe_html(value: Value, what: str, reading: Reading) -> str:
    return text.description(value, "html", "", reading.notes)


def names(value: Value, what: str, reading: Reading) -> tuple[str, ...]:
    """Each once, whatever its case or spacing."""
    found, notes = _names(value, what, reading.map.separator)
    reading.notes += notes
    return found


def lines(value: Value, what: str, reading: Reading) -> tuple[str, ...]:
    return tuple(filter(None, (line(one, what, reading) for one in several(value))))


@lru_cache(4096, typed=True)
def _names(
    value: Value, what: str, separator: str | None
) -> tuple[tuple[str, ...], tuple[Note, ...]]:
    notes: list[Note] = []
    found = filter(None, (text.line(part, what, notes) for part in split(value, separator)))
    return tuple({name_key(name): name for name in found}.values()), tuple(notes)


def sound_prices(given: tuple[Price, ...], what: str, reading: Reading) -> tuple[Price, ...]:
    if any(price.amount < 0 for price in given):
        raise ValueError("a price is negative")
    return tuple(Price(price.amount, line(price.label, what, reading)) for price in given)


def sound_ages(given: Ages | None, what: str, reading: Reading) -> Ages | None:
    youngest, oldest = given or (0, None)
    if youngest < 0 or (oldest is not None and oldest < youngest):
        raise ValueError("the ages are negative, or run backwards")
    return given


def links(value: Value, what: str, reading: Reading) -> tuple[str, ...]:
    return each(read_urls, value, what, reading.notes)


def link(value: Value, what: str, reading: Reading) -> str:
    return as_text(text.one(links(value, what, reading), what, reading.notes))


def meeting_link(value: Value, what: str, reading: Reading) -> str:
    """The one link that may hold a password, since the user has mapped it to be published."""
    found = each(partial(read_urls, with_password=True), value, what, reading.notes)
    return as_text(text.one(found, what, reading.notes))


def emails(value: Value, what: str, reading: Reading) -> tuple[str, ...]:
    return each(read_emails, value, what, reading.notes)


def phones(value: Value, what: str, reading: Reading) -> tuple[str, ...]:
    return each(lambda one: read_phones(one, reading.rules.country), value, what, reading.notes)


def portal_id(value: Value, what: str, reading: Reading) -> int | None:
    digits = key_of(text.one(value, what, reading.notes))
    if digits and not (digits.isascii() and digits.isdigit() and len(digits) < 18):
        why = Reason.NOT_A_NUMBER()
        reading.notes.append(Reason.PORTAL_ID_UNREADABLE(value=excerpt(value), why=why))
        return None
    return int(digits or 0) or None
