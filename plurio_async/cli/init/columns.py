"""A sampled column: the words of its name, and its values row by row."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from ...model import Unreadable
from ...model.values import Value, as_text, key_of, several
from ...pipes.flags import read_flag
from ...sources.samples import Table
from .names import has_idea, words_of

MOST = 0.8
"""The share of its values that must bear a line out. Real data has slips."""

_SECRET = re.compile(
    r"pass|pwd|secret|token|hash|kennwort|\bmdp\b|iban|intern(e|al)?\b|prive|privat|access code"
)
_BOOKKEEPING = re.compile(
    r"creat|modif|updat|erstell|\b(ge)?ae?nder|angelegt|saisie|\bmaj\b|mise a jour|inscri|anmeld"
    r"|regist|limit|deadline|frist|\bpub|veroe?ffentl|verkauf|sale|vente|book|einlass|door|dauer"
    r"|\bdur[ae]|birth|geburt|naissance|delet|suppri|loe?sch|archiv|edit|chang|saved|sync|login"
    r"|bearbeit|scrap|fetch|import|crawl|added|ajout|posted|record|seen|expir|valid|gue?ltig"
    r"|\bstand\b|annul|cancel|order|paid|check|verif|generat|build|submit|announc|releas"
)


@dataclass(eq=False)
class SampledColumn:
    name: str
    words: tuple[str, ...]
    cells: list[Value]
    """One for each row, blank or not. A tuple holds several values."""

    @cached_property
    def values(self) -> list[Value]:
        return [value for cell in self.cells for value in several(cell)]

    @cached_property
    def texts(self) -> list[str]:
        return [as_text(value).strip() for value in self.values]

    @cached_property
    def keys(self) -> set[str]:
        return set(map(key_of, self.values))

    @cached_property
    def filled(self) -> float:
        """The share of the rows that have a value."""
        return sum(bool(several(cell)) for cell in self.cells) / max(len(self.cells), 1)

    @cached_property
    def has_lists(self) -> bool:
        return any(several(cell)[1:] for cell in self.cells)

    @property
    def is_key(self) -> bool:
        """Whether each row has one value, which no other has."""
        return self.filled == 1 and len(self.keys) == len(self.values) == len(self.cells)

    @property
    def nearly_constant(self) -> bool:
        commonest = Counter(self.texts).most_common(1)
        return len(self.texts) >= 5 and commonest[0][1] >= MOST * len(self.texts)

    @cached_property
    def is_flag(self) -> bool:
        return self.share(lambda value: read_flag(value) in (True, False)) == 1

    @property
    def mean_length(self) -> float:
        return sum(map(len, self.texts)) / max(len(self.texts), 1)

    @property
    def is_secret(self) -> bool:
        return bool(_SECRET.search(" ".join(self.words))) and not self.is_flag

    @property
    def is_personal(self) -> bool:
        named = has_idea(self.words, "email", "phone", "contact", "person", "given", "family")
        return named or self.matching(r"\S@[\w-]+\.\w") > 0.3

    @property
    def is_bookkeeping(self) -> bool:
        """Whether its dates or times are about the record or the sale, not about the event."""
        return bool(_BOOKKEEPING.search(" ".join(self.words)))

    def share(self, fits: Callable[[Value], object]) -> float:
        """Of the values for which `fits` gives something true, and does not raise Unreadable."""
        count = 0
        for value in self.values:
            try:
                count += bool(fits(value))
            except Unreadable:
                continue
        return count / max(len(self.values), 1)

    def matching(self, pattern: str) -> float:
        """The share of the values in whose beginning it is found."""
        found = sum(bool(re.search(pattern, text[:2000])) for text in self.texts)
        return found / max(len(self.texts), 1)


def columns_of(table: Table) -> list[SampledColumn]:
    return [
        SampledColumn(name, words_of(_spelled_out(name, table)), table.cells.get(name, values))
        for name, values in table.columns.items()
    ]


def _spelled_out(name: str, table: Table) -> str:
    """In an XPath, "../name" is the name of what is above, and "ns:title" is a title."""
    steps = table.locator.get("records", "").split("/")
    if not steps[1:]:
        return name
    up = name.count("../")
    above = steps[-1 - up] if 0 < up < len(steps) else ""
    path = f"{above} {name}".replace("dc:date", "published")
    return re.sub(r"[\w-]+:(?=\w)|@(type|name|kind)=", "", path)
