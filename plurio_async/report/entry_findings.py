"""Findings on places, people and organisations: once for each that an upcoming event names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from ..model import Entry, Organisation, Party, Reason, causes
from ..model.values import name_key
from ..outputs.contract import OutputSettings
from ..pipes.mentions import decode_entry
from ..store.published import Snapshot, Use
from .results import Finding, finding


@dataclass
class _Named:
    first: Use
    events: int = 0
    next_day: str | None = None


def entry_findings(snapshot: Snapshot, outputs: Sequence[OutputSettings]) -> Iterator[Finding]:
    noted = snapshot.entries.noted()
    weak = {
        ref: party
        for ref, party in snapshot.entries.parties(weak=True).items()
        if not any(output.identifies(party) for output in outputs)
    }
    if not (noted or weak):
        return
    named = _named(snapshot, {one.ref: one.entry for one in noted} | weak)
    for one in noted:
        if one.entry in named:
            label = f"{type(one.entry).__name__.lower()} {one.key}"
            day = named[one.entry].next_day
            for note in one.notes:
                if note.cause != causes.CORRECTED:
                    yield finding(note, one.source, label, one.entry.name, date=day)
    if in_use := [party for party in set(weak.values()) if party in named]:
        yield from _weak_links(snapshot, in_use, named)


def _weak_links(
    snapshot: Snapshot, weak: list[Party], named: dict[Entry, _Named]
) -> Iterator[Finding]:
    def kind_and_name(party: Party) -> tuple[str, str]:
        return type(party).__name__, name_key(party.name)

    namesakes: dict[tuple[str, str], set[str]] = {}
    for party in snapshot.entries.parties(weak=False).values():
        namesakes.setdefault(kind_and_name(party), set()).add(party.id)
    for party in sorted(weak, key=lambda party: (party.name, type(party).__name__)):
        ids = ", ".join(sorted(namesakes.get(kind_and_name(party), set()) - {party.id}))
        candidates = Reason.CANDIDATES(ids=ids) if ids else Reason.NO_CANDIDATE()
        note = Reason.WEAK_LINK(name=party.name, count=named[party].events, candidates=candidates)
        first = named[party].first
        yield finding(note, first.source, first.key, first.title, date=first.next_day)


def _named(snapshot: Snapshot, wanted: dict[int, Entry]) -> dict[Entry, _Named]:
    """Those of the wanted entries that upcoming events name, directly or as an organiser's seat."""
    entries = set(wanted.values())
    by_ref = {ref: {entry} for ref, entry in wanted.items()}
    for ref, data in snapshot.entries.unified.items():  # other mentions of the same entity
        if (entity := decode_entry(data)) in entries:
            by_ref[ref] = {entity}
    for ref, organisation in snapshot.entries.of_kind("organisations").items():
        if isinstance(organisation, Organisation) and organisation.place in entries:
            by_ref.setdefault(ref, set()).add(organisation.place)
    named: dict[Entry, _Named] = {}
    for _, group in groupby(snapshot.uses(by_ref), key=lambda use: (use.source, use.key)):
        uses = list(group)
        for entry in {entry for use in uses for entry in by_ref[use.ref]}:
            own = named.setdefault(entry, _Named(uses[0]))
            own.events += 1
            own.next_day = min(filter(None, (own.next_day, uses[0].next_day)), default=None)
    return named
