"""More cores for large work. The caller hands over a job and a batch, and need not care where.

The workers are plain subprocesses. The pools of `multiprocessing` and anyio run the host program's
main module a second time, and loky's leaves processes behind.
"""

import logging
import os
import subprocess
import sys
import threading
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryFile
from typing import Any, Self

import msgspec

from . import jobs
from .jobs import In, Job, Out
from .stopping import checkpoint

log = logging.getLogger(__name__)
log.addHandler(logging.NullHandler())  # or Python would print warnings in a host without logging

MOST_WORKERS = 2
"""Each takes up to 40 MB. With a third, a run of 100,000 events would not fit into 200 MB."""
ALONE_FOR = 0.1
"""Seconds spent here on one kind of job, after which workers are likely to pay for their start."""

_MAIN = f"import sys; sys.path[:] = sys.argv[1:]; from {jobs.__name__} import serve; serve()"


def cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Worker:
    def __init__(self) -> None:
        self._errors = TemporaryFile()  # noqa: SIM115
        self._last_job: object = None
        self._process: Any = subprocess.Popen(
            [sys.executable, "-c", _MAIN, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            pipesize=2**20,
        )

    def call(self, job: Job[In, Out], batch: In) -> Out:
        """Raises ChildProcessError, with what the process said, if it gives no answer."""
        try:
            pickled = jobs.SAME_JOB if job is self._last_job else job.pickled
            self._last_job = job
            jobs.send(self._process.stdin, pickled, msgspec.msgpack.encode(batch))
            result: Out = msgspec.msgpack.decode(jobs.receive(self._process.stdout), type=job.gives)
        except (EOFError, OSError, ValueError) as error:
            raise ChildProcessError(f"{error!r}; {self._last_words()}") from None
        return result

    def _last_words(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        if self._errors.closed:
            return "it was stopped"
        self._errors.seek(0)
        said = self._errors.read().decode(errors="replace")[-2000:]
        return f"exit code {self._process.returncode}\n{said}"

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        for file in (self._process.stdin, self._process.stdout, self._errors):
            with suppress(OSError):  # what could not be sent cannot be flushed
                file.close()


class Workers:
    """For one run. If a worker fails, that is logged and this process does the rest."""

    def __init__(self) -> None:
        # In a frozen program or an application server, the executable is not Python.
        is_python = Path(sys.executable or "").name.lower().startswith("python")
        self.count = min(cores(), MOST_WORKERS)
        """Of the batches that can be worked on at once."""
        self._usable = is_python and self.count > 1
        self._seconds_alone = defaultdict[type, float](float)
        self._started: list[_Worker] = []
        self._idle: SimpleQueue[_Worker] = SimpleQueue()
        self._starting, self._working_here = threading.Lock(), threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        """End the processes. Any later work is done in this one."""
        with self._starting:
            self._usable = False
            while self._started:
                self._started.pop().close()

    def call(self, job: Job[In, Out], batch: In) -> Out:
        """It blocks, so call it from `count` threads."""
        worth_it = self._started or self._seconds_alone[type(job)] >= ALONE_FOR
        if job.portable and self._usable and worth_it:
            try:
                return self._in_a_worker(job, batch)
            except OSError as error:
                checkpoint()
                if self._usable:
                    log.warning("A worker failed, so the run goes on without them: %s", error)
                self._usable = False
        with self._working_here:  # one at a time, since users' pipes may have state
            checkpoint()
            started = time.thread_time()
            result = job(batch)
            self._seconds_alone[type(job)] += time.thread_time() - started
        return result

    def _in_a_worker(self, job: Job[In, Out], batch: In) -> Out:
        with self._starting:
            if not self._usable:
                raise ChildProcessError("the workers have been stopped")
            while len(self._started) < self.count:
                self._started.append(_Worker())
                self._idle.put(self._started[-1])
        worker = self._idle.get()
        try:
            checkpoint()
            return worker.call(job, batch)
        finally:
            self._idle.put(worker)
