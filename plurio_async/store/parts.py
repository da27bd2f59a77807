"""One output's parts: which are still good, which are missing, and reading them in order."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

import msgspec
from msgspec.structs import astuple

from ..model import DAY, Note, wall_seconds
from ..support.sqlite import Db, as_json, insert, scalar, stream
from .db import UPCOMING, on_the_wall, transaction
from .published import NEXT_DAY, Snapshot
from .rendered import Piece, Rendered, StoredPart
from .versions import StoredEvents, decode_notes


class NotedPart(NamedTuple):
    source: str
    key: str
    title: str
    in_charge: str
    omitted: bool
    next_day: str | None
    notes: list[Note]


_AMENDMENT = "(SELECT digest FROM amended a WHERE (a.source, a.key) = (r.source, r.key))"
_STILL_GOOD = """p.recipe = :recipe AND p.change = r.change
    AND p.clock IS iif(r.starts < :tomorrow, :clock, NULL)"""


class Recipe(NamedTuple):
    """All that goes into an output's parts, apart from the events."""

    digest: int
    reads_the_clock: bool


class Parts:
    def __init__(
        self, snapshot: Snapshot, output: str, sources: Sequence[str], recipe: Recipe, now: datetime
    ) -> None:
        self.db, self.output, self.sources = snapshot.db, output, sources
        self.snapshot, self._recipe = snapshot, recipe.digest
        self._given = {
            "output": output,
            "sources": as_json(sources),
            "recipe": recipe.digest,
            "now": on_the_wall(now),
            "clock": on_the_wall(now) if recipe.reads_the_clock else None,
            "tomorrow": wall_seconds(now.date() + DAY),
        }

    def drop_stale(self, amended: Iterable[tuple[str, str, int]]) -> None:
        """`amended` has the source, the key and the digest of each amendment."""
        db = self.db
        db.execute("""CREATE TEMP TABLE IF NOT EXISTS amended
            (source TEXT, key TEXT, digest INTEGER, UNIQUE (source, key))""")
        with transaction(db):
            db.execute("DELETE FROM amended")
            insert(db, "INSERT INTO amended", amended)
            amendment = _AMENDMENT if scalar(db, "SELECT 1 FROM amended") else "NULL"
            db.execute(
                f"""DELETE FROM parts AS p WHERE output = :output AND NOT (
                    source IN (SELECT value FROM json_each(:sources)) AND EXISTS (
                        SELECT 1 FROM records r WHERE r.source = p.source AND r.key = p.key
                        AND p.amendment IS {amendment} AND {_STILL_GOOD} AND {UPCOMING}))""",
                self._given,
            )
            db.execute(
                "DELETE FROM pieces WHERE output = :output AND recipe != :recipe", self._given
            )

    def missing(self, source: str) -> Iterator[StoredEvents]:
        """Batches of the events that have no part. No statement stays open between two."""
        condition = f"""{UPCOMING} AND NOT EXISTS (
            SELECT 1 FROM parts p WHERE (p.output, p.source, p.key) = (:output, r.source, r.key))"""
        return self.snapshot.batches(source, condition, self._given)

    def stored_pieces(self) -> set[int]:
        sql = "SELECT json_group_array(ref) FROM pieces WHERE output = ?"
        return msgspec.json.decode(scalar(self.db, sql, (self.output,)), type=set[int])

    def save(self, source: str, rendered: Rendered, run: int) -> None:
        parts = ((self.output, source, self._recipe, run, *astuple(p)) for p in rendered.parts)
        pieces = (
            (self.output, ref, self._recipe, *astuple(piece))
            for ref, piece in rendered.pieces.items()
        )
        columns = ", ".join(("output", "source", "recipe", "run", *StoredPart.__struct_fields__))
        with transaction(self.db):
            insert(self.db, f"INSERT OR FAIL INTO parts ({columns})", parts)
            insert(
                self.db,
                "INSERT OR IGNORE INTO pieces (output, ref, recipe, section, id, body)",
                pieces,
            )

    def count(self) -> int:
        """Of the events that the output shows."""
        sql = """SELECT (SELECT count(*) FROM parts WHERE output = :output) - count(*)
            FROM parts INDEXED BY noted_parts
            WHERE output = :output AND notes NOT NULL AND content IS NULL"""
        return int(scalar(self.db, sql, self._given))

    def noted(self) -> Iterator[NotedPart]:
        for source in self.sources:
            cursor = self.db.execute(
                f"""SELECT p.source, p.key, v.title, p.in_charge, p.content IS NULL,
                    {NEXT_DAY}, p.notes
                FROM parts p INDEXED BY noted_parts
                CROSS JOIN records r USING (source, key) CROSS JOIN versions v ON v.id = r.version
                WHERE output = :output AND p.source = :source AND p.notes NOT NULL
                ORDER BY p.key""",
                self._given | {"source": source},
            )
            for *facts, notes in stream(cursor):
                yield NotedPart._make([*facts, decode_notes(notes)])

    def _column(self, name: str) -> Iterator[bytes]:
        """Of each part that has a value, in the order of the sources and then of the keys."""
        for source in self.sources:
            sql = f"SELECT {name} FROM parts WHERE output = ? AND source = ? ORDER BY key"
            rows = stream(self.db.execute(sql, (self.output, source)))
            yield from filter(None, map(itemgetter(0), rows))

    def bodies(self) -> Iterator[bytes]:
        return self._column("body")

    def pieces(self) -> list[tuple[Piece, int]]:
        """With the number of parts that need each, in the order in which they are first needed.

        Those that none needs any more are dropped.
        """
        uses: Counter[int] = Counter()
        needed = self._column("pieces")
        while refs := b"".join(islice(needed, 10_000)):
            uses.update(array("q", refs))
        sql = "SELECT ref, section, id, body FROM pieces WHERE output = ?"
        stored = {ref: Piece(*rest) for ref, *rest in self.db.execute(sql, (self.output,))}
        self.db.execute(
            "DELETE FROM pieces WHERE output = ? AND ref IN (SELECT value FROM json_each(?))",
            (self.output, as_json(list(stored.keys() - uses.keys()))),
        )
        return [(stored[ref], count) for ref, count in uses.items()]


def drop(db: Db, output: str) -> None:
    with transaction(db):
        for table in ("parts", "pieces"):
            db.execute(f"DELETE FROM {table} WHERE output = ?", (output,))


def drop_all_but(db: Db, outputs: Sequence[str]) -> None:
    """The parts of outputs that are no longer wanted."""
    for table in ("parts", "pieces"):
        name = ""
        while name := scalar(db, f"SELECT min(output) FROM {table} WHERE output > ?", (name,)):
            if name not in outputs:
                drop(db, name)
