"""A table with the columns of those that it looks things up in, and the query that gives them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ...model.values import as_text, key_of
from ...sources.samples import Table
from ...support.identifiers import quoted
from .columns import SampledColumn, columns_of
from .links import ForeignKey
from .match import Match
from .names import has_idea, only_ideas, words_of

_DEEPEST = 2
"""As from a venue to its address, and from there to its town."""


class _Join(NamedTuple):
    alias: str
    clause: str


class _Added(NamedTuple):
    expression: str
    joins: tuple[_Join, ...] = ()


@dataclass
class Widened:
    table: Table
    match: Match
    added: dict[SampledColumn, _Added] = field(default_factory=dict)
    order: str = ""
    """The column to sort by."""

    def quoted(self, name: str) -> str:
        return quoted(name, "`" if self.table.sql_name.startswith("`") else '"')

    def add(self, column: SampledColumn, expression: str) -> None:
        self.added[column] = _Added(expression)

    def expression(self, column: SampledColumn) -> str:
        own = _Added(f"t.{self.quoted(column.name)}")
        return self.added.get(column, own).expression

    def query(self, conditions: Iterable[str] = ()) -> str:
        """It joins only what the drafted lines need."""
        used = {column: self.added[column] for column in self.match.used() if column in self.added}
        named = [f"{one.expression} AS {self.quoted(c.name)}" for c, one in used.items()]
        joins = dict.fromkeys(join.clause for one in used.values() for join in one.joins)
        where = " AND ".join(conditions)
        if not (used or where or self.order):
            return f"SELECT * FROM {self.table.sql_name}"
        parts = [f"SELECT {', '.join(['t.*', *named])} FROM {self.table.sql_name} t", *joins]
        parts += [f"WHERE {where}"] if where else []
        parts += [f"ORDER BY t.{self.quoted(self.order)}"] if self.order else []
        return " ".join(parts)

    def public_rows(self) -> list[str]:
        """The conditions that say in SQL what `only` would."""
        conditions = []
        for column, kept in self.match.kept_rows.items():
            seen = {as_text(value).strip(): value for value in column.values}
            if column.is_flag and not seen.keys() & set(map(str, kept)):
                seen["0"] = 0 if isinstance(column.values[0], int) else "0"
            listed = ", ".join(_literal(seen[str(one)]) for one in kept if str(one) in seen)
            own = self.expression(column)
            tests = [f"{own} IS NULL"] * ("" in kept) + [f"{own} IN ({listed})"] * bool(listed)
            conditions.append(f"({' OR '.join(tests)})")
        return conditions

    def finish(self, conditions: Iterable[str] = ()) -> None:
        """Put the query into the match, and drop the columns that the query does not give."""
        match = self.match
        if self.table.sql_name:
            match.settings["query"] = self.query(conditions)
        missing = self.added.keys() - match.used()
        match.columns = [column for column in match.columns if column not in missing]
        match.guesses = [guess for guess in match.guesses if guess.column not in missing]


def _literal(value: object) -> str:
    """Every database takes '0' for false. A backslash may be an escape, so it is dropped."""
    if isinstance(value, bool):
        return f"'{int(value)}'"
    if isinstance(value, int):
        return str(value)
    return quoted(as_text(value).replace("\\", ""), "'")


def widened(table: Table, links: list[ForeignKey], apart: list[Table]) -> Widened:
    """The tables that stand `apart` are not joined, since they have sections of their own."""
    wide = Widened(table, Match(table, columns_of(table)))
    if table.sql_name:
        usable = [link for link in links if not any(link.parent is one for one in [table, *apart])]
        _join(wide, table, {c.name: c for c in wide.match.columns}, usable, ())
    return wide


def _join(
    wide: Widened,
    table: Table,
    columns: dict[str, SampledColumn],
    links: list[ForeignKey],
    path: tuple[_Join, ...],
) -> None:
    for link in (link for link in links if link.child is table and link.column in columns):
        alias, source = f"j{len(wide.added) + 1}", path[-1].alias if path else "t"
        on = f"{alias}.{wide.quoted(link.key)} = {source}.{wide.quoted(link.column)}"
        joins = (*path, _Join(alias, f"LEFT JOIN {link.parent.sql_name} {alias} ON {on}"))
        looked_up = _looked_up(link, columns[link.column], bool(path))
        for name, column in looked_up.items():
            if column.name.casefold() not in {c.name.casefold() for c in wide.match.columns}:
                wide.match.columns.append(column)
                wide.added[column] = _Added(f"{alias}.{wide.quoted(name)}", joins)
        if looked_up:
            wide.match.set_aside.add(columns[link.column])
        if len(joins) < _DEEPEST:
            _join(wide, link.parent, looked_up, links, joins)


def _looked_up(link: ForeignKey, reference: SampledColumn, deep: bool) -> dict[str, SampledColumn]:
    """The parent's columns for each row of the child. Each is named after the reference."""
    own = words_of(link.column) if deep else reference.words
    subject = tuple(word for word in own if not has_idea([word], "id"))
    if only_ideas(subject):  # or the name of a festival would pass for the event's own
        subject = ("linked", *subject)
    row_of = {key_of(key): row for row, key in enumerate(link.parent.cells[link.key])}
    rows = [row_of.get(key_of(cell)) for cell in reference.cells]
    return {
        column.name: SampledColumn(
            "_".join((*subject, column.name)),
            (*subject, *column.words),
            [None if row is None else column.cells[row] for row in rows],
        )
        for column in columns_of(link.parent)
        if column.name != link.key or column.matching(r"[^\W\d]{3}") == 1
    }
