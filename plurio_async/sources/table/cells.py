"""Sheets, and their cells that are more, or less, than the value that they show."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from ...model import Note, Reason
from ...model.values import Value, as_text, excerpt

USUAL_EPOCH = datetime(1899, 12, 30)
"""The day that has the number 0."""

# Errors are translated, but keep their shape: #REF!, #BEZUG!, #¿NOMBRE?, #N/A, #Н/Д, Err:502.
_ERROR = re.compile(
    r"#[¡¿]?[^\W\d_][\w./]{1,19} ?[!?]|#[^\W\d_]/[^\W\d_]|#{3,}"
    r"|#(?:NV|YOK|BRAK|HIÁNYZIK|NENÍ_K_DISPOZICI|GETTING_DATA)"
)
_NUMBERED_ERROR = re.compile(r"(?:Err|Fehler|Fout) ?:[57]\d\d")
_LINK_FORMULA = re.compile(r"\bHYPERLINK\(", re.I)
_PLAIN_LINK = re.compile(
    r'(?:\w+:)?=?HYPERLINK\( ?"([^"]*)" ?(?:[,;] ?(?:"[^"]*"|[^()"]*))?\)', re.I
)


Grid = Iterator[Sequence[Value] | csv.Error]
"""The rows of one sheet. An error stands for a line that cannot be split into cells."""


class Sheet(NamedTuple):
    name: str
    """Empty for a text file."""
    grid: Grid
    epoch: datetime = USUAL_EPOCH


@dataclass(frozen=True, slots=True)
class BadCell:
    """It has a value, which cannot be read."""

    why: Note

    def __str__(self) -> str:
        return ""


@dataclass(frozen=True, slots=True)
class LinkedCell:
    target: str | None
    """None if a formula works it out."""
    shown: Value = None

    def __str__(self) -> str:
        return as_text(self.shown)


class MergedCell:
    """It has the value of the cell above."""


UNSAVED = BadCell(Reason.CELL_WITHOUT_RESULT())


class Patch(NamedTuple):
    """What the cells of an area hold that the library does not tell. Positions count from 0."""

    rows: range
    columns: range
    content: Value


class Extent(NamedTuple):
    """From A1 to the last filled row and column of a sheet."""

    rows: int
    columns: int
    needs_patches: bool


def is_error(text: str) -> bool:
    return bool(
        (_ERROR.fullmatch(text) and text == text.upper()) or _NUMBERED_ERROR.fullmatch(text)
    )


def error_cell(shown: str) -> BadCell:
    return BadCell(Reason.CELL_ERROR(error=excerpt(shown)))


def link_in(formula: str) -> LinkedCell | None:
    if not _LINK_FORMULA.search(formula):
        return None
    plain = _PLAIN_LINK.fullmatch(formula.strip())
    return LinkedCell(plain[1] if plain else None)


def visible(cell: Value) -> Value:
    """Without its link, and blank if it cannot be read."""
    if isinstance(cell, LinkedCell):
        return cell.shown
    return None if isinstance(cell, BadCell) else cell
