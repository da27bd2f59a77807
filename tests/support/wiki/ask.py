"""`action=ask`: one page of the results of a query."""

import re
from itertools import islice, zip_longest

from .errors import Refusal, require
from .parser import Parser
from .properties import BUILT_IN_KEYS, asked_name, timestamp
from .titles import SERVER, in_url

LAST_ROW = 10_000
QUERY_DEPTH = 4
USUAL_OPTIONS = {"limit": "50", "offset": "0", "sort": "", "order": ""}
THE_PAGE_ITSELF = {"label": "", "key": "", "redi": "", "typeid": "_wpg", "mode": 2, "format": False}


def ask(wiki, parameters):
    index = wiki.index()
    conditions, printouts, options = _split(parameters.pop("query", ""))
    columns = [_column(printout, index) for printout in printouts]
    condition = Parser(conditions, index, wiki.language).query()
    if condition.size > wiki.query_size or condition.depth > QUERY_DEPTH:
        raise _too_big(conditions)
    require(condition.anchored, "a comparator or namespace without a category or property")
    offset, limit = _window(options, wiki.offset_bound)
    # A real wiki leaves the order of ties open. Here every second page of results reverses it.
    flip_ties = offset // limit % 2 == 1
    ordered = index.ordered(_sort(options, index), flip_ties)
    matches = index.matches(condition)
    rows = list(islice(filter(matches.__contains__, ordered), offset, offset + limit + 1))
    results = {subject.title: _result(subject, columns, index) for subject in rows[:limit]}
    body = {"query-continue-offset": offset + len(results)} if len(rows) > limit else {}
    body["query"] = {
        "printrequests": [THE_PAGE_ITSELF, *(_print_request(*one, index) for one in columns)],
        "results": _as_php_sends(results),
        "serializer": "SMW\\Serializers\\QueryResultSerializer",
        "version": 2,
        "meta": {"count": len(results), "offset": offset},
    }
    return body


def _split(query):
    conditions, printouts, options = "", [], dict(USUAL_OPTIONS)
    for part in map(str.strip, re.split(r"(?<!\|)\|(?![|+])", query)):
        if part.startswith("?"):
            printouts.append(part.removeprefix("?"))
        elif option := re.fullmatch(r"(\w+) *= *(.*)", part):
            require(option[1] in options, f"the ask parameter {option[1]!r}")
            options[option[1]] = option[2]
        else:
            conditions += part
    return conditions, printouts, options


def _column(printout, index):
    """The label and the property of "Has cost=price"."""
    require("|" not in printout, f"the printout {printout!r}")
    written, labelled, label = printout.partition("=")
    return (label if labelled else written).strip(), asked_name(written, index)


def _too_big(conditions):
    """A real wiki quotes only the conditions that did not fit."""
    quoted = conditions.replace("[", "&#91;").replace("::", "&#58;&#58;")
    message = (
        "The following query conditions could not be considered due to this wiki's restrictions "
        f"on query size or depth: <code>{quoted}</code>."
    )
    return Refusal(query=[message])


def _window(options, offset_bound):
    require(options["offset"].isdecimal(), "this offset")
    require(options["limit"].isdecimal(), "this limit")
    offset = int(options["offset"])
    if offset > offset_bound:
        offset = 0  # without a word, as on a real wiki
    limit = min(int(options["limit"]), LAST_ROW - offset)
    require(limit > 0, "a query for no rows")
    return offset, limit


def _sort(options, index):
    """Pairs of a property and whether it descends. "" is the sort key, and "#" a total order."""
    names = [name.strip() for name in options["sort"].split(",")]
    names = [name if name in ("", "#") else asked_name(name, index) for name in names]
    orders = [order.strip() for order in options["order"].split(",")]
    require(set(orders) <= {"", "asc", "desc"} and len(orders) <= len(names), "this order")
    return tuple((name, order == "desc") for name, order in zip_longest(names, orders))


def _print_request(label, name, index):
    name = name.removeprefix("-")
    return {
        "label": label,
        "key": BUILT_IN_KEYS.get(name, name.replace(" ", "_")),
        "redi": "",
        "typeid": index.type(name),
        "mode": 0 if name == "Category" else 1,
        "format": "",
    }


def _result(subject, columns, index):
    printouts = {label: _printed(subject, name, index) for label, name in columns}
    return {"printouts": _as_php_sends(printouts)} | _page_value(subject)


def _printed(subject, name, index):
    values = subject.values.get(name, [])
    if index.holds_pages(name):
        return [_page_value(value) for value in values]
    if index.type(name) == "_dat":
        return [{"timestamp": str(timestamp(raw)), "raw": raw} for raw in values]
    return values


def _page_value(subject):
    return {
        "fulltext": subject.title,
        "fullurl": f"{SERVER}/wiki/{in_url(subject.title)}",
        "namespace": subject.namespace,
        "exists": "1" if subject.exists else "",
        "displaytitle": subject.displaytitle,
    }


def _as_php_sends(mapping):
    """An object that is empty, or whose one key is "0", arrives as a list."""
    return list(mapping.values()) if list(mapping) in ([], ["0"]) else mapping
