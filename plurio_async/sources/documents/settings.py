"""The keys of a JSON or XML source, and their checks."""

from collections.abc import Iterator
from pathlib import Path
from typing import Self
from urllib.parse import parse_qs, urlsplit

from msgspec import field

from ...errors import ConfigError, require
from ...model import Kind
from ...pipes.rules import Dialect
from ...support.secrets import Location
from ...support.settings import Text, as_list
from ..contract import EventSection, FileSource, Mapped, Section
from ..mapping import PROBLEM, REMARKS
from .syntax import Purpose, Syntax


class DocumentSection(Section, kw_only=True, frozen=True):
    path: Location | None = None
    records: str = ""


class DocumentEvents(EventSection, kw_only=True, frozen=True):
    records: str = ""


class DocumentSource(FileSource, kw_only=True, frozen=True):
    next: Text | None = None
    total: Text | None = None
    page_parameter: Text | None = None
    offset_parameter: Text | None = None
    events: DocumentEvents = field(default_factory=DocumentEvents)
    places: DocumentSection | None = None
    people: DocumentSection | None = None
    organisations: DocumentSection | None = None

    dialect = Dialect(midnight_is_a_day=True, names_languages=True, rows_are_whole=True)
    usual_name = "feed"
    locating_keys = "`path`, `records`"

    def syntax(self, kind: Kind) -> Syntax:
        raise NotImplementedError

    def mapped(self, kind: Kind, configured: Mapped) -> Mapped:
        return configured | {"problem": [PROBLEM], "remarks": [REMARKS]}

    def location_of(self, kind: Kind) -> Location:
        own: Location | None = getattr(getattr(self, kind), "path", None)
        return own or self.path

    def records_of(self, kind: Kind) -> str:
        return str(getattr(self, kind).records)

    def files(self) -> Iterator[str]:
        return map(self.location_of, self.sections())

    def checked(self, key: str, folder: Path) -> Self:
        for name, text in self._expressions():
            try:
                self.syntax("events").expression(text, Purpose.PLAIN)
            except ValueError as error:
                raise ConfigError(f"{key}.{name}: {error}") from None
        self._check_paging(key)
        return self

    def _expressions(self) -> Iterator[tuple[str, str]]:
        """With the key of each."""
        yield from ((name, text) for name in ("next", "total") if (text := getattr(self, name)))
        yield from ((f"events.only.{text}", text) for text in self.events.only)
        for kind, section in self.sections().items():
            if records := self.records_of(kind):
                yield f"{kind}.records", records
            for name, given in section.fields.items():
                each = given.values() if isinstance(given, dict) else [given]
                texts = (text for columns in each for text in as_list(columns))
                yield from ((f"{kind}.fields.{name}", text) for text in texts)

    def _check_paging(self, key: str) -> None:
        if self.offset_parameter:
            problem = "leave it out beside `next` or `page_parameter`."
            require(not (self.next or self.page_parameter), f"{key}.offset_parameter", problem)
        if self.page_parameter or self.offset_parameter:
            require(self.path.is_url, f"{key}.path", "only a URL has pages.")
        if self.page_parameter and not self.next:
            first = parse_qs(urlsplit(self.path).query).get(self.page_parameter, [""])[-1]
            require(
                first.isdecimal(),
                f"{key}.path",
                f"name its first page, as in ?{self.page_parameter}=1, since some count from 0.",
            )
