"""How long a source may keep a run waiting."""

import threading
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import anyio

from ..errors import SourceError


class Deadline:
    """One allowance for opening, reading and closing. The run's own work does not use it up."""

    def __init__(self) -> None:
        self._counting = threading.Lock()
        self._spent = 0.0
        self._under_way: dict[object, float] = {}
        """When each wait began."""
        self._latest = "reading"

    @contextmanager
    def waiting(self, step: str) -> Iterator[None]:
        """Around whatever waits for the source, in any thread. A message may name the step."""
        token = object()
        with self._counting:
            self._under_way[token], self._latest = time.monotonic(), step
        try:
            yield
        finally:
            with self._counting:
                self._spent += time.monotonic() - self._under_way.pop(token)

    def _waited(self) -> float:
        with self._counting:
            return self._spent + sum(time.monotonic() - at for at in self._under_way.values())

    @asynccontextmanager
    async def within(self, seconds: float) -> AsyncIterator[None]:
        """Cancels the block, and raises SourceError, once the waits add up to that much."""
        stopped = []

        async def watch() -> None:
            while (left := seconds - self._waited()) > 0:  # noqa: ASYNC110
                await anyio.sleep(max(left, 0.01))
            stopped.append(self._latest)
            group.cancel_scope.cancel()

        async with anyio.create_task_group() as group:
            group.start_soon(watch)
            yield
            group.cancel_scope.cancel()
        if stopped:
            raise SourceError(f"{stopped[0]} was stopped at its timeout of {seconds:g} s")
