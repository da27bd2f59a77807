"""What the published data adds to the report, whether or not this run changed it."""

from collections.abc import Iterable
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

from ..model import Note, Reason, State, causes
from ..outputs.contract import OutputSettings
from ..outputs.rendering import to_come
from ..publish.amendments import Amendment, Amendments
from ..publish.duplicates import Copy
from ..publish.selection import Selection
from ..store import edits
from ..store.parts import Parts
from ..store.published import Snapshot, fetched_at
from .entry_findings import entry_findings
from .results import Changes, Example, Report, SourceReport, finding

_EXAMPLES = 20


def count_source(source: SourceReport, snapshot: Snapshot, now: datetime) -> None:
    counts = snapshot.counts(source.name)
    source.upcoming = counts["live"] + counts["cancelled"]
    source.ended, source.unpublished = counts["ended"], counts["unpublished"]
    source.omitted = counts["omitted"]
    source.fetched_at = fetched_at(snapshot.db, source.name)
    if source.fetched_at:
        age = now - datetime.fromisoformat(source.fetched_at)
        source.stale_hours = round(age.total_seconds() / 3600, 1)


def add_findings(report: Report, snapshot: Snapshot, outputs: Iterable[OutputSettings]) -> None:
    for source in snapshot.sources:
        for record in snapshot.noted(source):
            notes = [note for note in record.notes if note.cause != causes.CORRECTED]
            about = partial(
                finding,
                source=source,
                key=record.key,
                title=record.title,
                in_charge=record.in_charge,
                date=record.next_day,
            )
            if record.standing == "omitted":
                report.omitted.append(about(omission(record.state, notes)))
                notes = [
                    note for note in notes if note.cause in (causes.LAPSED, causes.BAD_CORRECTION)
                ]
            elif record.standing == "unpublished":
                notes = [note for note in notes if note.cause in (causes.BAD_FLAG, causes.LAPSED)]
            report.notes += map(about, notes)
    report.notes += entry_findings(snapshot, list(outputs))


def add_output_findings(report: Report, parts: Parts) -> None:
    for part in parts.noted():
        for note in part.notes:
            if note.cause not in (causes.FILTERED, causes.DUPLICATE):
                findings = (
                    report.omitted if part.omitted and note is part.notes[-1] else report.notes
                )
                findings.append(
                    finding(
                        note,
                        part.source,
                        part.key,
                        part.title,
                        parts.output,
                        part.in_charge,
                        part.next_day,
                    )
                )


def omission(state: State, notes: list[Note]) -> Note:
    """Why a record whose standing is "omitted" is so."""
    if state == "omitted":
        return notes[-1]
    doubt = next(note for note in notes if note.cause in causes.DATES_LEFT_OUT)
    return Reason.READABLE_DATES_PASSED(why=doubt, cause=doubt.cause)


class Choices(NamedTuple):
    """What one output has made of the events that several sources have."""

    output: str | None
    selection: Selection
    amendments: Amendments


def add_copy_findings(
    report: Report, copies: Iterable[Copy], outputs: list[Choices], now: datetime
) -> None:
    """A copy that no output uses is reported once, and any other for each that passes it over."""
    for copy in dict.fromkeys(one for later in copies for one in (*later.earlier, later)):
        event = copy.event
        for key in copy.keys:
            taken = {
                one.output: one.amendments.get((event.source, key), Amendment())
                for one in outputs
                if one.selection.takes(event)
            }
            about = event.source, key, event.title
            disagreements = dict.fromkeys(one.disagreement for one in taken.values())
            day = next((str(one.first) for one in to_come(event.dates, now)), None)
            report.notes += (finding(note, *about, date=day) for note in disagreements if note)
            passed_over = {name: one.instead for name, one in taken.items() if one.instead}
            if passed_over and len(passed_over) == len(taken):
                passed_over = {None: next(iter(passed_over.values()))}
            report.omitted += (finding(note, *about, name) for name, note in passed_over.items())


def add_changes(report: Report, snapshot: Snapshot, after_run: int) -> None:
    def listed(count: int, examples: Iterable[tuple[Any, ...]]) -> Changes:
        return Changes(count, [Example(*example) for example in examples])

    report.new = listed(*snapshot.changes("new", after_run, _EXAMPLES))
    report.changed = listed(*edits.changed_since(snapshot.db, after_run, snapshot.now, _EXAMPLES))
    report.gone = listed(*snapshot.changes("gone", after_run, _EXAMPLES))
