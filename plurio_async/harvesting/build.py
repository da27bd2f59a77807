"""From packed rows to what the store keeps. This is pure work, which workers may do."""

from array import array
from collections.abc import Mapping, Sequence
from datetime import date
from functools import cached_property

from msgspec import Struct, field

from ..errors import describe
from ..model import Entry, Kind, Note, Occurrence, Party, Reason, Record, causes, wall_seconds
from ..model.values import LARGEST_RECORD, as_text, printable
from ..pipes.corrections.applying import Correction, Corrections, corrected, digest_of
from ..pipes.corrections.cells import fields_changed
from ..pipes.draft import Draft
from ..pipes.entries import Found, no_entry, read_entry
from ..pipes.keys import NO_KEY, event_key
from ..pipes.mentions import Mention, Mentions, encode_mention
from ..pipes.own import Pipe
from ..pipes.pipeline import Pipeline
from ..pipes.repeated import events_in, merged
from ..pipes.rules import Rules
from ..pipes.text import line
from ..store.versions import (
    LookedUp,
    Version,
    content_of,
    encode,
    encode_event,
    encode_notes,
)
from ..support.jobs import Job
from ..support.packing import digest, pack, unpack

NOT_KEPT = pack(())
"""Stands in the store for rows that are too large."""


class Rows(Struct, array_like=True, gc=False):
    """One row, or all the rows that have one key."""

    packed: bytes
    digest: int | None
    """Of them, of the rules and of the code."""


class EventBatch(Struct):
    rows: list[Rows]
    mentions: Mentions


class BuildEvents(Job[EventBatch, list[Version]], frozen=True):
    rules: Rules
    today: date
    own_pipes: Sequence[Pipe] = ()
    passwords: Sequence[str] = ()
    corrections: Corrections = field(default_factory=Corrections)

    takes = EventBatch
    gives = list[Version]

    @property
    def portable(self) -> bool:
        """Users' pipes stay in this process, where their state and their side effects belong."""
        return not self.own_pipes

    @cached_property
    def _pipeline(self) -> Pipeline:
        spots = (one.spot for one in self.corrections.of_kind("events"))
        fields = {name for spot in spots for name in fields_changed(spot)}
        return Pipeline(self.rules, self.today, self.own_pipes, self.passwords, fields)

    def _start(
        self, key: str, records: list[Record], mentions: Mentions
    ) -> tuple[Draft, list[Note]]:
        """With the notes on correcting and merging the records."""
        notes: list[Note] = []
        around = self.corrections.around(key)
        if own := [one for one in around if one.key == key]:
            records, notes = corrected(records, own, self.rules)
        record, on_merging = merged(records) if records[1:] else (records[0], [])
        draft = self._pipeline.start(key, record, records, mentions)
        if around:
            draft.reading.mentioned.append(digest_of(around))
        return draft, notes + on_merging

    def __call__(self, batch: EventBatch, /) -> list[Version]:
        to_record = self.rules.maps["events"].record
        versions = []
        for rows in batch.rows:
            records = list(map(to_record, unpack(rows.packed)))
            if len(records) == 1:
                versions.append(self._of_one(records[0], rows, batch.mentions))
            else:
                versions += self._of_several(records, rows, batch.mentions)
        return versions

    def _of_one(self, record: Record, rows: Rows, mentions: Mentions) -> Version:
        draft, notes = self._start(event_key(record, self.rules), [record], mentions)
        if len(rows.packed) > LARGEST_RECORD:
            draft.event.title = line(as_text(record["title"])[:200], "title", [])
            draft.leave_out(_too_large(rows.packed))
            return self._version(draft, Rows(NOT_KEPT, rows.digest))
        self._pipeline.run(draft)
        return self._version(draft, rows, notes)

    def _of_several(self, records: list[Record], rows: Rows, mentions: Mentions) -> list[Version]:
        """They may be the dates of one event, or different events."""
        key = event_key(records[0], self.rules)
        events = dict(events_in(key, records, self.rules))
        versions = []
        for own_key, dated in events.items():
            draft, notes = self._start(own_key, dated, mentions)
            if len(events) > 1:
                notes.append(Reason.SHARED_ID(count=len(events), key=key, own_key=own_key))
            self._pipeline.run(draft)
            own_rows = Rows(pack([one.row for one in dated]), rows.digest)
            versions.append(self._version(draft, own_rows, notes))
        # They have one digest, so they are reused together or not at all.
        reusable = all(version.digest is not None for version in versions)
        day = next((version.day for version in versions if version.day), None)
        for version in versions:
            version.digest = rows.digest if reusable else None
            version.day = day
        return versions

    def _version(self, draft: Draft, rows: Rows, earlier: Sequence[Note] = ()) -> Version:
        event, reading = draft.event, draft.reading
        if event.key.startswith(NO_KEY) and draft.state != "omitted":
            draft.leave_out(Reason.NO_ID())
        notes = list(earlier)
        if reading.notes:
            notes += (note.in_row(draft.record.row_number) for note in dict.fromkeys(reading.notes))
        starts = ends = None
        timed = False
        if schedule := event.dates:
            starts = wall_seconds(schedule[0].first, schedule[0].start)
            ends = max(map(Occurrence.over, schedule))
            timed = any(one.timed for one in schedule)
        in_charge = draft.linked_event().responsible() if notes else ""
        links = encode(draft.links).decode()
        data = encode_event(event)
        return Version(
            source=event.source,
            key=event.key,
            digest=None if draft.crashed else rows.digest,
            mentioned=array("q", reading.mentioned).tobytes(),
            day=self.today.toordinal() if reading.depends_on_today else None,
            content=content_of(data, links, draft.state),
            state=draft.state,
            public_id=event.id,
            title=event.title,
            called_off=int(draft.called_off or event.cancelled),
            timed=int(timed),
            placed=2
            if draft.links.place or event.online
            else 1
            if draft.links.meeting_point
            else 0,
            starts=starts,
            ends=ends,
            sure=int(not notes or causes.DATES_LEFT_OUT.isdisjoint(note.cause for note in notes)),
            links=links,
            notes=encode_notes(notes),
            in_charge=in_charge,
            raw=rows.packed,
            data=data,
        )


def build_entries(
    kind: Kind,
    rows: dict[str, Rows],
    mentions: Mentions,
    rules: Rules,
    corrections: Mapping[str, Sequence[Correction]],
) -> list[LookedUp]:
    """`rows` has those of each key, and `corrections` those of each that has any."""
    return [
        _entry(kind, key, own, mentions, rules, corrections.get(key, ()))
        for key, own in rows.items()
    ]


def _entry(
    kind: Kind,
    key: str,
    rows: Rows,
    mentions: Mentions,
    rules: Rules,
    corrections: Sequence[Correction],
) -> LookedUp:
    if len(rows.packed) > LARGEST_RECORD:
        found = no_entry(kind, key, _too_large(rows.packed))
        return _looked_up(key, Rows(NOT_KEPT, rows.digest), found)
    try:
        found = read_entry(kind, key, unpack(rows.packed), mentions, rules, corrections)
        return _looked_up(key, rows, found)
    except Exception as error:  # it costs that entry alone, and is tried again next time
        why = Reason.PIPE_CRASHED(pipe=read_entry.__name__, error=printable(describe(error)))
        return _looked_up(key, Rows(rows.packed, None), no_entry(kind, key, why))


def _looked_up(key: str, rows: Rows, found: Found) -> LookedUp:
    entry, notes = found.entry, tuple(found.notes_for_events)
    data = encode(entry)
    ref = digest(data) if entry else None
    mention = Mention(rows.digest or digest(encode(notes)), ref, data, notes, found.online)
    return LookedUp(
        key=key,
        digest=rows.digest,
        party=entry.id if isinstance(entry, Party) else None,
        weak=int(isinstance(entry, Party) and entry.weak),
        notes=encode_notes(found.own_notes),
        ref=ref,
        data=data if isinstance(entry, Entry) else None,
        mention=encode_mention(mention),
        raw=rows.packed,
    )


def _too_large(packed: bytes) -> Note:
    return Reason.RECORD_TOO_LARGE(size=len(packed), megabytes=LARGEST_RECORD >> 20)
