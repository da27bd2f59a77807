"""A caller's own source: any object whose `batches()` yields lists of dicts."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from enum import Enum
from typing import Any, Protocol, Self

from ..errors import SourceError, describe, suggest
from ..model.values import Row, Value
from ..pipes.fields import MAPPABLE
from .contract import Context, EventSection, Reader, Send, SourceSettings

_LANGUAGES = ("lb", "fr", "de", "en", "nl", "pt", "es", "it")


class Source(Protocol):
    def batches(self) -> AsyncIterator[Sequence[Mapping[str, Any]]]:
        """Yield every current event as a dict of fields, or raise: an end permits deletions."""


class OwnSource(SourceSettings, kw_only=True, frozen=True):
    source: Source

    @classmethod
    def of(cls, source: Source, language: str) -> Self:
        """Each field is the key of its name, and `NAME_fr` and the like where it has languages."""
        fields: dict[str, Any] = {name: name for name in MAPPABLE["events"]}
        for name in (
            f.name for f in MAPPABLE["events"].values() if f.by_language or f.translations
        ):
            fields[name] = {code: [f"{name}_{code}"] for code in (language, *_LANGUAGES)}
            fields[name][language].append(name)
        return cls(source=source, events=EventSection(fields=fields))

    def reader(self, context: Context) -> Reader:
        return OwnReader(self, context)


class OwnReader(Reader):
    settings: OwnSource

    async def read(self, send: Send) -> None:
        batches = self.settings.source.batches()
        try:
            async for batch in batches:
                await self.pump(map(self._row, batch), send)
        except asyncio.CancelledError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            raise SourceError("something that it waited for was cancelled") from None
        except Exception as error:  # its own failure, even if it looks like one of our store
            raise SourceError(describe(error)) from error
        finally:
            if close := getattr(batches, "aclose", None):
                await close()

    def _row(self, given: Mapping[str, Any]) -> Row:
        columns = self.context.maps["events"].columns
        if unknown := sorted(given.keys() - columns):
            raise SourceError(f'"{unknown[0]}" is not a field. {suggest(unknown[0], columns)}')
        given = {"published": True, **given}
        return tuple([_plain(given.get(name)) for name in columns])


def _plain(value: Any) -> Value:
    if value is None or type(value) is str:
        return value
    if isinstance(value, Enum):
        return _plain(value.value)
    if isinstance(value, list | tuple):
        return tuple(map(_plain, value))
    if isinstance(value, set | frozenset):
        return tuple(sorted(map(_plain, value), key=str))
    if (zone := getattr(getattr(value, "tzinfo", None), "key", None)) and hasattr(value, "day"):
        return f"{value.isoformat()}[{zone}]"  # a rule repeats it on that zone's clock
    return str(value) if isinstance(value, dict) else value
