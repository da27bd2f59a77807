"""A source's file: every wait for it counts against the deadline, and it must hold still."""

import io
import os
import stat
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from ..errors import SourceError
from ..support.http import HttpError
from ..support.secrets import Location
from ..support.threads import Threads
from .contract import FileSource
from .deadline import Deadline
from .downloads import Download, Downloads, Keeping


class Fetching(Protocol):
    """What a reader and a probe are both given."""

    @property
    def downloads(self) -> Downloads: ...
    @property
    def thread(self) -> Threads: ...
    @property
    def deadline(self) -> Deadline: ...


class _FileState(NamedTuple):
    inode: int
    size: int
    written: int


class SourceFile:
    """Its methods block."""

    def __init__(self, path: Path, step: str, deadline: Deadline) -> None:
        self._path, self._step, self._deadline = path, step, deadline
        self._first = self._state()
        self.size = self._first.size if self._first else 0

    def _state(self) -> _FileState | None:
        """None for a pipe, which is written while it is read."""
        with self._deadline.waiting(self._step):
            found = self._path.stat()
        if stat.S_ISREG(found.st_mode):
            return _FileState(found.st_ino, found.st_size, found.st_mtime_ns)
        return None

    def has_changed(self) -> bool:
        try:
            return self._state() != self._first
        except FileNotFoundError:
            return True

    def open(self) -> io.BufferedReader:
        return io.BufferedReader(_Watched(self._path, self._step, self._deadline), 2**18)

    def open_text(self, encoding: str, **options: Any) -> io.TextIOWrapper:
        return io.TextIOWrapper(self.open(), encoding, **options)


class _Watched(io.FileIO):
    def __init__(self, path: Path, step: str, deadline: Deadline) -> None:
        self._step, self._deadline = step, deadline
        with deadline.waiting(step):
            super().__init__(os.fspath(path))

    def readinto(self, buffer: Any, /) -> int | None:
        with self._deadline.waiting(self._step):
            return super().readinto(buffer)

    def readall(self) -> bytes:
        with self._deadline.waiting(self._step):
            return super().readall()

    def close(self) -> None:
        with self._deadline.waiting(self._step):
            super().close()


@asynccontextmanager
async def source_file(
    location: Location, fetching: Fetching, settings: FileSource
) -> AsyncIterator[SourceFile]:
    """The file itself, or a copy of what a URL serves. Read it within the block."""
    if location.is_url:
        async with downloaded(location, fetching, settings) as download:
            yield await opened(download, location, fetching)
        return
    file = await fetching.thread.run(SourceFile, Path(location), _step(location), fetching.deadline)
    changed = SourceError(f"{location.shown}: it was saved while it was being read")
    try:
        yield file
    except SourceError:
        if await fetching.thread.run(file.has_changed):  # which may be all that is wrong
            raise changed from None
        raise
    if await fetching.thread.run(file.has_changed):
        raise changed


@asynccontextmanager
async def downloaded(
    url: Location, fetching: Fetching, settings: FileSource, keep: Keeping = "if it helps"
) -> AsyncIterator[Download]:
    """With the source's headers, if it is on the origin of the source's `path`."""
    try:
        async with fetching.downloads.get(
            url,
            step=_step(url),
            timeout=settings.timeout,
            headers=settings.headers_for(url),
            keep=keep,
        ) as download:
            yield download
    except HttpError as error:
        raise SourceError(f"{url.shown}: {error}") from None


async def opened(download: Download, url: Location, fetching: Fetching) -> SourceFile:
    if download.status != 200:
        raise SourceError(f"{url.shown}: HTTP {download.status}")
    return await fetching.thread.run(SourceFile, download.path, _step(url), fetching.deadline)


def _step(location: Location) -> str:
    return f"reading {location.shown}"
