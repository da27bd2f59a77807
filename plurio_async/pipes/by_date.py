"""Giving each date of an event its own status, and what its own rows say of price and place."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from ..model import Event, LeftOut, Occurrence, Particulars, Record, in_order
from .admission import read_admission
from .draft import DatedRow, Draft
from .fields import FIELDS, READ_TOGETHER, parse_fields
from .keys import comparable
from .mentions import decode_entry, keys_in, mentioned, online_link
from .overlap import NamedDates
from .repeated import merged
from .schedule import read_schedule
from .status import strongest

_BY_DATE = [field for field in FIELDS["events"].values() if field.by_date]
_PLACE = FIELDS["events"]["place"]


def apply_exceptions(draft: Draft) -> None:
    """A row may withdraw, cancel or sell out a date that another gives in a list or a period."""
    for record in draft.withdrawn:
        with suppress(LeftOut):
            dates = read_schedule(record, replace(draft.reading, notes=[])).dates
            named = NamedDates(one for one in dates if one.first == one.last)
            for row in draft.rows:
                if draft.reading.rules.dialect.rows_are_whole:
                    row.dates = named.overlap(row.dates).outside
                elif _gives_several(row):  # else the withdrawn one may be only its draft
                    row.dates = named.overlap(row.dates).outside or row.dates
    usual = [row for row in draft.rows if row.standing.status == "scheduled"]
    for exception in (row for row in draft.rows if row.standing.status != "scheduled"):
        named, taken = NamedDates(exception.dates), list[Occurrence]()
        for row in usual:
            # A single date that has a row of its own is an exception itself.
            if _gives_several(row) or _lacks_only_its_time(exception, row):
                inside, row.dates = named.overlap(row.dates)
                taken += inside
        if taken:
            exception.dates = taken + NamedDates(taken).overlap(exception.dates).outside


def _gives_several(row: DatedRow) -> bool:
    return bool(row.dates[1:]) or any(one.first < one.last for one in row.dates)


def _lacks_only_its_time(exception: DatedRow, row: DatedRow) -> bool:
    """Or the end. Rows that give the very same date are merged anyway."""
    if not (exception.dates and row.dates) or exception.dates[0].first != row.dates[0].first:
        return False
    return not _gives_several(exception) and exception.dates != row.dates


def set_dates(draft: Draft) -> None:
    """Rows that give the same date give it the strongest of their statuses."""
    event, (first, *others) = draft.event, draft.rows
    if not others:
        event.status_text, event.hours_text = first.standing.wording, first.hours_text
        dates = first.dates
        if first.standing.status != "scheduled":
            dates = [replace(one, status=first.standing.status) for one in dates]
        put_dates(event, dates)
        return
    rows_by_date = _rows_by_date(draft.rows).items()
    put_dates(event, [_with_status(one, rows) for one, rows in rows_by_date])


def put_dates(event: Event, dates: Sequence[Occurrence]) -> None:
    """Into `schedule` and `cancelled_dates`."""
    ordered = in_order(dates) if dates[1:] else (dates[0],)
    off = tuple([one for one in ordered if not one.takes_place])
    event.cancelled = len(off) == len(ordered)
    event.schedule, event.cancelled_dates = ordered, ()
    if event.cancelled and all(one.status == "cancelled" for one in off):
        event.schedule = tuple(
            replace(one, status="scheduled") for one in off
        )  # `cancelled` says it
    elif off and not event.cancelled:
        event.schedule = tuple(one for one in ordered if one.takes_place)
        event.cancelled_dates = off


def _rows_by_date(rows: Iterable[DatedRow]) -> dict[Occurrence, list[DatedRow]]:
    found: dict[Occurrence, list[DatedRow]] = {}
    for row in rows:
        for one in dict.fromkeys(row.dates):
            found.setdefault(one, []).append(row)
    return found


def _with_status(one: Occurrence, rows: Sequence[DatedRow]) -> Occurrence:
    status = strongest(row.standing for row in rows).status
    return one if status == "scheduled" else replace(one, status=status)


def set_particulars(draft: Draft) -> None:
    """For an event of several rows, once it has the values of all of them together."""
    event = draft.event
    rows = [row for row in draft.rows if row.dates]
    differing = _differing([row.record for row in rows], draft.reading.rules.dialect.rows_are_whole)
    event.hours_text = _shared(row.hours_text for row in rows)
    event.status_text = _shared(row.standing.wording for row in rows)
    usual = event.particulars()
    if isinstance(ref := draft.links.place, int):
        usual = replace(usual, place=decode_entry(draft.entries[ref]))
    known: dict[tuple[int, ...], Particulars] = {}
    dates = []
    for one, its_rows in _rows_by_date(rows).items():
        for alike in _by_place(its_rows):
            key = tuple(map(id, alike))
            if key not in known:
                known[key] = replace(usual, **_own_values(alike, differing, draft))
            own = None if known[key] == usual else known[key]
            dates.append(replace(_with_status(one, alike), own=own))
    put_dates(event, dates)


def _shared(texts: Iterable[str]) -> str:
    distinct = set(texts)
    return distinct.pop() if len(distinct) == 1 else ""


def _differing(records: list[Record], are_whole: bool) -> set[str]:
    """The fields in which they differ. Unless `are_whole`, a blank goes along with the rest."""
    no_answer = set() if are_whole else {""}
    found = {
        field.name
        for field in _BY_DATE
        if field.name in records[0].fields
        and len({comparable(record[field.name]) for record in records} - no_answer) > 1
    }
    for group in READ_TOGETHER:
        each = {tuple(comparable(record[name]) for name in group) for record in records}
        if (len(each) if are_whole else sum(map(any, each))) > 1:
            found.update(name for name in group if name in records[0].fields)
    return found


def _by_place(rows: list[DatedRow]) -> list[list[DatedRow]]:
    """The rows of one date. One that names no place goes with the others."""
    groups: dict[str, list[DatedRow]] = {}
    for row in rows:
        groups.setdefault(comparable(row.record["place"]), []).append(row)
    nowhere = groups.pop("", [])
    return [group + nowhere for group in groups.values()] or [nowhere]


def _own_values(rows: list[DatedRow], differing: set[str], draft: Draft) -> dict[str, Any]:
    reading = draft.reading
    values: dict[str, Any] = {
        "hours_text": next((row.hours_text for row in rows if row.hours_text), ""),
        "status_text": strongest(row.standing for row in rows).wording,
    }
    if not differing:
        return values
    whole, notes = merged([row.record for row in rows], of_one_date=True)
    reading.notes += notes
    # A blank is a value here, so that it takes the place of the event's.
    record = Record({name: "" if whole[name] is None else whole[name] for name in differing})
    values |= read_admission(record, reading) | parse_fields(_BY_DATE, record, reading)
    link = draft.online
    if "place" in differing:
        keys = keys_in(_PLACE, whole["place"], "events", reading.rules)
        entries = mentioned(_PLACE, keys, draft.mentions, reading)
        others = {*draft.links.elsewhere, *entries} - {draft.links.place}
        draft.links.elsewhere = tuple(sorted(others))
        values["place"] = next(map(decode_entry, entries.values()), None)
        link = online_link(keys, draft.mentions)
    if not differing.isdisjoint(("place", "online_url")):
        mapped = "" if draft.event.online_url == draft.online else draft.event.online_url
        values["online_url"] = values.get("online_url", mapped) or link or ""
        values["online"] = link is not None or bool(values["online_url"])
    return values
