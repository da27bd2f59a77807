"""The components of an iCalendar file, one at a time, so that a bad one costs only itself."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from icalendar.parser import Contentline

from ...errors import SourceError
from ...model import Note, Reason
from ..fetching import decoding
from ..files import SourceFile

# Attendees and organisers are not among them, so their addresses never get past this module.
_READ = {"UID", "SUMMARY", "DESCRIPTION", "LOCATION", "CATEGORIES", "URL", "IMAGE", "ATTACH"}
_READ |= {"DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID", "EXRULE"}
_READ |= {"STATUS", "CLASS", "SEQUENCE", "X-MICROSOFT-CDO-ALLDAYEVENT", "X-WR-TIMEZONE"}
_NAME = re.compile(r"([A-Za-z0-9_-]+)([:;])")

Properties = dict[str, list[tuple[dict[str, str], str]]]
"""By name: the parameters and the still escaped value of each line."""


class Component(NamedTuple):
    name: str
    line: int
    lines: list[str]
    """Without those of nested components, except in a VTIMEZONE."""


def _unfolded(calendar: SourceFile, encoding: str) -> Iterator[tuple[int, str]]:
    start, parts = 1, [""]
    # A fold may split a character, so lines are joined before their bytes are judged.
    with (
        decoding(encoding, lambda: start),
        calendar.open_text(encoding, errors="surrogateescape") as file,
    ):
        for number, line in enumerate(file, 1):
            if line[0] in " \t":
                parts.append(line[1:].rstrip("\n"))
            elif line != "\n":
                whole = "".join(parts)
                if "\0" in line and number == 1:
                    raise UnicodeError
                yield (
                    start,
                    whole
                    if whole.isascii()
                    else whole.encode(encoding, "surrogateescape").decode(encoding),
                )
                start, parts = number, [line.rstrip("\n")]
        yield start, "".join(parts)


def components(calendar: SourceFile, encoding: str) -> Iterator[Component]:
    """Raises at the end of a file that is cut short: it must not read as a smaller calendar."""
    open_ones: list[Component] = []
    complete = False
    number = 1
    for number, line in _unfolded(calendar, encoding):
        word, _, name = line[:40].strip().lstrip("\ufeff").upper().partition(":")
        if word == "BEGIN" and (open_ones or name == "VCALENDAR"):
            open_ones.append(Component(name, number, []))
        elif word == "END" and open_ones:
            done = open_ones.pop()
            if done.name != name:
                raise SourceError(
                    f"line {number}: the {done.name} of line {done.line} is not closed"
                )
            if open_ones and open_ones[-1].name == "VTIMEZONE":
                open_ones[-1].lines.extend([f"BEGIN:{name}", *done.lines, f"END:{name}"])
            complete = not open_ones
            yield done
        elif open_ones:
            open_ones[-1].lines.append(line)
        elif line.strip(" \t\x1a\0"):
            raise SourceError(f"line {number} is not part of a calendar")
    if open_ones or not complete:
        raise SourceError(f"it ends at line {number} without END:VCALENDAR, so it is cut short")


def properties(component: Component) -> tuple[Properties, Note | None]:
    """Those that we read, and the problem if a line is malformed."""
    found: Properties = {}
    problem = None
    for line in component.lines:
        head = _NAME.match(line)
        try:
            if not head:
                raise ValueError
            if (name := head[1].upper()) in _READ:
                _, parameters, value = (
                    Contentline(line).raw_parts()
                    if head[2] == ";"
                    else ("", {}, line[head.end() :])
                )
                if "BASE64" not in str(parameters.get("ENCODING")).upper():
                    known = {key.upper(): str(text) for key, text in parameters.items()}
                    found.setdefault(name, []).append((known, value))
        except ValueError:
            problem = Reason.CALENDAR_LINE()
    return found, problem
