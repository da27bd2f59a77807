"""Which table holds what, and which column is which field."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from ...model.values import as_text, key_of, name_key
from ...pipes.fields import MAPPABLE, REFERENCES
from ...sources.samples import Table
from ...support.identifiers import quoted
from .vocabulary import (
    CLUES,
    DESCRIPTION,
    ID,
    LANGUAGE_WORDS,
    NOT_ABOUT_THE_EVENT,
    PRIVATE,
    TABLE_WORDS,
    Clue,
    says,
    words,
)

_MONEY = re.compile(r"(?i)€|\beur|^(gratuit|gratis|frei|free|kostenlos)$")
_CLOCK = re.compile(r"(?i)\d\d?(:\d\d(:00)?|h(\d\d)?|([.:]\d\d)? ?(uhr|auer|[ap]m))")
_REQUIRED = ("title", "start", "name", "last_name")
_ADDRESS = {"street", "postcode", "city"}


@dataclass
class Match:
    table: Table
    sure: dict[str, str] = field(default_factory=dict)
    """Columns by field."""
    unsure: list[tuple[str, str]] = field(default_factory=list)
    descriptions: dict[str, str] = field(default_factory=dict)
    """Columns by language."""

    def free_columns(self) -> list[str]:
        taken = {*self.sure.values(), *self.descriptions.values(), *(c for _, c in self.unsure)}
        return [name for name in self.table.columns if name not in taken]

    def doubt(self, name: str) -> None:
        self.unsure.append((name, self.sure.pop(name)))


def match_source(tables: list[Table], has_pages: bool) -> dict[str, Match]:
    """By kind of record. It is empty if no table looks like events."""
    needed = {"start"} if has_pages else {"start", "title"}
    tables = [*tables, *_joins(tables)]
    candidates = [
        m for table in tables if needed <= (m := _match(table, "events", has_pages)).sure.keys()
    ]
    if not candidates:
        dated = [m for table in tables if "start" in (m := _match(table, "events", has_pages)).sure]
        candidates = [match for match in dated if _by_values(match, "title", _looks_like_names)]
    if not candidates:
        return {}
    events = max(candidates, key=lambda match: _score(match, "events"))
    _by_values(events, "price", lambda texts: all(_MONEY.search(text) for text in texts))
    _by_values(events, "start_time", lambda texts: all(_CLOCK.fullmatch(text) for text in texts))
    found = {"events": events}
    for kind in ("places", "people", "organisations"):
        used = [match.table for match in found.values()]
        matches = [_match(table, kind, has_pages) for table in tables if table not in used]
        for match in sorted(matches, key=lambda match: -_score(match, kind)):
            if _could_be(match, kind, has_pages) and (has_pages or _link(events, match, kind)):
                found[kind] = match
                break
    for name in events.sure.keys() & REFERENCES.keys():
        keys = all(key_of(value).isdigit() for value in events.table.columns[events.sure[name]])
        if REFERENCES[name] not in found and keys:  # numbers into a table that was not found
            events.doubt(name)
    for name in [name for name in events.sure if name.startswith("place_") and "places" in found]:
        events.doubt(name)
    return found


def _joins(tables: list[Table]) -> Iterator[Table]:
    """Dates whose titles, and addresses whose towns, are in another table that they name."""
    queried = [table for table in tables if table.sql_name]
    events, places = (
        {t.name: _match(t, kind, False).sure for t in queried} for kind in ("events", "places")
    )
    for found, has, lacks in (
        (events, "start", {"title"}),
        (places, "street", {"city", "postcode"}),
    ):
        children = [t for t in queried if has in found[t.name] and not lacks & found[t.name].keys()]
        parents = [t for t in queried if "id" in found[t.name] and lacks & found[t.name].keys()]
        if has == "start":  # the name of a place is no title
            parents = [t for t in parents if not _ADDRESS & places[t.name].keys()]
        for child, parent in product(children, parents):
            for column in child.columns:
                if says(column, ID) and _stem(parent) in words(column):
                    yield _joined(child, column, parent, found[parent.name]["id"])


def _joined(child: Table, reference: str, parent: Table, key: str) -> Table:
    """The parent's columns get its name as a prefix."""
    names = {f"{parent.name}_{name}": name for name in parent.columns if name != key}
    added = ", ".join(f"p.{quoted(name)} AS {quoted(alias)}" for alias, name in names.items())
    query = (
        f"SELECT * FROM (SELECT c.*, {added} FROM {child.sql_name} c "
        f"LEFT JOIN {parent.sql_name} p ON p.{quoted(key)} = c.{quoted(reference)}) j"
    )
    columns = child.columns | {alias: parent.columns[name] for alias, name in names.items()}
    return Table(child.name, {"query": query}, columns)


def _looks_like_names(texts: list[str]) -> bool:
    words_only = all(len(text) < 120 and re.search(r"[^\W\d]{3}", text) for text in texts)
    return words_only and len(set(texts)) > len(texts) / 3


def _by_values(match: Match, name: str, fits: Callable[[list[str]], bool]) -> bool:
    """Where no column's name says so, the first whose values look the part."""
    for column in match.free_columns() if name not in match.sure else ():
        texts = list(map(as_text, match.table.columns[column]))
        if texts and fits(texts) and not says(column, f"{ID}|{PRIVATE}|{NOT_ABOUT_THE_EVENT}"):
            match.sure[name] = column
            break
    return name in match.sure


def _stem(table: Table) -> str:
    return (words(table.name).replace("ae", "a").split() or ["?"])[-1][:4]


def _score(match: Match, kind: str) -> int:
    named = says(match.table.name, TABLE_WORDS[kind])
    stale = says(match.table.name, r"archiv|backup|\b(old|alt|bak|copy|copie|kopie|log|tmp)\b")
    return len(match.sure) + len(match.descriptions) + 3 * named - 4 * stale


def _could_be(match: Match, kind: str, has_pages: bool) -> bool:
    has_name = has_pages or bool(match.sure.keys() & {"name", "last_name"})
    looks = (
        len(_ADDRESS & match.sure.keys()) > 1 if kind == "places" else "first_name" in match.sure
    )
    return has_name and (looks or says(match.table.name, TABLE_WORDS[kind]))


def _link(events: Match, match: Match, kind: str) -> bool:
    """Whether the events refer to this table, by its ids or else by its names."""
    own_id, columns = match.sure.get("id"), events.table.columns
    fields = [name for name, target in REFERENCES.items() if target == kind]
    unclaimed = [*events.free_columns(), *(column for _, column in events.unsure)]
    for column in unclaimed if fields[0] not in events.sure else ():
        if _stem(match.table) in words(column) or (says(column, ID) and column == own_id):
            events.sure[fields[0]] = column
            break
    for key in filter(None, (own_id, match.sure.get("name"))):
        known = {name_key(key_of(value)) for value in match.table.columns[key]}
        numbered = all(value.isdigit() for value in known)
        linked = [
            name
            for name in fields
            if name in events.sure
            for values in [{name_key(key_of(value)) for value in columns[events.sure[name]]}]
            if values & known or (numbered and all(value.isdigit() for value in values))
        ]
        if linked:
            for name in {*fields} & events.sure.keys() - {*linked}:
                events.doubt(name)
            if own_id and key != own_id:
                match.doubt("id")
            return True
    return False


def _match(table: Table, kind: str, has_pages: bool) -> Match:
    match = Match(table)
    if not has_pages:
        _find_id(match, kind)
    if kind == "events":
        _find_descriptions(match)
    for clue in CLUES[kind]:
        if not (has_pages and clue.field in ("title", "name")):
            _claim(match, clue)
    _offer_namesakes(match, kind)
    if kind == "places" and not has_pages and _ADDRESS & match.sure.keys():
        _by_values(match, "name", _looks_like_names)
    if "place_number" in match.sure and "place_street" not in match.sure:
        match.doubt("place_number")
    if kind == "events" and "place_postcode" in match.sure and "place_city" not in match.sure:
        # Beside a postcode and another name for the place, "Ort" is the town.
        others = [column for name, column in match.unsure if name == "place"]
        for town in [c for c in (*others, match.sure.get("place", "")) if words(c) == "ort"]:
            rest = [c for c in (match.sure.pop("place", ""), *others) if c and c != town]
            match.unsure = [pair for pair in match.unsure if pair[0] != "place"]
            match.sure |= {"place_city": town} | ({"place": rest[0]} if rest else {})
    return match


def _offer_namesakes(match: Match, kind: Any) -> None:
    """A field without a clue is only suggested: a person's phone number must not go out unasked."""
    clued = {clue.field for clue in CLUES[kind]}
    for own in MAPPABLE[kind].values():
        if own.attribute and not (own.by_language or own.refers_to) and own.name not in clued:
            namesakes = [name for name in match.free_columns() if words(name) == words(own.name)]
            match.unsure += ((own.name, name) for name in namesakes)


def _find_id(match: Match, kind: str) -> None:
    others = "|".join(pattern for other, pattern in TABLE_WORDS.items() if other != kind)
    for position, (name, values) in enumerate(match.table.columns.items()):
        unique = values and len(set(map(key_of, values))) == len(values)
        own = words(name) == "id" or (
            position == 0 and not (kind == "events" and says(name, others))
        )
        if unique and own and says(name, ID):
            match.sure["id"] = name
            return


def _find_descriptions(match: Match) -> None:
    names = [n for n in match.free_columns() if says(n, DESCRIPTION) and not says(n, PRIVATE)]
    for name in names:
        for code, (suffix, _) in LANGUAGE_WORDS.items():
            if says(name, suffix):
                match.descriptions.setdefault(code, name)
    for name in [name for name in names if name not in match.descriptions.values()][:1]:
        text = " ".join(map(as_text, match.table.columns[name])).lower().split()
        text += words(" ".join(match.table.columns)).split()
        free = [code for code in LANGUAGE_WORDS if code not in match.descriptions]
        for code in sorted(free, key=lambda c: -sum(map(text.count, LANGUAGE_WORDS[c][1].split())))[
            :1
        ]:
            match.descriptions[code] = name


def _claim(match: Match, clue: Clue) -> None:
    """Sure is a column that fits by name and by its values, and has no equal."""
    ranked = []
    for name in match.free_columns():
        rank = next((n for n, pattern in enumerate(clue.names) if says(name, pattern)), None)
        values = match.table.columns[name]
        if rank is None or says(name, clue.never) or says(name, PRIVATE):
            continue
        if values and clue.share(values) >= 0.5:
            # Of "IDresp" and "Responsables", the key says more.
            ranked.append((rank - 0.5 * (clue.field in REFERENCES and says(name, ID)), name))
        elif not values and clue.names[rank] != ".":
            ranked.append((9, name))  # empty so far
    ranked.sort(key=lambda pair: pair[0])
    if ranked and ranked[0][0] < 9:
        alone = not ranked[1:] or ranked[1][0] > ranked[0][0]
        if alone or clue.field in (*_REQUIRED, "price", "place"):
            match.sure[clue.field] = ranked.pop(0)[1]
    match.unsure += ((clue.field, name) for _, name in ranked)
