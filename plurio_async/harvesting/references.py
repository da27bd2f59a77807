"""What one source's rows refer to. Each entry is fetched once in a run, and built if it changed."""

from collections.abc import Sequence
from functools import partial
from itertools import product, repeat
from types import NoneType
from typing import get_args

from ..model import Kind, Record
from ..model.values import Row
from ..pipes.corrections.applying import Correction, corrected, digest_of
from ..pipes.corrections.cells import fields_changed
from ..pipes.corrections.names import entry_names, given_record
from ..pipes.fields import FIELDS, REFERENCES, Field
from ..pipes.keys import event_key
from ..pipes.mentions import Mention, Mentions, decode_mention, keys_in
from ..pipes.rules import Rules
from ..sources.contract import Reader
from ..store import lookups
from ..support.packing import digest, pack_each
from .build import Rows, build_entries
from .lookup import Lookup
from .workbench import Workbench


class References:
    def __init__(self, bench: Workbench, reader: Reader) -> None:
        self._bench, self._reader = bench, reader
        self.lookups: dict[Kind, Lookup[Mention]] = {
            kind: Lookup(partial(self._load, kind)) for kind in get_args(Kind) if kind != "events"
        }
        spots = (one.spot for one in bench.corrections.of_kind("events"))
        changed = {name for spot in spots for name in fields_changed(spot)}
        self._corrections_refer = not changed.isdisjoint(REFERENCES)

    async def aclose(self) -> None:
        for lookup in self.lookups.values():
            await lookup.aclose()

    async def mentions_in(self, kind: Kind, rows: Sequence[Row]) -> Mentions:
        """What these rows of that kind refer to."""
        mentions: Mentions = {}
        for field in self._referring_fields(kind):
            assert field.refers_to
            keys = self._keys(field, kind, rows)
            found = await self.lookups[field.refers_to].get(keys)
            mentions.setdefault(field.refers_to, {}).update(found)
        if kind == "events" and self._corrections_refer:
            named = await self._reader.context.thread.run(self._named_by_corrections, rows)
            await self._add(mentions, named)
        return mentions

    def _named_by_corrections(self, rows: Sequence[Row]) -> list[tuple[Kind, str]]:
        rules, corrections = self._bench.rules, self._bench.corrections
        named = []
        for record in map(rules.maps["events"].record, rows):
            around = corrections.around(event_key(record, rules))
            for key in {one.key for one in around}:
                own = [one for one in around if one.key == key]
                named += _named_in(corrected([record], own, rules)[0][0], "events", rules)
        return named

    async def _add(self, mentions: Mentions, named: Sequence[tuple[Kind, str]]) -> None:
        for kind in {kind for kind, _ in named}:
            found = await self.lookups[kind].get([key for own, key in named if own == kind])
            mentions.setdefault(kind, {}).update(found)

    async def outdated(self, digests: set[int]) -> set[int]:
        """Those of some earlier run's lookups that give something else now."""
        bench = self._bench
        outdated = set(digests)
        keys = await bench.store.run(lookups.keys_of, bench.rules.source, digests)
        for kind, own in keys.items():
            found = await self.lookups[kind].get(own)
            outdated.difference_update(mention.digest for mention in found.values())
        return outdated

    def _referring_fields(self, kind: Kind) -> list[Field]:
        mapped = self._bench.rules.maps[kind].getters
        return [
            field for field in FIELDS[kind].values() if field.refers_to and field.name in mapped
        ]

    def _keys(self, field: Field, kind: Kind, rows: Sequence[Row]) -> list[str]:
        rules = self._bench.rules
        values = list(map(rules.maps[kind].getters[field.name], rows))
        # Other values may be equal and still differ as keys, as 1.0 and True do.
        if set(map(type, values)) <= {int, str, bytes, NoneType}:
            values = list(set(values))
        return [key for value in values for key in keys_in(field, value, kind, rules).keys]

    async def _load(self, kind: Kind, keys: Sequence[str]) -> dict[str, Mention]:
        bench, source = self._bench, self._bench.rules.source
        has_table = kind in bench.rules.maps
        rows = await self._reader.look_up(kind, keys) if has_table or kind == "pictures" else {}
        packed = dict(zip(keys, pack_each(rows.get(key, ()) for key in keys), strict=True))
        mentions: Mentions = {}
        inputs: dict[str, list[object]] = {key: [kind, key, packed[key]] for key in keys}
        # An entry may name others, such as its seat or its pictures. They go into its digest too.
        if has_table and (fields := self._referring_fields(kind)):
            unique = {key: own[:1] for key, own in rows.items() if len(set(own)) == 1}
            mentions = await self.mentions_in(kind, [own[0] for own in unique.values()])
            for (key, own), field in product(unique.items(), fields):
                assert field.refers_to
                named = mentions[field.refers_to]
                inputs[key] += (named[other].digest for other in self._keys(field, kind, own))
        corrections = self._corrections_of(kind, keys, rows)
        for key, listed in corrections.items():
            given = given_record(kind, key, rows.get(key, ()), bench.rules)
            others = _named_in(corrected([given], listed, bench.rules)[0][0], kind, bench.rules)
            await self._add(mentions, others)
            inputs[key] += (
                digest_of(listed),
                *(mentions[own][other].digest for own, other in others),
            )
        hashed = map(digest, pack_each(inputs.values()), repeat(bench.fingerprint))
        digests = dict(zip(keys, hashed, strict=True))
        found = await bench.store.run(lookups.reuse, source, kind, digests)
        if changed := {key: Rows(packed[key], digests[key]) for key in keys if key not in found}:
            # Not in a worker, where it would wait behind the events that are waiting for it.
            thread = self._reader.context.thread
            built = await thread.run(
                build_entries, kind, changed, mentions, bench.rules, corrections
            )
            await bench.store.run(lookups.save, source, kind, built)
            found |= {one.key: decode_mention(one.mention) for one in built}
        return found

    def _corrections_of(
        self, kind: Kind, keys: Sequence[str], rows: dict[str, list[Row]]
    ) -> dict[str, list[Correction]]:
        rules, corrections = self._bench.rules, self._bench.corrections
        if not any(corrections.of_kind(kind)):
            return {}
        names = {key: entry_names(kind, key, rows.get(key, ()), rules) for key in keys}
        return {key: own for key in keys if (own := corrections.of_entry(kind, names[key]))}


def _named_in(record: Record, kind: Kind, rules: Rules) -> list[tuple[Kind, str]]:
    """The kind and the key of each entry that it refers to."""
    return [
        (field.refers_to, key)
        for field in FIELDS[kind].values()
        if field.refers_to and record[field.name] is not None
        for key in keys_in(field, record[field.name], kind, rules).keys
    ]
