"""Finding what the public would notice of a change. The passing of time is none."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta

from msgspec.structs import replace

from ..model import Event, Hours, Occurrence
from ..model.values import excerpt
from ..outputs.rendering import to_come
from ..pipes.fields import FIELDS, Field
from ..pipes.passwords import censored
from ..pipes.rules import Rules
from ..store import edits
from ..store.edits import Difference, Edited
from ..support.sqlite import Db

_SHOWN = [field for field in FIELDS["events"].values() if field.attribute]
_NOT_QUOTED = {
    "description",
    "titles",
    "subtitles",
    "pictures",
    "online_url",
    "online",
    "accessible",
}
_MOST_DATES = 3

Dates = dict[Occurrence, Occurrence]
"""Each by what says when it is."""


def record_edits(db: Db, rules: Rules, run: int, now: datetime) -> None:
    """Before the source's pending work is published."""
    arriving = edits.arriving_edits(db, rules.source, now)
    each = ((one.key, _differences(one, now, rules.horizon_days)) for one in arriving)
    edits.save(db, run, rules.source, ((key, found) for key, found in each if found))
    edits.save_a_new_zone(db, run, rules.source, now)


def _differences(edit: Edited, now: datetime, horizon_days: int) -> list[Difference]:
    old, new = _to_come(edit.old, now), _to_come(edit.new, now)
    horizon = edit.rolled_from + timedelta(horizon_days) if edit.rolled_from else date.max
    gone = [when for when in old if when not in new]
    added = [when for when in new if when not in old and when.first <= horizon]
    found = [Difference("dates", _listed(gone), _listed(added))] if gone or added else []
    if found and found[0].was == found[0].now:
        found = [Difference("hours")]
    pairs = [(old[when], new[when]) for when in old if when in new]
    return found + _in_values(edit, pairs or [(next(iter(old.values())), next(iter(new.values())))])


def _to_come(event: Event, now: datetime) -> Dates:
    dates = to_come(event.dates, now) or event.dates[-1:]
    return {replace(one, status="scheduled", own=None): one for one in dates}


def _in_values(edit: Edited, pairs: Sequence[tuple[Occurrence, Occurrence]]) -> list[Difference]:
    """`pairs` has each date as it was and as it is."""
    examples = {(old.kind, new.kind): (old, new) for old, new in reversed(pairs)}
    days: dict[Difference, list[date]] = {}
    for old, new in examples.values():
        for difference in _between(edit.old.on(old), edit.new.on(new)):
            days.setdefault(difference, []).append(new.first)
    return [
        difference if len(own) == len(examples) else replace(difference, on=str(min(own)))
        for difference, own in days.items()
    ]


def _between(old: Event, new: Event) -> Iterator[Difference]:
    if old.status != new.status:
        yield Difference("status", old.status, new.status)
    differing = [field for field in _SHOWN if field.of(old) != field.of(new)]
    names = {field.name for field in differing}
    for field in differing:
        is_its_wording = field.name.endswith("_text") and field.name.removesuffix("_text") in names
        if not is_its_wording and field.name != "in_charge":
            was, now = _text(field, old), _text(field, new)
            yield Difference(field.name) if was == now else Difference(field.name, was, now)


def _text(field: Field, event: Event) -> str:
    value = field.of(event)
    return excerpt(censored(field.show(value))) if value and field.name not in _NOT_QUOTED else ""


def _listed(dates: Sequence[Occurrence]) -> str:
    texts = [*map(_when, dates[:_MOST_DATES]), "…" * (len(dates) > _MOST_DATES)]
    return ", ".join(filter(None, texts))


def _when(one: Occurrence) -> str:
    """In no language."""
    days = str(one.first) if one.first == one.last else f"{one.first} – {one.last}"
    return f"{days} {Hours(one.start, one.end)}".strip()
