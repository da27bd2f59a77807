"""Fetching the page that `path` names, and one linked page. One that fails is no deletion."""

from typing import NamedTuple

from ...errors import SourceError
from ...model import Note, Reason
from ...model.values import excerpt
from ...support.http import REDIRECTS, HttpError
from ...support.secrets import passwords_in, scrub
from ..contract import Context, FileSource
from ..downloads import Download
from ..files import SourceFile, downloaded, opened, source_file
from ..samples import Probing
from .events import events_in
from .page import PageFailure, ParsedPage, read_page
from .robots import LARGEST_PAGE, Robots, patience_for_a_page, with_login
from .scope import is_under, page_address
from .sightings import Whence

LARGEST_FIRST_PAGE = 64 * 2**20
NO_JSON_LD = "it has no JSON-LD, like a login or an error page"


class Visit(NamedTuple):
    page: ParsedPage
    whence: Whence


async def first_page(settings: FileSource, base: str, fetching: Context | Probing) -> Visit:
    """`base` stands in for the address of a file."""
    path, run = settings.path, fetching.thread.run
    try:
        if not path.is_url:
            async with source_file(path, fetching, settings) as file:
                return Visit(await run(_read_first, file, "", base), Whence((), True))
        copy = fetching.downloads.last_copy(path, settings.headers_for(path))
        async with downloaded(path, fetching, settings, keep="always") as download:
            file, address = await opened(download, path, fetching), page_address(download.url)
            kind = download.headers.get("content-type", "")
            # The query may hold a key, which must not get into a published link.
            page = await run(_read_first, file, kind, address.partition("?")[0])
            if not page.has_json_ld and copy and await run(_has_events, copy):
                raise PageFailure(NO_JSON_LD)
            return Visit(page, Whence((page_address(path), address), True))
    except PageFailure as failure:
        raise SourceError(f"{path.shown}: {failure}") from None


def _read_first(file: SourceFile, content_type: str, address: str) -> ParsedPage:
    with file.open() as stream:
        content = stream.read(LARGEST_FIRST_PAGE + 1)
    if len(content) > LARGEST_FIRST_PAGE:
        raise PageFailure(f"it is larger than the limit of {LARGEST_FIRST_PAGE >> 20} MB")
    return read_page(content, content_type, address)


class Visitor:
    """Of the pages under one prefix."""

    def __init__(
        self, prefix: str, robots: Robots, settings: FileSource, fetching: Context | Probing
    ) -> None:
        self._prefix, self._robots = prefix, robots
        self._settings, self._fetching = settings, fetching
        self.notes: list[Note] = []
        self.failed_without_a_copy: list[str] = []
        self.found_copies = False

    async def visit(self, address: str) -> Visit | None:
        shown = excerpt(scrub(address, passwords_in(self._settings.path)))
        if not self._robots.allow(address):
            self.notes.append(Reason.PAGE_FORBIDDEN(page=shown))
            return None
        url = with_login(self._settings, address)
        copy = self._fetching.downloads.last_copy(url, self._settings.headers_for(url))
        self.found_copies |= copy is not None
        try:
            return await self._fetch(address, url, shown, copy)
        except (HttpError, PageFailure) as error:
            if copy is None:
                self.notes.append(Reason.PAGE_NOT_READ(page=shown, error=str(error)))
                self.failed_without_a_copy.append(f"{shown}: {error}")
                return None
            self.notes.append(Reason.PAGE_FROM_A_COPY(page=shown, error=str(error)))
        page = await self._fetching.thread.run(_read, copy)
        return Visit(page, Whence((address,), False, is_an_old_copy=True))

    async def _fetch(
        self, address: str, url: str, shown: str, copy: Download | None
    ) -> Visit | None:
        await self._robots.wait()
        run = self._fetching.thread.run
        async with self._fetching.downloads.get(
            url,
            step=f"reading {shown}",
            timeout=patience_for_a_page(self._settings),
            headers=self._settings.headers_for(url),
            largest=LARGEST_PAGE,
            may_follow=lambda target: is_under(self._prefix, target) and self._robots.allow(target),
            keep="always",
        ) as download:
            if download.status in (404, 410):
                self.notes.append(Reason.PAGE_GONE(page=shown, status=download.status))
                self._fetching.downloads.forget(url, self._settings.headers_for(url))
                return None
            if download.status in REDIRECTS:
                raise PageFailure("it redirects to an address that may not be followed")
            if download.status != 200:
                raise PageFailure(f"HTTP {download.status}")
            page = await run(_read, download)
            if not page.has_json_ld and copy and await run(_has_events, copy):
                raise PageFailure(NO_JSON_LD)
            return Visit(page, Whence((address, page_address(download.url)), False))


def _read(download: Download) -> ParsedPage:
    kind = download.headers.get("content-type", "")
    return read_page(download.path.read_bytes(), kind, page_address(download.url))


def _has_events(download: Download) -> bool:
    return any(events_in(_read(download).graph))
