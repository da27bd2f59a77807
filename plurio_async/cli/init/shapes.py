"""The shapes of data that many publishers share. They only say which columns to try first."""

import tomllib
from functools import cache
from importlib.resources import files

import msgspec

from .columns import SampledColumn
from .match import Match
from .names import without_language, words_of


class _Codes(msgspec.Struct, forbid_unknown_fields=True):
    column: str
    expression: str


class _SharedShape(msgspec.Struct, forbid_unknown_fields=True):
    """shapes.toml describes its keys."""

    name: str
    marks: list[list[str]]
    wrapper: str = ""
    separator: str = ""
    fields: dict[str, list[str]] = {}
    unused: list[str] = []
    only: dict[str, list[int]] = {}
    codes: dict[str, _Codes] = {}


@cache
def _shapes() -> list[_SharedShape]:
    text = files(__package__).joinpath("shapes.toml").read_text(encoding="utf-8")
    return msgspec.convert(tomllib.loads(text)["shapes"], list[_SharedShape])


def apply_shapes(match: Match) -> None:
    """Several may hold, as where Opendatasoft wraps the columns of another."""
    for shape in _shapes():
        if any(all(_called(match, name) for name in marks) for marks in shape.marks):
            _apply(match, shape)


def _called(match: Match, name: str) -> list[SampledColumn]:
    words = words_of(name)
    return [c for c in match.columns if words in (c.words, without_language(c.words)[0])]


def _apply(match: Match, shape: _SharedShape) -> None:
    match.remarks.append(f"These are the columns of {shape.name}.")
    for unused in map(words_of, shape.unused):
        match.set_aside |= {c for c in match.columns if c.words[: len(unused)] == unused}
    for column in match.columns:
        if column.words[:1] == (shape.wrapper,):
            column.words = column.words[1:]
    for field, names in shape.fields.items():
        match.favoured[field] = [column for name in names for column in _called(match, name)]
    if shape.separator:
        match.settings["separator"] = shape.separator
    for name, public in shape.only.items():
        for column in filter(_is_numbers, _called(match, name)):
            match.kept_rows[column] = [*public]
    for field, codes in shape.codes.items():
        for column in filter(_is_numbers, _called(match, codes.column)):
            match.lines[field] = [SampledColumn(codes.expression, column.words, column.cells)]
            match.set_aside.add(column)


def _is_numbers(column: SampledColumn) -> bool:
    """A CSV file's cells are text, and its columns take no expressions."""
    return bool(column.values) and all(type(value) is int for value in column.values)
