"""The key by which an event is recognised from one night to the next."""

from collections.abc import Sequence

from ..errors import Unreadable
from ..values import Row, Value, as_text, key_of, name_key, several
from .dates import read_dates
from .identity import derived_key, tidy_key
from .rules import Rules
from .times import read_times

NO_KEY = "?none-"
"""Starts the key under which a row with a blank id is reported."""


def event_keys(rows: Sequence[Row], rules: Rules) -> list[str]:
    layout = rules.layouts["events"]
    fields = rules.settings.events.id_from
    if fields is None and "id" in layout.getters:
        keys = map(tidy_key, map(key_of, layout.column("id", rows)))
        return [
            key or NO_KEY + derived_key(as_text(row)) for key, row in zip(keys, rows, strict=True)
        ]
    columns = [
        [_canonical(field, value, rules) for value in layout.column(field, rows)]
        for field in fields or ("title", "start")
    ]
    return [derived_key(*values) for values in zip(*columns, strict=True)]


def _canonical(field: str, value: Value, rules: Rules) -> str:
    """The same for every way to write the value, so that saving a file again keeps the ids."""
    if field in ("start", "end"):
        return canonical_dates(value, rules)
    if field in ("start_time", "end_time"):
        try:
            return str([read_times(one) for one in several(value)])
        except Unreadable:
            pass
    return name_key(as_text(several(value)))


def canonical_dates(value: Value, rules: Rules) -> str:
    try:
        periods = [period for one in several(value) for period in read_dates(one, rules.zone, True)]
    except Unreadable:
        return name_key(as_text(value))
    return " ".join(sorted(f"{start.day}/{start.clock or 0:04}" for start, _ in periods))
