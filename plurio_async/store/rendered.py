"""Parts and pieces as the store keeps them. migrations/2.sql describes the columns."""

from msgspec import Struct


class StoredPart(Struct, array_like=True, gc=False, kw_only=True):
    key: str
    change: int
    amendment: int | None
    instead: str | None
    called_off: int
    clock: int | None
    pieces: bytes
    id: str
    content: int | None
    ends: int | None
    harm: int
    notes: str | None
    in_charge: str
    body: bytes | None


class Piece(Struct, array_like=True, gc=False):
    """What several parts share, such as a building in the guide of the plurio file."""

    section: str
    id: str
    body: bytes = b""


class Rendered(Struct):
    parts: list[StoredPart]
    pieces: dict[int, Piece]
    """By ref: those that the store lacked."""
