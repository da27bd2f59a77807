"""A calendar to subscribe to."""

from typing import IO

from .contract import Destination, FileDestination, Setup, TitledOutput
from .edition import Edition
from .vcalendar import document
from .vcalendar.components import Components


class CalendarOutput(TitledOutput, kw_only=True, frozen=True):
    content_type = document.CONTENT_TYPE

    async def open(self, setup: Setup) -> Destination:
        def write(edition: Edition, file: IO[bytes]) -> None:
            file.write(
                document.head(setup.zone, edition.years(), self.heading(setup, setup.language))
            )
            for revision, body in edition.revised_bodies(self.path):
                file.write(document.numbered(body, revision))
            file.write(document.TAIL)

        components = Components(setup.zone, setup.language, setup.issuer())
        return FileDestination(components, self.path, write)
