"""XML as a type of source: its settings and its probe."""

from pathlib import Path
from typing import Self

from ...errors import require
from ...model import Kind
from ..contract import Context, Reader
from ..documents.reader import DocumentReader
from ..documents.settings import DocumentSource
from ..documents.syntax import Syntax
from ..files import source_file
from ..samples import Origin, Probing, Table
from .documents import XmlFile, XmlSyntax


class XmlSource(DocumentSource, kw_only=True, frozen=True):
    def syntax(self, kind: Kind) -> Syntax:
        return XmlSyntax()

    def reader(self, context: Context) -> Reader:
        return DocumentReader(self, context)

    def checked(self, key: str, folder: Path) -> Self:
        for kind in self.sections():
            require(self.records_of(kind), f"{key}.{kind}.records", "this key is required.")
        return super().checked(key, folder)

    @classmethod
    def at(cls, address: Origin, guess: bool) -> Self | None:
        is_named = address.ending in ("xml", "rss", "atom")
        fits = is_named if guess else address.root not in ("", "html", "mediawiki")
        if fits and address.location:
            return cls(path=address.location)
        return None

    async def probe(self, probing: Probing) -> list[Table]:
        from .probe import lists_in

        async with source_file(self.path, probing, self) as file:
            document = await probing.thread.run(XmlFile, file)
            return await probing.thread.run(lists_in, document, self.path.is_url)
