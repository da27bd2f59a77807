"""How tables refer to each other: as they declare it, or else by names and values."""

from typing import NamedTuple

from ...model.values import name_key
from ...sources.samples import SAMPLE, Table
from .columns import SampledColumn, columns_of
from .names import has_idea, rank, same_word, words_of

_SAME_NAME = 4
_SYNONYMS = ({"event"}, {"place", "room", "meeting"}, {"organiser"}, {"performer"}, {"category"})


class ForeignKey(NamedTuple):
    child: Table
    column: str
    parent: Table
    key: str


def find_links(tables: list[Table]) -> list[ForeignKey]:
    by_name = {table.name.casefold(): table for table in tables}
    columns = {id(table): columns_of(table) for table in tables}
    keys = [(table, key) for table in tables for key in _keys(table, columns[id(table)])]
    links = []
    for child in tables:
        for column in columns[id(child)]:
            if declared := child.references.get(column.name):
                parent = by_name.get(declared.table.casefold())
                spelled = {name.casefold(): name for name in parent.columns} if parent else {}
                if parent and (key := spelled.get(declared.column.casefold())):
                    links.append(ForeignKey(child, column.name, parent, key))
                continue
            likely = [
                (closeness, ForeignKey(child, column.name, parent, key.name))
                for parent, key in keys
                if parent is not child and (closeness := _closeness(column, parent, key))
                if _is_among(column, key)
                and (closeness == _SAME_NAME or not _is_own_key(child, column))
            ]
            best = [link for own, link in likely if own == max(other for other, _ in likely)]
            if len({id(link.parent) for link in best}) == 1:
                links.append(best[0])
    return links


def _keys(table: Table, columns: list[SampledColumn]) -> list[SampledColumn]:
    """Its id, and its name, by which a spreadsheet often refers to a row."""
    context = words_of(table.name)
    return [
        column
        for position, column in enumerate(columns)
        if column.is_key
        if (position == 0 and has_idea(column.words, "id") and not _names_another(column, table))
        or any(rank(column.words, field, context) is not None for field in ("id", "name"))
    ]


def _subject(words: tuple[str, ...]) -> list[str]:
    return [word for word in words if not has_idea([word], "id", "filler")]


def _names_another(column: SampledColumn, table: Table) -> bool:
    subject, own = _subject(column.words), _subject(words_of(table.name))
    return bool(subject and own) and not (same_word(subject[-1], own[-1]) or subject[-1] in own[-1])


def _is_own_key(table: Table, column: SampledColumn) -> bool:
    return column.is_key and has_idea(column.words, "id") and not _names_another(column, table)


def _closeness(column: SampledColumn, parent: Table, key: SampledColumn) -> int:
    """How well the column's name fits that table. 0 is not at all."""
    subject, name = _subject(column.words), _subject(words_of(parent.name))
    if not (subject and name):
        return 0
    if len(subject) == len(name) and all(map(same_word, subject, name)):
        return _SAME_NAME
    if column.words == key.words and has_idea(key.words, "id"):
        return 3
    if same_word(subject[-1], name[-1]):
        return 2
    return int(any(has_idea(subject, *one) and has_idea(name[-1:], *one) for one in _SYNONYMS))


def _is_among(column: SampledColumn, key: SampledColumn) -> bool:
    """Where we have not seen all of the keys, numbers need only refer to numbers."""
    own, known = (set(map(name_key, one.keys)) for one in (column, key))
    if len(key.cells) >= SAMPLE and has_idea(key.words, "id"):
        return bool(own) and (bool(own & known) or all(map(str.isdigit, own | known)))
    return bool(own) and len(own & known) >= len(own) / 2
