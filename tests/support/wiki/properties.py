"""The names of properties, and the keys by which their values are compared."""

import hashlib
import re

from .errors import require
from .titles import CATEGORY, capitalised

PAGE_TYPES = ("_wpg", "__sob")
BUILT_IN_TYPES = {"Modification date": "_dat", "Has subobject": "__sob"}
BUILT_IN_TYPES |= {"Has processing error": "__sob", "Has processing error text": "_txt"}
BUILT_IN_KEYS = {"Category": "", "Modification date": "_MDAT", "Has subobject": "_SOBJ"}
# Taken for ordinary properties, these would be empty where a real wiki has values.
NOT_IMITATED = re.compile("Has type|Has query.*|Categories|Creation date|Display title of")


def stored_name(text, titles):
    """Categories are kept as the property "Category", whatever the wiki's language."""
    return "Category" if titles.namespace_called(text) == CATEGORY else capitalised(text)


def asked_name(text, index):
    """A property as a query names it. A leading minus asks for its inverse."""
    text = text.strip()
    require(re.fullmatch(r"-?[^\W_][\w '&()/-]*", text), f"the property name {text!r}")
    name = stored_name(text.removeprefix("-"), index.titles)
    require(not NOT_IMITATED.fullmatch(name), f"the built-in property {name!r}")
    if not text.startswith("-"):
        return name
    require(index.holds_pages(name), f"the inverse of {name!r}, whose values are no pages")
    return f"-{name}"


def timestamp(raw):
    """Of "calendar/year/month/day/hour/minute/second/zone", which may stop after the year."""
    calendar, *fields = raw.split("/")
    given = [int(float(field)) for field in fields[:6]]
    year, month, day, hour, minute, second = given + [0, 1, 1, 0, 0, 0][len(given) :]
    days = _day_number(year, month, day, julian=calendar == "2") - _day_number(1970, 1, 1)
    return ((days * 24 + hour) * 60 + minute) * 60 + second


def _day_number(year, month, day, julian=False):
    """Unlike `datetime`, this counts in any year and in both calendars."""
    if month < 3:  # a year that starts in March has its leap day last
        year, month = year - 1, month + 12
    leap_days = year // 4 - 2 if julian else year // 4 - year // 100 + year // 400
    days_before_month = (153 * (month - 3) + 2) // 5
    return 365 * year + leap_days + days_before_month + day


def text_key(text):
    """Conditions and sorting see only the first 40 bytes of a text longer than 72."""
    data = text.encode()
    if len(data) <= 72:
        return text
    return data[:40].decode(errors="ignore") + hashlib.md5(data).hexdigest()


def comparable(value, type_id):
    return {"_dat": timestamp, "_txt": text_key, "_num": float}.get(type_id, str)(value)
