"""Revision numbers, such as a calendar's SEQUENCE, which rise whenever an output's part changes.

A number is the second in which the part changed. So it does not go back when the store is lost.
"""

import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from ..support.sqlite import Db, scalar, stream
from . import deliveries
from .db import transaction

_EPOCH = datetime(2020, 1, 1, tzinfo=UTC).timestamp()
"""From here, the 31 bits of iCalendar's integers last until 2088."""


def advance(db: Db, output: str, last_written: float) -> None:
    """`last_written` is the time of the output's file, which may have numbers that we lack."""
    given = {"output": output}
    with transaction(db):
        db.execute("DROP TABLE IF EXISTS temp.revised")
        db.execute(
            """CREATE TEMP TABLE revised AS SELECT p.id, p.source, p.content, d.revision
            FROM parts p LEFT JOIN deliveries d USING (output, id)
            WHERE p.output = :output AND p.content NOT NULL AND d.content IS NOT p.content""",
            given,
        )
        known = "SELECT 1 FROM deliveries WHERE output = :output AND content NOT NULL"
        if scalar(db, known, given):
            taken = scalar(db, "SELECT coalesce(max(revision), 0) FROM revised")
        else:
            taken = int(last_written + 0.1 - _EPOCH)  # a file's time lags behind the clock
        db.execute(
            """INSERT OR REPLACE INTO deliveries (output, id, source, content, revision)
            SELECT :output, id, source, content, max(:second, coalesce(revision, 0) + 1)
            FROM revised""",
            given | {"second": _second_after(taken)},
        )
        deliveries.forget(db, output, deliveries.withdrawn(db, output))


def _second_after(taken: int) -> int:
    """It waits a moment if need be. Counting on would run ahead of where a new store starts."""
    while 0 < (wait := taken + 1 - (second := time.time() - _EPOCH)) < 2:
        time.sleep(wait)
    return int(second)


def numbered_bodies(db: Db, output: str, sources: Sequence[str]) -> Iterator[tuple[int, bytes]]:
    for source in sources:
        cursor = db.execute(
            """SELECT d.revision, p.body FROM parts p CROSS JOIN deliveries d USING (output, id)
            WHERE p.output = ? AND p.source = ? AND p.body NOT NULL ORDER BY p.key""",
            (output, source),
        )
        yield from stream(cursor)
