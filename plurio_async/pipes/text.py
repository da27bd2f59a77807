"""Text that any output can hold: one-line values, and descriptions as safe HTML."""

import html
import re
import unicodedata
from functools import cache
from typing import TYPE_CHECKING

from ..model import Note, Reason
from ..model.values import LINE, Value, as_text, excerpt, several, shortened
from ..support.markup import BLOCKS, as_seen, plain, without_struck
from .passwords import censored

if TYPE_CHECKING:
    import nh3

MOST_TAGS = 5000
LONGEST_WORDING = 2000

_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_INVISIBLE = re.compile("[\u00ad\u200b\u202a-\u202e\u2066-\u2069\ufeff]")
_BREAK = re.compile("\r\n?|[\u2028\u2029]")
_NOTHING_TO_SEE = re.compile(r"(?:<[^>]*>|&nbsp;|\s)*+")
_TAGS = BLOCKS | {"a", "b", "strong", "i", "em", "u", "br", "sub", "sup", "td", "th", "tbody"}


def clean(text: str, what: str, notes: list[Note]) -> str:
    if not text.isprintable():
        text, controls = _CONTROL.subn(" ", _BREAK.sub("\n", _INVISIBLE.sub("", text)))
        if controls:
            notes.append(Reason.CONTROL_CHARACTERS(what=what))
    if "\ufffd" in text:
        notes.append(Reason.NOT_TEXT(what=what))
    return unicodedata.normalize("NFC", text).strip()


def public(text: str, what: str, notes: list[Note]) -> str:
    """One line, or safe HTML, without any password."""
    if (rest := censored(text)) != text:
        notes.append(Reason.PASSWORD_LEFT_OUT(what=what))
        return re.sub(" +", " ", rest).strip() if _shows_anything(rest) else ""
    return text


def _shows_anything(markup: str) -> bool:
    return not _NOTHING_TO_SEE.fullmatch(markup)


def one(value: Value, what: str, notes: list[Note]) -> Value:
    """The first value, for a field that takes one."""
    if type(value) is not tuple:
        return value
    values = tuple(dict.fromkeys(several(value)))
    if len(values) > 1:
        notes.append(Reason.SEVERAL_VALUES(what=what, value=excerpt(values)))
    return values[0] if values else None


def line(value: Value, what: str, notes: list[Note]) -> str:
    """One line of at most 255 characters."""
    if value is None:
        return ""
    text = value if type(value) is str else as_text(one(value, what, notes))
    text = public(" ".join(clean(text, what, notes).split()), what, notes)
    if len(text) <= LINE:
        return text
    notes.append(Reason.SHORTENED(what=what, value=excerpt(text), limit=LINE))
    return shortened(text)


def wording(value: Value, what: str, notes: list[Note]) -> str:
    """As typed, for the public: plain text, which may have several lines."""
    typed = clean(as_seen(as_text(value)), what, notes)
    lines = (" ".join(line.split()) for line in typed.splitlines())
    text = "\n".join(filter(None, lines))
    if len(text) > LONGEST_WORDING:
        notes.append(Reason.SHORTENED(what=what, value=excerpt(text), limit=LONGEST_WORDING))
        text = text[: LONGEST_WORDING - 1] + "…"
    markup = escaped(text)
    return text if censored(markup) == markup else plain(public(markup, what, notes))


def description(value: Value, form: str, link_base: str, notes: list[Note]) -> str:
    """Safe HTML from "text", "html" or "wikitext"."""
    text = value if type(value) is str else "\n\n".join(map(as_text, several(value)))
    text = clean(text, "description", notes)
    if form == "wikitext":
        from .wikitext import to_html

        text = to_html(text, link_base, notes)
    return public(escaped(text) if form == "text" else sanitised(text, notes), "description", notes)


def escaped(text: str) -> str:
    if "&" in text or "<" in text or ">" in text or "\n" in text:  # much quicker than replacing
        return html.escape(text, quote=False).replace("\n", "<br>")
    return text


@cache
def _cleaner() -> "nh3.Cleaner":
    import nh3

    return nh3.Cleaner(
        tags=_TAGS,
        clean_content_tags={"script", "style", "title", "iframe", "template"},
        attributes={"a": {"href"}},
        url_schemes={"http", "https"},
        url_relative="deny",
        link_rel=None,
    )


def sanitised(markup: str, notes: list[Note]) -> str:
    # An HTML parser's time grows with the square of the nesting.
    *kept, rest = markup.split("<", MOST_TAGS + 1)
    if len(kept) > MOST_TAGS:
        notes.append(Reason.TOO_MANY_TAGS(limit=MOST_TAGS))
        markup = markup[: -len(rest) - 1]
    markup = _cleaner().clean(without_struck(markup))
    markup = clean(markup, "description", notes)  # character references can spell control codes
    return markup if _shows_anything(markup) else ""
