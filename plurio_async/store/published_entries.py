"""The published places, people and organisations."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from msgspec.structs import replace

from ..model import Entry, Kind, Note, Party, Place
from ..pipes.mentions import decode_entry
from ..pipes.place_aliases import replacements
from ..support.sqlite import Db, as_json, stream
from .lookups import LIVE
from .versions import decode_notes, encode, refs_in

_OURS = f"{LIVE} AND data NOT NULL AND +source IN (SELECT value FROM json_each(:sources))"


class NotedEntry(NamedTuple):
    source: str
    key: str
    ref: int
    entry: Entry
    notes: list[Note]


class Entries:
    """Those of the given sources. Mentions that share an id are one entity, in any order."""

    def __init__(self, db: Db, sources: Sequence[str], aliases: Mapping[str, str]) -> None:
        self._db, self._given = db, {"sources": as_json(sources)}
        self.unified = dict(self._unify())
        """By ref, as JSON: the entity that stands for each mention that shares its id."""
        sql = f"SELECT ref, data FROM lookups WHERE {_OURS}"
        self._data: dict[int, bytes] = dict(stream(db.execute(sql, self._given))) | self.unified
        places = self.of_kind("places").values() if aliases else ()
        self.aliased = replacements(aliases, (one for one in places if isinstance(one, Place)))
        """By id: the place that stands for each that has an alias."""

    def _unify(self) -> Iterator[tuple[int, bytes]]:
        rows = self._db.execute(
            f"""SELECT party, ref, data FROM lookups WHERE {_OURS} AND party IN (
                SELECT party FROM lookups WHERE party NOT NULL AND {_OURS}
                GROUP BY party HAVING min(ref) != max(ref)
            ) ORDER BY party, ref""",
            self._given,
        )
        for _, group in groupby(stream(rows), key=itemgetter(0)):
            mentions: dict[int, Party] = {ref: decode_entry(data) for _, ref, data in group}
            best = min(mentions.values(), key=_claim)
            for ref, mention in mentions.items():
                yield ref, encode(replace(best, weak=mention.weak))

    def linked_from(self, links: Sequence[str]) -> dict[int, bytes]:
        """By ref, as JSON: those that some events' links name."""
        return {ref: self._data[ref] for ref in refs_in(links)}

    def _where(self, condition: str) -> dict[int, Any]:
        rows = self._db.execute(
            f"SELECT ref FROM lookups WHERE {condition} AND {_OURS}", self._given
        )
        return {ref: decode_entry(self._data[ref]) for (ref,) in stream(rows)}

    def parties(self, weak: bool) -> dict[int, Party]:
        """By ref: the people and organisations that are known by name alone, or the others."""
        return self._where(f"party NOT NULL AND weak = {weak}")

    def of_kind(self, kind: Kind) -> dict[int, Entry]:
        return self._where(f"kind = '{kind}'")

    def noted(self) -> list[NotedEntry]:
        rows = self._db.execute(
            f"""SELECT source, key, ref, notes FROM lookups WHERE notes NOT NULL AND {_OURS}
            ORDER BY +source, kind, key""",
            self._given,
        )
        return [
            NotedEntry(source, key, ref, decode_entry(self._data[ref]), decode_notes(notes))
            for source, key, ref, notes in rows
        ]


def _claim(party: Party) -> tuple[object, ...]:
    """Lowest for the mention that should name an entity: its own, and the fullest."""
    return party.aliased, -len(party.name), party.name.islower(), party.name.isupper(), party.name
