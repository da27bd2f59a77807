"""One source's downloads. The last copy of each is kept, so that an unchanged one costs nothing."""

import hashlib
import re
import shutil
import time
from collections.abc import AsyncIterator, Callable, Collection, Mapping
from contextlib import asynccontextmanager, suppress
from email.utils import parsedate_to_datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

import msgspec

from ..errors import SourceError
from ..support.http import Answer, Http
from ..support.threads import Threads
from .deadline import Deadline

LARGEST_DOWNLOAD = 2 * 2**30
_TRUSTED_FOR = 7 * 86400
"""Seconds after which a copy is fetched whole again, as some servers call everything unchanged."""
_TELLS_OF_PAGES = re.compile(r"""(?im)^x-(wp-)?total|^link: .*rel=["']?(next|prev|last|first)""")

Keeping = Literal["never", "if it helps", "always"]


class Download(NamedTuple):
    status: int
    """200 also where the server says that our copy is current."""
    url: str
    """After any redirects."""
    headers: Mapping[str, str]
    """By their names in lower case. Of a copy, only Content-Type is known."""
    path: Path


class _CopyFacts(msgspec.Struct):
    fetched_at: float
    content_type: str
    conditions: dict[str, str]


def folder_of(store: Path, source: str = "") -> Path:
    return store.with_name(f"{store.name}-downloads") / source


def forget_sources(store: Path, keep: Collection[str]) -> None:
    for folder in folder_of(store).glob("*"):
        if folder.name not in keep:
            shutil.rmtree(folder, ignore_errors=True)


class Downloads:
    def __init__(
        self,
        http: Http,
        thread: Threads,
        deadline: Deadline,
        folder: Path | None = None,
        read_only: bool = False,
    ) -> None:
        """Without a folder, no copy is kept."""
        self._http, self._thread, self._deadline = http, thread, deadline
        self._folder, self._writes = folder, bool(folder) and not read_only
        self._used: set[str] = set()

    @asynccontextmanager
    async def get(
        self,
        url: str,
        *,
        step: str,
        timeout: float,
        headers: Mapping[str, str] | None = None,
        largest: int = LARGEST_DOWNLOAD,
        may_follow: Callable[[str], bool] = lambda _: True,
        keep: Keeping = "if it helps",
    ) -> AsyncIterator[Download]:
        """Read its file within the block. A body that the block fails on is not kept.

        `step` names it if the source's time runs out. Raises HttpError if there is no answer.
        """
        name = self._name(url, headers)
        facts = None if keep == "never" else self._facts(name)
        is_recent = facts and 0 <= time.time() - facts.fetched_at < _TRUSTED_FOR
        conditions = facts.conditions if facts and is_recent else {}
        with TemporaryDirectory(prefix="plurio-") as folder:
            path = Path(folder, "download")
            with path.open("wb") as file, self._deadline.waiting(step):
                answer = await self._http.request(
                    "GET",
                    str(url),
                    timeout=timeout,
                    into=file,
                    largest=largest,
                    may_follow=may_follow,
                    headers={**(headers or {}), **conditions},
                )
            if facts and conditions and answer.status == 304:
                try:
                    yield self._copy(name, facts)._replace(url=answer.url)
                except SourceError:
                    self._drop(name)
                    raise
                return
            lowered = {key.lower(): ", ".join(_all(answer, key)) for key in answer.headers}
            yield Download(answer.status, answer.url, lowered, path)
            if answer.status == 200 and self._writes:
                await self._keep(name, answer, path, keep)

    def last_copy(self, url: str, headers: Mapping[str, str] | None = None) -> Download | None:
        """Of what was fetched with keep="always", for when it cannot be had now."""
        name = self._name(url, headers)
        facts = self._facts(name)
        return self._copy(name, facts)._replace(url=url) if facts else None

    def forget(self, url: str, headers: Mapping[str, str] | None = None) -> None:
        """So that what is gone does not come back from its copy when the site fails."""
        self._drop(self._name(url, headers))

    def drop_unused(self) -> None:
        """Once the source has been read to its end."""
        if self._folder and self._writes:
            for file in self._folder.glob("*"):
                if file.stem not in self._used:
                    file.unlink(missing_ok=True)

    def _name(self, url: str, headers: Mapping[str, str] | None) -> str:
        asked = "\n".join([url, *(f"{k}: {v}" for k, v in sorted((headers or {}).items()))])
        name = hashlib.sha256(asked.encode(errors="replace")).hexdigest()[:32]
        self._used.add(name)
        return name

    def _path(self, name: str, ending: str) -> Path:
        assert self._folder
        return self._folder / f"{name}.{ending}"

    def _facts(self, name: str) -> _CopyFacts | None:
        with suppress(OSError, msgspec.DecodeError):
            if self._folder and self._path(name, "body").is_file():
                return msgspec.json.decode(self._path(name, "json").read_bytes(), type=_CopyFacts)
        return None

    def _copy(self, name: str, facts: _CopyFacts) -> Download:
        return Download(200, "", {"content-type": facts.content_type}, self._path(name, "body"))

    def _drop(self, name: str) -> None:
        if self._writes:
            for ending in ("json", "body"):
                self._path(name, ending).unlink(missing_ok=True)

    async def _keep(self, name: str, answer: Answer, body: Path, keep: Keeping) -> None:
        """A copy only saves time, so a full disk is no failure here."""
        conditions = _conditions(answer)
        facts = _CopyFacts(time.time(), answer.headers.get("Content-Type", ""), conditions)

        def write() -> None:
            assert self._folder
            self._drop(name)  # the facts come last, so that they never describe half a body
            if keep == "always" or (conditions and keep != "never"):
                self._folder.parent.mkdir(mode=0o700, exist_ok=True)
                self._folder.mkdir(exist_ok=True)
                shutil.move(body, self._path(name, "body"))
                self._path(name, "json").write_bytes(msgspec.json.encode(facts))

        with suppress(OSError):
            await self._thread.run(write)


def _all(answer: Answer, header: str) -> list[str]:
    return [value for key, value in answer.headers.items() if key.lower() == header.lower()]


def _conditions(answer: Answer) -> dict[str, str]:
    """The headers by which the next request asks whether this answer still holds."""
    headers = answer.headers
    if "no-store" in headers.get("Cache-Control", "").lower():
        return {}
    if _TELLS_OF_PAGES.search("\n".join(f"{name}: {text}" for name, text in headers.items())):
        return {}  # the list may grow while this page stays, and a copy has no such headers
    if etag := headers.get("ETag"):
        return {"If-None-Match": etag}
    with suppress(KeyError, ValueError, TypeError):
        # Within the second of the answer, it may have changed once more.
        if parsedate_to_datetime(headers["Last-Modified"]) < parsedate_to_datetime(headers["Date"]):
            return {"If-Modified-Since": headers["Last-Modified"]}
    return {}
