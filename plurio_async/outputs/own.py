"""A caller's own output: any object with a `write(events)` method."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from inspect import iscoroutinefunction
from typing import Protocol

import msgspec

from ..errors import require
from ..model import Event
from ..store.db import transaction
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
            is_async = iscoroutinefunction(getattr(self.output, method, None))
            require(not is_async, key, f"`{method}` must not be async.")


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
            with transaction(edition.db):
                for changes in edition.changes():
                    edition.confirm(changes)
            self.output.write(map(msgspec.json.Decoder(Event).decode, edition.bodies()))
            if ids := edition.withdrawn():
                if withdraw := getattr(self.output, "withdraw", None):
                    withdraw(list(ids))
                edition.confirm_withdrawn(ids)

        await edition.run(hand_over)
