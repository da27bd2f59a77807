"""What the public would lose: the upcoming events that it has, and that nothing accounts for.

An event is accounted for if it would be published again with its id, its time, its place and most
of its days, if its published end has passed, or if its source calls it off. The others go into the
table `lost`.
"""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import Literal, NamedTuple

from ..model import Note, Reason
from ..support.sqlite import Db, as_json, scalar
from .db import UPCOMING, on_the_wall
from .versions import decode_event, decode_notes

NIGHTS = 7
"""For how long losses add up."""


class Subject(NamedTuple):
    """What the guard judges."""

    kind: Literal["source", "output"]
    name: str


class Loss(NamedTuple):
    events: int = 0
    of_upcoming: int = 0
    why: Note | None = None
    """Of one of those that are lost in the commonest way."""
    others_arrive: bool = False


_WAYS = {
    "gone": Reason.LOST_ROW,
    "new id": Reason.LOST_ID,
    "unpublished": Reason.LOST_FLAG,
    "omitted": Reason.LOST_TO_A_FAULT,
    "past": Reason.LOST_TO_THE_PAST,
    "no time": Reason.LOST_TIME,
    "no place": Reason.LOST_PLACE,
    "fewer days": Reason.LOST_DAYS,
    "harmed": Reason.LOST_IN_THE_OUTPUT,
    "merged": Reason.LOST_TO_A_COPY,
    "not taken": Reason.LOST_FROM_THE_OUTPUT,
}
_ITS_OWN = "kind = :kind AND name = :name"
_LIVE = f"r.source = :name AND r.state = 'live' AND {UPCOMING}"
_DAY = 86400


def _given(subject: Subject, now: datetime) -> dict[str, object]:
    return subject._asdict() | {"now": on_the_wall(now), "day": now.toordinal()}


def _start(db: Db) -> None:
    db.execute("""CREATE TEMP TABLE IF NOT EXISTS lost (
        id TEXT PRIMARY KEY, source, ends,
        way,   -- a key of _WAYS
        notes  -- of what would take its place
    )""")
    # By published id: the number of the new version or part, and whether that is fit to show.
    db.execute("CREATE TEMP TABLE IF NOT EXISTS successors (id TEXT PRIMARY KEY, number, fit)")
    db.create_function("days_after", 2, _days_after, deterministic=True)
    db.execute("DELETE FROM lost")
    db.execute("DELETE FROM successors")


def _days_after(data: bytes, now: int) -> int:
    """On how many days, from today on, the event takes place."""
    today = date(1970, 1, 1) + timedelta(seconds=now)
    dates = (one for one in decode_event(data).schedule if one.over() > now)
    spans = {(min(max(one.first, today), one.last), one.last) for one in dates}
    return sum((last - first).days + 1 for first, last in spans)


def _days_left(version: str) -> str:
    return f"days_after((SELECT data FROM bodies WHERE id = {version}.id), :now)"


def of_source(db: Db, source: str, now: datetime) -> Loss:
    """If its pending work were published. After `records.compare`."""
    leaving = "r.key IN leaving"
    return _of_records(db, source, now, leaving, "SELECT version FROM arriving")


def of_retiring(db: Db, source: str, remaining: Sequence[str], now: datetime) -> Loss:
    """If the source were gone. Under a new name, it may publish the same ids."""
    elsewhere = """SELECT version FROM records
        WHERE deleted_at IS NULL AND source IN (SELECT value FROM json_each(:remaining))"""
    return _of_records(db, source, now, "true", elsewhere, remaining=as_json(remaining))


def _of_records(
    db: Db, source: str, now: datetime, leaving: str, arriving: str, **more: str
) -> Loss:
    """`leaving` is a condition on its records `r`, and `arriving` a query for versions."""
    given = _given(Subject("source", source), now) | more
    _start(db)
    if not scalar(db, f"SELECT 1 FROM records r WHERE {_LIVE}", given):
        return Loss()
    db.execute(
        f"""INSERT OR IGNORE INTO successors
        SELECT public_id, id, state = 'live' AND ends > :now FROM versions
        WHERE id IN ({arriving})""",
        given,
    )
    db.execute(
        f"""INSERT OR IGNORE INTO lost SELECT * FROM (
            SELECT old.public_id, r.source, r.ends, CASE
                WHEN new.id IS NULL THEN iif((old.title, old.starts) IN (
                    SELECT title, starts FROM versions
                    WHERE id IN (SELECT number FROM successors WHERE fit)
                ), 'new id', 'gone')
                WHEN new.called_off AND NOT (new.state = 'live' AND new.ends > :now) THEN NULL
                WHEN new.state = 'unpublished' THEN 'unpublished'
                WHEN new.state = 'omitted' THEN 'omitted'
                WHEN new.ends <= :now THEN iif(new.sure, 'past', 'omitted')
                WHEN new.timed < old.timed THEN 'no time'
                WHEN new.placed < old.placed THEN 'no place'
                WHEN new.called_off OR new.content = old.content
                    OR old.ends - old.starts <= {_DAY} THEN NULL
                WHEN {_days_left("new")} * 2 <= {_days_left("old")} THEN 'fewer days'
            END AS way, new.notes
            FROM records r CROSS JOIN versions old ON old.id = r.version
            LEFT JOIN successors s ON s.id = old.public_id
            LEFT JOIN versions new ON new.id = s.number
            WHERE {leaving} AND {_LIVE}
        ) WHERE way NOT NULL""",
        given,
    )
    return _loss(db, f"SELECT count(*) FROM records r WHERE {_LIVE}", given)


_GUARDED = "(SELECT guarded FROM outputs WHERE name = :name)"
_PUBLIC = f"""SELECT count(*) FROM (
    SELECT source FROM replaced WHERE output = :name AND ends > :now
    UNION ALL
    SELECT source FROM parts WHERE output = :name AND ends NOT NULL AND run <= {_GUARDED})"""
"""How many upcoming events the public has from an output."""
_PUBLIC_IDS = f"""SELECT id FROM replaced WHERE output = :name
    UNION ALL SELECT id FROM parts WHERE output = :name AND ends NOT NULL AND run <= {_GUARDED}"""


def of_output(db: Db, output: str, now: datetime) -> Loss:
    """If its parts, which are up to date, were delivered."""
    given = _given(Subject("output", output), now)
    _start(db)
    if not scalar(db, f"SELECT {_GUARDED}", given):
        return Loss()
    db.execute(
        f"""INSERT OR IGNORE INTO successors SELECT id, rowid, ends NOT NULL AND NOT harm
        FROM parts INDEXED BY parts_by_key WHERE output = :name AND run > {_GUARDED}""",
        given,
    )
    db.execute(
        f"""INSERT OR IGNORE INTO lost
        SELECT old.id, old.source, old.ends, CASE
            WHEN new.harm > old.harm THEN 'harmed'
            WHEN new.instead NOT NULL THEN 'merged'
            WHEN r.state = 'live' AND r.ends > :now THEN 'not taken'
            ELSE 'gone' END, new.notes
        FROM replaced old
        LEFT JOIN successors s ON s.id = old.id LEFT JOIN parts new ON new.rowid = s.number
        LEFT JOIN records r ON (r.source, r.key) = (old.source, old.key) AND r.deleted_at IS NULL
        LEFT JOIN versions v ON v.id = r.version
        WHERE old.output = :name AND old.ends > :now AND CASE
            WHEN new.ends NOT NULL THEN new.harm > old.harm
            WHEN new.called_off THEN false
            WHEN new.instead NOT NULL THEN new.instead NOT IN ({_PUBLIC_IDS})
            ELSE v.called_off IS NOT 1 OR (r.state = 'live' AND r.ends > :now) END""",
        given,
    )
    return _loss(db, _PUBLIC, given)


def by_source(db: Db, output: str, now: datetime) -> dict[str, Loss]:
    """After `of_output`: the events that the output itself leaves worse off."""
    sources = db.execute("SELECT DISTINCT source FROM lost WHERE way = 'harmed'")
    return {
        source: _loss(
            db,
            f"{_PUBLIC} WHERE source = :source",
            _given(Subject("output", output), now) | {"source": source},
            "source = :source AND way = 'harmed'",
        )
        for (source,) in sources.fetchall()
    }


def public_count(db: Db, output: str, now: datetime) -> int:
    return int(scalar(db, _PUBLIC, _given(Subject("output", output), now)))


def _loss(db: Db, upcoming: str, given: dict[str, object], among: str = "true") -> Loss:
    if not (events := scalar(db, f"SELECT count(*) FROM lost WHERE {among}", given)):
        return Loss()
    way, notes = db.execute(
        f"SELECT way, min(notes) FROM lost WHERE {among} GROUP BY way ORDER BY count(*) DESC", given
    ).fetchone()
    example = {"example": decode_notes(notes)[-1]} if notes else {}
    why = _WAYS[way](cause="", **example)
    others_arrive = bool(scalar(db, "SELECT 1 FROM successors WHERE fit"))
    return Loss(events, scalar(db, upcoming, given), why, others_arrive)


def renumbered(db: Db) -> int:
    """Of the lost events, how many are back under new ids."""
    return int(scalar(db, "SELECT count(*) FROM lost WHERE way = 'new id'"))


_STILL_LOST = f"""day > :day - {NIGHTS} AND ends > :now
    AND id NOT IN (SELECT id FROM successors WHERE fit) AND id NOT IN (SELECT id FROM lost)"""


def with_recent(db: Db, subject: Subject, tonight: Loss, now: datetime) -> Loss:
    """Tonight's loss, together with those of the last nights."""
    earlier, most = db.execute(
        f"""SELECT count(*), coalesce(max(of_upcoming), 0) FROM losses
        WHERE {_ITS_OWN} AND {_STILL_LOST}""",
        _given(subject, now),
    ).fetchone()
    # Neither what has ended since counts among the upcoming, nor what has taken the losses' place.
    upcoming = min(tonight.of_upcoming + earlier, max(tonight.of_upcoming, most))
    return Loss(tonight.events + earlier, upcoming, tonight.why)


def keep_counting(db: Db, subject: Subject, now: datetime) -> None:
    """On a night that is held, so that the hold does not end just because nights go by."""
    sql = f"UPDATE losses SET day = max(day, :day) WHERE {_ITS_OWN} AND {_STILL_LOST}"
    db.execute(sql, _given(subject, now))


def let_pass(db: Db, subject: Subject, tonight: Loss, now: datetime) -> None:
    given = _given(subject, now) | {"upcoming": tonight.of_upcoming}
    db.execute(f"DELETE FROM losses WHERE {_ITS_OWN} AND NOT ({_STILL_LOST})", given)
    db.execute("INSERT INTO losses SELECT :kind, :name, id, ends, :day, :upcoming FROM lost", given)


def forget(db: Db, subject: Subject) -> None:
    """What is published next is the new normal."""
    db.execute(f"DELETE FROM losses WHERE {_ITS_OWN}", subject._asdict())
    if subject.kind == "output":
        db.execute("UPDATE outputs SET guarded = 0, held = 0 WHERE name = ?", (subject.name,))
        db.execute("DELETE FROM replaced WHERE output = ?", (subject.name,))
