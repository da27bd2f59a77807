"""How blocking code learns that the task which waits for it was cancelled."""

import threading
from contextvars import ContextVar

stop_signal: ContextVar[threading.Event | None] = ContextVar("stop_signal", default=None)


class Stopped(BaseException):
    """Unwinds a thread whose task was cancelled."""


def checkpoint() -> None:
    """Long loops call this, so that cancelling ends them."""
    if (stop := stop_signal.get()) and stop.is_set():
        raise Stopped
