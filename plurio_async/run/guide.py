"""What one source's events refer to: each entry is fetched and built once in a run."""

from collections.abc import Hashable, Sequence
from functools import partial
from itertools import chain
from typing import Any

from .. import causes
from ..config.fields import FLAT_PLACE, REFERENCES, EntryFields
from ..errors import Unreadable, describe
from ..model import Entry, Kind, Note
from ..pipes.contacts import read_url
from ..pipes.guide import build_party, build_place
from ..pipes.identity import resolve_aliases
from ..pipes.rules import Rules
from ..pipes.text import one
from ..sources.base import Reader
from ..sources.lookups import Lookup
from ..store.packing import GuideRow, PackedMentions, digest, encode, pack_raw
from ..threads import Threads
from ..values import LARGEST_RECORD, Row, Value, as_text, filled, key_of, quote, split

NOTHING = PackedMentions()
_NOUNS = {"places": "place", "people": "person", "organisations": "organisation"}


class Guide:
    def __init__(self, rules: Rules, reader: Reader, threads: Threads) -> None:
        self._rules, self._reader, self._threads = rules, reader, threads
        kinds: tuple[Kind, ...] = ("organisations", "people", "places", "pictures")
        self._lookups = {
            kind: Lookup[Any, PackedMentions](partial(self._load, kind)) for kind in kinds
        }
        self._by_value: dict[str, dict[Value, PackedMentions]] = {field: {} for field in REFERENCES}
        self._aliases = {
            kind: resolve_aliases(kind, getattr(rules.aliases, kind)) for kind in kinds[:2]
        }
        self.rows: list[GuideRow] = []

    async def aclose(self) -> None:
        for lookup in self._lookups.values():
            await lookup.aclose()

    async def mentions(self, field: str, values: list[Value]) -> list[PackedMentions]:
        """What each value of a referring field stands for."""
        if len(self._by_value[field]) > 10_000 + len(self.rows):
            self._by_value[field] = {}  # combinations of entries can be as many as events
        known = self._by_value[field]
        if new := set(values).difference(known):
            keys = {value: self._keys(field, value) for value in new}
            found = await self._lookups[REFERENCES[field]].get(
                chain.from_iterable(own for own, _ in keys.values())
            )
            for value, (own, notes) in keys.items():
                known[value] = _combined([found[key] for key in own], notes)
        return list(map(known.__getitem__, values))

    def _keys(self, field: str, value: Value) -> tuple[Sequence[Hashable], list[Note]]:
        notes: list[Note] = []
        if REFERENCES[field] != "places":
            separator = self._rules.settings.events.separator
            return [key_of(part) for part in split(value, separator)], notes
        if "places" in self._rules.layouts:
            key = key_of(one(value, field.replace("_", " "), notes))
            return [key] if key else [], notes
        return [value] if filled(value) else [], notes  # the name and address themselves

    async def _load(self, kind: Kind, keys: Sequence[Any]) -> dict[Any, PackedMentions]:
        layout = self._rules.layouts.get(kind)
        rows = await self._reader.look_up(kind, keys) if layout or kind == "pictures" else {}
        fields: dict[Any, EntryFields] = {}
        places = pictures = dict[Any, PackedMentions]()
        if layout:
            unique = {key: own[0] for key, own in rows.items() if own and len(set(own)) == 1}
            entries = await self._threads.run(list, layout.entries(list(unique.values())))
            fields = dict(zip(unique, entries, strict=True))
            if "pictures" in layout.getters:
                found = await self.mentions("pictures", [entry.pictures for entry in entries])
                pictures = dict(zip(unique, found, strict=True))
            if "place" in layout.getters:
                flat = "places" not in self._rules.layouts
                found = await self.mentions(
                    "place", [(e.place,) if flat else e.place for e in entries]
                )
                places = dict(zip(unique, found, strict=True))

        def build() -> dict[Any, PackedMentions]:
            return {
                key: self._build(
                    kind,
                    key,
                    rows.get(key, []),
                    fields.get(key),
                    places.get(key, NOTHING),
                    pictures.get(key, NOTHING),
                )
                for key in keys
            }

        return await self._threads.run(build)

    def _build(
        self,
        kind: Kind,
        key: Any,
        rows: list[Row],
        fields: EntryFields | None,
        place: PackedMentions,
        pictures: PackedMentions,
    ) -> PackedMentions:
        """Notes on an entry's own row are kept with it. Others go to each event that names it."""
        raw = pack_raw(rows)
        own: list[Note] = [*place.notes, *pictures.notes]
        for_events: list[Note] = []
        notes = own if fields else for_events
        try:
            if len(raw) > LARGEST_RECORD:
                raw = pack_raw(())
                raise Unreadable(f"its row is larger than {LARGEST_RECORD >> 20} MB")
            if fields and fields._problem:
                raise Unreadable(
                    f"{as_text(fields._origin)}: {as_text(fields._problem)}".strip(": ")
                )
            if kind == "pictures":
                entry: Any = _picture(key, rows, notes)
            else:
                entry = self._entry(
                    kind, fields or self._by_name(kind, key, rows, notes), place, pictures, notes
                )
                if entry is None and fields:
                    raise Unreadable("it has no name")
        except Exception as error:  # a bad row costs that entry alone
            why = str(error) if isinstance(error, Unreadable) else describe(error)
            reason = (
                f"The {_NOUNS.get(kind, 'picture')} {quote(key)} is left out: {why.rstrip('.')}."
            )
            entry, for_events = None, [Note(causes.UNKNOWN_ENTRY, reason)]
        data = encode(entry)
        ref = digest(data)
        stored_key = key if isinstance(key, str) else pack_raw(key).hex()
        if isinstance(entry, Entry):
            self.rows.append(
                GuideRow(kind, stored_key, raw, ref, data, encode(own) if own else None)
            )
        else:
            self.rows.append(GuideRow(kind, stored_key, raw, ref, None, None))
        fingerprint = digest(encode(for_events), ref) if for_events else ref
        if not entry:
            return PackedMentions(fingerprint, notes=tuple(for_events))
        return PackedMentions(fingerprint, (ref,), (data,), tuple(for_events))

    def _by_name(self, kind: Kind, key: Any, rows: list[Row], notes: list[Note]) -> EntryFields:
        """Without a row, the value is a name, unless it is only a key into a table."""
        layout = self._rules.layouts.get(kind)
        if isinstance(key, tuple):
            return EntryFields(**dict(zip(FLAT_PLACE, key, strict=False)))
        if rows:
            raise Unreadable("several different rows have that key")
        if layout and not self._rules.settings.is_wiki:
            if "id" in layout.getters:
                raise Unreadable(f"the {kind} have no such id")
            reason = f"The {kind} have no row for {quote(key)}, so only the name is known."
            notes.append(Note(causes.UNKNOWN_ENTRY, reason))
        return EntryFields(name=key)

    def _entry(
        self,
        kind: Kind,
        fields: EntryFields,
        place: PackedMentions,
        pictures: PackedMentions,
        notes: list[Note],
    ) -> Entry | None:
        if kind == "places":
            return build_place(fields, pictures.entries(), self._rules, notes)
        seat = place.entries()[0] if place.refs else None
        return build_party(
            kind, fields, seat, pictures.entries(), self._aliases[kind], self._rules, notes
        )


def _picture(name: str, rows: list[Row], notes: list[Note]) -> str | None:
    url, problem = rows[0]
    try:
        if problem:
            raise Unreadable(problem)
        return read_url(as_text(url))
    except Unreadable as error:
        notes.append(Note(causes.NO_PICTURE, f"The picture {quote(name)} {error}."))
        return None


def _combined(found: list[PackedMentions], notes: list[Note]) -> PackedMentions:
    if len(found) < 2 and not notes:
        return found[0] if found else NOTHING
    data = {ref: one.data[0] for one in found for ref in one.refs}
    notes += (note for one in found for note in one.notes)
    fingerprint = digest(encode(([one.fingerprint for one in found], notes)))
    return PackedMentions(fingerprint, tuple(data), tuple(data.values()), tuple(notes))
