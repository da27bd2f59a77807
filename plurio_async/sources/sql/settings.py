"""The keys of a database's table in the configuration."""

from typing import Annotated

from msgspec import Meta, field

from ...support.secrets import Secret
from ...support.settings import Seconds, Settings, Text
from ..contract import ColumnNames, EventSection, Section, SourceSettings


class Detail(Settings, kw_only=True, frozen=True):
    """A further query, each of whose rows says something of one event."""

    query: Text
    key: Text
    fields: dict[str, ColumnNames]
    monday: Annotated[int, Meta(ge=0, le=2)] | None = None


class SqlSection(Section, kw_only=True, frozen=True):
    query: str = ""


class SqlEvents(EventSection, kw_only=True, frozen=True):
    query: str = ""
    details: dict[Text, Detail] = field(default_factory=dict)


class SqlSettings(SourceSettings, kw_only=True, frozen=True):
    connection: Secret
    timeout: Seconds = 300
    events: SqlEvents = field(default_factory=SqlEvents)
    places: SqlSection | None = None
    people: SqlSection | None = None
    organisations: SqlSection | None = None
