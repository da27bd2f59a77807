"""What is drafted for one table: the lines that the values bear out, and the guesses."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from ...sources.samples import Table
from .columns import SampledColumn
from .evidence import bears_out
from .names import hints_at, rank, words_of

Setting: TypeAlias = "str | int | bool | list[Setting] | dict[str, Setting]"


class Guess(NamedTuple):
    field: str
    column: SampledColumn
    why: str = ""
    """Why it is no more than that."""


@dataclass
class Match:
    table: Table
    columns: list[SampledColumn]
    lines: dict[str, list[SampledColumn]] = field(default_factory=dict)
    """By field. One in a language is named as "title.fr"."""
    guesses: list[Guess] = field(default_factory=list)
    settings: dict[str, Setting] = field(default_factory=dict)
    """The section's other keys."""
    kept_rows: dict[SampledColumn, list[Setting]] = field(default_factory=dict)
    """For columns that mark rows as private: the values of those that are not."""
    remarks: list[str] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)
    """Remarks that the user must not overlook."""
    set_aside: set[SampledColumn] = field(default_factory=set)
    """Columns that are known to be no field."""
    favoured: dict[str, list[SampledColumn]] = field(default_factory=dict)
    """By field, those that a known shape names. They come before any that a name suggests."""
    month_first: bool | None = None
    is_a_guess: bool = False
    """The whole section stays a comment."""

    def has(self, name: str) -> bool:
        return any(line.partition(".")[0] == name for line in self.lines)

    def column(self, name: str) -> SampledColumn | None:
        return self.lines[name][0] if name in self.lines else None

    def used(self) -> list[SampledColumn]:
        return [*(column for line in self.lines.values() for column in line), *self.kept_rows]

    def unclaimed(self) -> list[SampledColumn]:
        taken = {*self.used(), *self.set_aside}
        return [column for column in self.columns if column not in taken]

    def rank(self, words: tuple[str, ...], name: str) -> int | None:
        """A database's columns often repeat the name of their table."""
        return rank(words, name, words_of(self.table.name) if self.table.sql_name else ())

    def named(self, name: str) -> list[SampledColumn]:
        """The unclaimed columns whose names mean that field, the most telling and fullest first."""
        unclaimed = self.unclaimed()
        ranks = {c: at for c in unclaimed if (at := self.rank(c.words, name)) is not None}
        favoured = [column for column in self.favoured.get(name, ()) if column in unclaimed]
        ordered = sorted(
            ranks,
            key=lambda c: (
                ranks[c],
                -round(c.filled, 1),
                c.has_lists != (name == "categories"),
                len(c.words),
            ),
        )
        return list(dict.fromkeys([*favoured, *ordered]))

    def borne_out(self, name: str) -> list[SampledColumn]:
        return [column for column in self.named(name) if bears_out(column, name)]

    def claim(
        self, name: str, prefix: str = "", fits: Callable[[SampledColumn], bool] = lambda _: True
    ) -> None:
        """Draft the best column that its name and its values both make that field."""
        best = next(filter(fits, self.borne_out(name)), None)
        if best and prefix + name not in self.lines:
            self.lines[prefix + name] = [best]

    def suggest(self, name: str, prefix: str = "", why: str = "") -> None:
        """Where a field has no line: the columns that only their names, or half of them, favour."""
        if self.has(prefix + name):
            return
        hinted = (c for c in self.unclaimed() if hints_at(c.words, name) and bears_out(c, name))
        for column in list(dict.fromkeys([*self.named(name), *hinted]))[:3]:
            self.guess(prefix + name, column, why)

    def guess(self, name: str, column: SampledColumn, why: str = "") -> None:
        if not any(known[:2] == (name, column) for known in self.guesses):
            self.guesses.append(Guess(name, column, why))

    def doubt(self, name: str, why: str) -> None:
        for column in self.lines.pop(name, ()):
            self.guess(name, column, why)
            self.set_aside.add(column)
