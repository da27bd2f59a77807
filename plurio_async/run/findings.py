"""What the published data adds to the report, whether or not this run changed it."""

from collections.abc import Iterator
from datetime import datetime

from .. import causes
from ..config import Config
from ..model import Entry, Event, Note, Organisation, Party
from ..report.model import Changes, Example, Finding, Report, SourceReport, finding
from ..report.summary import counted
from ..store.published import Snapshot, fetched_at
from ..values import name_key
from .duplicates import Duplicates


def count_source(source: SourceReport, snapshot: Snapshot, now: datetime) -> None:
    counts = snapshot.counts(source.name)
    source.upcoming = counts["live"] + counts["cancelled"]
    source.ended, source.unpublished = counts["ended"], counts["unpublished"]
    source.omitted = counts["omitted"]
    source.fetched_at = fetched_at(snapshot.db, source.name)
    if source.fetched_at:
        age = now - datetime.fromisoformat(source.fetched_at)
        source.stale_hours = round(age.total_seconds() / 3600, 1)


def add_findings(
    report: Report, snapshot: Snapshot, duplicates: Duplicates, config: Config
) -> None:
    for source in snapshot.sources:
        for key, title, state, standing, found in snapshot.noted(source):
            notes, who = found.notes, found.in_charge
            if standing == "omitted":
                report.omitted.append(
                    finding(omission(state, notes), source, key, title, None, who)
                )
                continue
            if standing == "unpublished":
                notes = [note for note in notes if note.cause == causes.BAD_FLAG]
            report.notes += (finding(note, source, key, title, None, who) for note in notes)
    for event, first, *_ in duplicates.values():
        report.omitted.append(finding(repeats(first), event.source, event.key, event.title))
    report.notes += _guide_findings(snapshot, config)


def omission(state: str, notes: list[Note]) -> Note:
    """Why a record whose standing is "omitted" is so."""
    if state == "omitted":
        return notes[-1]
    doubt = next(note for note in notes if note.cause in causes.DATES_LEFT_OUT)
    return Note(doubt.cause, f"{doubt.reason} Its readable dates have passed.")


def repeats(first: Event) -> Note:
    return Note(causes.DUPLICATE, f"It is the same event as {first.key} of {first.source}.")


def add_changes(report: Report, snapshot: Snapshot, after_run: int) -> None:
    for kind in ("new", "changed", "gone"):
        count, examples = snapshot.changes(kind, after_run, 20)
        setattr(report, kind, Changes(count, [Example(*example) for example in examples]))


def _guide_findings(snapshot: Snapshot, config: Config) -> Iterator[Finding]:
    """Once for each entry that an upcoming event names, however many do."""
    noted = list(snapshot.noted_entries())
    plurio = config.outputs.plurio
    mapped = set(map(name_key, plurio.organisation_ids if plurio else ()))
    parties = {entry for entry in snapshot.entries.values() if isinstance(entry, Party)}
    weak = {
        party
        for party in parties
        if party.weak and not (isinstance(party, Organisation) and name_key(party.name) in mapped)
    }
    if not (noted or weak):
        return
    uses = _uses(snapshot, weak | {entry for _, _, entry, _ in noted})
    for source, key, entry, notes in noted:
        if entry in uses:
            label = f"{type(entry).__name__.lower()} {key}"
            yield from (finding(note, source, label, entry.name) for note in notes)
    candidates: dict[tuple[type, str], set[str]] = {}
    for party in parties:
        if not party.weak:
            candidates.setdefault((type(party), name_key(party.name)), set()).add(party.id)
    for party in sorted(weak & uses.keys(), key=lambda party: (party.name, type(party).__name__)):
        first, count = uses[party]
        ids = sorted(candidates.get((type(party), name_key(party.name)), set()) - {party.id})
        reason = (
            f'"{party.name}" has no id, so the link from {counted(count, "event")} is weak. '
            + (
                f"Candidates with this name: {', '.join(ids)}."
                if ids
                else "No candidate has this name."
            )
        )
        yield finding(Note(causes.WEAK, reason), first.source, first.key, first.title)


def _uses(snapshot: Snapshot, wanted: set[Entry]) -> dict[Entry, tuple[Event, int]]:
    """The first event that names each entry, and how many do."""
    uses: dict[Entry, tuple[Event, int]] = {}
    for source in snapshot.sources:
        for event in snapshot.outlines(source):
            seats = [organiser.place for organiser in event.organisers]
            named = (event.place, event.meeting_point, *event.organisers, *event.people, *seats)
            for entry in wanted.intersection(named):
                first, count = uses.get(entry, (event, 0))
                uses[entry] = first, count + 1
    return uses
