"""Starting a run in the caller's event loop, following it, and cancelling it."""

import asyncio
from collections.abc import AsyncIterator
from typing import Self, Unpack

import anyio

from ..config import Config
from ..errors import Cancelled
from ..report.results import Report
from ..support.progress import Board, Progress
from .plan import Options
from .stages import run_stages


class Run:
    """A started run. As an `async with` block, it is cancelled if it outlasts the block."""

    def __init__(self, config: Config, options: Options) -> None:
        self._board = Board()
        self._scope = anyio.CancelScope()
        self._task = asyncio.create_task(self._run(config, options), name="plurio")
        self._task.add_done_callback(self._ended)

    async def _run(self, config: Config, options: Options) -> Report:
        with self._scope:
            return await run_stages(config, options, self._board.tell)
        raise Cancelled("The run was cancelled. What it had normalised is kept for the next.")

    def _ended(self, task: asyncio.Task[Report]) -> None:
        if not task.cancelled():
            task.exception()  # `join` raises it; asyncio need not log it
        self._board.close()

    @property
    def done(self) -> bool:
        return self._task.done()

    def progress(self) -> AsyncIterator[Progress]:
        """Events until the run ends, starting with how things stand. Any number may listen."""
        return self._board.follow()

    async def join(self, timeout: float | None = None) -> Report:
        """Raises TimeoutError, and leaves the run going, if it has not ended in time."""
        if not (await asyncio.wait([self._task], timeout=timeout))[0]:
            raise TimeoutError(f"The run has not ended within {timeout} s.")
        return self._task.result()

    async def cancel(self) -> None:
        """Stop the run, and return when it has stopped. `join` then raises Cancelled."""
        self._scope.cancel()
        with anyio.CancelScope(shield=True):
            await asyncio.wait([self._task])

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.cancel()


def start(config: Config, **options: Unpack[Options]) -> Run:
    """Start a run in the running event loop. The options are those of `harvest`."""
    return Run(config, options)


async def harvest(config: Config, **options: Unpack[Options]) -> Report:
    """Fetch, normalise, publish and report.

    Raises ConfigError or StoreBusy if nothing could be started. Any later failure is in the
    report: see its `exit_code`, or call its `raise_for_status`.
    """
    async with start(config, **options) as run:
        return await run.join()
