"""What an output gets."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Protocol

from ..config import Config
from ..config.settings import TitledOutput
from ..model import Event, Note, Occurrence, wall_seconds
from ..values import printable
from .words import word

STANDS_IN, LEFT_OUT = 1, 2
"""How much worse off an event is in an output, which the shrink guard compares with last time."""


class Agenda(Protocol):
    """The published events that have not ended, as selected for one output."""

    config: Config
    now: datetime
    language: str

    def __iter__(self) -> Iterator[Event]: ...
    def outlines(self) -> Iterator[Event]:
        """The same events with their links alone, for a quick first pass."""

    def years(self) -> range: ...
    def omit(self, event: Event, note: Note, loss: int = LEFT_OUT) -> None: ...
    def note(self, event: Event | None, note: Note, loss: int = 0) -> None: ...


def preferred(descriptions: dict[str, str], language: str) -> tuple[str, str]:
    """The language and the text, for a format that holds only one."""
    if language in descriptions:
        return language, descriptions[language]
    return next(iter(descriptions.items()), (language, ""))


def to_come(schedule: Iterable[Occurrence], now: datetime) -> list[Occurrence]:
    seconds = wall_seconds(now.date(), now.time())
    return [occurrence for occurrence in schedule if occurrence.over() > seconds]


def title_of(agenda: Agenda, settings: TitledOutput | None) -> str:
    given = (settings and settings.title) or agenda.config.publisher.name
    return printable(given) or word("agenda", agenda.language)
