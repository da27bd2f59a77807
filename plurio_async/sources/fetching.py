"""What sources that read a file share: its kind, and saying what is wrong with its bytes."""

import codecs
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..errors import ConfigError, SourceError
from ..support.secrets import Location

UTF_8 = "utf-8-sig"
"""With or without a byte-order mark."""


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
