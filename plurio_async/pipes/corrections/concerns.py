"""Which fields a note is about, and so which corrections may cure it."""

from ...model import Kind, Note, Reason, causes
from ..fieldmap import FieldMap
from ..fields import FIELDS, MAPPABLE

DATE_FIELDS = ("start", "start_time", "end", "end_time", "hours", "recurrence")
_TIMES = ("start_time", "hours", "end_time", "start", "end")
_ADDRESS = ("address", "street", "postcode", "city", "country", "coordinates", "latitude")

_BY_CAUSE: dict[str, tuple[str, ...]] = {
    causes.NO_TITLE: ("title",),
    causes.NO_START: ("start",),
    causes.MONTH_FIRST: ("start", "end"),
    causes.BAD_END: ("end",),
    causes.BACKWARDS: ("end", "end_time", "start"),
    causes.BAD_TIME: _TIMES,
    causes.WIKI_DATE: ("start", "end"),
    causes.SERIES_CUT: ("recurrence",),
    causes.BAD_RULE: ("recurrence",),
    causes.BAD_STATUS: ("status",),
    causes.SOURCES_DISAGREE: ("status",),
    causes.BAD_PRICE: ("price",),
    causes.BAD_AGES: ("ages", "age_min", "age_max"),
    causes.BAD_ADDRESS: _ADDRESS,
    causes.TEXT_REPAIRED: ("description",),
    causes.NOT_HIDDEN: ("published",),
    causes.NO_LINK: ("online_url",),
    causes.NO_PICTURE: ("pictures",),
    causes.UNKNOWN_ENTRY: ("place", "meeting_point", "organisers", "people"),
}
_BY_REASON: dict[Reason, tuple[str, ...]] = {
    Reason.PUBLISHED_UNREADABLE: ("published",),
    Reason.CANCELLED_UNREADABLE: ("cancelled",),
    Reason.FREE_UNREADABLE: ("free",),
    Reason.ALL_DAY_UNREADABLE: ("all_day",),
    Reason.AGE_LIMIT_UNREADABLE: ("age_min", "age_max"),
    Reason.END_TIMES_UNPAIRED: ("end_time",),
    Reason.END_TIME_ALONE: ("start_time",),
    Reason.NEITHER_DAY_NOR_NIGHT: ("end_time", "end", "start_time", "start"),
    Reason.START_OFF_THE_RULE: ("start",),
    Reason.PORTAL_ID_UNREADABLE: ("plurio_id",),
    Reason.COUNTRY_UNKNOWN: ("country",),
    Reason.COUNTRY_DISAGREES: ("country",),
    Reason.COORDINATES_UNREADABLE: ("coordinates", "latitude", "longitude"),
    Reason.TOWN_DISAGREES: ("postcode", "city"),
    Reason.CALENDAR_DATE: ("start",),
    Reason.CALENDAR_NO_START: ("start",),
    Reason.CALENDAR_ZONE: ("start",),
    Reason.CALENDAR_NO_END: ("end",),
    Reason.SCHEDULE_UNREADABLE: ("start",),
    Reason.PLACE_NOT_GIVEN: ("place",),
    Reason.NO_STREET: ("street",),
    Reason.NO_TOWN: ("city",),
    Reason.NO_POSTCODE: ("postcode",),
    Reason.POSTCODE_UNLISTED: ("postcode",),
    Reason.OTHER_TOWN: ("postcode", "city"),
    Reason.COUNTRY_UNLISTED: ("plurio_id",),
}
OTHER_NOUNS = {
    "town": "city",
    "house number": "number",
    "age range": "ages",
    "picture": "pictures",
}


def fields_concerned(note: Note, kind: Kind, table: FieldMap) -> tuple[str, ...]:
    """The likeliest first. For an event, they may be fields of its place."""
    for one in note.unfolded():
        arguments = dict(one.arguments)
        if one.code in (Reason.CORRECTION_LAPSED.name, Reason.WHICH_ROW.name):
            return (str(arguments["name"]).partition(".")[0],)
        if "column" in arguments:
            mapped = table.fields_of(str(arguments["column"]))
            return tuple(name for name in mapped if name in MAPPABLE[kind])
        if named := _named(str(arguments.get("field") or arguments.get("what") or ""), kind):
            if one.cause != causes.UNKNOWN_ENTRY:
                return named
        elif Reason[one.code] in _BY_REASON:
            return _BY_REASON[Reason[one.code]]
    return _BY_CAUSE.get(note.cause, ())


def _named(noun: str, kind: Kind) -> tuple[str, ...]:
    kinds: tuple[Kind, ...] = (kind, "places")
    for fields in (FIELDS[one].values() for one in kinds):
        if named := tuple(f.name for f in fields if f.mappable and noun in (f.name, f.noun)):
            return named
    return (OTHER_NOUNS[noun],) if noun in OTHER_NOUNS else ()
