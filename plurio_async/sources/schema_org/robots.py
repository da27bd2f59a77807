"""What a site's robots.txt allows, by RFC 9309, and how long it asks to wait between pages."""

import time
from urllib.parse import urljoin

import anyio
from protego import Protego

from ...errors import SourceError
from ...support.http import HttpError
from ...support.routes import origin, with_the_login_of
from ...support.secrets import Location
from ..contract import Context, FileSource
from ..downloads import Download
from ..samples import Probing

LARGEST_PAGE = 8 * 2**20
_HEEDED = 2**19
"""Bytes of a robots.txt. The standard asks for 500 KiB."""


def patience_for_a_page(settings: FileSource) -> float:
    """One page that never answers must not use up the source's time."""
    return min(30, settings.timeout / 10)


def with_login(settings: FileSource, url: str) -> str:
    """A login in `path` holds for its origin."""
    is_at_home = settings.path.is_url and origin(url) == origin(settings.path)
    return with_the_login_of(settings.path, url) if is_at_home else url


class Robots:
    def __init__(self, rules: Protego, fetching: Context | Probing) -> None:
        self._rules, self._deadline = rules, fetching.deadline
        self._agent = fetching.http.agent.partition("/")[0]
        self._latest = time.monotonic()

    def allow(self, url: str) -> bool:
        return self._rules.can_fetch(url, self._agent)

    async def wait(self) -> None:
        """Before each request."""
        delay = self._rules.crawl_delay(self._agent) or 0
        with self._deadline.waiting(f"waiting {delay:g} s for each page, as robots.txt asks,"):
            await anyio.sleep(max(0, self._latest + delay - time.monotonic()))
        self._latest = time.monotonic()


async def robots_of(site: str, settings: FileSource, fetching: Context | Probing) -> Robots:
    """With none, all is allowed. If the server fails, its last one holds, or nothing is allowed."""
    url = with_login(settings, urljoin(site, "/robots.txt"))
    headers, shown = settings.headers_for(url), Location(site).shown
    try:
        async with fetching.downloads.get(
            url,
            step=f"reading the robots.txt of {shown}",
            timeout=patience_for_a_page(settings),
            headers=headers,
            largest=LARGEST_PAGE,
            keep="always",
        ) as download:
            if download.status >= 500:
                raise HttpError(f"HTTP {download.status}")
            return Robots(await fetching.thread.run(_rules, download), fetching)
    except HttpError as error:
        if copy := fetching.downloads.last_copy(url, headers):
            return Robots(await fetching.thread.run(_rules, copy), fetching)
        raise SourceError(
            f"{shown}: its robots.txt cannot be had ({error}), so no link may be followed"
        ) from None


def _rules(download: Download) -> Protego:
    content = download.path.read_bytes()[:_HEEDED] if download.status < 300 else b""
    return Protego.parse(content.decode("utf-8-sig", "replace"))
