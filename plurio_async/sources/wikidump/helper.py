"""A second process for parsing wikitext, which is most of the work on a large dump.

It is a plain subprocess, because `multiprocessing` would import the host program a second time.
"""

import pickle
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Self

from .facts import Facts, read_facts

_MAIN = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def read_all(texts: list[str], templates: frozenset[str]) -> list[Facts]:
    return [read_facts(text, templates) for text in texts]


def serve() -> None:
    """Answer requests until the parent closes the pipe, or dies."""
    with suppress(EOFError):
        while request := pickle.load(sys.stdin.buffer):
            sys.stdout.buffer.write(pickle.dumps(read_all(*request)))
            sys.stdout.buffer.flush()


class Helper:
    def __init__(self) -> None:
        self._line = ThreadPoolExecutor(1, "plurio")
        self._process = subprocess.Popen(
            [sys.executable, "-c", _MAIN, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._line.shutdown(cancel_futures=True)
        self._process.communicate()

    def submit(self, texts: list[str], templates: frozenset[str]) -> Future[list[Facts]]:
        return self._line.submit(self._ask, texts, templates)

    def _ask(self, texts: list[str], templates: frozenset[str]) -> list[Facts]:
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(pickle.dumps((texts, templates)))
        self._process.stdin.flush()
        facts: list[Facts] = pickle.load(self._process.stdout)
        return facts
