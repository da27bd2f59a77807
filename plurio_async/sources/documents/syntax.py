"""What a format provides: documents, and the values of expressions in them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import Any

from ...errors import SourceError
from ...model.values import Value
from ..files import SourceFile

LARGEST_WHOLE = 100 * 2**20
"""Bytes of a document that is held in memory."""

Expression = Callable[[Any], Value]
"""From a record to one cell. Raises Unreadable."""


class Purpose(Enum):
    """What a column is for, which decides what a value with several parts becomes."""

    PLAIN = auto()
    TRANSLATED = auto()
    """Its texts may name their language."""
    MARKUP = auto()
    """Likewise, and they may hold HTML."""
    JUDGED = auto()
    """The pipes make sense of it or refuse it, whatever it holds: a date, a status, a point."""


class Document(ABC):
    """Its methods block, and raise SourceError."""

    @abstractmethod
    def records(self, expression: str) -> Iterator[Any]:
        """A record that cannot be read is a Note."""

    @abstractmethod
    def value(self, expression: str) -> Value:
        """Of the document as a whole."""


class Syntax(ABC):
    @abstractmethod
    def expression(self, text: str, purpose: Purpose) -> Expression:
        """Raises ValueError if it is not valid."""

    @abstractmethod
    def document(self, file: SourceFile, ending: str, asks_for_values: bool) -> Document:
        """It may stream unless it is asked for values."""

    @abstractmethod
    def digest(self, record: Any) -> int:
        """The same for the same record on another page."""

    def has(self, record: Any, text: str) -> bool:
        """Whether the record has what the expression names, be it empty."""
        return False

    def unnested(self, record: Any) -> list[Any]:
        """One for each row that the record gives."""
        return [record]


def whole(file: SourceFile, advice: str = "") -> bytes:
    with file.open() as stream:
        data = b"" if file.size > LARGEST_WHOLE else stream.read(LARGEST_WHOLE + 1)
    if max(file.size, len(data)) > LARGEST_WHOLE:
        raise SourceError(f"it is larger than the limit of {LARGEST_WHOLE >> 20} MB.{advice}")
    return data
