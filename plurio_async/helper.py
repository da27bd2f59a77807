"""A second process for pure work on large inputs, so that a run uses two cores.

It is a plain subprocess, because `multiprocessing` would import the host program a second time.
"""

import gc
import logging
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import IO, Any, Generic, Self, TypeVar

T = TypeVar("T")

log = logging.getLogger(__name__)

_MAIN = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def _pickled(value: object) -> bytes:
    pickler = pickle.Pickler(buffer := BytesIO())
    pickler.fast = True  # nothing here is circular, and tracking that doubles the time
    pickler.dump(value)
    return buffer.getvalue()


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.writelines([len(message).to_bytes(8), message])
    pipe.flush()


def _receive(pipe: IO[bytes]) -> Any:
    """In one read. Unpickling from the pipe would wait for the GIL again at every frame."""
    return pickle.loads(pipe.read(int.from_bytes(pipe.read(8))))


def serve() -> None:
    """Receive a function, then call it for each request until the parent hangs up or dies."""
    gc.set_threshold(50_000)
    with suppress(EOFError):
        function = _receive(sys.stdin.buffer)
        while True:
            _send(sys.stdout.buffer, _pickled(function(*_receive(sys.stdin.buffer))))


class Helper(Generic[T]):
    """Calls a copy of `function`, in order. The process starts when it is first asked for room."""

    def __init__(self, function: Callable[..., T]) -> None:
        self._function = function
        self._process: Any = None
        self._sender, self._receiver = (ThreadPoolExecutor(1, "plurio") for _ in range(2))
        self._waiting: list[Future[T | None]] = []
        # In a frozen program or an application server, the executable is not Python.
        is_python = Path(sys.executable or "").name.lower().startswith("python")
        self._usable = is_python and (os.cpu_count() or 1) > 1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            self._process.kill()
            self._sender.shutdown(cancel_futures=True)
            self._receiver.shutdown(cancel_futures=True)
            self._process.communicate()

    def has_room(self, calls: int) -> bool:
        """If it has not, the caller does that piece of work itself, which shares out the load."""
        if self._usable and not self._process:
            self._start()
        self._waiting = [call for call in self._waiting if not call.done()]
        return self._usable and len(self._waiting) < calls

    def _start(self) -> None:
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-c", _MAIN, *sys.path],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                pipesize=2**20,
            )
        except OSError as error:
            self._give_up(error)
        else:
            self._sender.submit(_send, self._process.stdin, _pickled(self._function))

    def submit(self, *arguments: Any) -> Future[T | None]:
        """The result is None if the process failed. The work is then the caller's again."""
        self._sender.submit(_send, self._process.stdin, _pickled(arguments))
        self._waiting.append(self._receiver.submit(self._result))
        return self._waiting[-1]

    def _result(self) -> T | None:
        try:
            result: T = _receive(self._process.stdout)
        except Exception as error:
            self._give_up(error)
            return None
        return result

    def _give_up(self, error: Exception) -> None:
        log.debug("working without a second process: %r", error)
        self._usable = False
