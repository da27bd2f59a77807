"""A source's file: every wait for it counts against the deadline, and it must hold still."""

import io
import os
import stat
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, Protocol

from ..errors import SourceError
from ..support.http import Http, HttpError
from ..support.secrets import Location
from ..support.threads import Threads
from .deadline import Deadline

LARGEST_DOWNLOAD = 2 * 2**30


class Fetching(Protocol):
    """What a reader and a probe are both given."""

    @property
    def http(self) -> Http: ...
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
    location: Location, fetching: Fetching, timeout: float
) -> AsyncIterator[SourceFile]:
    """The file itself, or a temporary copy of what a URL serves. Read it within the block."""
    step = f"reading {location.shown}"
    async with _local(location, step, fetching, timeout) as path:
        file = await fetching.thread.run(SourceFile, path, step, fetching.deadline)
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
async def _local(
    location: Location, step: str, fetching: Fetching, timeout: float
) -> AsyncIterator[Path]:
    if not location.is_url:
        yield Path(location)
        return
    with TemporaryDirectory(prefix="plurio-") as folder:
        path = Path(folder, "download")
        try:
            with path.open("wb") as file, fetching.deadline.waiting(step):
                answer = await fetching.http.request(
                    "GET", str(location), timeout=timeout, into=file, largest=LARGEST_DOWNLOAD
                )
        except HttpError as error:
            raise SourceError(f"{location.shown}: {error}") from None
        if answer.status != 200:
            raise SourceError(f"{location.shown}: HTTP {answer.status}")
        yield path
