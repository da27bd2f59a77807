"""A job that a worker can import."""

import os

from plurio_async.support.jobs import Job


class ProcessIds(Job[int, int], frozen=True):
    """Raises in any process but `only_in`, if that is given."""

    only_in: int | None = None

    takes = gives = int

    def __call__(self, batch, /):
        print("A library's chatter")
        if self.only_in not in (None, os.getpid()):
            raise RuntimeError("made-up fault")
        return os.getpid()
