"""Progress events."""

import asyncio
from collections.abc import AsyncIterator, Callable
from typing import Literal

from msgspec import Struct

Stage = Literal["listings", "scan", "fetch", "normalise", "write", "send", "mail"]
Status = Literal["running", "done", "failed"]


class Progress(Struct, frozen=True):
    stage: Stage
    name: str
    """The source or the output."""
    count: int = 0
    status: Status = "running"


Tell = Callable[[Progress], None]


class Board:
    """The latest event of each stage and name. A slow listener skips events and delays nothing."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._latest: dict[tuple[str, str], Progress] = {}
        self._news = asyncio.Event()
        self._closed = False

    def tell(self, progress: Progress) -> None:
        """From any thread."""
        self._loop.call_soon_threadsafe(self._post, progress)

    def close(self) -> None:
        self._loop.call_soon(self._post, None)

    def _post(self, progress: Progress | None) -> None:
        if progress:
            self._latest[progress.stage, progress.name] = progress
        else:
            self._closed = True
        self._news.set()
        self._news = asyncio.Event()

    async def follow(self) -> AsyncIterator[Progress]:
        told: dict[tuple[str, str], Progress] = {}
        while True:
            news, closed = self._news, self._closed
            for key, progress in list(self._latest.items()):
                if told.get(key) != progress:
                    told[key] = progress
                    yield progress
            if closed:
                return
            await news.wait()
