"""The exceptions that the package raises."""

from collections.abc import Iterable


class PlurioError(Exception):
    """The root of every failure that the package reports."""


class ConfigError(PlurioError):
    """The configuration or the call is wrong. Nothing was started."""


class SourceError(PlurioError):
    """A source could not be read to its end."""


class Incomplete(SourceError):
    """A source has given only a part of what it holds."""

    def __init__(self, why: str) -> None:
        super().__init__(f"incomplete: {why}")


class OutputError(PlurioError):
    """An output could not be written, or is not valid."""


class Held(PlurioError):
    """What was published last stands, because what would replace it is worse."""


class StoreError(PlurioError):
    """The store cannot be opened or written."""


class StoreBusy(StoreError):
    """Another run holds the store."""


class Cancelled(PlurioError):
    """The run was cancelled before it ended."""


class Omit(Exception):
    """Raised by a pipe to leave an event out. The report shows the reason, grouped by cause."""

    def __init__(self, reason: str, cause: str = "left out by a pipe") -> None:
        super().__init__(reason)
        self.reason = reason
        self.cause = cause


def require(condition: object, key: str, message: str) -> None:
    """Refuse the setting `key` unless the condition holds."""
    if not condition:
        raise ConfigError(f"{key}: {message}")


def first_of(error: BaseException) -> BaseException:
    """Looking through the groups that task groups raise."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


def describe(error: BaseException) -> str:
    """One line for any exception."""
    error = first_of(error)
    if isinstance(error, PlurioError):
        return str(error)
    if isinstance(error, OSError) and error.strerror and error.filename:
        return f"{error.filename}: {error.strerror}"
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def suggest(wrong: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists them."""
    from difflib import get_close_matches

    names = {name.casefold(): name for name in known if name}
    if nearest := get_close_matches(wrong.casefold(), names, n=1):
        return f'Did you mean "{names[nearest[0]]}"?'
    return f"Known here: {', '.join(list(names.values())[:40]) or 'none'}."
