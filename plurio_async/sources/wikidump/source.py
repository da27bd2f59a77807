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
from ..samples import SAMPLE, Origin, Probing, Table, sampled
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
        may_be_one = address.ending in ("gz", "bz2") or "<page>" in address.text
        if address.location and (may_be_one if guess else address.root == "mediawiki"):
            return cls(path=address.location)
        return None

    async def probe(self, probing: Probing) -> list[Table]:
        async with source_file(self.path, probing, self) as file:
            return await probing.thread.run(_templates, file, suffix(self.path))


def _templates(file: SourceFile, ending: str) -> list[Table]:
    from ..wikipages.facts import read_facts, template_key
    from .pages import Dump

    calls: dict[str, list[dict[str, list[str]]]] = {}
    spelled: dict[str, str] = {}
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
                calls.setdefault(key, []).append(arguments)
                spelled.setdefault(key, names[key])
    tables = []
    for key, own in calls.items():
        header = list(dict.fromkeys(name for arguments in own for name in arguments))
        rows = ([tuple(arguments.get(name, ())) for name in header] for arguments in own)
        tables.append(sampled(spelled[key], {"template": spelled[key]}, header, rows))
    return tables
