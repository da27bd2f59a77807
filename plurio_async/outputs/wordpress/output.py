"""The settings of a WordPress site."""

from ...support.secrets import Password
from ...support.settings import Text
from ..contract import Setup
from ..portals.contract import Portal
from ..portals.entries import PortalEntries
from ..portals.output import PortalOutput, WebAddress, require_https
from ..rendering import Renderer
from .api import EventsCalendar
from .posts import CalendarPosts
from .site import WordPressSite


class WordPressOutput(PortalOutput, kw_only=True, frozen=True):
    url: WebAddress
    user: Text
    password: Password

    def check(self, key: str) -> None:
        require_https(self.url, f"{key}.url")

    def address(self) -> str:
        return self.url.rstrip("/").removesuffix("/wp-json")

    def renderer(self, setup: Setup) -> Renderer:
        return CalendarPosts(setup.zone, setup.language)

    def portal(self, setup: Setup, mark: str, entries: PortalEntries) -> Portal:
        site = WordPressSite(self.address(), self.user, self.password, setup.http, self.timeout)
        return EventsCalendar(site, mark, entries)
