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
