"""What corrections call a place, a person or an organisation: "place 4", or "place Town hall"."""

from collections.abc import Sequence

from ...model import Kind, Record
from ...model.values import Row, as_text, name_key, several
from ..identity import derived_key
from ..mentions import record_in_key
from ..passwords import censored
from ..rules import Rules

NOUNS: dict[Kind, str] = {"places": "place", "people": "person", "organisations": "organisation"}


def given_record(kind: Kind, key: str, rows: Sequence[Row], rules: Rules) -> Record:
    """What the source says of it. That may be no more than its key."""
    table = rules.maps.get(kind)
    if table is None:
        return record_in_key(key) if kind == "places" else Record({"name": key})
    if rows:
        return table.record(rows[0])
    is_an_id = "id" in table.fields and not rules.dialect.has_pages
    return Record({"id" if is_an_id else "name": key})


def entry_label(kind: Kind, key: str, rules: Rules) -> str:
    """A place with no id gets a mark, which tells it from others of the same name."""
    if kind != "places" or kind in rules.maps:
        return f"{NOUNS[kind]} {key}"
    name = _name(record_in_key(key))[:60].strip()
    return " ".join(filter(None, (NOUNS[kind], name, f"#{derived_key(key)[:6]}")))


def entry_names(kind: Kind, key: str, rows: Sequence[Row], rules: Rules) -> list[str]:
    """Without the noun, as `name_key` has them. The first is that of its label."""
    exact = entry_label(kind, key, rules).partition(" ")[2]
    names = map(name_key, (exact, _name(given_record(kind, key, rows, rules))))
    return list(dict.fromkeys(filter(None, names)))


def _name(record: Record) -> str:
    in_two_parts = " ".join(map(as_text, several((record["first_name"], record["last_name"]))))
    name = as_text(several(record["name"])) or in_two_parts or as_text(several(record["address"]))
    return " ".join(censored(name).split())
