"""What sources that read a file share: fetching it, and saying what is wrong with its bytes."""

import codecs
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import ConfigError, SourceError
from ..support.http import Http, HttpError
from ..support.secrets import Location

LARGEST_DOWNLOAD = 2 * 2**30
UTF_8 = "utf-8-sig"
"""With or without a byte-order mark."""


@asynccontextmanager
async def local_file(location: Location, http: Http, timeout: float) -> AsyncIterator[Path]:
    """The file itself, or a temporary copy of what a URL serves."""
    if not location.is_url:
        yield Path(location)
        return
    with TemporaryDirectory(prefix="plurio-") as folder:
        path = Path(folder, "download")
        try:
            with path.open("wb") as file:
                answer = await http.request(
                    "GET", str(location), timeout=timeout, into=file, largest=LARGEST_DOWNLOAD
                )
        except HttpError as error:
            raise SourceError(f"{location.shown}: {error}") from None
        if answer.status != 200:
            raise SourceError(f"{location.shown}: HTTP {answer.status}")
        yield path


def suffix(location: Location) -> str:
    name = location.partition("?")[0] if location.is_url else location
    return name.rpartition(".")[2].lower()


@contextmanager
def decoding(encoding: str, line: Callable[[], int]) -> Iterator[None]:
    """Turns bytes that do not fit the encoding into a message that names the setting."""
    try:
        yield
    except UnicodeError as error:
        # The decoder reads ahead, so the lines in its buffer count too.
        ahead = (
            error.object[: error.start].count(10) if isinstance(error, UnicodeDecodeError) else 0
        )
        raise SourceError(
            f"line {line() + ahead} is not {encoding.removesuffix('-sig')} text. Set `encoding` "
            'to that of the file, such as "cp1252" or "utf-16", or save it as UTF-8.'
        ) from None


def check_encoding(key: str, encoding: str) -> None:
    try:
        codecs.lookup(encoding)
    except LookupError:
        raise ConfigError(f"{key}.encoding: unknown. Try cp1252, utf-16 or utf-8.") from None
