"""The table of fields. Mapping, checks, pipes, merging, `explain` and `init` all read it.

To add a field, give it a row here and an attribute in `model.event`.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from operator import attrgetter
from typing import Any

from msgspec.structs import replace

from ..model import Contact, Kind, Record
from . import parsers, showing
from .rules import Reading

Parser = Callable[[Any, str, Reading], object]


class Merge(Enum):
    """What becomes of a field when several rows are one event."""

    FIRST = auto()
    """The earliest row that has a value gives it. If others differ, a note says so."""
    POOL = auto()
    """All the rows' values count."""
    APART = auto()
    """Each row keeps its own value, as for the dates that the row gives."""


@dataclass(frozen=True)
class Field:
    name: str
    parse: Parser | None = None
    """None for a reference, and for what is read with other fields: ids, dates, addresses."""
    attribute: str = ""
    """Where the model keeps it. For a field with a parser or a reference, its name by default."""
    noun: str = ""
    """What notes call it. By default its name."""
    several: bool = False
    """Whether it takes all the columns mapped to it, and not only the first that is filled."""
    by_language: bool = False
    """Whether it takes a column for each language. Its attribute is then a dict."""
    merge: Merge = Merge.FIRST
    refers_to: Kind | None = None
    recheck: Parser | None = None
    """For the value that a user's pipe gives the attribute, if `parse` cannot take that."""
    show: Callable[[Any], str] = showing.as_words
    """For `plurio explain`."""
    names_the_event: bool = False
    """Reports show it, so it is read even if the event is left out."""
    flat: bool = False
    """Of a place: an event's own row may give it, as `place_NAME`."""
    translations: str = ""
    """If it may take a column for each language: the field that then has all of those."""
    by_date: bool = False
    """Whether each date keeps what its own rows say, where the rows of one event differ."""
    mappable: bool = True
    """False for an attribute that comes of other fields."""

    def __post_init__(self) -> None:
        if not self.attribute and (self.parse or self.refers_to):
            object.__setattr__(self, "attribute", self.name)
        if not self.noun:
            object.__setattr__(self, "noun", self.name.replace("_", " "))

    @cached_property
    def of(self) -> Callable[[object], Any]:
        """The function from an event or an entry to this field's value."""
        return attrgetter(self.attribute)


_ID = Field("id", merge=Merge.APART)
_IDENTIFIER = Field("identifier")
_DESCRIPTION = Field(
    "description", parsers.description, "descriptions", by_language=True, recheck=parsers.safe_html
)
_PICTURES = Field(
    "pictures",
    noun="picture",
    several=True,
    merge=Merge.POOL,
    refers_to="pictures",
    recheck=parsers.links,
)
_CONTACT = (
    Field("url", parsers.links, "contact.urls", "link", several=True, merge=Merge.POOL),
    Field(
        "email", parsers.emails, "contact.emails", "e-mail address", several=True, merge=Merge.POOL
    ),
    Field(
        "phone", parsers.phones, "contact.phones", "phone number", several=True, merge=Merge.POOL
    ),
)
_IN_CONTACT = frozenset(field.attribute for field in _CONTACT)
_ENTRY = (
    _ID,
    Field("name", parsers.line, flat=True),
    Field("plurio_id", parsers.portal_id, flat=True),
    _DESCRIPTION,
    *_CONTACT,
    _PICTURES,
)

_PLACES = (
    *_ENTRY,
    Field("address", flat=True),
    Field("street", flat=True),
    Field("number", flat=True),
    Field("postcode", flat=True),
    Field("city", flat=True),
    Field("country", flat=True),
    Field("latitude", flat=True),
    Field("longitude", flat=True),
    Field("coordinates", flat=True),
)
_PEOPLE = (
    *_ENTRY,
    Field("first_name", parsers.line),
    Field("last_name", parsers.line, noun="name"),
    _IDENTIFIER,
)
_ORGANISATIONS = (*_ENTRY, Field("place", refers_to="places"), _IDENTIFIER)

FLAT_PLACE = {
    field.name: "place" if field.name == "name" else f"place_{field.name}"
    for field in _PLACES
    if field.flat
}
"""The event's field for each field of its place, in a source with no table of places."""


def _as_typed(name: str, noun: str) -> Field:
    return Field(name, attribute=name, noun=noun, recheck=parsers.wording, mappable=False)


def _yes_or_no(name: str) -> Field:
    return Field(name, attribute=name, recheck=parsers.as_it_is, show=showing.yes, mappable=False)


_EVENTS = (
    _ID,
    Field(
        "title",
        parsers.title,
        names_the_event=True,
        translations="titles",
        recheck=parsers.line,
    ),
    Field(
        "titles",
        parsers.title,
        noun="title",
        by_language=True,
        mappable=False,
        recheck=parsers.line,
    ),
    Field(
        "subtitle",
        parsers.marked_up_line,
        translations="subtitles",
        recheck=parsers.line,
    ),
    Field(
        "subtitles",
        parsers.marked_up_line,
        noun="subtitle",
        by_language=True,
        mappable=False,
        recheck=parsers.line,
    ),
    _DESCRIPTION,
    Field("start", several=True, merge=Merge.APART),
    Field("start_time", several=True, merge=Merge.APART),
    Field("end", several=True, merge=Merge.APART),
    Field("end_time", several=True, merge=Merge.APART),
    Field("all_day", merge=Merge.APART),
    Field("recurrence", several=True, merge=Merge.APART),
    Field("hours", merge=Merge.APART),
    _as_typed("hours_text", "hours"),
    Field("status", merge=Merge.APART),
    _as_typed("status_text", "status"),
    Field("cancelled", merge=Merge.APART),
    Field("published", merge=Merge.APART),
    Field("place", refers_to="places", by_date=True),
    Field("meeting_point", refers_to="places"),
    Field(
        "categories",
        parsers.names,
        noun="category",
        several=True,
        merge=Merge.POOL,
        recheck=parsers.lines,
    ),
    Field(
        "price",
        attribute="prices",
        several=True,
        by_date=True,
        merge=Merge.POOL,
        recheck=parsers.sound_prices,
        show=showing.prices,
    ),
    Field("free", by_date=True),
    _as_typed("price_text", "price"),
    Field("ages", attribute="ages", by_date=True, recheck=parsers.sound_ages, show=showing.ages),
    Field("age_min", by_date=True),
    Field("age_max", by_date=True),
    _as_typed("ages_text", "age range"),
    Field("organisers", several=True, merge=Merge.POOL, refers_to="organisations"),
    Field("people", several=True, merge=Merge.POOL, refers_to="people"),
    *_CONTACT,
    Field("ticket_url", parsers.link, noun="ticket link", by_date=True),
    Field("online_url", parsers.meeting_link, noun="online link", by_date=True),
    _yes_or_no("online"),
    Field(
        "accessibility",
        attribute="accessibility",
        several=True,
        merge=Merge.POOL,
        recheck=parsers.wording,
    ),
    _yes_or_no("accessible"),
    _PICTURES,
    Field("picture_credit", parsers.line),
    Field("in_charge", parsers.first_line, names_the_event=True),
    # The value of `place` holds these too, so they are merged with it.
    *(Field(name, merge=Merge.APART) for name in FLAT_PLACE.values() if name != "place"),
)

FIELDS: dict[Kind, dict[str, Field]] = {
    "events": {field.name: field for field in _EVENTS},
    "places": {field.name: field for field in _PLACES},
    "people": {field.name: field for field in _PEOPLE},
    "organisations": {field.name: field for field in _ORGANISATIONS},
}
MAPPABLE: dict[Kind, dict[str, Field]] = {
    kind: {name: field for name, field in fields.items() if field.mappable}
    for kind, fields in FIELDS.items()
}
READ_TOGETHER = (("price", "free"), ("ages", "age_min", "age_max"), ("place", "online_url"))
"""Each group answers one question. A row that fills one of its fields has given its own answer."""
REFERENCES: dict[str, Kind] = {field.name: field.refers_to for field in _EVENTS if field.refers_to}
"""The kind of record that each referring field of an event names."""


def parse_fields(fields: Iterable[Field], record: Record, reading: Reading) -> dict[str, Any]:
    """The values of those that have a parser and that the record fills, by attribute."""
    values: dict[str, Any] = {}
    for field in fields:
        raw: Any = record.fields.get(field.name)
        if raw is None or field.parse is None:
            continue
        if not field.by_language:
            values[field.attribute] = field.parse(raw, field.noun, reading)
            continue
        texts = values[field.attribute] = {}
        for language, given in raw.items():
            if given is not None and (text := field.parse(given, field.noun, reading)):
                texts[language] = text
    return values


def with_contact(values: dict[str, Any], contact: Contact) -> dict[str, Any]:
    """The values, with those of `contact.…` put into a copy of that contact."""
    if not _IN_CONTACT.isdisjoint(values):
        inner = _IN_CONTACT.intersection(values)
        changes = {name.removeprefix("contact."): values.pop(name) for name in inner}
        values["contact"] = replace(contact, **changes)
    return values
