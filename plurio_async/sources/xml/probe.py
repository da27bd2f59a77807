"""The elements that repeat in an XML file, with a sample of each value in and around them."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from lxml import etree

from ..documents.syntax import Purpose
from ..samples import SAMPLE, Table, sampled
from .documents import XmlFile, XmlSyntax, as_written, written_name

_DEEPEST, _MOST_COLUMNS, _MOST_LISTS = 5, 300, 30
_MOST_ELEMENTS = 200_000
_TELL_APART = ("type", "name", "rel", "size", "lang", "key", "kind", "role")
"""Attributes that say which of several elements of one name is which."""
_NEXT = ("//atom:link[@rel='next']/@href", "/*/link[@rel='next']/@href")


def lists_in(document: XmlFile, has_pages: bool) -> list[Table]:
    by_path: dict[str, list[etree._Element]] = {}
    for element in islice(document.root.iterdescendants(etree.Element), _MOST_ELEMENTS):
        if len(element) + len(element.attrib) > 1:
            names = map(written_name, [*reversed(list(element.iterancestors())), element])
            by_path.setdefault("/" + "/".join(names), []).append(element)
    repeating = {path: found for path, found in by_path.items() if _has_a_namesake(found)}
    tables = [
        _table(path, found[:SAMPLE])
        for path, found in islice((repeating or by_path).items(), _MOST_LISTS)
    ]
    if has_pages and (link := next(filter(document.value, _NEXT), None)):
        for table in tables:
            table.source_keys = {"next": link}
    return tables


def _has_a_namesake(found: list[etree._Element]) -> bool:
    return len({element.getparent() for element in found}) < len(found)


def _table(path: str, records: list[etree._Element]) -> Table:
    columns: dict[str, None] = {}
    for record in records:
        if len(columns) < _MOST_COLUMNS:
            columns |= dict.fromkeys([*_within(record, "", 0), *_around(record)])
    expressions = [XmlSyntax().expression(column, Purpose.JUDGED) for column in columns]
    rows = [[expression(record) for expression in expressions] for record in records]
    return sampled(path.rpartition("/")[2], {"records": path}, list(columns), rows)


def _within(element: etree._Element, path: str, depth: int) -> Iterator[str]:
    yield from (f"{path}@{as_written(str(name))}" for name in element.attrib)
    children = list(islice(element.iterchildren(etree.Element), _MOST_COLUMNS))
    namesakes = Counter(child.tag for child in children)
    for child in children if depth < _DEEPEST else ():
        step = path + written_name(child) + (_condition(child) if namesakes[child.tag] > 1 else "")
        is_prose = (child.text or "").strip() or child.find("p") is not None
        if is_prose or not len(child):
            yield step
        if not (is_prose and len(child)):
            yield from _within(child, f"{step}/", depth + 1)


def _condition(element: etree._Element) -> str:
    for name, value in element.attrib.items():
        written = as_written(str(name))
        if written.rpartition(":")[2] in _TELL_APART and "'" not in str(value):
            return f"[@{written}='{value!s}']"
    return ""


def _around(record: etree._Element) -> Iterator[str]:
    """What its ancestors say, such as the title of the show of which it is a date."""
    path, below = "", record
    for ancestor in islice(record.iterancestors(), _DEEPEST - 1):
        if ancestor.getparent() is None or written_name(ancestor) == "channel":
            return  # what is said there is said of the whole file
        path += "../"
        yield from (f"{path}@{as_written(str(name))}" for name in ancestor.attrib)
        for child in islice(ancestor.iterchildren(etree.Element), _MOST_COLUMNS):
            if child.tag != below.tag:
                step = path + written_name(child)
                yield from _within(child, f"{step}/", _DEEPEST - 2) if len(child) else [step]
        below = ancestor
