"""The lists of objects in a JSON file, with a sample of each value in them."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from ...errors import SourceError
from ...model import Unreadable
from ...model.values import Value
from ..documents.syntax import Document, Expression, Purpose
from ..samples import SAMPLE, Table, sampled
from .documents import JsonFile
from .expressions import expression

_DEEPEST, _MOST_COLUMNS = 5, 400
_NEXT = re.compile(r"(?i)next(?:_?(?:page|rest))?(?:_?(?:url|link))?")
_SET_APART = re.compile(
    r"(?i)draft|brouillon|entw|priv|intern|hidden|cancel|annul|abges|delet|trash"
)
_TOTALS = {"nhits": "start", "total_count": "offset", "total": "", "count": "", "totalCount": ""}
"""With the parameter for an offset, where that key gives away whose API it is."""


def lists_in(document: Document, has_pages: bool) -> list[Table]:
    try:
        return [_table("", list(islice(document.records(""), SAMPLE)))]
    except SourceError:
        if not isinstance(document, JsonFile):
            raise
    tree = document.tree()
    tables = [_table(path, records) for path, records in _lists(tree, "", 0)]
    for table in tables if has_pages else ():
        table.source_keys = _paging(tree, table.locator["records"])
    return tables


def _step(path: str, key: str) -> str:
    is_bare = re.fullmatch(r"[A-Za-z_]\w*", key, re.A)
    return f"{path}.{key if is_bare else json.dumps(key, ensure_ascii=False)}".removeprefix(".")


def _lists(found: Any, path: str, depth: int) -> Iterator[tuple[str, list[Any]]]:
    if isinstance(found, list) and any(isinstance(one, dict) for one in found[:SAMPLE]):
        yield path, found[:SAMPLE]
    elif isinstance(found, dict) and _is_keyed_by_id(found):
        yield f"values({path or '@'})", list(islice(found.values(), SAMPLE))
    elif isinstance(found, dict) and _is_one_list_in_groups(found):
        yield f"values({path or '@'})[]", list(islice(chain.from_iterable(found.values()), SAMPLE))
    elif isinstance(found, dict) and depth < _DEEPEST:
        for key, inner in islice(found.items(), _MOST_COLUMNS):
            yield from _lists(inner, _step(path, key), depth + 1)


def _is_one_list_in_groups(found: dict[str, Any]) -> bool:
    """As by month or by project: lists whose records have much the same keys."""
    if not all(isinstance(group, list) for group in found.values()):
        return False
    firsts = [group[0] for group in found.values() if group]
    if len(firsts) < 2 or not all(isinstance(one, dict) for one in firsts):
        return False
    keys = [set(one) for one in firsts]
    are_public = not any(_SET_APART.search(name) for name in found)
    return are_public and len(set.intersection(*keys)) >= 0.7 * max(map(len, keys))


def _is_keyed_by_id(found: dict[str, Any]) -> bool:
    has_ids = len(found) > 1 and all(re.search(r"\d", key) for key in found)
    return has_ids and all(isinstance(one, dict) for one in found.values())


def _table(path: str, records: list[Any]) -> Table:
    purposes: dict[str, Purpose] = {}
    for record in records:
        purposes |= _columns(record, "", 0) if len(purposes) < _MOST_COLUMNS else {}
    expressions = [expression(column, purpose) for column, purpose in purposes.items()]
    rows = [[_sample(one, record) for one in expressions] for record in records]
    name = path.rpartition(".")[2]
    return sampled(name, {"records": path} if path else {}, list(purposes), rows)


def _columns(found: Any, path: str, depth: int) -> dict[str, Purpose]:
    """A list of objects is a column itself too, since it may be one of dates."""
    columns: dict[str, Purpose] = {}
    if isinstance(found, dict):
        for key, inner in islice(found.items(), _MOST_COLUMNS) if depth < _DEEPEST else ():
            columns |= _columns(inner, _step(path, key), depth + 1)
    elif path:
        columns[path] = Purpose.JUDGED
        for item in found[:5] if isinstance(found, list) else ():
            columns |= _columns(item, f"{path}[]", depth + 1) if isinstance(item, dict) else {}
    return columns


def _sample(of: Expression, record: Any) -> Value:
    try:
        return of(record)
    except Unreadable:
        return None


def _paging(tree: dict[str, Any], records: str) -> dict[str, str]:
    values = {_step("", key): value for key, value in tree.items()}
    for outer, inner in list(values.items()):
        if isinstance(inner, dict):
            values |= {_step(outer, key): value for key, value in inner.items()}
    keys: dict[str, str] = {}
    for path, value in values.items():
        name = path.rpartition(".")[2]
        is_a_link = value is None or (isinstance(value, str) and re.match("https?://|[/?]", value))
        if _NEXT.fullmatch(name) and is_a_link:
            keys.setdefault("next", path)
        elif name in _TOTALS and type(value) is int and path != records:
            keys.setdefault("total", path)
    if "next" in keys:  # beside a link, such a number may as well count one page
        return {"next": keys["next"]}
    offset = _TOTALS.get(keys.get("total", ""))
    return keys | {"offset_parameter": offset} if offset else keys
