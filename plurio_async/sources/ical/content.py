"""The properties of a component: those that we read, from lines that may be malformed."""

import quopri
import re
from typing import NamedTuple

from icalendar import TypesFactory
from icalendar.parser import Contentline, unescape_backslash

from .components import Component

_DATES = {"DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID", "EXRULE"}
# Attendees and organisers are not among them, so their addresses never get past this module.
_READ = {"UID", "SUMMARY", "DESCRIPTION", "LOCATION", "GEO", "CATEGORIES", "URL", "IMAGE", "ATTACH"}
_READ |= {"STATUS", "CLASS", "SEQUENCE", "X-MICROSOFT-CDO-ALLDAYEVENT", "X-WR-TIMEZONE", "METHOD"}
_READ |= _DATES
_NAME = re.compile(r"([A-Za-z0-9_-]*)([:;]?)")

Parameters = dict[str, str]
Properties = dict[str, list[tuple[Parameters, str]]]
"""By name: the parameters and the still escaped value of each line."""


class Content(NamedTuple):
    found: Properties
    damaged: list[str]
    """The properties that we read and that a malformed line belongs to."""


def properties(component: Component) -> Content:
    """A line that starts with no property's name is the rest of the one before, badly folded."""
    content = Content({}, [])
    name = ""
    for line in component.lines:
        head = _NAME.match(line)
        assert head
        word, mark = head.groups()
        if word and (mark or _is_a_property(word)):
            name = word.upper()
        if name not in _READ:
            continue
        try:
            if not (word and mark):
                raise ValueError
            parameters, value = _parts(line) if mark == ";" else ({}, line[head.end() :])
        except (ValueError, LookupError):
            content.damaged.append(name)
            continue
        is_binary = parameters.get("ENCODING", "").upper() == "BASE64"
        if not is_binary and (name not in _DATES or value.strip()):
            content.found.setdefault(name, []).append((parameters, value))
    return content


def _is_a_property(word: str) -> bool:
    known = word in _READ or word.startswith("X-") or word in TypesFactory.types_map
    return known and word.isupper()


def _parts(line: str) -> tuple[Parameters, str]:
    _, given, value = Contentline(line).raw_parts()
    parameters = {key.upper(): _joined(text) for key, text in given.items()}
    if parameters.get("ENCODING", "").upper() == "QUOTED-PRINTABLE":
        charset = parameters.get("CHARSET", "utf-8")
        value = quopri.decodestring(value.encode(charset)).decode(charset, "replace")
    return parameters, value


def _joined(parameter: object) -> str:
    """A zone's name may have commas, and no quotation marks around it."""
    return ",".join(parameter) if isinstance(parameter, list) else str(parameter)


def text_of(event: Properties, name: str) -> str:
    return str(unescape_backslash(event[name][0][1])).strip() if name in event else ""


def is_public(event: Properties) -> bool:
    return all(value.strip().upper() in ("", "PUBLIC") for _, value in event.get("CLASS", ()))


def is_cancelled(event: Properties) -> bool:
    return text_of(event, "STATUS").upper() == "CANCELLED"
