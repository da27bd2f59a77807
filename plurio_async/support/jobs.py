"""Pure work on batches, and the loop in which a worker process does it."""

import gc
import pickle
import signal
import sys
from functools import cached_property, lru_cache
from typing import IO, Any, ClassVar, Generic, TypeVar

import msgspec

In = TypeVar("In")
Out = TypeVar("Out")

SAME_JOB = b"="
"""Sent in place of a job that the worker did last."""


class Job(msgspec.Struct, Generic[In, Out], frozen=True, dict=True):
    """A function of a batch, with the settings that it needs. Workers get a copy of its fields."""

    takes: ClassVar[Any]
    gives: ClassVar[Any]
    """`In` and `Out`, by which msgspec decodes them. It is several times quicker than pickle."""

    @property
    def portable(self) -> bool:
        """Whether another process may do it."""
        return True

    @cached_property
    def pickled(self) -> bytes:
        return pickle.dumps(self)

    def __call__(self, batch: In, /) -> Out:
        raise NotImplementedError


def send(pipe: IO[bytes], *messages: bytes) -> None:
    for message in messages:
        pipe.writelines([len(message).to_bytes(8), message])
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    """Raises EOFError if the other side has gone."""
    size = int.from_bytes(pipe.read(8))
    message = pipe.read(size)
    if not size or len(message) < size:
        raise EOFError
    return message


def serve() -> None:
    """Answer each job and batch on the standard input, until the parent hangs up or dies."""
    gc.set_threshold(50_000)  # batches make many short-lived objects and next to no cycles
    load = lru_cache(4)(pickle.loads)  # a job that returns finds its caches filled
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    sys.stdout = sys.stderr  # so that nothing printed gets among the answers
    with open(0, "rb") as questions, open(1, "wb") as answers:
        while True:
            try:
                if (pickled := receive(questions)) != SAME_JOB:
                    job = load(pickled)
                batch = msgspec.msgpack.decode(receive(questions), type=job.takes)
            except EOFError:
                return
            send(answers, msgspec.msgpack.encode(job(batch)))
