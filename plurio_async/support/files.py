"""Replacing a published file in one step, and only by a complete one; and private files."""

import glob
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import file_digest
from pathlib import Path
from typing import IO, NamedTuple, Self

from xxhash import xxh3_128

PRIVATE = 0o600


def open_private(path: str | os.PathLike[str], flags: int) -> int:
    """An `opener`. A file that it creates is for its owner alone."""
    return os.open(path, flags, PRIVATE)


class NextFile:
    """The next version of a file, beside it. Unless `publish` is called, it is removed."""

    def __init__(self, path: Path) -> None:
        self._path = path.resolve()
        self._path.parent.mkdir(parents=True, exist_ok=True)
        _remove_abandoned_drafts(self._path)
        self._draft = self._path.with_name(f".{self._path.name}.{os.urandom(4).hex()}.draft")
        self.file = self._draft.open("xb", buffering=2**20)
        with suppress(OSError):  # not every file system has locks
            _lock(self.file)
        _uncache(self._path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # on a full disk, closing fails as the writing did
            self.file.close()
        self._draft.unlink(missing_ok=True)

    def publish(self) -> None:
        self.file.flush()
        os.fsync(self.file.fileno())
        if sys.platform == "win32":
            self.file.close()
        elif self._path.exists():
            give_access_as(self._path.stat(), self.file.fileno())
        self._draft.replace(self._path)


def give_access_as(last: os.stat_result, descriptor: int) -> None:
    """Only root can keep another's ownership, and only a member can keep a group."""
    if sys.platform == "win32":
        return
    for owner, group in ((last.st_uid, -1), (-1, last.st_gid)):
        with suppress(OSError):
            os.fchown(descriptor, owner, group)
    os.fchmod(descriptor, stat.S_IMODE(last.st_mode))


def make_folder(path: Path, access: os.stat_result | None) -> None:
    """With its parents. Whoever may read the file that has this `access` may enter them."""
    if path.is_dir():
        return
    make_folder(path.parent, access)
    path.mkdir(exist_ok=True)
    if access and sys.platform != "win32":
        with _descriptor(path) as descriptor:
            inherited = os.fstat(descriptor).st_mode & stat.S_ISGID
            give_access_as(access, descriptor)
            may_enter = (access.st_mode & 0o444) >> 2
            os.fchmod(descriptor, stat.S_IMODE(access.st_mode) | may_enter | inherited | 0o700)


@contextmanager
def alone_in(folder: Path) -> Iterator[None]:
    """Raises BlockingIOError if another process is in it, as far as its file system can tell."""
    if sys.platform == "win32":
        yield
        return
    with _descriptor(folder) as descriptor:
        try:
            _lock(descriptor)
        except BlockingIOError as error:
            raise BlockingIOError(error.errno, "another run is writing it", str(folder)) from None
        except OSError:  # not every file system has locks
            pass
        yield


@contextmanager
def _descriptor(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _lock(file: IO[bytes] | int) -> None:
    """Until it is closed, or the process dies. On Windows, being open protects a file."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _remove_abandoned_drafts(path: Path) -> None:
    """Those of killed runs. One that is still being written is locked."""
    for draft in path.parent.glob(f".{glob.escape(path.name)}.*draft"):
        with suppress(OSError):
            if draft.is_file() and os.access(draft, os.R_OK):
                with draft.open("rb") as file:
                    _lock(file)
            draft.unlink()


def _uncache(path: Path) -> None:
    """Let the next version take over the memory in which the system caches this one.

    Writing into memory that it has not used lately takes a virtual machine several times as long.
    """
    if hasattr(os, "posix_fadvise") and path.is_file():
        with suppress(OSError), path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


class FileMark(NamedTuple):
    """By which a file is recognised later."""

    time: int
    digest: str

    @classmethod
    def of(cls, path: Path) -> "FileMark":
        with path.open("rb") as file:
            digest = file_digest(file, xxh3_128).hexdigest()
            return cls(os.fstat(file.fileno()).st_mtime_ns, digest)

    def fits(self, path: Path) -> bool:
        return path.stat().st_mtime_ns == self.time or self.of(path).digest == self.digest
