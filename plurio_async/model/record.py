"""A source's row, under the names of our fields."""

from typing import Literal

from msgspec import Struct

from .notes import Note
from .values import Row, Value

Kind = Literal["events", "places", "people", "organisations", "pictures"]


class Record(Struct, gc=False):
    fields: dict[str, Value]
    """The source's own value of each mapped field. A field with languages has a dict of them."""
    row: Row = ()
    """Every mapped column, for text templates, which may name one."""
    row_number: int | None = None
    """Where a spreadsheet has it."""
    problem: Note | None = None
    """Why the source could not make sense of it."""
    remarks: tuple[Note, ...] = ()
    """What the source says of values that it could not give. The rest of the record is sound."""
    link_base: str = ""
    """On a wiki: the address to which the title of a linked page is appended."""
    page: str = ""
    """On a wiki: the title of its own page."""

    def __getitem__(self, field: str) -> Value:
        """None for a field that is not mapped."""
        return self.fields.get(field)
