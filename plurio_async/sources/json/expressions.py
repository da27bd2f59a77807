"""JMESPath expressions, and their results as cells."""

import json
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError

from ...model import Reason, Unreadable
from ...model.labelled import InLanguage
from ...model.values import Value, excerpt
from ...pipes.languages import language_code
from ..documents.syntax import Expression, Purpose

_ONLY_KEYS = re.compile(r"""[^\[\](){}|&*`'"<>=!?,]+""")
_LIKE_A_LANGUAGE = re.compile(r"(?i)(?!id$)[a-z]{2}(?:[-_][a-z]+)?")


@lru_cache(256)
def keys_of(text: str) -> tuple[str, ...] | None:
    """Of an expression that only goes down by keys. Those may hold spaces or accents unquoted."""
    if text in ("", "@"):
        return ()
    try:
        node = jmespath.compile(text).parsed
    except JMESPathError:
        return tuple(text.split(".")) if _ONLY_KEYS.fullmatch(text) else None
    steps = node["children"] if node["type"] == "subexpression" else [node]
    if all(step["type"] == "field" for step in steps):
        return tuple(step["value"] for step in steps)
    return None


def search(text: str) -> Callable[[Any], Any]:
    """Raises ValueError for an expression that is not valid, and its result raises Unreadable."""
    if (keys := keys_of(text)) is not None:
        return lambda record: by_keys(record, keys)  # twenty times as fast as the library
    try:
        compiled = jmespath.compile(text)
    except JMESPathError as error:
        raise ValueError(f"not a JMESPath expression. {' '.join(str(error).split())}") from None

    def by_the_library(record: Any) -> Any:
        try:
            return compiled.search(record)
        except (JMESPathError, TypeError, ValueError, OverflowError) as error:
            raise Unreadable(Reason.EXPRESSION_FAILS(error=excerpt(str(error)))) from None

    return by_the_library


def by_keys(found: Any, keys: tuple[str, ...]) -> Any:
    for key in keys:
        if type(found) is not dict:
            return None
        found = found.get(key)
    return found


def expression(text: str, purpose: Purpose) -> Expression:
    find = search(text)

    def cell(record: Any) -> Value:
        found = find(record)
        return found if found is None or type(found) in (str, int) else as_cell(found, purpose)

    return cell


def as_cell(found: Any, purpose: Purpose) -> Value:
    if found is False:  # PHP's word for nothing, where no yes or no is wanted
        return False if purpose is Purpose.JUDGED else None
    if found != found:  # NaN, as pandas writes a blank
        return None
    if not isinstance(found, list | dict):
        return found
    if not found:
        return None
    if isinstance(found, dict):
        return _object(found, purpose)
    if purpose is Purpose.JUDGED and any(isinstance(one, dict) for one in found):
        return _as_text(found)
    return tuple([as_cell(one, purpose) for one in found])


def _object(found: dict[str, Any], purpose: Purpose) -> Value:
    if purpose is Purpose.JUDGED:
        return _as_text(found)
    texts = [
        InLanguage(code, text)
        for key, given in found.items()
        if (code := language_code(key))
        for text in (given if isinstance(given, list) else [given])
        if isinstance(text, str)
    ]
    is_by_language = all(map(_LIKE_A_LANGUAGE.fullmatch, found)) and any(map(language_code, found))
    if purpose is Purpose.PLAIN or not is_by_language:
        raise Unreadable(Reason.NESTED_JSON())
    return tuple([one for one in texts if one.text.strip()]) or None


def _as_text(found: object) -> str:
    return json.dumps(found, ensure_ascii=False, default=float)
