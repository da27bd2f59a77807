"""Published events that look like ones that the corrections hide."""

from collections.abc import Collection, Iterator
from datetime import datetime
from typing import NamedTuple

from ..model.values import fold
from ..support.sqlite import Db, as_json
from .db import UPCOMING, on_the_wall


class Lookalike(NamedTuple):
    source: str
    key: str
    title: str
    day: str
    hidden_source: str
    hidden_key: str


def lookalikes(db: Db, hidden: Collection[tuple[str, str]], now: datetime) -> Iterator[Lookalike]:
    """`hidden` has sources and keys. Their records count even if they have left their source."""
    days = db.execute(
        """SELECT date(r.starts, 'unixepoch'), v.title, r.source, r.key FROM json_each(?) pair
        CROSS JOIN records r ON r.source = json_extract(pair.value, '$[0]')
            AND r.key = json_extract(pair.value, '$[1]')
        CROSS JOIN versions v ON v.id = r.version WHERE r.state = 'unpublished'""",
        (as_json(list(hidden)),),
    )
    sought = {(day, fold(title)): (source, key) for day, title, source, key in days if day}
    if not sought:
        return
    published = db.execute(
        f"""SELECT r.source, r.key, v.title, date(r.starts, 'unixepoch') AS first_day
        FROM records r CROSS JOIN versions v ON v.id = r.version
        WHERE {UPCOMING} AND first_day IN (SELECT value FROM json_each(:days))""",
        {"now": on_the_wall(now), "days": as_json([day for day, _ in sought])},
    )
    for source, key, title, day in published.fetchall():
        if original := sought.get((day, fold(title))):
            yield Lookalike(source, key, title, day, *original)
