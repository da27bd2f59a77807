"""From rows to versions for the store. It is pure, so a second process can do the same."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import repeat

from .. import causes
from ..config.fields import EventFields
from ..model import Event, Note
from ..pipes.events import Draft, Mentions, normalise, omit
from ..pipes.keys import NO_KEY
from ..pipes.rules import Rules
from ..pipes.text import line
from ..store.packing import PackedMentions, Version, pack, pack_raw, unpack_row
from ..threads import checkpoint
from ..values import LARGEST_RECORD, as_text

Merged = tuple[list[EventFields], EventFields, list[Note]]
"""The rows of one event, the one row that stands for them, and the notes on that."""


class Normaliser:
    def __init__(self, rules: Rules) -> None:
        self._rules, self._zone = rules, str(rules.zone)
        # By fingerprint, so that each is sent to another process only once.
        self._packed = packed = dict[int, PackedMentions]()
        self._mentions = lru_cache(2**14)(lambda mark: _unpacked(packed[mark]))

    def __reduce__(self) -> tuple[object, ...]:
        return Normaliser, (self._rules,)

    def __call__(
        self,
        keys: Sequence[str],
        raws: Sequence[bytes],
        digests: Sequence[int],
        fingerprints: Sequence[Sequence[int]],
        new_mentions: Sequence[PackedMentions],
        merged: Sequence[Merged] | None = None,
    ) -> list[Version]:
        """`fingerprints` has a column for each referring field."""
        checkpoint()
        self._packed.update((new.fingerprint, new) for new in new_mentions)
        mentions = zip(*(map(self._mentions, column) for column in fingerprints), strict=True)
        if merged is None:
            rows = list(self._rules.layouts["events"].events(list(map(unpack_row, raws))))
            return list(
                map(self._version, keys, raws, digests, mentions, zip(rows), rows, repeat(()))
            )
        return list(map(self._version, keys, raws, digests, mentions, *zip(*merged, strict=True)))

    def _version(
        self,
        key: str,
        raw: bytes,
        made_of: int,
        mentions: tuple[Mentions, ...],
        rows: Sequence[EventFields],
        row: EventFields,
        notes: Sequence[Note],
    ) -> Version:
        if len(raw) > LARGEST_RECORD * len(rows):
            title = line(as_text(row.title)[:200], "title", [])
            draft = Draft(Event(self._rules.source, key, "", title), row, rows, mentions, [])
            reason = f"It has {len(raw):,} bytes; the limit is {LARGEST_RECORD >> 20} MB."
            omit(draft, causes.TOO_LARGE, reason)
            raw = pack_raw(())
        else:
            draft = normalise(key, rows, row, mentions, self._rules)
        if key[0] == "?" and key.startswith(NO_KEY) and draft.state != "omitted":
            omit(draft, causes.NO_ID, f"{as_text(row._origin) or 'The row'} has no id.")
        notes = [*notes, *draft.notes] if notes else draft.notes
        sure = not notes or all(note.cause not in causes.DATES_LEFT_OUT for note in notes)
        return pack(
            draft.event, draft.state, notes, sure, made_of, raw, self._links(draft), self._zone
        )

    def _links(self, draft: Draft) -> tuple[object, ...]:
        event, (place, meeting_point, organisers, people, _) = draft.event, draft.mentions
        if not self._rules.own_pipes:
            return (
                place.refs[0] if place.refs else None,
                meeting_point.refs[0] if meeting_point.refs else None,
                organisers.refs,
                people.refs,
                event.categories,
            )
        # A user's pipe may have put other entries in their stead.
        refs = {e: ref for m in draft.mentions for e, ref in zip(m.entries, m.refs, strict=True)}
        places = [refs.get(entry, entry) for entry in (event.place, event.meeting_point)]
        parties = ([refs.get(p, p) for p in group] for group in (event.organisers, event.people))
        return *places, *parties, event.categories


def _unpacked(packed: PackedMentions) -> Mentions:
    return Mentions(packed.entries(), packed.notes, packed.refs)
