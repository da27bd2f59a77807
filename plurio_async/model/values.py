"""Raw values as sources deliver them: one value, or a tuple of several."""

import re
import unicodedata
from datetime import date, time, timedelta
from decimal import Decimal
from typing import TypeAlias

from .notes import Unreadable
from .reasons import Reason

Value: TypeAlias = object
Row: TypeAlias = tuple[Value, ...]

LARGEST_RECORD = 2 * 2**20
LINE = 255
SHORT = 500
"""The most characters that a date, a price, an address or the like may have."""

NO_DAYS = {(0, 0, 0), (1, 1, 1), (1753, 1, 1), (1899, 12, 30), (1899, 12, 31), (1900, 1, 0)}
NO_DAYS |= {(1899, 11, 30), (1900, 1, 1), (1904, 1, 1), (1970, 1, 1)}
"""The year, month and day that programs write where they have no date."""

_MARKS = re.compile("[\u0300-\u036f]+")
_WORD = re.compile(r"[^\W_]+")
_LIGATURES = str.maketrans({"œ": "oe", "æ": "ae"})


def as_text(value: Value) -> str:
    """A native value as it would be typed. A postcode stored as 2160.0 is "2160"."""
    if type(value) is str:
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return str(value)
    if isinstance(value, Decimal) and _is_beyond_a_float(value):
        digits = f"{value:f}"
        return digits.rstrip("0").removesuffix(".") if "." in digits else digits
    if isinstance(value, float | Decimal):
        number = float(value)
        return str(int(number)) if number.is_integer() else "" if number != number else str(number)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return "{:02}:{:02}".format(*divmod(round(value.total_seconds() / 60), 60))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, tuple):
        return ", ".join(map(as_text, value))
    return str(value)


def _is_beyond_a_float(number: Decimal) -> bool:
    """Whether a float may round it, so that two long ids would become one."""
    has_many_digits = len(number.as_tuple().digits) > 15 or number.adjusted() >= 15
    return has_many_digits and abs(number.adjusted()) < SHORT  # 1E+999999 is not to be spelt out


def decoded(row: Row) -> Row:
    """A source may leave UTF-8 as bytes, so that a row that has not changed is never decoded."""
    return tuple([v.decode(errors="replace") if type(v) is bytes else v for v in row])


def filled(value: Value) -> bool:
    if type(value) is str:
        return bool(value) and not value.isspace()
    if type(value) is bytes:
        return filled(as_text(value))
    return any(map(filled, value)) if type(value) is tuple else value is not None


def several(value: Value) -> tuple[Value, ...]:
    """The filled values. Tuples nest where several columns each hold several."""
    if type(value) is tuple:
        return tuple([one for item in value if item is not None for one in several(item)])
    return (value,) if filled(value) else ()


def split(value: Value, separator: str | None) -> tuple[Value, ...]:
    """The filled values, where one cell may also list several."""
    values = several(value)
    if separator is None:
        return values
    parts = (as_text(v).split(separator) if isinstance(v, str | bytes) else [v] for v in values)
    return several(tuple(map(tuple, parts)))


def key_of(value: Value) -> str:
    """An id, the same whether it is stored as a number, as "12.0" or as padded text."""
    if type(value) is int:
        return str(value)
    text = as_text(value).strip()
    return text[:-2] if text.endswith(".0") and text[:-2].isdigit() else text


def short_text(value: Value) -> str:
    """The input of a parser: single-spaced, and short enough to cost little whatever it holds."""
    text = as_text(value)
    if len(text) > SHORT and len(text := text.strip()) > SHORT:
        raise Unreadable(Reason.TOO_LONG(limit=SHORT))
    return " ".join(unicodedata.normalize("NFC", text).replace("\u200b", "").split())


def name_key(text: str) -> str:
    """Ignores case, spacing and Unicode form. Entity ids derive from it, so it must not change."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def unaccented(text: str) -> str:
    text = text.casefold()
    if text.isascii():
        return text
    return _MARKS.sub("", unicodedata.normalize("NFKD", text)).translate(_LIGATURES)


def fold(text: str) -> str:
    """Ignores accents and punctuation as well."""
    return " ".join(_WORD.findall(unaccented(text)))


def shortened(text: str, limit: int = LINE) -> str:
    if len(text) <= limit:
        return text
    space = text.rfind(" ", limit - 40, limit)
    return text[: space if space > 0 else limit - 1] + "…"


def printable(text: str) -> str:
    """One line that is safe for a terminal, a log and a mail header."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else " " for char in text)


def excerpt(value: Value) -> str:
    """As much of a value as a note shows."""
    text = as_text(value)
    return printable(text[:120]).strip() + ("…" if len(text) > 120 else "")
