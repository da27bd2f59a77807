"""Changing a site's folder so that no link leads to a missing file, whenever a run is stopped.

Changed files are first all written aside. Then the new ones move in, while nothing links to them
yet, then those that replace others, then the front page. What is no longer wanted goes last.
"""

import filecmp
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from enum import IntEnum
from hashlib import file_digest
from io import BufferedRandom
from pathlib import Path
from typing import IO

from xxhash import xxh3_64

from ...errors import OutputError
from ...support.files import NextFile, give_access_as, make_folder
from ...support.sqlite import Db, insert, scalar, stream
from . import manifest

_MARK = b"plurio-async"
"""Near the start of each file that we make. It tells them from others' if the manifest is lost."""


class _Fate(IntEnum):
    UNWANTED = 0
    KEPT = 1
    NEW = 2
    REPLACED = 3


class SiteFolder:
    """Each file that the site is to have must be kept or written, before `publish`."""

    def __init__(self, path: Path, aside: Path, access: os.stat_result | None) -> None:
        """Files get the owner, the group and the permissions of `access`."""
        self._path, self._aside, self._access = path, aside, access
        self._prefix = f"{path}{os.sep}"
        self._drafts = 0
        self._db = Db("")
        self._db.executescript("""
            PRAGMA journal_mode = OFF;
            CREATE TABLE files (
                name TEXT PRIMARY KEY, digest, size, fate DEFAULT 0, draft
            ) WITHOUT ROWID;
            BEGIN;
        """)
        self._cursor = self._db.cursor()
        listed = manifest.listed_files(path)
        insert(self._db, "INSERT OR REPLACE INTO files (name, digest, size)", listed)

    def close(self) -> None:
        self._cursor.close()
        self._db.close()

    def keep(self, name: str, digest: int) -> bool:
        """If the folder has the file as it was written, from inputs with this digest."""
        try:
            size = os.stat(self._prefix + name).st_size  # noqa: PTH116 (several times quicker)
        except FileNotFoundError:
            return False
        sql = "UPDATE files SET fate = ? WHERE name = ? AND digest = ? AND size = ?"
        return bool(self._cursor.execute(sql, (int(_Fate.KEPT), name, digest, size)).rowcount)

    def write(self, name: str, digest: int, content: bytes) -> None:
        draft, file = self._new_draft()
        with file:
            file.write(content)
        self._take(name, digest, len(content), draft)

    @contextmanager
    def streamed(self, name: str) -> Iterator[IO[bytes]]:
        """For a large file, which is kept if it comes out as it was."""
        draft, file = self._new_draft()
        with file:
            yield file
            size = file.tell()
            file.seek(0)
            digest = int(file_digest(file, xxh3_64).hexdigest(), 16) >> 1
        if not self.keep(name, digest):
            self._take(name, digest, size, draft)

    def copy(self, name: str, original: Path) -> None:
        with original.open("rb") as source, self.streamed(name) as file:
            shutil.copyfileobj(source, file)

    def digest_of(self, name: str) -> int:
        return int(scalar(self._db, "SELECT digest FROM files WHERE name = ?", (name,)))

    def publish(self, replace_front_page: Callable[[], None]) -> None:
        changes = scalar(self._db, "SELECT 1 FROM files WHERE fate != ?", (_Fate.KEPT,))
        if changes:
            # With no digest, so that the next run trusts none of them if this one is stopped.
            self._list("name, iif(fate >= :new, 0, digest), size FROM files")
        for fate in (_Fate.NEW, _Fate.REPLACED):
            self._move_in(fate)
        replace_front_page()
        self._delete_unwanted()
        if changes:
            self._list("name, digest, size FROM files WHERE fate != :unwanted")

    def _new_draft(self) -> tuple[str, BufferedRandom]:
        self._drafts += 1
        draft = f"{self._aside}{os.sep}{self._drafts}"
        file = open(draft, "w+b")  # noqa: PTH123, SIM115
        if self._access:
            give_access_as(self._access, file.fileno())
        return draft, file

    def _take(self, name: str, digest: int, size: int, draft: str) -> None:
        target = self._prefix + name
        exists = os.path.lexists(target)
        if exists and not self._is_ours(name, draft):
            raise OutputError(
                f"{target} is not a file that plurio wrote, so it is not replaced. "
                "Move it, or give this output another `path`."
            )
        fate = _Fate.REPLACED if exists else _Fate.NEW
        sql = "INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?)"
        self._cursor.execute(sql, (name, digest, size, int(fate), draft))

    def _is_ours(self, name: str, draft: str) -> bool:
        if self._cursor.execute("SELECT 1 FROM files WHERE name = ?", (name,)).fetchall():
            return True
        with (self._path / name).open("rb") as file:
            return _MARK in file.read(1024) or filecmp.cmp(file.name, draft, shallow=False)

    def _list(self, query: str) -> None:
        rows = self._db.execute(f"SELECT {query}", {"new": _Fate.NEW, "unwanted": _Fate.UNWANTED})
        with NextFile(self._path / manifest.MANIFEST) as following:
            following.file.write(manifest.HEADING)
            following.file.writelines(manifest.line(*row) for row in stream(rows))
            following.publish()

    def _move_in(self, fate: _Fate) -> None:
        made = None
        rows = self._db.execute("SELECT name, draft FROM files WHERE fate = ?", (fate,))
        for name, draft in stream(rows):
            if (parent := name.rpartition("/")[0]) != made:
                make_folder(self._path / parent, self._access)
                made = parent
            os.replace(draft, self._prefix + name)  # noqa: PTH105

    def _delete_unwanted(self) -> None:
        parents: set[Path] = set()
        rows = self._db.execute("SELECT name FROM files WHERE fate = ?", (_Fate.UNWANTED,))
        for (name,) in stream(rows):
            (self._path / name).unlink(missing_ok=True)
            parents.update(Path(name).parents[:-1])
        for parent in sorted(parents, reverse=True):
            with suppress(OSError):  # it is not empty
                (self._path / parent).rmdir()
