"""From what the user typed after --from to the types of source that may read it."""

import codecs
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path

from ...errors import ConfigError
from ...sources import SOURCE_TYPES
from ...sources.contract import SourceSettings
from ...sources.fetching import UTF_8, check_encoding, suffix
from ...sources.samples import Login, Origin, Probing
from ...support.http import HttpError
from ...support.secrets import Location

_PATIENCE = 300
_HEAD = 2**20
"""Bytes to look at. An export's first accented letter may come late."""
_WESTERN = "àâäçéèêëîïôöùûüÿœßÀÂÄÇÉÈÊÎÔÖÜáíóúñãõ€£°²§©®«»’‘“”„–—…•·´\xa0"


async def look_at(
    typed: str, encoding: str | None, login: Login | None, probing: Probing
) -> Origin:
    if encoding:
        check_encoding("--from", encoding)
    location: Location | None = Location(re.sub("^webcal://", "https://", typed))
    head, media_type = b"", ""
    if location is not None and location.is_url:
        head, media_type = await _download_head(location, probing)
    elif os.path.isfile(typed):  # noqa: PTH113, since an ODBC string may be too long for a path
        location, head = Location(Path(typed).absolute()), _head_of(Path(typed))
    else:
        location = None
    ending = suffix(location) if location else ""
    encoding = encoding or _encoding_of(head)
    return Origin(typed, location, ending, encoding, head, media_type.strip().lower(), login)


async def _download_head(url: Location, probing: Probing) -> tuple[bytes, str]:
    """With its media type. If there is none, the probe of a type that guesses will say why."""
    head, media_type = b"", ""
    async with probing.deadline.within(_PATIENCE):
        with suppress(HttpError):
            step = f"reading {url.shown}"
            async with probing.downloads.get(url, step=step, timeout=_PATIENCE) as download:
                if download.status == 200:
                    head = _head_of(download.path)
                    media_type = download.headers.get("content-type", "").partition(";")[0]
    return head, media_type


def _head_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_HEAD)


def _encoding_of(head: bytes) -> str:
    """Windows' encoding only if it gives the letters of a western language."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    try:
        codecs.getincrementaldecoder("utf-8")().decode(head)
    except UnicodeDecodeError:
        special = [char for char in head.decode("cp1252", "replace") if not char.isascii()]
        letters = sum(char.isalpha() and char in _WESTERN for char in special)
        if letters and sum(char in _WESTERN for char in special) >= 0.95 * len(special):
            return "cp1252"
    return UTF_8


def sources_at(origin: Origin) -> Iterator[tuple[str, SourceSettings]]:
    """Each type that takes it, with the settings that reach it. Those that are sure come first."""
    taken = set()
    for guess, name in product((False, True), SOURCE_TYPES.names):
        settings = None if name in taken else SOURCE_TYPES[name].at(origin, guess)
        if settings and (origin.login is None or "user" in settings.__struct_fields__):
            taken.add(name)
            yield name, settings
    if taken:
        return
    if origin.login:
        raise ConfigError("--user: only a wiki's api.php takes a login.")
    if origin.location:
        raise ConfigError(f"--from: {origin.location.shown} is in no format that can be read.")
    raise ConfigError("--from: expected a file, a URL, or an ODBC string with Driver= or DSN=.")
