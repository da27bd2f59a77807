"""The components of an iCalendar file, one at a time, so that a bad one costs only itself."""

from collections.abc import Iterator
from typing import NamedTuple

from ...errors import SourceError
from ..fetching import decoding
from ..files import SourceFile


class Component(NamedTuple):
    name: str
    line: int
    lines: list[str]
    """Without those of nested components, except in a VTIMEZONE."""
    calendar: int
    """The first line of its VCALENDAR. A file may hold several."""


def _unfolded(calendar: SourceFile, encoding: str) -> Iterator[tuple[int, str]]:
    start, parts = 1, [""]
    # A fold may split a character, so lines are joined before their bytes are judged.
    with (
        decoding(encoding, lambda: start),
        calendar.open_text(encoding, errors="surrogateescape") as file,
    ):
        for number, line in enumerate(file, 1):
            if parts[-1].endswith("=") and _is_quoted_printable(parts[0]) and line[0] not in " \t":
                parts[-1:] = parts[-1][:-1], line.rstrip("\n")  # that encoding's own way to fold
            elif line[0] in " \t":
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


def _is_quoted_printable(line: str) -> bool:
    return "QUOTED-PRINTABLE" in line[:200].partition(":")[0].upper()


def components(calendar: SourceFile, encoding: str) -> Iterator[Component]:
    """Raises at the end of a file that is cut short: it must not read as a smaller calendar.

    What follows a complete calendar is passed over, unless it holds a component.
    """
    open_ones: list[Component] = []
    complete = False
    number = 1
    for number, line in _unfolded(calendar, encoding):
        word, _, name = line[:40].strip().lstrip("\ufeff").upper().partition(":")
        if word == "BEGIN" and (open_ones or name == "VCALENDAR"):
            open_ones.append(
                Component(name, number, [], open_ones[0].line if open_ones else number)
            )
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
        elif word in ("BEGIN", "END") or (not complete and line.strip(" \t\x1a\0")):
            raise SourceError(f"line {number} is not part of a calendar")
    if open_ones or not complete:
        raise SourceError(f"it ends at line {number} without END:VCALENDAR, so it is cut short")
