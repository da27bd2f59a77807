"""The keys of a database's tables in the configuration."""

from typing import Annotated

from msgspec import Meta, field

from ...support.settings import Settings, Text
from ..contract import ColumnNames, EventSection, Section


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
