"""Findings on the rows of the corrections that do not do what they seem to."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cache

from ..model import Kind, Reason
from ..model.values import excerpt, key_of
from ..pipes.corrections.applying import Correction
from ..pipes.corrections.names import entry_names
from ..pipes.corrections.rows import CorrectionSheet, RefusedRow
from ..pipes.rules import Rules
from ..store import hidden, raw_rows
from ..store.published import has_these_columns
from ..support.sqlite import Db
from .results import Finding, finding


def unused_corrections(
    db: Db, sheet: CorrectionSheet, sources: Mapping[str, Rules]
) -> Iterator[Finding]:
    @cache
    def names(source: str, kind: Kind) -> Counter[str]:
        entries = raw_rows.of_entries(db, source, kind)
        return Counter(
            name for key, rows in entries for name in entry_names(kind, key, rows, sources[source])
        )

    def exists(source: str, one: Correction) -> bool:
        if one.kind == "events":
            return raw_rows.of_event(db, source, one.key) is not None
        return one.key in names(source, one.kind)

    known = {name for name, rules in sources.items() if sheet.used and has_these_columns(db, rules)}
    refused = list(sheet.refused)
    for row, source, readings in sheet.used:
        if source in known and not any(exists(source, one) for one in readings):
            why = Reason.NO_SUCH_ID(key=excerpt(key_of(row.id)), source=source)
            refused.append(RefusedRow(row, source, why))
        for one in readings if source in known else ():
            if one.kind != "events" and (count := names(source, one.kind)[one.key]) > 1:
                why = Reason.SEVERAL_OF_THAT_NAME(count=count, name=excerpt(one.key))
                refused.append(RefusedRow(row, source, why))
    for unused in sorted(refused, key=lambda unused: unused.row.number):
        note = Reason.CORRECTION_UNUSED(line=unused.row.number, why=unused.why)
        yield finding(note, unused.source)


def events_like_hidden_ones(db: Db, sheet: CorrectionSheet, now: datetime) -> Iterator[Finding]:
    """A hidden event may have a copy in another source, or come back under another id."""
    for one in hidden.lookalikes(db, sheet.hidden(), now):
        note = Reason.LIKE_A_HIDDEN_ONE(key=one.hidden_key, source=one.hidden_source)
        yield finding(note, one.source, one.key, one.title, date=one.day)
