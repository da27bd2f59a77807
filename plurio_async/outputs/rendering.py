"""How an output renders one event. This is pure work, which may be done in a worker process."""

from collections.abc import Hashable, Iterable, Sequence
from datetime import datetime
from enum import IntEnum
from typing import Any, ClassVar

from msgspec import Struct

from ..model import Event, Note, Occurrence, wall_seconds
from ..model.values import name_key
from ..store.rendered import Piece


class Harm(IntEnum):
    """How much worse off an event is in an output. The guard compares that with last time."""

    NONE = 0
    STANDS_IN = 1
    LEFT_OUT = 2


class Part(Struct, gc=False):
    """What an output makes of one event."""

    body: bytes | None
    """None if it leaves the event out. Its last note then says why."""
    notes: Sequence[Note] = ()
    harm: Harm = Harm.NONE
    """Any harm needs a note."""
    needs: Sequence[Hashable] = ()
    """What it shares with other parts, such as its place. `Renderer.piece` renders each once."""


class Renderer(Struct, frozen=True, dict=True):
    """A part is made again when its event changes, or a field of this. So read nothing else."""

    reads_the_clock: ClassVar[bool] = False

    def render(self, event: Event, now: datetime | None) -> Part:
        """`now` is given only if it `reads_the_clock`, and the event's first day has come."""
        raise NotImplementedError

    def harm(self, event: Event) -> Harm:
        """What `render` would do to it. Of an event's copies, the output gets the least harmed."""
        return Harm.NONE

    def piece(self, needed: Any) -> Piece:
        raise NotImplementedError


def preferred(descriptions: dict[str, str], language: str) -> tuple[str, str]:
    """The language and the text, for a format that holds only one."""
    if language in descriptions:
        return language, descriptions[language]
    return next(iter(descriptions.items()), (language, ""))


def to_come(schedule: Iterable[Occurrence], now: datetime | None) -> list[Occurrence]:
    if now is None:
        return list(schedule)
    seconds = wall_seconds(now.date(), now.time())
    return [occurrence for occurrence in schedule if occurrence.over() > seconds]


def in_categories(names: Sequence[str], wanted: Sequence[str]) -> bool:
    """`wanted` is as `name_key` has them. If there are none, any will do."""
    return not wanted or any(name_key(name) in wanted for name in names)
