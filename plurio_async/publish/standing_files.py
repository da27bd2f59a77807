"""Telling from the published files that the store was lost, or is an older copy."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from enum import Enum, auto
from pathlib import Path

from ..store import history, last_delivery
from ..support.sqlite import Db

log = logging.getLogger(__name__)


class Doubt(Enum):
    """Why the store cannot say what the public has from an output."""

    NEVER_DELIVERED = auto()
    """There is a file, but the store has no record of writing one."""
    OUTDATED = auto()
    """The public has been given something else since the delivery that the store remembers."""


def check_files(db: Db, paths: Mapping[str, Path | None], now: datetime) -> dict[str, Doubt]:
    """`paths` has each output's file, if it has one. An outdated store is made to catch up."""
    doubts = {}
    for output, path in paths.items():
        with suppress(OSError):  # delivering will say what is wrong with the path
            if path and path.is_file() and (doubt := _doubt(db, output, path)):
                doubts[output] = doubt
    if outdated := [output for output, doubt in doubts.items() if doubt is Doubt.OUTDATED]:
        log.info("The store did not write the file of %s, so all is sent again.", outdated[0])
        history.catch_up(db, now)
        doubts |= {output: Doubt.OUTDATED for output, path in paths.items() if not path}
    return doubts


def _doubt(db: Db, output: str, path: Path) -> Doubt | None:
    if not last_delivery.last_export(db, output)[0]:
        return Doubt.NEVER_DELIVERED
    mark = last_delivery.last_file(db, output)
    return Doubt.OUTDATED if mark and not mark.fits(path) else None
