"""The names in the configuration, held against the wiki's.

It takes a misspelt property or category for one that no page has, and heeds letter case.
"""

import re
from collections.abc import Collection, Sequence

from ...errors import SourceError
from ...model import Note, Reason
from ...pipes.fieldmap import column_key
from ..wikipages.site import CATEGORY, PROPERTY, WikiSite
from .api import Api, WikiError, for_each
from .ask import ask


class Properties:
    def __init__(self, api: Api, site: WikiSite, notes: list[Note]) -> None:
        self._api, self._site, self._notes = api, site, notes
        self.spelling: dict[str, str] = {}
        self.types: dict[str, str] = {}

    async def find(self, names: Sequence[str]) -> None:
        for name in names:
            if re.search(r"[.|=\[\]#]", name):
                raise SourceError(
                    f'"{name}" is no plain property. Map related pages in their own section.'
                )
        is_category = self._site.names_categories
        self.spelling = {name: "Category" if is_category(name) else name for name in names}
        await self._find_types()
        doubtful = [n for n in names if self.types.get(n) == "_wpg" and not is_category(n)]
        in_use = await for_each(self._in_use, doubtful)
        if unused := [name for name, used in zip(doubtful, in_use, strict=True) if not used]:
            await self._find_other_spellings(unused)

    async def _find_types(self) -> None:
        query, printouts = self._api.settings.events.query, list(self.spelling.values())
        types = (await ask(self._api, query, printouts, 1)).types
        self.types = dict(zip(self.spelling, types, strict=False))

    async def _find_other_spellings(self, unused: list[str]) -> None:
        declared = {column_key(name): name for name in await self._api.titles(PROPERTY)}
        for name in unused:
            guesses = [declared.get(column_key(name)), name.capitalize(), name.title()]
            for guess in dict.fromkeys(guess for guess in guesses if guess and guess != name):
                if await self._in_use(guess):
                    self.spelling[name] = guess
                    break
            else:
                self._note(Reason.UNUSED_PROPERTY(name=name))
        if any(self.spelling[name] != name for name in unused):
            await self._find_types()

    async def note_unused(self, filled: Collection[str]) -> None:
        """Those that are declared, and that no result had."""
        declared = (name for name, one in self.types.items() if one not in ("_wpg", "__sob"))
        names = sorted(name for name in declared if name not in filled)
        in_use = await for_each(self._in_use, [self.spelling[name] for name in names])
        for name, used in zip(names, in_use, strict=True):
            if not used:
                self._note(Reason.UNUSED_PROPERTY(name=name))

    async def note_unknown(self, query: str) -> None:
        """For a query that has found nothing."""
        for condition in re.findall(r"\[\[([^\[\]]*)", query):
            path, is_a_property, _ = condition.partition("::")
            if is_a_property:
                for name in (part.strip().removeprefix("-") for part in path.split(".")):
                    if not await self._in_use(name):
                        self._note(Reason.UNUSED_PROPERTY(name=name))
            elif self._site.namespace_of(condition) == CATEGORY:
                for part in self._site.without_prefix(condition).split("||"):
                    name = part.partition("|")[0].strip()
                    if not await self._finds(f"[[Category:{name}]]"):
                        self._note(Reason.UNUSED_CATEGORY(name=name))

    def _note(self, note: Note) -> None:
        if note not in self._notes:
            self._notes.append(note)

    async def _in_use(self, name: str) -> bool:
        return await self._finds(f"[[{name}::+]]")

    async def _finds(self, conditions: str) -> bool:
        try:
            return bool((await ask(self._api, conditions, (), 1)).rows)
        except WikiError as error:
            if error.code:
                raise
            return True  # it knows the name, since it says that it cannot be asked so
