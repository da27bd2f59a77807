"""Making the pending work of a source that was read to its end the published data."""

from datetime import datetime

from ..config.settings import Guard
from ..model import Note, Reason
from ..pipes.rules import Rules
from ..store import lookups, pending, records
from ..support.sqlite import Db
from .guard import guard_source


def promote(
    db: Db,
    rules: Rules,
    run: int,
    now: datetime,
    guard: Guard | None,
    fetched: bool,
    notes: list[Note],
) -> None:
    """Raises Held if the guard holds the source. Its work is then kept for the next run."""
    source = rules.source
    records.compare(db, source)
    loss = records.loss(db, source, now)
    if loss.renumbered:
        notes.append(Reason.IDS_CHANGED(count=loss.renumbered))
    try:
        if guard:
            guard_source(loss, guard)
        records.publish(db, source, run, now)
        lookups.publish(db, source, now)
        columns = {kind: table.columns for kind, table in rules.maps.items()}
        records.describe_source(db, source, columns, now, fetched)
    finally:
        pending.discard(db, source, keep_seen=True)
