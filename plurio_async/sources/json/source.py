"""JSON as a type of source: its settings and its probe."""

from pathlib import Path
from typing import Self

from msgspec import field

from ...errors import require
from ...model import Kind
from ...support.settings import Text, as_list
from ..contract import Context, Reader
from ..documents.reader import DocumentReader
from ..documents.settings import DocumentEvents, DocumentSource
from ..documents.syntax import Syntax
from ..fetching import UTF_8, check_encoding, suffix
from ..files import source_file
from ..samples import Origin, Probing, Table
from .documents import JsonSyntax
from .expressions import keys_of


class JsonEvents(DocumentEvents, kw_only=True, frozen=True):
    unnest: Text | list[Text] | None = None


class JsonSource(DocumentSource, kw_only=True, frozen=True):
    encoding: Text = UTF_8
    events: JsonEvents = field(default_factory=JsonEvents)

    def syntax(self, kind: Kind) -> Syntax:
        return JsonSyntax(self.encoding, as_list(self.events.unnest) if kind == "events" else ())

    def reader(self, context: Context) -> Reader:
        return DocumentReader(self, context)

    def checked(self, key: str, folder: Path) -> Self:
        check_encoding(key, self.encoding)
        for text in as_list(self.events.unnest):
            require(keys_of(text), f"{key}.events.unnest", "expected keys, such as show.dates.")
        return super().checked(key, folder)

    @classmethod
    def at(cls, address: Origin, guess: bool) -> Self | None:
        is_named = address.ending in ("json", "geojson", "jsonl", "ndjson")
        # JSON-LD is first offered to a type that needs no mapping for it.
        fits = (
            (is_named or address.is_json) if guess else address.is_json and not address.is_json_ld
        )
        if fits and address.location:
            return cls(path=address.location, encoding=address.encoding)
        return None

    async def probe(self, probing: Probing) -> list[Table]:
        from .probe import lists_in

        async with source_file(self.path, probing, self) as file:
            document = self.syntax("events").document
            opened = await probing.thread.run(document, file, suffix(self.path), False)
            return await probing.thread.run(lists_in, opened, self.path.is_url)
