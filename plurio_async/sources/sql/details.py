"""Joining the further queries to the events. Their rows wait in a spool, so memory stays flat."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from ...model import LeftOut, Note, Reason, Record
from ...model.values import Row, Value, as_text, filled, key_of
from ...pipes.fieldmap import FieldMap
from ...pipes.fields import FLAT_PLACE, READ_TOGETHER
from ...pipes.flags import is_published
from ...pipes.status import standing_of, strongest
from ...support.spool import Spool
from ..mapping import PROBLEM, REMARKS
from .connection import Pick
from .detail_fields import column_of, fields_given, gives_dates
from .detail_rows import DetailRow
from .settings import Detail

_WHEN = ("start", "end", "recurrence")
_HAS_A_TIME = re.compile(r"[T ](?!00:00)\d\d?[:h]\d\d")
_ONE_ANSWER = (*READ_TOGETHER, tuple(FLAT_PLACE.values()), ("start_time", "end_time", "hours"))
"""A date that fills one field of a group takes none of the others from its event."""


class Details:
    def __init__(self, details: Mapping[str, Detail], table: FieldMap, spool: Spool) -> None:
        self._details, self._table, self._spool = details, table, spool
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
        keys = [f"details {key_of(self._table.getters['id'](row))}" for row in events]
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
            self._add_notes(cells, row)
            for field, value in row.values.items():
                lists.setdefault((name, field), []).append(value)
        for (name, field), values in lists.items():
            cells[self._position(name, field)] = _as_cell(field, values)
        event = tuple(cells)
        if not dates or filled(self._table.getters["start"](event)):
            yield event
        yield from (self._date_of(event, name, row) for name, row in dates)

    def _position(self, name: str, field: str) -> int:
        return self._table.position(column_of(name, field))

    def _add_notes(self, cells: list[Value], row: DetailRow) -> None:
        if row.problem:
            cells[self._table.position(PROBLEM)] = row.problem
        if row.remark:
            cells[self._table.position(REMARKS)] = (row.remark,)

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
            replaced += ["start_time", "end_time"]
        cells = list(event)
        for position in self._table.positions(*replaced):
            cells[position] = None
        for field, value in own.items():
            cells[self._position(name, field)] = value
        self._add_notes(cells, date)
        return tuple(cells)

    def _event_prevails(self, field: str, of_the_date: Value, event: Row) -> bool:
        """No date is public if its event is not, nor takes place if its event is called off."""
        if field not in ("published", "status", "cancelled"):
            return False
        if not filled(of_the_event := self._table.getters[field](event)):
            # A blank of its own counts as no. It has none if only its dates map the field.
            return field == "published" and len(self._table.fields[field].names) > self._givers(
                field
            )
        if field == "published":
            return not is_published(Record({field: of_the_event}), [])
        with suppress(LeftOut):
            its_own = standing_of(Record({field: of_the_event}))
            with suppress(LeftOut):
                return strongest([its_own, standing_of(Record({field: of_the_date}))]) == its_own
            return False
        return True

    def _givers(self, field: str) -> int:
        return sum(gives_dates(one) and field in one.fields for one in self._details.values())


def _as_cell(field: str, values: list[Value]) -> Value:
    distinct = tuple(dict.fromkeys(values))
    if field == "hours":
        return "\n".join(map(as_text, distinct))
    return distinct if distinct[1:] else distinct[0]
