"""A JSON-LD file of schema.org events."""

from datetime import datetime
from typing import IO
from zoneinfo import ZoneInfo

from ..model import Event
from .contract import Destination, FileDestination, FileOutput, Setup
from .edition import Edition
from .rendering import Part, Renderer
from .schema_org import graph, graph_nodes


class JsonLdOutput(FileOutput, kw_only=True, frozen=True):
    content_type = "application/ld+json"

    async def open(self, setup: Setup) -> Destination:
        return FileDestination(_Nodes(setup.zone, setup.language), self.path, _write)


class _Nodes(Renderer, frozen=True):
    zone: ZoneInfo
    language: str

    reads_the_clock = True

    def render(self, event: Event, now: datetime | None) -> Part:
        return Part(graph_nodes(event, now, self.zone, self.language))


def _write(edition: Edition, file: IO[bytes]) -> None:
    file.writelines(graph(edition.bodies()))
