"""The keywords of an ODBC connection string, and of the DSN that it names."""

import ctypes
import re
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from ...errors import SourceError

_PAIR = re.compile(r"([^=;]+)=(\s*\{.*?\}(?=\s*(?:;|$))|[^;]*);?", re.S)
_LIBPQ_PAIR = re.compile(r"(\w+)\s*=\s*('[^']*'|\S*)")
_ROOM = 2**14
_INSTALLERS = (
    "libodbcinst.so.2",
    "libodbcinst.2.dylib",
    "/opt/homebrew/lib/libodbcinst.2.dylib",
    "odbccp32",
)


class Keyword(NamedTuple):
    written: str
    value: str

    @property
    def name(self) -> str:
        return _plain(self.written)


def _plain(written: str) -> str:
    """The same for ssl-mode, SSL_MODE and SslMode."""
    return re.sub("[^a-z0-9]", "", written.lower())


def keywords_in(text: str) -> list[Keyword]:
    pairs = _PAIR.findall(text)
    return [Keyword(key.strip(), value.strip().strip("{}").strip()) for key, value in pairs]


def with_libpq_options(keywords: list[Keyword]) -> list[Keyword]:
    """PostgreSQL's driver takes further settings inside one keyword: pqopt={sslrootcert=ca.pem}."""
    options = " ".join(one.value for one in keywords if one.name == "pqopt")
    pairs = _LIBPQ_PAIR.findall(options)
    return keywords + [Keyword(f"pqopt {key}", value.strip("'")) for key, value in pairs]


def without(text: str, names: Collection[str]) -> str:
    unwanted = set(map(_plain, names))
    return _PAIR.sub(lambda pair: "" if _plain(pair[1]) in unwanted else pair[0], text)


def value_of(name: str, keywords: list[Keyword]) -> str:
    return next((one.value for one in keywords if one.name == name), "")


def inherited(own: list[Keyword]) -> list[Keyword]:
    """What a file DSN and a DSN add to the connection string's own keywords."""
    found = list(own)
    if path := value_of("filedsn", found):
        found += _unless_set(_file_dsn(path), found)
    if dsn := value_of("dsn", found):
        found += _unless_set(_section("odbc.ini", dsn), found)
    return found[len(own) :]


def driver_file(driver: str) -> str:
    """A driver may be registered under any name, or be given by its path."""
    registered = _section("odbcinst.ini", driver) if driver else []
    return value_of("driver", registered) or driver


def _unless_set(further: list[Keyword], earlier: list[Keyword]) -> list[Keyword]:
    names = {one.name for one in earlier}
    return [one for one in further if one.name not in names]


@cache
def _installer() -> ctypes.CDLL:
    """The library by which drivers find their settings, so that we find the same ones."""
    for name in _INSTALLERS:
        with suppress(OSError):
            return ctypes.CDLL(name)
    raise SourceError("ODBC's library libodbcinst is missing. Install the package unixodbc.")


def _section(file: str, section: str) -> list[Keyword]:
    def read(key: bytes | None) -> bytes:
        buffer = ctypes.create_string_buffer(_ROOM)
        get = _installer().SQLGetPrivateProfileString
        get(section.encode(), key, b"", buffer, _ROOM, file.encode())
        return buffer.value if key else buffer.raw.partition(b"\0\0")[0]

    return [
        Keyword(key.decode(errors="replace"), read(key).decode(errors="replace").strip("{}"))
        for key in filter(None, read(None).split(b"\0"))
    ]


def _file_dsn(path: str) -> list[Keyword]:
    buffer, length = ctypes.create_string_buffer(_ROOM), ctypes.c_ushort()
    _installer().SQLReadFileDSN(path.encode(), b"ODBC", None, buffer, _ROOM, ctypes.byref(length))
    return keywords_in(buffer.value.decode(errors="replace"))
