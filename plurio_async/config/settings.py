"""The settings that belong to no type of source or output. docs/settings.md describes them."""

import traceback
from pathlib import Path
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from msgspec import Meta, field

from ..outputs.contract import OutputSettings, Publisher
from ..sources.contract import SourceSettings
from ..sources.fetching import UTF_8
from ..support.secrets import Location, Password, scrub
from ..support.settings import Country, HeaderName, HeaderValue, Language, Seconds, Settings, Text


class Aliases(Settings, kw_only=True, frozen=True):
    people: dict[str, Text] = field(default_factory=dict)
    organisations: dict[str, Text] = field(default_factory=dict)
    places: dict[str, Text] = field(default_factory=dict)


class Guard(Settings, kw_only=True, frozen=True):
    events: Annotated[int, Meta(ge=0)] = 5
    percent: Annotated[float, Meta(ge=0, le=100)] = 20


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
    language: Literal["en", "fr", "de"] = "en"
    timeout: Seconds = 30


class CorrectionsFile(Settings, kw_only=True, frozen=True):
    """As for a spreadsheet that is a source. A bare address stands for its `path`."""

    path: Location
    format: Literal["csv", "tsv", "xlsx", "ods"] | None = None
    encoding: Text = UTF_8
    headers: dict[HeaderName, Password] = field(default_factory=dict)
    timeout: Seconds = 60


class Log(Settings, kw_only=True, frozen=True):
    path: Path | None = None
    syslog: Text | None = None


class Config(Settings, kw_only=True, frozen=True):
    """A checked configuration, from `load_config` or `parse_config`."""

    timezone: ZoneInfo
    store: Path
    language: Language = "en"
    country: Country = "LU"
    user_agent: HeaderValue | None = None
    horizon_days: Annotated[int, Meta(ge=1, le=3660)] = 365
    keep_days: Annotated[int, Meta(ge=7, le=36500)] = 90
    pipes: list[Text] = field(default_factory=list)
    corrections: CorrectionsFile | None = None
    publisher: Publisher = field(default_factory=Publisher)
    sources: dict[str, SourceSettings] = field(default_factory=dict)
    outputs: dict[str, OutputSettings] = field(default_factory=dict)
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
