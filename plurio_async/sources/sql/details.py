"""Joining the further queries to the events. Their rows wait in a spool, so memory stays flat."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from operator import attrgetter

from ...model import LeftOut, Note, Reason, Record
from ...model.labelled import InLanguage
from ...model.values import Row, Value, as_text, excerpt, filled
from ...pipes.fieldmap import FieldMap
from ...pipes.fields import FLAT_PLACE, READ_TOGETHER
from ...pipes.flags import is_published
from ...pipes.status import standing_of, strongest
from ...support.spool import Spool
from ..mapping import PROBLEM, REMARKS
from .connection import Pick
from .detail_fields import column_of, fields_given, gives_dates
from .detail_rows import CLOSED, DetailRow, join_key
from .settings import Detail

_WHEN = ("start", "end", "recurrence")
_HAS_A_TIME = re.compile(r"[T ](?!00:00)\d\d?[:h]\d\d")
_ESSENTIAL = {
    "published",
    "status",
    "cancelled",
    "hours",
    "price",
    "start_time",
    "end_time",
    "recurrence",
    "place",
}
_ONE_ANSWER = (
    *READ_TOGETHER,
    tuple(FLAT_PLACE.values()),
    ("start_time", "end_time", "all_day", "hours"),
)
"""A date that fills one field of a group takes none of the others from its event."""


class Details:
    def __init__(self, details: Mapping[str, Detail], table: FieldMap, spool: Spool) -> None:
        self._details, self._table, self._spool = details, table, spool
        givers = sum(gives_dates(one) and "published" in one.fields for one in details.values())
        self._only_dates_say_published = 0 < givers == len(table.positions("published"))
        self._kept: set[str] = set()
        self._used: set[str] = set()

    def picker(self, header: Sequence[str]) -> Pick:
        """For the events' own query. The columns of the details are blank until they are joined."""
        added = [REMARKS]
        for name, detail in self._details.items():
            added += (column_of(name, field) for field in fields_given(detail))
        pick, blanks = self._table.picker([*header, *added]), (None,) * len(added)
        return lambda row: pick((*row, *blanks))

    def keep(self, name: str, rows: Iterable[DetailRow]) -> None:
        self._spool.add((f"details {row.key}", (name, row)) for row in rows if row.key)
        self._kept.add(name)

    def unmatched(self) -> list[Note]:
        """Once all events are joined: the queries that had rows, and none for any of them."""
        return [Reason.DETAILS_UNMATCHED(name=name) for name in sorted(self._kept - self._used)]

    def joined(self, events: Sequence[Row]) -> Iterator[Row]:
        """Each event, once for each of its dates."""
        keys = [f"details {join_key(self._table.getters['id'](row))}" for row in events]
        for row, key in zip(events, keys, strict=True):
            found = self._spool.rows(key)
            self._used.update(name for name, _ in found)
            yield from self._rows_of(list(row), [(name, DetailRow(*own)) for name, own in found])

    def _rows_of(self, cells: list[Value], found: list[tuple[str, DetailRow]]) -> Iterator[Row]:
        dates, lists = [], dict[tuple[str, str], list[Value]]()
        for name, row in found:
            if gives_dates(self._details[name]):
                dates += [(name, row)] if row.values or row.problem else []
                continue
            self._add_notes(cells, name, row)
            for field, value in row.values.items():
                lists.setdefault((name, field), []).append(value)
        for (name, field), values in lists.items():
            cells[self._position(name, field)] = _as_cell(field, values, self._table.language)
        if self._only_dates_say_published:
            cells[self._table.positions("published")[0]] = True
        event = tuple(cells)
        if not dates or filled(self._table.getters["start"](event)):
            yield event
        yield from (self._date_of(event, name, row) for name, row in dates)

    def _position(self, name: str, field: str) -> int:
        return self._table.position(column_of(name, field))

    def _add_notes(self, cells: list[Value], name: str, row: DetailRow) -> None:
        """A row that cannot be read costs its event, if that would mislead without it."""
        remark = row.remark
        if row.problem and _ESSENTIAL.isdisjoint(fields_given(self._details[name])):
            remark = row.problem
        elif row.problem:
            cells[self._table.position(PROBLEM)] = row.problem
        if remark:
            cells[self._table.position(REMARKS)] = (remark,)

    def _date_of(self, event: Row, name: str, date: DetailRow) -> Row:
        """What a date says takes the place of what its event says."""
        own = {
            field: value
            for field, value in date.values.items()
            if not self._event_prevails(field, value, event)
        }
        groups = (group for group in _ONE_ANSWER if not own.keys().isdisjoint(group))
        replaced = [*_WHEN, *own, *(field for group in groups for field in group)]
        if _HAS_A_TIME.search(as_text(own.get("start"))):
            replaced += ["start_time", "end_time", "all_day"]
        if self._only_dates_say_published and "published" in self._details[name].fields:
            replaced.append("published")
        cells = list(event)
        for position in self._table.positions(*replaced):
            cells[position] = None
        for field, value in own.items():
            cells[self._position(name, field)] = value
        if date.problem and filled(self._table.getters["start"](event)):
            cells[self._table.position(PROBLEM)] = date.problem  # it may call one of those off
        elif date.problem:
            cells[self._position(name, "start")] = _left_out(date.problem, own.get("start"))
        return tuple(cells)

    def _event_prevails(self, field: str, of_the_date: Value, event: Row) -> bool:
        """No date is public if its event is not, nor takes place if its event is called off."""
        if field not in ("published", "status", "cancelled"):
            return False
        if not filled(of_the_event := self._table.getters[field](event)):
            return field == "published"
        if field == "published":
            return not is_published(Record({field: of_the_event}), [])
        with suppress(LeftOut):
            its_own = standing_of(Record({field: of_the_event}))
            with suppress(LeftOut):
                return strongest([its_own, standing_of(Record({field: of_the_date}))]) == its_own
            return False
        return True


def _left_out(problem: Note, start: Value) -> Note:
    """In the place of the start, so that this date alone is lost."""
    said = dict(problem.arguments)
    why = Reason.BESIDE_A_BAD_CELL(column=said.get("column", ""), why=said.get("why", ""))
    return Reason.DATE_IN_DOUBT(value=excerpt(start), why=why)


def _as_cell(field: str, values: list[Value], language: str) -> Value:
    distinct = list(dict.fromkeys(values))
    if field == "hours":
        return _week(list(map(as_text, distinct)))
    if field == "picture_credit":  # an event has one for all its pictures
        return ", ".join(map(as_text, distinct))
    if texts := [one for one in distinct if isinstance(one, InLanguage)]:
        # One that names no language is in the source's, unless another is.
        if any(one.language == language for one in texts):
            texts = [one for one in texts if one.language]
        named = (InLanguage(one.language or language, one.text) for one in texts)
        return tuple(sorted(named, key=attrgetter("language")))
    return tuple(distinct) if distinct[1:] else distinct[0]


def _week(lines: list[str]) -> str:
    """Closed days need saying only where no day has hours."""
    return "\n".join([line for line in lines if not line.endswith(CLOSED)] or lines)
