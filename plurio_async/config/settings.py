"""Every setting, its type and its default. docs/settings.md describes them."""

import re
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, ClassVar, Literal
from zoneinfo import ZoneInfo

from msgspec import Meta, Struct, field

from ..model import Kind
from .secrets import Location, Password, Secret, scrub

Text = Annotated[str, Meta(min_length=1)]
Count = Annotated[int, Meta(ge=1)]
Seconds = Annotated[float, Meta(gt=0)]
Language = Annotated[str, Meta(pattern="^[a-z]{2}$")]
Columns = Text | list[Text]


def as_list(value: str | list[str] | None) -> list[str]:
    return [] if value is None else [value] if isinstance(value, str) else value


class Settings(Struct, kw_only=True, frozen=True):
    """A table of the configuration."""


class Section(Settings, kw_only=True, frozen=True):
    """Where a source keeps one kind of record, and which columns are which fields."""

    fields: dict[str, Columns | dict[Language, Columns]] = field(default_factory=dict)
    description_format: Literal["text", "html", "wikitext"] | None = None
    separator: Text | None = None
    query: Text | None = None
    path: Location | None = None
    sheet: Text | None = None
    category: Text | None = None
    template: Text | None = None


class Addition(Settings, kw_only=True, frozen=True):
    """A paragraph added to descriptions."""

    text: dict[Language, Text]
    link: Text | None = None
    organiser: Text | None = None
    category: Text | None = None


class EventSection(Section, kw_only=True, frozen=True):
    id_from: Annotated[list[Text], Meta(min_length=1)] | None = None
    series: Text | None = None
    additions: list[Addition] = field(default_factory=list)


class Pictures(Settings, kw_only=True, frozen=True):
    base: Annotated[str, Meta(pattern="^https?://[^/@]+(/|$)")]
    variant: Text | None = None
    check: bool = True


class SourceSettings(Settings, kw_only=True, frozen=True):
    events: EventSection = field(default_factory=EventSection)
    places: Section | None = None
    people: Section | None = None
    organisations: Section | None = None
    pictures: Pictures | None = None
    language: Language | None = None
    authority: Text | None = None
    event_id: Text = "{source}-event-{id}"
    place_id: Text = "{source}-place-{id}"

    section_keys: ClassVar[tuple[str, ...]] = ()
    """The keys, of those that say where records are, that this type of source reads."""
    is_wiki: ClassVar[bool] = False
    midnight_is_a_day: ClassVar[bool] = False

    def sections(self) -> Iterator[tuple[Kind, Section]]:
        kinds: tuple[Kind, ...] = ("events", "places", "people", "organisations")
        return ((kind, section) for kind in kinds if (section := getattr(self, kind)))


class SqlSource(SourceSettings, kw_only=True, frozen=True):
    connection: Secret
    timeout: Seconds = 300

    section_keys = ("query",)
    midnight_is_a_day = True

    @property
    def is_odbc(self) -> bool:
        return bool(re.search(r"(?i)(^|;)\s*(driver|dsn|filedsn)\s*=", self.connection))


class WikiSource(SourceSettings, kw_only=True, frozen=True):
    api: Location
    user: Text | None = None
    password: Password | None = None
    insecure_login: bool = False
    concurrency: Count = 6
    page_size: Annotated[int, Meta(ge=1, le=5000)] = 500
    retries: Annotated[int, Meta(ge=0, le=20)] = 5
    timeout: Seconds = 60

    section_keys = ("query", "series")
    is_wiki = True


class FileSource(SourceSettings, kw_only=True, frozen=True):
    path: Location
    timeout: Seconds = 300


class DumpSource(FileSource, kw_only=True, frozen=True):
    namespaces: list[int] = field(default_factory=lambda: [0])

    section_keys = ("category", "template")
    is_wiki = True


class TableSource(FileSource, kw_only=True, frozen=True):
    format: Literal["csv", "tsv", "xlsx", "ods"] | None = None
    encoding: Text = "utf-8-sig"

    section_keys = ("path", "sheet")
    midnight_is_a_day = True


class CalendarSource(FileSource, kw_only=True, frozen=True):
    encoding: Text = "utf-8-sig"


class OutputSettings(Settings, kw_only=True, frozen=True):
    only_sources: list[Text] | None = None
    only_categories: list[Text] | None = None
    language: Language | None = None


class FileOutput(OutputSettings, kw_only=True, frozen=True):
    path: Path


class TitledOutput(FileOutput, kw_only=True, frozen=True):
    title: Text | None = None


class CommonPlace(Settings, kw_only=True, frozen=True):
    name: Text
    plurio_id: Count


class PlurioOutput(FileOutput, kw_only=True, frozen=True):
    localisations: Location
    categories: Location | None = None
    schema: Location | None = None
    region: Text = "Luxembourg"
    common_place: CommonPlace | None = None
    no_common_place_for: list[Text] = field(default_factory=list)
    category_ids: dict[str, list[Count] | Count] = field(default_factory=dict)
    organisation_ids: dict[str, Count] = field(default_factory=dict)
    town_aliases: dict[str, Text] = field(default_factory=dict)


class FeedOutput(OutputSettings, kw_only=True, frozen=True):
    license: Annotated[str, Meta(pattern="^https?://.")]
    url: Annotated[str, Meta(pattern="^https?://[^?#]+$")] | None = None


class Outputs(Settings, kw_only=True, frozen=True):
    plurio: PlurioOutput | None = None
    ical: TitledOutput | None = None
    jsonld: FileOutput | None = None
    html: TitledOutput | None = None
    rpde: FeedOutput | None = None

    def configured(self) -> dict[str, OutputSettings]:
        return {name: value for name in self.__struct_fields__ if (value := getattr(self, name))}


class Publisher(Settings, kw_only=True, frozen=True):
    name: str = ""
    email: Text | None = None
    phone: Text | None = None
    website: Text | None = None


class Aliases(Settings, kw_only=True, frozen=True):
    people: dict[str, Text] = field(default_factory=dict)
    organisations: dict[str, Text] = field(default_factory=dict)


class Guard(Settings, kw_only=True, frozen=True):
    events: Annotated[int, Meta(ge=0)] = 5
    percent: Annotated[float, Meta(ge=0, le=100)] = 20

    def trips(self, lost: int, upcoming: int) -> bool:
        return lost > self.events and lost * 100 > self.percent * upcoming


class Mail(Settings, kw_only=True, frozen=True):
    host: Text
    port: Annotated[int, Meta(ge=1, le=65535)] = 25
    sender: Text = field(name="from")
    to: Text | Annotated[list[Text], Meta(min_length=1)]
    user: Text | None = None
    password: Password | None = None
    security: Literal["auto", "starttls", "tls", "none"] = "auto"
    ca_file: Path | None = None
    when: Literal["always", "problems"] = "always"
    timeout: Seconds = 30


class Log(Settings, kw_only=True, frozen=True):
    path: Path | None = None
    syslog: Text | None = None


SOURCE_TYPES: dict[str, type[SourceSettings]] = {
    "sql": SqlSource,
    "smw": WikiSource,
    "wikidump": DumpSource,
    "table": TableSource,
    "ical": CalendarSource,
}


class Config(Settings, kw_only=True, frozen=True):
    """A checked configuration, from `load_config` or `parse_config`."""

    timezone: ZoneInfo
    store: Path
    language: Language = "en"
    country: Annotated[str, Meta(pattern="^[A-Z]{2}$")] = "LU"
    horizon_days: Annotated[int, Meta(ge=1, le=3660)] = 365
    keep_days: Annotated[int, Meta(ge=7, le=36500)] = 90
    pipes: list[Text] = field(default_factory=list)
    publisher: Publisher = field(default_factory=Publisher)
    sources: dict[str, SourceSettings] = field(default_factory=dict)
    outputs: Outputs = field(default_factory=Outputs)
    aliases: Aliases = field(default_factory=Aliases)
    guard: Guard = field(default_factory=Guard)
    mail: Mail | None = None
    log: Log = field(default_factory=Log)
    # Set by the loader, not by users:
    _folder: Path | None = None
    _passwords: tuple[Password, ...] = ()

    @property
    def folder(self) -> Path:
        """Where relative paths start."""
        return self._folder or Path.cwd()

    @property
    def passwords(self) -> tuple[str, ...]:
        return self._passwords

    def scrub(self, text: str) -> str:
        """The text without any password of this configuration."""
        return scrub(text, self._passwords)

    def traceback(self, error: BaseException) -> str:
        """For debugging, and scrubbed likewise."""
        return self.scrub("".join(traceback.format_exception(error)))
