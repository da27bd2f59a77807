"""The keys of a dump's table in the configuration."""

from msgspec import field

from ...model import Kind
from ...support.settings import Text
from ..contract import EventSection, FileSource, Section


class DumpSection(Section, kw_only=True, frozen=True):
    category: Text | None = None
    template: Text | None = None


class DumpEvents(EventSection, kw_only=True, frozen=True):
    category: Text | None = None
    template: Text | None = None
    slot_template: Text | None = None


class DumpSettings(FileSource, kw_only=True, frozen=True):
    namespaces: list[int | Text] = field(default_factory=lambda: [0])
    events: DumpEvents = field(default_factory=DumpEvents)
    places: DumpSection | None = None
    people: DumpSection | None = None
    organisations: DumpSection | None = None

    def section(self, kind: Kind) -> DumpEvents | DumpSection:
        found: DumpEvents | DumpSection = getattr(self, kind)
        return found
