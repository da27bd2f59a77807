"""A caller's own output: any object with a `write(events)` method."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from inspect import isasyncgenfunction, iscoroutinefunction, isgeneratorfunction
from typing import Any, Protocol

import msgspec

from ..errors import OutputError, describe, require
from ..model import Event
from .contract import Destination, OutputSettings, Setup
from .edition import Edition
from .rendering import Part, Renderer


class Output(Protocol):
    """It may also have `withdraw(ids)`, for the events that it was given and no longer gets."""

    def write(self, events: Iterator[Event]) -> None:
        """Take every published event that has not ended. Runs in a worker thread."""


class OwnOutput(OutputSettings, kw_only=True, frozen=True):
    output: Output

    async def open(self, setup: Setup) -> Destination:
        return _Handover(_WholeEvents(), self.output)

    def check(self, key: str) -> None:
        for method in ("write", "withdraw"):
            own = getattr(self.output, method, None)
            require(not iscoroutinefunction(own), key, f"`{method}` must not be async.")
            yields = isgeneratorfunction(own) or isasyncgenfunction(own)
            require(not yields, key, f"`{method}` must not yield, or it would never run.")


class _WholeEvents(Renderer, frozen=True):
    def render(self, event: Event, now: datetime | None) -> Part:
        return Part(msgspec.json.encode(event))


@dataclass
class _Handover(Destination):
    renderer: Renderer
    output: Output

    async def deliver(self, edition: Edition) -> None:
        def hand_over() -> None:
            # Before `write`, which may take some events and then fail: it hears when those go.
            with edition.transaction():
                for changes in edition.changes():
                    edition.confirm(changes)
            _call(self.output.write, map(msgspec.json.Decoder(Event).decode, edition.bodies()))
            if ids := edition.withdrawn():
                if withdraw := getattr(self.output, "withdraw", None):
                    _call(withdraw, list(ids))
                edition.confirm_withdrawn(ids)

        await edition.run(hand_over)


def _call(method: Callable[[Any], object], argument: object) -> None:
    """What it raises is its own failure, even if it looks like one of our store."""
    try:
        method(argument)
    except Exception as error:
        raise OutputError(describe(error)) from error
