"""The settings and the probe of a calendar."""

from itertools import islice
from pathlib import Path
from typing import Self

from ...errors import require
from ...model import Kind
from ...pipes.fieldmap import supplied
from ...pipes.rules import Dialect
from ...support.settings import Text
from ..contract import Context, FileSource, Mapped, Reader
from ..fetching import UTF_8, check_encoding
from ..files import SourceFile, source_file
from ..mapping import PROBLEM, REMARKS
from ..samples import SAMPLE, Origin, Probing, Table, sampled

_FIELDS = (
    *("id", "title", "description", "start", "end", "recurrence", "cancelled", "published"),
    *("categories", "place_address", "url", "pictures"),
)
"""Those that the reader fills, each in a column of its name."""
_SUPPLIED = {"place_coordinates": supplied("coordinates"), "problem": PROBLEM, "remarks": REMARKS}
"""The reader fills these too. Stored rows may lack them."""
_COLUMNS = {name: name for name in _FIELDS} | _SUPPLIED
_SAMPLED = ("SUMMARY", "LOCATION", "DESCRIPTION")


class CalendarSource(FileSource, kw_only=True, frozen=True):
    encoding: Text = UTF_8

    dialect = Dialect(end_may_close_a_series=False)
    usual_name = "calendar"

    def reader(self, context: Context) -> Reader:
        from .reader import CalendarReader

        return CalendarReader(self, self.encoding, context)

    def mapped(self, kind: Kind, configured: Mapped) -> Mapped:
        return {name: [column] for name, column in _COLUMNS.items()}

    def checked(self, key: str, folder: Path) -> Self:
        require(not self.events.fields, f"{key}.events.fields", "a calendar needs no mapping.")
        require(len(self.sections()) == 1, key, "a calendar holds events only.")
        check_encoding(key, self.encoding)
        return self

    @classmethod
    def at(cls, address: Origin, guess: bool) -> Self | None:
        is_named = address.ending in ("ics", "ical") or address.typed.startswith("webcal://")
        fits = is_named if guess else address.text.upper().startswith("BEGIN:VCALENDAR")
        if fits and address.location:
            return cls(path=address.location, encoding=address.encoding)
        return None

    async def probe(self, probing: Probing) -> list[Table]:
        async with source_file(self.path, probing, self) as file:
            return await probing.thread.run(_sample, file, self.encoding)


def _sample(file: SourceFile, encoding: str) -> list[Table]:
    from .components import components
    from .content import properties

    found = (properties(c).found for c in components(file, encoding) if c.name == "VEVENT")
    public = (
        event
        for event in islice(found, SAMPLE)
        if all(value.strip().upper() == "PUBLIC" for _, value in event.get("CLASS", ()))
    )
    header = ("title", "location", "description", "timezone")
    rows = (
        [
            *(tuple(value for _, value in event.get(name, ())) for name in _SAMPLED),
            tuple(parameters.get("TZID") for parameters, _ in event.get("DTSTART", ())),
        ]
        for event in public
    )
    return [sampled("calendar", {}, header, rows)]
