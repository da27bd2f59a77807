"""Putting dates on a clock: the times that it skips, and those of another zone."""

from datetime import UTC, datetime, time, tzinfo

from msgspec.structs import replace

from ..model import DAY, MOST_DATES, Hours, LeftOut, Note, Occurrence, Reason


def on_the_clock(one: Occurrence, zone: tzinfo, notes: list[Note]) -> Occurrence:
    """A time that the clocks skip moves forward by the gap, as in RFC 5545."""
    in_the_small_hours = (one.start and one.start.hour < 4) or (one.end and one.end.hour < 4)
    if not in_the_small_hours or one.daily:
        return one

    def existing(when: datetime | None) -> time | None:
        if when is None:
            return None
        real = when.astimezone(UTC).astimezone(zone)
        if real.time() != when.time():
            skipped, instead = f"{when:%H:%M}", f"{real:%H:%M}"
            notes.append(Reason.CLOCKS_SKIP(time=skipped, day=str(when.date()), instead=instead))
        return real.time().replace(fold=0)

    start, end = existing(one.starts_at(zone)), existing(one.ends_at(zone))
    if start != one.start and start and end and end <= start and not one.unbroken:
        end = None
    return replace(one, start=start, end=end)


def converted(one: Occurrence, own: tzinfo, published: tzinfo) -> list[Occurrence]:
    """A period stays one if all its hours move alike. A day with no time stays as it is."""
    if not (one.week or one.daily):
        return [_session(one, own, published)]
    if (one.last - one.first).days > MOST_DATES:
        raise LeftOut(Reason.DAYS_IN_ANOTHER_ZONE(limit=MOST_DATES))
    moved: dict[Hours, set[Hours]] = {}
    sessions, same_days = [], True
    for session in one.sessions():
        sessions.append(new := _session(session, own, published))
        moved.setdefault(Hours(session.start, session.end), set()).add(Hours(new.start, new.end))
        same_days &= (new.first, new.last) == (session.first, session.last)
    if not same_days or any(len(results) > 1 for results in moved.values()):
        return sessions
    instead = {old: results.pop() for old, results in moved.items()}
    if one.daily:
        return [replace(one, start=sessions[0].start, end=sessions[0].end)]
    week = tuple(tuple(instead[old] for old in day if old in instead) for day in one.week)
    return [replace(one, week=week)]


def _session(one: Occurrence, own: tzinfo, published: tzinfo) -> Occurrence:
    start, end = one.starts_at(own), one.ends_at(own)
    if start is None:
        return one
    start, end = start.astimezone(published), end and end.astimezone(published)
    first = start.date()
    if end is None:
        last = max(first, one.last) if one.unbroken else first
        return Occurrence(
            first, last, start.time().replace(fold=0), None, last > first, (start.fold, 0)
        )
    opens, closes = (when.time().replace(fold=0) for when in (start, end))
    one_night = end.date() == first + DAY and closes < opens
    last = first if one_night else end.date()
    return Occurrence(first, last, opens, closes, last > first, (start.fold, end.fold))
