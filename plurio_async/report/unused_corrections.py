"""Findings on the rows of the corrections that correct nothing."""

from collections.abc import Iterator, Mapping
from functools import cache

from ..model import Kind, Reason
from ..model.values import excerpt, key_of
from ..pipes.corrections.applying import Correction
from ..pipes.corrections.names import entry_names
from ..pipes.corrections.rows import CorrectionSheet, RefusedRow
from ..pipes.rules import Rules
from ..store import raw_rows
from ..store.published import has_these_columns
from ..support.sqlite import Db
from .results import Finding, finding


def unused_corrections(
    db: Db, sheet: CorrectionSheet, sources: Mapping[str, Rules]
) -> Iterator[Finding]:
    @cache
    def names(source: str, kind: Kind) -> set[str]:
        entries = raw_rows.of_entries(db, source, kind)
        return {
            name for key, rows in entries for name in entry_names(kind, key, rows, sources[source])
        }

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
    for one in sorted(refused, key=lambda one: one.row.number):
        yield finding(Reason.CORRECTION_UNUSED(line=one.row.number, why=one.why), one.source)
