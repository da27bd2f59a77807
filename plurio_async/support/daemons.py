"""An executor whose threads can be left behind.

Python waits at its exit for every thread of a ThreadPoolExecutor, so one that is stuck in a silent
database or on a dead mount would keep the process alive for ever.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future
from functools import partial
from queue import SimpleQueue
from typing import Any, ParamSpec, TypeVar

T = TypeVar("T")
Parameters = ParamSpec("Parameters")


class Daemons(Executor):
    def __init__(self, most: int) -> None:
        self._most = most
        self._threads: list[threading.Thread] = []
        self._queue: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()
        self._unfinished: set[Future[Any]] = set()
        self._changing, self._closed = threading.Lock(), False

    @property
    def busy(self) -> bool:
        with self._changing:
            return not all(future.done() for future in self._unfinished)

    def submit(
        self, fn: Callable[Parameters, T], /, *args: Parameters.args, **kwargs: Parameters.kwargs
    ) -> Future[T]:
        future = Future[T]()
        with self._changing:
            if self._closed:
                raise RuntimeError("the threads have been shut down")
            self._unfinished.add(future)
            self._queue.put((future, partial(fn, *args, **kwargs)))
            if len(self._threads) < min(self._most, len(self._unfinished)):
                self._threads.append(threading.Thread(None, self._serve, "plurio", daemon=True))
                self._threads[-1].start()
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """What was submitted is still done."""
        with self._changing:
            self._closed = True
        for _ in self._threads:
            self._queue.put(None)
        for thread in self._threads if wait else ():
            thread.join()

    def _serve(self) -> None:
        while job := self._queue.get():
            self._do(*job)
            del job  # or its batch would stay in memory while this thread waits

    def _do(self, future: Future[T], work: Callable[[], T]) -> None:
        try:
            if future.set_running_or_notify_cancel():
                future.set_result(work())
        except BaseException as error:
            future.set_exception(error)
        with self._changing:
            self._unfinished.remove(future)
