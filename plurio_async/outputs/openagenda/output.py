"""The settings of an agenda on OpenAgenda."""

from typing import Any

from msgspec import field

from ...errors import require
from ...model.values import name_key
from ...support.secrets import Password
from ...support.settings import Count, Text
from ..contract import Setup
from ..portals.contract import Portal
from ..portals.entries import PortalEntries
from ..portals.output import PortalOutput, WebAddress, require_https
from ..rendering import Renderer
from .api import OpenAgenda
from .events import OWN_FIELDS, AgendaEvents


class OpenAgendaOutput(PortalOutput, kw_only=True, frozen=True):
    agenda: Count
    secret: Password
    api: WebAddress = "https://api.openagenda.com/v2"
    location_ids: dict[str, Count] = field(default_factory=dict)
    extra: dict[Text, Any] = field(default_factory=dict)

    def check(self, key: str) -> None:
        require_https(self.api, f"{key}.api")
        for name in self.extra:
            require(name not in OWN_FIELDS, f"{key}.extra.{name}", "this comes from the event.")

    def address(self) -> str:
        return f"{self.api.rstrip('/')}/agendas/{self.agenda}"

    def renderer(self, setup: Setup) -> Renderer:
        locations = {name_key(name): uid for name, uid in self.location_ids.items()}
        return AgendaEvents(setup.zone, setup.language, setup.country, locations, self.extra)

    def portal(self, setup: Setup, mark: str, entries: PortalEntries) -> Portal:
        tokens = f"{self.api.rstrip('/')}/requestAccessToken"
        return OpenAgenda(self.address(), tokens, self.secret, self.timeout, setup, mark, entries)
