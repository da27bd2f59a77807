"""A JSON-LD file of schema.org events."""

from datetime import datetime
from typing import IO

from ..model import Event
from .contract import Destination, FileDestination, FileOutput, Setup
from .edition import Edition
from .linked_data.events import LinkedData, graph
from .rendering import Part, Renderer, to_come


class JsonLdOutput(FileOutput, kw_only=True, frozen=True):
    content_type = "application/ld+json"

    async def open(self, setup: Setup) -> Destination:
        return FileDestination(_Nodes(LinkedData.of(setup)), self.path, _write)


class _Nodes(Renderer, frozen=True):
    data: LinkedData

    reads_the_clock = True

    def render(self, event: Event, now: datetime | None) -> Part:
        return Part(self.data.for_a_graph(event, to_come(event.dates, now)))


def _write(edition: Edition, file: IO[bytes]) -> None:
    file.writelines(graph(edition.bodies()))
