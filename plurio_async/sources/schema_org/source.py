"""The settings of a web page or a file with schema.org events."""

from pathlib import Path
from typing import Self
from urllib.parse import urljoin

from ...errors import require
from ...model import Kind
from ...pipes.rules import Dialect
from ...support.settings import Text
from ..contract import Context, FileSource, Mapped, Reader
from ..samples import Origin, Probing, Table
from .columns import COLUMNS, TRANSLATED


class SchemaOrgSource(FileSource, kw_only=True, frozen=True):
    follow: Text | None = None

    dialect = Dialect(end_may_close_a_series=False)
    usual_name = "website"
    locating_keys = "`path` and `follow`"

    def reader(self, context: Context) -> Reader:
        from .reader import SchemaOrgReader

        return SchemaOrgReader(self, self.prefix(), context)

    def mapped(self, kind: Kind, configured: Mapped) -> Mapped:
        return {name: [column] for name, column in COLUMNS.items()}

    def in_any_language(self, kind: Kind) -> Mapped:
        return {name: [column] for name, column in TRANSLATED.items()}

    def prefix(self) -> str:
        """`follow` as a whole address. Empty if it is not set, or is none."""
        from .scope import page_address

        follow = self.follow or ""
        if follow.startswith("/") and (page := page_address(self.path)):
            follow = urljoin(page, follow)
        return page_address(follow)

    def checked(self, key: str, folder: Path) -> Self:
        require(not self.events.fields, f"{key}.events.fields", "schema.org needs no mapping.")
        require(len(self.sections()) == 1, key, "places and people come with the events.")
        require(
            not self.follow or self.prefix(),
            f"{key}.follow",
            'expected the start of an address, such as "https://example.org/'
            'events/". If `path` is a URL, "/events/" will do.',
        )
        return self

    @classmethod
    def at(cls, address: Origin, guess: bool) -> Self | None:
        is_named = address.ending in ("html", "htm", "jsonld") or address.media_type == "text/html"
        fits = is_named if guess else address.root == "html" or address.is_json_ld
        return cls(path=address.location) if fits and address.location else None

    async def probe(self, probing: Probing) -> list[Table]:
        from .probe import probe

        return [await probe(self, probing)]
