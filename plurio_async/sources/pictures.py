"""Pictures under a configured base address. No other address in the data is ever fetched."""

import posixpath
import re
from collections.abc import Sequence
from typing import Annotated
from urllib.parse import quote, unquote

import anyio
from msgspec import Meta

from ..model import Note, Reason, causes
from ..model.values import Row
from ..support.http import Http, HttpError
from ..support.settings import Settings, Text

_AT_ONCE = 8
_FAILURES = 8
"""Failures in a row after which the server counts as down and is asked no more."""


class Pictures(Settings, kw_only=True, frozen=True):
    base: Annotated[str, Meta(pattern="^https?://[^/@]+(/|$)")]
    variant: Text | None = None
    check: bool = True


class PictureServer:
    """Answers each name with a row of its address and, if it has none, the problem."""

    def __init__(self, settings: Pictures | None, http: Http, notes: list[Note]) -> None:
        self._settings, self._http, self._notes = settings, http, notes
        self._base = settings.base.rstrip("/") + "/" if settings else ""
        self._slots = anyio.Semaphore(_AT_ONCE)
        self._failures = 0
        self._answers: dict[str, bool | None] = {}

    async def look_up(self, names: Sequence[str]) -> dict[str, list[Row]]:
        found: dict[str, list[Row]] = {}
        waiting = iter(names)

        async def work() -> None:
            for name in waiting:
                found[name] = [await self._find(name)]

        async with anyio.create_task_group() as group:
            for _ in range(_AT_ONCE):
                group.start_soon(work)
        return found

    async def _find(self, name: str) -> Row:
        if self._base and name.startswith(self._base) and "?" not in name:
            name = unquote(name.removeprefix(self._base))
        elif re.match(r"(?i)https?://|www\.", name):
            return name, None
        if not self._settings:
            return None, Reason.NO_PICTURE_BASE()
        name = name.replace("\\", "/").removeprefix("/")
        if ".." in name.split("/") or re.match(r"/|\w+:", name) or not name.isprintable():
            return None, Reason.OUTSIDE_THE_BASE()
        url = self._base + quote(name)
        if not self._settings.check:
            return url, None
        if variant := self._settings.variant:
            stem, extension = posixpath.splitext(name)
            if await self._exists(preferred := self._base + quote(stem + variant + extension)):
                return preferred, None
        if await self._exists(url) is False:
            return None, Reason.NOT_ON_THE_SERVER()
        return url, None

    async def _exists(self, url: str) -> bool | None:
        """None if the server does not say."""
        if url not in self._answers:
            async with self._slots:
                self._answers[url] = await self._ask(url) if self._failures < _FAILURES else None
        return self._answers[url]

    async def _ask(self, url: str) -> bool | None:
        try:
            for method in ("HEAD", "GET"):
                # A redirect may lead anywhere, so it is not followed.
                answer = await self._http.request(
                    method, url, timeout=10, retries=1, may_follow=lambda _: False
                )
                if answer.status not in (405, 501):
                    break
            if answer.status in (200, 404, 410):
                self._failures = 0
                return answer.status == 200
            problem = f"HTTP {answer.status}"
        except HttpError as error:
            problem = str(error)
        self._failures += 1
        if not any(note.cause == causes.PICTURES_UNCHECKED for note in self._notes):
            self._notes.append(Reason.PICTURES_UNCHECKED(error=problem))
        return None
