"""The addresses of a site's pages for single events. Other outputs link to them."""

import re

from msgspec import Struct

from ..model import Event
from ..model.values import unaccented
from ..pipes.identity import derived_key
from .rendering import in_categories

_SAFE_ANYWHERE = re.compile(r"(?=.{,80}$)[a-z0-9]+(?:-[a-z0-9]+)*")
"""WordPress would change a dash at the end, or two in a row."""


def slug(key: str) -> str:
    """A name that is safe in any address and file system, and that no other key gets."""
    if _SAFE_ANYWHERE.fullmatch(key):
        return key
    readable = "-".join(re.findall("[a-z0-9]+", unaccented(key)))[:60]
    return f"{readable}_{derived_key(key)[:12]}"


def page_name(language: str, event_id: str) -> str:
    """Within the site's folder."""
    return f"{language}/events/{slug(event_id)}.html"


class EventPages(Struct, frozen=True):
    folder: str
    """The public address of the site's folder, with a slash at its end."""
    languages: tuple[str, ...]
    sources: list[str] | None
    categories: list[str]
    """The site's own limits, as `name_key` has them."""

    def address(self, event: Event, language: str) -> str:
        """Empty if the site does not have the event."""
        from_its_sources = self.sources is None or event.source in self.sources
        if not (from_its_sources and in_categories(event.categories, self.categories)):
            return ""
        shown_in = language if language in self.languages else self.languages[0]
        return self.folder + page_name(shown_in, event.id)
