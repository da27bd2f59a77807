"""Notes on fallbacks, repairs and omissions. A note holds no prose: `reasons` has the sentences."""

from msgspec import Struct


class Note(Struct, frozen=True, omit_defaults=True, gc=False):
    """Made by calling a `Reason`, and put into words by `sentence`."""

    code: str
    """The name of its `Reason`."""
    cause: str = ""
    """One of `causes`, by which reports group notes."""
    arguments: "tuple[tuple[str, str | int | Note], ...]" = ()
    row_number: int | None = None

    def inner(self) -> list["Note"]:
        """The notes among its arguments."""
        return [value for _, value in self.arguments if isinstance(value, Note)]

    def unfolded(self) -> list["Note"]:
        """Itself, and every note within it."""
        return [self, *(note for one in self.inner() for note in one.unfolded())]

    def in_row(self, number: int | None) -> "Note":
        return Note(self.code, self.cause, self.arguments, number)


class Unreadable(ValueError):
    """A value cannot be read for certain."""

    def __init__(self, why: Note) -> None:
        super().__init__(why)
        self.why = why


class LeftOut(Exception):
    """An event, or one of its dates, cannot be published."""

    def __init__(self, note: Note) -> None:
        super().__init__(note)
        self.note = note
