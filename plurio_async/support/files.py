"""Replacing a published file in one step, and only by a complete one."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Self


class NextFile:
    """The next version of a file, beside it. Unless `publish` is called, it is removed."""

    def __init__(self, path: Path) -> None:
        self._path = path.resolve()
        self._path.parent.mkdir(parents=True, exist_ok=True)
        # One fixed name, so that what a killed run left behind is overwritten by the next.
        self._temporary = self._path.with_name(f".{self._path.name}.draft")
        self.file = self._temporary.open("wb", buffering=2**20)
        _uncache(self._path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # on a full disk, closing fails as the writing did
            self.file.close()
        self._temporary.unlink(missing_ok=True)

    def publish(self) -> None:
        self.file.flush()
        os.fsync(self.file.fileno())
        self.file.close()
        if self._path.exists():
            shutil.copymode(self._path, self._temporary)
        self._temporary.replace(self._path)


def _uncache(path: Path) -> None:
    """Let the next version take over the memory in which the system caches this one.

    Writing into memory that it has not used lately takes a virtual machine several times as long.
    """
    if hasattr(os, "posix_fadvise") and path.is_file():
        with suppress(OSError), path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
