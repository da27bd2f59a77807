"""What the published data adds to the report, whether or not this run changed it."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from ..model import Note, Reason, State, causes
from ..outputs.contract import OutputSettings
from ..publish.amendments import Amendment, Amendments
from ..publish.duplicates import Copy
from ..publish.selection import Selection
from ..store.parts import Parts
from ..store.published import Snapshot, fetched_at
from .entry_findings import entry_findings
from .results import Changes, Example, Report, SourceReport, finding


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
            notes, findings = record.notes, report.notes
            if record.standing == "omitted":
                notes, findings = [omission(record.state, notes)], report.omitted
            elif record.standing == "unpublished":
                notes = [note for note in notes if note.cause == causes.BAD_FLAG]
            for note in notes:
                findings.append(
                    finding(note, source, record.key, record.title, None, record.in_charge)
                )
    report.notes += entry_findings(snapshot, list(outputs))


def add_output_findings(report: Report, parts: Parts) -> None:
    for part in parts.noted():
        for note in part.notes:
            if note.cause not in (causes.FILTERED, causes.DUPLICATE):
                findings = (
                    report.omitted if part.omitted and note is part.notes[-1] else report.notes
                )
                findings.append(
                    finding(note, part.source, part.key, part.title, parts.output, part.in_charge)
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


def add_copy_findings(report: Report, copies: Iterable[Copy], outputs: list[Choices]) -> None:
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
            report.notes += (finding(note, *about) for note in disagreements if note)
            passed_over = {name: one.instead for name, one in taken.items() if one.instead}
            if passed_over and len(passed_over) == len(taken):
                passed_over = {None: next(iter(passed_over.values()))}
            report.omitted += (finding(note, *about, name) for name, note in passed_over.items())


def add_changes(report: Report, snapshot: Snapshot, after_run: int) -> None:
    for kind in ("new", "changed", "gone"):
        count, examples = snapshot.changes(kind, after_run, 20)
        setattr(report, kind, Changes(count, [Example(*example) for example in examples]))
