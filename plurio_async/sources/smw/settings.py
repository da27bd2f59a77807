"""The keys of a wiki's table in the configuration."""

from typing import Annotated

from msgspec import Meta, field

from ...support.secrets import Location, Password
from ...support.settings import Count, Seconds, Text
from ..contract import EventSection, SourceSettings


class WikiEvents(EventSection, kw_only=True, frozen=True):
    query: str = ""
    series: Text | list[Text] | None = None


class WikiSettings(SourceSettings, kw_only=True, frozen=True):
    api: Location
    user: Text | None = None
    password: Password | None = None
    insecure_login: bool = False
    concurrency: Count = 6
    page_size: Annotated[int, Meta(ge=1, le=5000)] = 500
    retries: Annotated[int, Meta(ge=0, le=20)] = 5
    timeout: Seconds = 60
    events: WikiEvents = field(default_factory=WikiEvents)
