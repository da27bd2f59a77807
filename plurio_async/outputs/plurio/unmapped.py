"""Notes on the names for which the configuration has no portal id: one for each name."""

from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct

from ...model import Note, Reason
from ...model.values import name_key
from ...store.rendered import Piece

_REASONS = {"category": Reason.CATEGORY_UNMAPPED, "organiser": Reason.ORGANISER_UNMAPPED}


class Unmapped(Struct, frozen=True, tag=True):
    """An event needs it as a piece with no body, so that those events are counted."""

    what: Literal["category", "organiser"]
    name: str

    def piece(self) -> Piece:
        return Piece(self.what, self.name)


def unmapped_notes(pieces: Iterable[tuple[Piece, int]]) -> Iterator[Note]:
    """The spellings of one name count together."""
    counts = {
        (piece.section, piece.id): uses for piece, uses in pieces if piece.section in _REASONS
    }
    spellings: dict[tuple[str, str], list[str]] = {}
    for what, name in sorted(counts):
        spellings.setdefault((what, name_key(name)), []).append(name)
    for (what, _), names in spellings.items():
        yield _REASONS[what](name=names[0], count=sum(counts[what, name] for name in names))
