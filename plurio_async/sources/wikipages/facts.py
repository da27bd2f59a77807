"""What a page's wikitext states: template arguments, properties and subobjects."""

import re
from collections.abc import Callable
from typing import Any, TypedDict

from ...pipes.fieldmap import column_key
from ...pipes.wikitext import parse
from ...support.jobs import Job
from .markup import without_comments, without_queries
from .site import TEMPLATE, WikiSite

Values = dict[str, list[str]]
"""By the `column_key` of an argument or a property."""

_OF_A_SERIES = {"property", "start", "end", "limit", "unit", "period", "week number"}
_OF_A_SERIES |= {"include", "exclude"}
_FUNCTION = re.compile(r"\{\{\s*(#set|#subobject|#set_recurring_event)\s*:", re.I)


class Facts(TypedDict, total=False):
    properties: Values
    templates: list[tuple[str, Values]]
    subobjects: list[tuple[str, Values]]
    series: list[Values]
    unreadable: bool


def template_key(name: str, site: WikiSite) -> str:
    return column_key(site.without_prefix(name, TEMPLATE))


class ReadFacts(Job[list[str], list[Facts]], frozen=True):
    """Of each of some pages' texts."""

    templates: frozenset[str]
    site: WikiSite

    takes = list[str]
    gives = list[Facts]

    def __call__(self, texts: list[str], /) -> list[Facts]:
        return [read_facts(text, self.templates, self.site) for text in texts]


def read_facts(text: str, templates: frozenset[str], site: WikiSite) -> Facts:
    stated = without_queries(without_comments(text))
    # To the library, the first argument of a parser function would be part of its name.
    tree = parse(_FUNCTION.sub(r"{{\1|", _stating_part(stated)))
    if tree is None:
        return {"unreadable": True}
    facts: Facts = {"properties": {}, "templates": [], "subobjects": [], "series": []}
    for node in tree.ifilter():
        kind = type(node).__name__
        if kind == "Wikilink" and "::" in (title := str(node.title)):
            *names, value = title.split("::")
            for name in names if names[0].strip() else ():
                facts["properties"].setdefault(column_key(name), []).append(value.strip())
        elif kind == "Template":
            _add_template(facts, template_key(str(node.name), site), node, templates)
    return facts


def _stating_part(text: str) -> str:
    """Without the prose before the first template or annotation, and after the last."""
    if "<" in text:  # a tag such as nowiki reaches further
        return text
    starts, ends = [text.find("{{")], [text.rfind("}}")]
    if "::" in text:
        starts.append(text.rfind("[[", 0, text.find("::")))
        ends.append(text.find("]]", text.rfind("::")))
        ends += [len(text)] * (ends[-1] < 0)
    return text[min((at for at in starts if at >= 0), default=0) : max(ends) + 2]


def _add_template(facts: Facts, name: str, node: Any, templates: frozenset[str]) -> None:
    if name in templates:  # of an argument given twice, the wiki takes the last
        arguments = {column_key(str(p.name)): [str(p.value).strip()] for p in node.params}
        facts["templates"].append((name, arguments))
    elif name == "#set":
        _assign(facts["properties"], node.params)
    elif name in ("#subobject", "#set recurring event"):
        named = node.params and not node.params[0].showkey
        key = column_key if name == "#subobject" else _key_in_a_series
        values = _assign({}, node.params[1:] if named else node.params, key)
        if name == "#subobject":
            label = str(node.params[0].value).strip() if named else ""
            facts["subobjects"].append(("" if label == "-" else label, values))
        else:
            facts["series"].append(values)


def _key_in_a_series(name: str) -> str:
    """The function's own `end` gets a "#" in front, and so differs from a property `End`."""
    return f"#{name}" if name in _OF_A_SERIES else column_key(name)


def _assign(
    values: Values, parameters: list[Any], key: Callable[[str], str] = column_key
) -> Values:
    """`+sep=;` splits the value before it, and a bare value continues the property before it."""
    current: list[str] = []
    for parameter in parameters:
        name, value = str(parameter.name).strip(), str(parameter.value).strip()
        if name == "+sep" or value == "+sep":
            separator = value if name == "+sep" and value else ","
            current[-1:] = [part.strip() for last in current[-1:] for part in last.split(separator)]
        elif parameter.showkey:
            current = values.setdefault(key(name), [])
            current.append(value)
        elif value:
            current.append(value)
    return values
