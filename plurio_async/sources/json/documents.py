"""A JSON file: whole, as a stream of its records, or with one value on each line."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from ...errors import SourceError, suggest
from ...model import Reason, Unreadable
from ...model.values import Value
from ...support.stopping import checkpoint
from ..documents.syntax import LARGEST_WHOLE, Document, Expression, Purpose, Syntax, whole
from ..fetching import UTF_8, decoding
from ..files import SourceFile
from .expressions import as_cell, by_keys, expression, keys_of, search

_STREAMED_FROM = 4 * 2**20
_TO_STREAM = " A larger one streams if `records` has only keys, and `next` and `total` are not set."
_decode = json.JSONDecoder(strict=False).decode


class JsonSyntax(Syntax):
    def __init__(self, encoding: str, unnest: Sequence[str] = ()) -> None:
        self._encoding = encoding
        self._unnest = [keys_of(text) or () for text in unnest]

    def expression(self, text: str, purpose: Purpose) -> Expression:
        return expression(text, purpose)

    def document(self, file: SourceFile, ending: str, asks_for_values: bool) -> Document:
        if ending in ("jsonl", "ndjson") or _has_lines(file, self._encoding):
            return JsonLines(file, self._encoding)
        return JsonFile(file, self._encoding, not asks_for_values, bool(self._unnest))

    def digest(self, record: Any) -> int:
        return hash(repr(record))

    def has(self, record: Any, text: str) -> bool:
        if not (keys := keys_of(text)):
            return False
        for key in keys:
            if not isinstance(record, dict):
                return not record  # what would hold it is blank
            if key not in record:
                return False
            record = record[key]
        return True

    def unnested(self, record: Any) -> list[Any]:
        records = [record]
        for keys in self._unnest:
            records = [one for outer in records for one in _one_for_each(outer, keys)]
        return records


def _one_for_each(record: Any, keys: tuple[str, ...]) -> list[Any]:
    """Copies of the record, each with one item in the place of the list under these keys."""
    items = by_keys(record, keys)
    if not (isinstance(items, list) and items):
        return [record]
    return [_replaced(record, keys, item) for item in items]


def _replaced(record: Any, keys: tuple[str, ...], item: Any) -> Any:
    return record | {keys[0]: _replaced(record[keys[0]], keys[1:], item)} if keys else item


def _has_lines(file: SourceFile, encoding: str) -> bool:
    """No JSON document has a whole value on its first line, and more after it."""
    if not file.size:  # a pipe can be read only once
        return False
    with file.open_text(encoding, errors="replace") as text:
        lines = (line for line in iter(partial(text.readline, _STREAMED_FROM), "") if line.strip())
        try:
            return isinstance(_decode(next(lines, "")), dict) and next(lines, "").strip()[:1] == "{"
        except (ValueError, RecursionError):
            return False


def _records_in(tree: Any, text: str, is_unnested: bool = False) -> list[Any]:
    try:
        found = search(text)(tree)
    except Unreadable:
        found = None
    if isinstance(found, list):
        return found
    if isinstance(found, dict) and is_unnested:
        return [found]
    inner = found if isinstance(found, dict) else tree
    hint = suggest(text, list(inner)[:30]) if isinstance(inner, dict) and inner else ""
    if not text:
        raise SourceError(f"it is no list. Set `records` to the key that has the list. {hint}")
    raise SourceError(f'`records` finds no list under "{text}". It may be an error page. {hint}')


class JsonFile(Document):
    def __init__(
        self, file: SourceFile, encoding: str, may_stream: bool, is_unnested: bool
    ) -> None:
        """With `unnest`, one object may be the only record."""
        self._is_unnested = is_unnested
        self._file, self._encoding = file, encoding
        self._may_stream = may_stream and encoding == UTF_8 and file.size > _STREAMED_FROM
        self._tree: list[Any] = []

    def tree(self) -> Any:
        if not self._tree:
            with decoding(self._encoding, lambda: 1):
                text = whole(self._file, _TO_STREAM).decode(self._encoding)
            try:
                self._tree = [_decode(text)]
            except (ValueError, RecursionError) as error:
                raise SourceError(_not_json(text, error)) from None
        return self._tree[0]

    def records(self, expression: str) -> Iterator[Any]:
        keys = keys_of(expression.removesuffix("[]").removesuffix("[*]"))
        # To the library, a dot and the word "item" are steps of their own.
        is_plain = keys is not None and not any("." in key or key == "item" for key in keys)
        has_streamed = False
        if keys is not None and is_plain and self._may_stream:
            for record in self._streamed(keys):
                has_streamed = True
                yield record
        if not has_streamed:  # which may mean that there is no such list
            yield from _records_in(self.tree(), expression, self._is_unnested)

    def _streamed(self, keys: tuple[str, ...]) -> Iterator[Any]:
        import ijson

        with self._file.open() as stream:
            stream.seek(3 if stream.peek(3).startswith(b"\xef\xbb\xbf") else 0)
            try:
                yield from ijson.items(stream, ".".join([*keys, "item"]))
            except (ijson.JSONError, UnicodeError) as error:
                said = str(error).partition("\n")[0]
                raise SourceError(f"it is cut short, or is not JSON in UTF-8: {said}") from None

    def value(self, expression: str) -> Value:
        try:
            return as_cell(search(expression)(self.tree()), Purpose.JUDGED)
        except Unreadable:
            raise SourceError(f'"{expression}" cannot be worked out for it') from None


def _not_json(text: str, error: Exception) -> str:
    if text.lstrip().startswith("<"):
        return "it is a web page or XML, not JSON. It may be an error or a login page."
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    return f"it is cut short or is not JSON: {error}"


class JsonLines(Document):
    def __init__(self, file: SourceFile, encoding: str) -> None:
        self._file, self._encoding = file, encoding

    def records(self, expression: str) -> Iterator[Any]:
        """A line that is not JSON costs only itself, unless the file ends in the middle of it."""
        number = 0
        with self._file.open_text(self._encoding) as text, decoding(self._encoding, lambda: number):
            for number, line in enumerate(iter(partial(text.readline, LARGEST_WHOLE), ""), 1):
                checkpoint()
                try:
                    values = [_decode(line)] if line.strip() else []
                except (ValueError, RecursionError) as error:
                    if number == 1 or not line.endswith("\n"):
                        raise SourceError(f"line {number}: {_not_json(line, error)}") from None
                    yield Reason.LINE_NOT_JSON(line=number)
                    continue
                for value in values:
                    yield from _records_in(value, expression) if expression else [value]

    def value(self, expression: str) -> Value:
        raise SourceError("JSON Lines have no place for `next` or `total`")
