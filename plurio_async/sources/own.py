"""A caller's own source: any object whose `batches()` yields lists of dicts."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from typing import Any, Protocol

from ..config.fields import FIELDS
from ..config.settings import EventSection, SourceSettings
from ..errors import SourceError, suggest
from ..values import Row, Value
from .base import Context, Reader, Send

_PLAIN = [field for field in FIELDS["events"] if field != "description"]
_LANGUAGES = ("lb", "fr", "de", "en", "nl")


class Source(Protocol):
    def batches(self) -> AsyncIterator[Sequence[Mapping[str, Any]]]:
        """Yield every current event as a dict of fields, or raise: an end permits deletions."""


def settings_for(language: str) -> SourceSettings:
    texts: dict[str, Any] = {code: [f"description_{code}"] for code in (language, *_LANGUAGES)}
    texts[language].append("description")
    return SourceSettings(
        events=EventSection(fields={**{f: f for f in _PLAIN}, "description": texts})
    )


class OwnReader(Reader):
    def __init__(self, context: Context, source: Source) -> None:
        super().__init__(context)
        self._source = source

    async def read(self, send: Send) -> None:
        batches = self._source.batches()
        try:
            async for batch in batches:
                await self.pump(map(self._row, batch), send)
        except asyncio.CancelledError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            raise SourceError("something that it waited for was cancelled") from None
        finally:
            if close := getattr(batches, "aclose", None):
                await close()

    def _row(self, record: Mapping[str, Any]) -> Row:
        columns = self.context.layouts["events"].columns
        if unknown := sorted(record.keys() - columns):
            raise SourceError(f'"{unknown[0]}" is not a field. {suggest(unknown[0], columns)}')
        record = {"published": True, **record}
        return tuple([_hashable(record.get(name)) for name in columns])


def _hashable(value: object) -> Value:
    if isinstance(value, str):
        return value.encode(errors="replace").decode()  # half a surrogate pair cannot be stored
    if isinstance(value, list | tuple):
        return tuple(map(_hashable, value))
    if isinstance(value, set | frozenset):
        return tuple(sorted(value, key=str))
    if (zone := getattr(getattr(value, "tzinfo", None), "key", None)) and hasattr(value, "day"):
        return f"{value.isoformat()}[{zone}]"  # type: ignore[attr-defined]
    return str(value) if isinstance(value, dict | bytearray) else value
