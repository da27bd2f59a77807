"""A dump as a type of source: the checks of its settings, its reader and its probe."""

import re
from collections import Counter
from pathlib import Path
from typing import Self

from ...errors import require
from ...model import Kind
from ...pipes.rules import Dialect
from ..contract import Context, Mapped, Reader
from ..fetching import suffix
from ..files import SourceFile, source_file
from ..samples import SAMPLE, Origin, Probing, Table
from ..wikipages.columns import with_page_columns
from .settings import DumpSettings


class DumpSource(DumpSettings, kw_only=True, frozen=True):
    dialect = Dialect(has_pages=True, names_languages=True, rows_are_whole=True)
    usual_name = "wiki"

    def reader(self, context: Context) -> Reader:
        from .reader import DumpReader

        return DumpReader(self, context)

    def mapped(self, kind: Kind, configured: Mapped) -> Mapped:
        return with_page_columns(kind, configured)

    def checked(self, key: str, folder: Path) -> Self:
        events = self.events
        require(events.category or events.template, f"{key}.events", "set category or template.")
        return self

    @classmethod
    def at(cls, address: Origin, guess: bool) -> Self | None:
        if address.location and address.ending in ("xml", "gz", "bz2"):
            return cls(path=address.location)
        return None

    async def probe(self, probing: Probing) -> list[Table]:
        async with source_file(self.path, probing, self) as file:
            return await probing.thread.run(_templates, file, suffix(self.path))


def _templates(file: SourceFile, ending: str) -> list[Table]:
    from ..wikipages.facts import read_facts, template_key
    from .pages import Dump

    tables: dict[str, Table] = {}
    uses: Counter[str] = Counter()
    dump = Dump(file, ending)
    for page in dump.pages():
        if page.namespace or page.too_large:
            continue
        called = re.findall(r"\{\{\s*(\w[\w ]{0,60})\s*\|", page.text)
        names = {template_key(name, dump.site): name.strip() for name in called}
        uses.update(names.keys())
        if wanted := frozenset(key for key in names if uses[key] <= SAMPLE // 4):
            for key, arguments in read_facts(page.text, wanted, dump.site).get("templates", ()):
                table = tables.setdefault(key, Table(names[key], {"template": names[key]}, {}))
                for name, values in arguments.items():
                    table.columns.setdefault(name, []).extend(filter(None, values))
    return list(tables.values())
