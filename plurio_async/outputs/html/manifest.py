"""The list of the files that we wrote into a site's folder. Only those are deleted, or served.

It lies in that folder, so it outlasts the store. A line has a file's name, digest and size, with
tabs between them, and of two lines for one name the later holds.
"""

import mmap
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

MANIFEST = ".plurio-files"
HEADING = b"# The files that plurio-async wrote here. It deletes no others.\n"

_STEP = r"[^./\\\x00-\x1f][^/\\\x00-\x1f]*"
_NAME = re.compile(rf"{_STEP}(?:/{_STEP})*")
"""It stays within the folder, whatever becomes of the list."""
_LINE = re.compile(rf"({_NAME.pattern})\t(\d{{1,19}})\t(\d{{1,18}})\r?\n", re.A)


class ListedFile(NamedTuple):
    name: str
    digest: int
    size: int


def line(name: str, digest: int, size: int) -> bytes:
    return f"{name}\t{digest}\t{size}\n".encode()


def listed_files(folder: Path) -> Iterator[ListedFile]:
    with suppress(FileNotFoundError), (folder / MANIFEST).open("rb") as lines:
        for one in lines:
            if found := _LINE.fullmatch(one.decode(errors="replace")):
                yield ListedFile(found[1], int(found[2]) % 2**63, int(found[3]))


def is_listed(folder: Path, name: str) -> bool:
    if not _NAME.fullmatch(name):
        return False
    try:
        with (
            (folder / MANIFEST).open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
        ):
            return content.find(f"\n{name}\t".encode()) >= 0
    except (OSError, ValueError):  # not written yet
        return False
