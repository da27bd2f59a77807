"""Blocking work, off the event loop, that really stops when its task is cancelled."""

import asyncio
import threading
from collections import deque
from collections.abc import Awaitable, Callable, Generator, Iterable
from concurrent.futures import Future
from contextvars import Context, copy_context
from typing import Self, TypeVar, TypeVarTuple

import anyio

from .daemons import Daemons
from .stopping import checkpoint, stop_signal

T = TypeVar("T")
R = TypeVar("R")
Args = TypeVarTuple("Args")

GRACE = 1.0
"""Seconds that cancelled work gets to wind up before it is abandoned."""


async def interruptible(work: Awaitable[T], interrupt: Callable[[], object]) -> T:
    """Await work in another thread. If cancelled, interrupt it and wait a while for it to stop."""
    future = asyncio.ensure_future(work)
    try:
        await asyncio.wait([future])
    except asyncio.CancelledError:
        future.add_done_callback(lambda done: done.cancelled() or done.exception())
        try:
            with anyio.move_on_after(GRACE, shield=True):
                while not future.done():
                    interrupt()  # repeated, since it has no effect just before a statement starts
                    await asyncio.wait([future], timeout=0.1)
        finally:
            future.cancel()
        raise
    return future.result()


class Threads:
    """Worker threads that end with their owner, which anyio's shared ones do not."""

    def __init__(self, count: int = 1) -> None:
        self.executor = Daemons(count)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.executor.shutdown(wait=not self.executor.busy)

    async def run(
        self,
        function: Callable[[*Args], T],
        *args: *Args,
        interrupt: Callable[[], object] | None = None,
    ) -> T:
        await anyio.lowlevel.checkpoint_if_cancelled()
        stop = threading.Event()

        def job() -> T:
            stop_signal.set(stop)
            checkpoint()
            return function(*args)

        def cancel() -> None:
            stop.set()
            if interrupt:
                interrupt()

        loop = asyncio.get_running_loop()
        return await interruptible(loop.run_in_executor(self.executor, Context().run, job), cancel)

    async def close_with(self, function: Callable[[], object], limit: float | None = None) -> None:
        """Run a clean-up even when cancelled, without waiting long behind abandoned work."""
        with anyio.move_on_after(GRACE / 4 if self.executor.busy else limit, shield=True):
            await asyncio.wait([asyncio.wrap_future(self.executor.submit(function))])


def in_threads(
    function: Callable[[T], R], items: Iterable[T], count: int
) -> Generator[R, None, None]:
    """`map` for blocking code, with `count` calls at once. Close it, so that its threads end."""
    under_way: deque[Future[R]] = deque()
    with Daemons(count) as threads:
        for item in items:
            checkpoint()
            under_way.append(threads.submit(copy_context().run, function, item))
            if len(under_way) > count + 1:
                yield under_way.popleft().result()
        while under_way:
            yield under_way.popleft().result()
