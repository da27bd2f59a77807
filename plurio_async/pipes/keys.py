"""The key by which an event is recognised from one night to the next."""

from itertools import chain

from ..model import Record, Unreadable
from ..model.values import Value, as_text, filled, key_of, name_key, several
from .dates import read_dates
from .fields import FIELDS
from .identity import derived_key, tidy_key
from .rules import Rules
from .status import unmarked
from .times import read_times

NO_KEY = "?none-"
"""Starts the key under which a row with a blank id is reported."""


def event_key(record: Record, rules: Rules) -> str:
    if rules.id_from is None and "id" in record.fields:
        return tidy_key(key_of(record["id"])) or NO_KEY + derived_key(as_text(record.row))
    fields = rules.id_from or ("title", "start")
    return derived_key(*(canonical(field, record, rules) for field in fields))


def canonical(field: str, record: Record, rules: Rules) -> str:
    """The same for every way to write the value, so that saving a file again keeps the ids."""
    value = record[field]
    translations = FIELDS["events"][field].translations
    if isinstance(texts := record[translations], dict):  # whichever language is preferred
        value = next(filter(filled, texts.values()), None)
    if field == "title":
        return name_key(unmarked(as_text(several(value))))
    if field in ("start", "end"):
        return _canonical_dates(value, rules)
    if field in ("start_time", "end_time"):
        try:
            return str([read_times(one) for one in several(value)])
        except Unreadable:
            pass
    return comparable(value)


def comparable(value: Value) -> str:
    """A raw value, apart from case and spacing."""
    if isinstance(value, dict):  # by language
        value = tuple(value.values())
    return name_key(as_text(several(value)))


def _canonical_dates(value: Value, rules: Rules) -> str:
    try:
        each = (
            read_dates(one, rules.zone, True, bool(rules.month_first)) for one in several(value)
        )
        periods = list(chain.from_iterable(each))
    except Unreadable:
        return name_key(as_text(value))
    return " ".join(sorted(f"{start.day}/{start.clock or 0:04}" for start, _ in periods))
