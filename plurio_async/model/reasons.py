"""Every sentence that a note can say. Code deals in a reason's name and arguments alone."""

from enum import Enum, unique
from functools import lru_cache
from string import Formatter
from typing import NamedTuple

from . import causes
from .notes import Note


class _Wording(NamedTuple):
    template: str
    """A format string. `{count:event/events}` gives the number with the form that fits it."""
    cause: str = ""
    """Empty for what is only ever part of another note, or takes its cause from the caller."""


@unique
class Reason(Enum):
    """The store keeps these names, so to rename or remove one takes a migration."""

    _value_: _Wording

    # Flaws: what is wrong with a value. Each is the `why` of a sentence that quotes the value.
    TOO_LONG = _Wording("is longer than {limit} characters")
    NOT_A_DATE = _Wording("is not a full date")
    NOT_A_DAY = _Wording("is not a day of the calendar")
    PLACEHOLDER_DATE = _Wording("is a placeholder, not a date")
    IMPLAUSIBLE_YEAR = _Wording("has an implausible year")
    WRONG_WEEKDAY = _Wording("names a weekday that does not fit the date")
    MONTH_FIRST = _Wording("has its day and its month the other way round", causes.MONTH_FIRST)
    UNKNOWN_ZONE = _Wording("names an unknown time zone")
    DAYS_WITH_HOURS = _Wording("mixes several days with hours; give the hours in their own fields")
    UNKNOWN_WORD = _Wording('has "{word}", whose meaning there is not known')
    MORNING_OR_EVENING = _Wording("does not say whether it is before or after noon")
    HOURS_UNCLEAR = _Wording("does not say for certain which hours hold on which days")
    NEVER_OPEN = _Wording("names none of the event's days")
    ZONE_WITHOUT_DATE = _Wording("names a time zone, which needs a date beside it")
    NOT_A_STATUS = _Wording("is not scheduled, cancelled, postponed or sold out")
    PRICE_OR_EXTRA = _Wording("has an amount that may be for something else than getting in")
    NOT_A_TIME = _Wording("is not a time of day")
    FRACTIONAL_TIME = _Wording("could be hours and minutes, decimal hours or a share of a day")
    NOT_A_RULE = _Wording("is not a valid RRULE")
    UNSUPPORTED_RULE = _Wording("is not a daily, weekly, monthly or yearly RRULE")
    TOO_MANY_RULES = _Wording("has more than {limit} rules")
    TOO_MANY_DATES = _Wording("gives more than {limit:,} dates")
    NO_DATES = _Wording("gives no date")
    NOT_A_FLAG = _Wording("is neither yes nor no")
    YES_AND_NO = _Wording("says both yes and no")
    NOT_EUROS = _Wording("is not a plain price in euros")
    NEGATIVE_PRICE = _Wording("is negative")
    IMPLAUSIBLE_PRICE = _Wording("is no plausible price")
    NO_AMOUNT = _Wording("names no price")
    STRAY_NUMBER = _Wording("has a number that need not be a price")
    THOUSANDS_OR_DECIMALS = _Wording("could be thousands or decimals")
    NOT_FREE_FOR_ALL = _Wording("does not say that it is free for all")
    NOT_AGES = _Wording("is not an age or a range of ages")
    DATE_AS_AGES = _Wording("is a date, which a spreadsheet may have made of an age range")
    NOT_A_LINK = _Wording("is not a web address")
    NOT_HTTP = _Wording("is not an http or https address")
    LOGIN_IN_LINK = _Wording("holds a login, or is an e-mail address")
    PASSWORD_IN_LINK = _Wording("holds a password, which only `online_url` may")
    NOT_AN_EMAIL = _Wording("is not an e-mail address")
    NOT_A_PHONE = _Wording("is not a phone number")
    NOT_A_NUMBER = _Wording("is not a number")
    NO_PICTURE_BASE = _Wording("is a file name, but the source has no `pictures.base`")
    OUTSIDE_THE_BASE = _Wording("is not a file under the base address")
    NOT_ON_THE_SERVER = _Wording("is not on the server")
    NOT_ON_THE_WIKI = _Wording("is not on the wiki")
    REFUSED_BY_THE_WIKI = _Wording("is refused by the wiki ({reason})")
    STORED_OTHERWISE = _Wording("does not fit {stored}, which the wiki holds")
    TYPED_TWICE = _Wording('may stand for "{one}" or for "{other}"')
    END_OR_NEXT_START = _Wording("may be a start and its end, or two starts")
    END_OR_OFFSET = _Wording("has either an end time or the offset of a time zone")
    CLOCK_UNKNOWN = _Wording("was computed by the wiki, and may not be local time")
    ZONE_BY_ACCIDENT = _Wording("was moved by the wiki for a time zone that the page does not show")

    # Rows and ids.
    NO_ID = _Wording("It has no id.", causes.NO_ID)
    SHARED_ID = _Wording(
        "{count} events have the id {key}; this one has {own_key}.", causes.SHARED_ID
    )
    IDS_CHANGED = _Wording(
        "{count} of its events are back under new ids, which a portal takes for new events.",
        causes.CHANGED_IDS,
    )
    ROWS_DIFFER = _Wording(
        "Its rows differ in {field}; the earliest one's is used.", causes.ROWS_DIFFER
    )
    RECORD_TOO_LARGE = _Wording(
        "It has {size:,} bytes; the limit is {megabytes} MB.", causes.TOO_LARGE
    )
    RECORD_NOT_STORED = _Wording(
        "A record that was too large to store is left out until the next fetch.", causes.TOO_LARGE
    )
    PIPE_CRASHED = _Wording("The pipe {pipe} crashed with {error}", causes.CRASH)
    PIPE_EMPTIED_TITLE = _Wording("A pipe emptied the title.", causes.NO_TITLE)
    PIPE_LEFT_NO_DATE = _Wording("A pipe left no sound date.", causes.NO_START)
    OWN_WORDS = _Wording("{text}")
    SOURCES_DISAGREE = _Wording(
        "Its copy {key} of {source} is called off, so it is too.", causes.SOURCES_DISAGREE
    )
    DUPLICATE = _Wording("It is the same event as {key} of {source}.", causes.DUPLICATE)

    # How the guard's lost events are lost. `example` is a note on one of them.
    LOST_ROW = _Wording("They are no longer in the source.")
    LOST_ID = _Wording("They are back under new ids, which a portal takes for new events.")
    LOST_FLAG = _Wording("Their `published` is blank, or neither yes nor no.")
    LOST_TO_A_FAULT = _Wording("For one of them: {example}")
    LOST_TO_THE_PAST = _Wording("Their dates now lie in the past.")
    LOST_TIME = _Wording("They have lost their time of day.")
    LOST_PLACE = _Wording("They have lost their place.")
    LOST_DAYS = _Wording("They have lost half or more of their days to come.")
    LOST_IN_THE_OUTPUT = _Wording(
        "They would be left out, or shown at another place. For one of them: {example}"
    )
    LOST_TO_A_COPY = _Wording(
        "Their copies in another source would take their place, under other ids."
    )
    LOST_FROM_THE_OUTPUT = _Wording("It no longer takes them from that source: see `only_sources`.")

    # Why the guard holds a source or an output. `why` says how the events are lost.
    WOULD_LOSE = _Wording("{count} of its {total} upcoming events would be lost. {why}")
    WOULD_LOSE_LATELY = _Wording(
        "{count} of its {total} upcoming events of the last seven nights would be lost. {why}"
    )
    WOULD_LOSE_OF_A_SOURCE = _Wording(
        "{count} of the {total} upcoming events of {source} would be lost. {why}"
    )
    NO_LONGER_CONFIGURED = _Wording("It is no longer configured, so {why}")
    MAY_BE_RENAMED = _Wording(
        "It may be {source} under a new name, which would change the published ids. "
        "To keep them, set `event_id`."
    )
    HELD_BEFORE = _Wording("It was held before, and --now does not release it.")
    STORE_LACKS_A_SOURCE = _Wording(
        "The store did not write what is published, and it lacks the current events of {source}."
    )
    STORE_IS_EMPTY = _Wording(
        "The store did not write what is published, and it has no event to put in its place."
    )
    STRANGERS_THERE = _Wording(
        "The portal has {count:posting/postings} of ours that the store does not know, and that "
        "would be withdrawn."
    )
    UNLESS_FORCED = _Wording("{why} If that is right, run with --force.")

    # Corrections.
    CORRECTED = _Wording(
        '{name}: the source has "{was}", corrected to "{value}".', causes.CORRECTED
    )
    CORRECTION_LAPSED = _Wording(
        'The correction of {name} has lapsed: the source no longer has "{was}", but "{value}".',
        causes.LAPSED,
    )
    WHICH_ROW = _Wording(
        "The correction of {name} is not used, since the event has several. Fill in `was`.",
        causes.BAD_CORRECTION,
    )
    LIKE_A_HIDDEN_ONE = _Wording(
        "It is published, and has the title and the day of {key} of {source}, "
        "which a correction hid.",
        causes.NOT_HIDDEN,
    )
    NO_LONGER_HIDDEN = _Wording(
        "The corrections no longer hide {key} of {source}.", causes.NOT_HIDDEN
    )
    SEVERAL_OF_THAT_NAME = _Wording(
        'corrects {count} places or people that are all called "{name}"'
    )
    CORRECTION_UNUSED = _Wording("Row {line} of the corrections {why}.", causes.BAD_CORRECTION)
    NO_SUCH_SOURCE = _Wording('names the source "{name}", which does not exist')
    NO_SUCH_ID = _Wording('names the id "{key}", which {source} does not have')
    NO_SUCH_FIELD = _Wording('names the field "{name}", which cannot be corrected there')
    OVERRULED = _Wording("is overruled by row {line}, which corrects the same value")
    OLD_CORRECTIONS = _Wording(
        "The corrections cannot be read, so those of {date} are used: {error}",
        causes.OLD_CORRECTIONS,
    )
    WAITS_FOR_CORRECTIONS = _Wording(
        "It waits for the corrections, which may hide events and have no earlier copy: {error}"
    )
    NO_CORRECTIONS_YET = _Wording("There is no file {path} yet.", causes.OLD_CORRECTIONS)

    # What a source says of its data.
    BOTH = _Wording("{first} {second}")
    UNPAIRED_QUOTES = _Wording("Its quotation marks do not pair up.", causes.BAD_ROW)
    TOO_MANY_CELLS = _Wording(
        "It has {cells} cells under {headings} headings. Quote the delimiters in it.",
        causes.BAD_ROW,
    )
    UNCLOSED_PAGE = _Wording("Its wikitext has too many unclosed brackets or tags.", causes.BAD_ROW)
    PAGE_TOO_LARGE = _Wording(
        "Its wikitext is longer than the limit of {megabytes} MB.", causes.TOO_LARGE
    )
    CELL_UNREADABLE = _Wording('Its cell under "{column}" {why}.', causes.BAD_CELL)
    CELL_ERROR = _Wording("shows the error {error}")
    CELL_WITHOUT_RESULT = _Wording("has a formula whose result was not saved")
    CELL_HIDES_A_LINK = _Wording("has a link that cannot be read")
    CELL_HOLDS = _Wording('holds "{value}", which {why}')
    CELL_NOT_TEXT = _Wording("holds binary data, not text")
    CELL_REFUSED = _Wording("is refused by the driver, with SQLSTATE {state}")
    NESTED_JSON = _Wording("is JSON with several parts")
    OPEN_RANGE = _Wording("lacks a beginning or an end")
    OF_UNKNOWN_TYPE = _Wording("has a type that is known only where the query is one SELECT")
    OTHER_SHEET = _Wording(
        'The sheet "{name}" has the same columns, and is not read.', causes.OTHER_SHEET
    )
    UNUSED_PROPERTY = _Wording('No page has the property "{name}".', causes.UNUSED_PROPERTY)
    UNUSED_CATEGORY = _Wording('No page is in the category "{name}".', causes.UNUSED_CATEGORY)
    UNUSED_TEMPLATE = _Wording('No page uses the template "{name}".', causes.UNUSED_CATEGORY)
    UNUSED_EXPRESSION = _Wording('No record has "{name}".', causes.BAD_EXPRESSION)
    EXPRESSION_FAILS = _Wording("cannot be worked out: {error}")
    LINE_NOT_JSON = _Wording("Line {line} is not JSON.", causes.BAD_ROW)
    BESIDE_A_BAD_CELL = _Wording('stands beside a cell under "{column}" that {why}')
    DETAILS_UNMATCHED = _Wording(
        "No row of the {name} has the id of an event.", causes.DETAILS_UNMATCHED
    )
    LANGUAGE_UNKNOWN = _Wording(
        'The language "{value}" is unknown, so that translation is ignored.', causes.BAD_LANGUAGE
    )
    PICTURES_UNCHECKED = _Wording(
        "The picture server did not say ({error}), so those pictures are kept.",
        causes.PICTURES_UNCHECKED,
    )
    CALENDAR_ENTRY = _Wording("Line {line}: {why}", causes.BAD_ROW)
    CALENDAR_LINE = _Wording("One of its lines is not an iCalendar property.")
    CALENDAR_NO_START = _Wording("It has no DTSTART.")
    CALENDAR_NO_END = _Wording("{why} The end is ignored.", causes.BAD_END)
    CALENDAR_DATE = _Wording('"{value}" is not a date.')
    CALENDAR_OVERFLOW = _Wording("One of its dates is out of range.")
    CALENDAR_DURATION = _Wording('"{value}" is not a duration.')
    CALENDAR_ZONE = _Wording('The time zone "{name}" is unknown.')
    CALENDAR_PERIODS = _Wording("Its RDATE gives periods, which cannot be read.")
    CALENDAR_RANGE = _Wording("A change to all following dates (RANGE) cannot be read.")
    SCHEDULE_UNREADABLE = _Wording("Its eventSchedule {why}.", causes.BAD_ROW)
    SCHEDULE_VALUE = _Wording('has no usable {name}: "{value}"')
    NO_EVENTS_MARKED_UP = _Wording("There is JSON-LD, but it has no events.", causes.NO_MARKUP)
    PAGE_FROM_A_COPY = _Wording("{page}: {error}. Its last copy is used.", causes.BAD_PAGE)
    PAGE_NOT_READ = _Wording("{page}: {error}. There is no copy of it.", causes.BAD_PAGE)
    PAGE_GONE = _Wording("{page} is linked, but gone (HTTP {status}).", causes.BAD_PAGE)
    PAGE_FORBIDDEN = _Wording("{page} is not read, as robots.txt asks.", causes.BAD_PAGE)

    # Status and dates.
    PUBLISHED_UNREADABLE = _Wording(
        'Published "{value}" {why}, so it stays unpublished.', causes.BAD_FLAG
    )
    CANCELLED_UNREADABLE = _Wording('Cancelled "{value}" {why}.', causes.BAD_FLAG)
    STATUS_UNREADABLE = _Wording('The status "{value}" {why}.', causes.BAD_STATUS)
    DATE_CANCELLED = _Wording(
        "The date {value} is called off, which this format cannot say.", causes.CANCELLED
    )
    DATE_LEFT_OUT = _Wording("{why} That date is ignored.")
    READABLE_DATES_PASSED = _Wording("{why} Its readable dates have passed.")
    START_EMPTY = _Wording("The start is empty.", causes.NO_START)
    START_PLACEHOLDER = _Wording('The start "{value}" is a placeholder.', causes.NO_START)
    START_UNREADABLE = _Wording('The start "{value}" {why}.', causes.NO_START)
    ONE_START_UNREADABLE = _Wording(
        'The start "{value}" {why}, so that date is ignored.', causes.NO_START
    )
    END_UNREADABLE = _Wording('The end "{value}" {why}, so it is ignored.', causes.BAD_END)
    ENDS_UNPAIRED = _Wording(
        'The ends "{value}" do not pair up with the starts, so they are ignored.', causes.BAD_END
    )
    DAYS_BACKWARDS = _Wording("It starts on {first} and ends on {last}.", causes.BACKWARDS)
    HOURS_BACKWARDS = _Wording("On {day} it starts at {start} and ends at {end}.", causes.BACKWARDS)
    READ_MONTH_FIRST = _Wording(
        'The wiki takes the month to be first, so "{value}" is read as {read}.', causes.WIKI_DATE
    )
    WORDS_IN_DATE = _Wording(
        'The wiki passes over the words in "{value}", so it is read as {read}.', causes.WIKI_DATE
    )
    DATE_REFUSED = _Wording(
        'The wiki refuses the date "{value}", so it is read as typed. {reason}', causes.WIKI_DATE
    )
    SERIES_CUT = _Wording(
        "Its dates end on {day}, which may be only where the wiki stops counting.",
        causes.SERIES_CUT,
    )
    DATE_IN_DOUBT = _Wording('"{value}" {why}')
    RULE_UNREADABLE = _Wording('The recurrence "{value}" {why}.', causes.BAD_RULE)
    START_OFF_THE_RULE = _Wording(
        "The start {day} is not one of the rule's dates, so it is ignored.", causes.BAD_TIME
    )
    TIME_UNREADABLE = _Wording(
        'The time "{value}" {why}, so it is shown as typed.', causes.BAD_TIME
    )
    HOURS_AS_TYPED = _Wording(
        'The wording "{value}" {why}, so it is shown as typed.', causes.BAD_TIME
    )
    DAYS_IN_ANOTHER_ZONE = _Wording(
        "Its hours are in another time zone, on more than {limit:,} days.", causes.TOO_LARGE
    )
    END_TIMES_UNPAIRED = _Wording(
        'The end times "{value}" do not pair up with the starts, so they are ignored.',
        causes.BAD_TIME,
    )
    TIMES_DISAGREE = _Wording(
        "The date says {in_date}; the time field's {in_field} is used.", causes.BAD_TIME
    )
    END_OF_THE_NIGHT = _Wording(
        "The end {day} has no time, so it is read as the end of that night.", causes.BAD_TIME
    )
    END_TIME_ALONE = _Wording(
        "The end time {time} has no start time, so it is ignored.", causes.BAD_TIME
    )
    NO_HOURS = _Wording("The hours {hours} are read as no hours.", causes.BAD_TIME)
    NIGHTS = _Wording(
        "The nights {hours} are read as ending on the morning of {day}.", causes.BAD_TIME
    )
    UNBROKEN_SPAN = _Wording(
        "The hours {hours} cannot be daily hours, so they are read as one unbroken span.",
        causes.BAD_TIME,
    )
    NEITHER_DAY_NOR_NIGHT = _Wording(
        "The hours {hours} are neither a day nor a night, so the end time is ignored.",
        causes.BAD_TIME,
    )
    CLOCKS_SKIP = _Wording("The clocks skip {time} on {day}, so it is {instead}.", causes.BAD_TIME)

    # Other values. `what` is the noun of a field.
    TITLE_EMPTY = _Wording("The title is empty.", causes.NO_TITLE)
    SEVERAL_VALUES = _Wording(
        'The {what} has the values "{value}"; the first is used.', causes.SEVERAL_VALUES
    )
    CONTROL_CHARACTERS = _Wording(
        "Control characters in the {what} became spaces.", causes.TEXT_REPAIRED
    )
    NOT_TEXT = _Wording("The {what} has bytes that are not text.", causes.TEXT_REPAIRED)
    SHORTENED = _Wording(
        'The {what} "{value}" was shortened to {limit} characters.', causes.TEXT_REPAIRED
    )
    PASSWORD_LEFT_OUT = _Wording(
        "A password, or a link that holds one, is removed from the {what}.", causes.PASSWORD
    )
    TOO_MANY_TAGS = _Wording(
        "The description was cut after {limit:,} HTML tags.", causes.TEXT_REPAIRED
    )
    UNCLOSED_WIKITEXT = _Wording(
        "The wikitext has too many unclosed brackets or tags, so it is shown as typed.",
        causes.TEXT_REPAIRED,
    )
    TEMPLATE_IN_TEXT = _Wording(
        "The template {{{{{name}}}}} in the text cannot be expanded and is removed.",
        causes.TEXT_REPAIRED,
    )
    PRICE_UNREADABLE = _Wording(
        'The price "{value}" {why}, so it is shown as typed.', causes.BAD_PRICE
    )
    FREE_DISAGREES = _Wording(
        'It is marked as free, but the price is "{value}", which is shown as typed.',
        causes.BAD_PRICE,
    )
    ZERO_BUT_NOT_FREE = _Wording(
        "Its price of 0 is ignored, since it is not free.", causes.BAD_PRICE
    )
    FREE_UNREADABLE = _Wording('Free "{value}" {why}, so it is ignored.', causes.BAD_FLAG)
    ALL_DAY_UNREADABLE = _Wording('All day "{value}" {why}, so it is ignored.', causes.BAD_FLAG)
    AGES_UNREADABLE = _Wording('"{value}" {why}, so it is shown as typed.', causes.BAD_AGES)
    AGE_LIMIT_UNREADABLE = _Wording(
        'The age limits "{value}" are no ages, or run backwards, so they are ignored.',
        causes.BAD_AGES,
    )
    CONTACT_UNREADABLE = _Wording('The {what} "{value}" {why}; it is ignored.', causes.BAD_CONTACT)
    PICTURE_UNUSABLE = _Wording('The picture "{name}" {why}.', causes.NO_PICTURE)
    PORTAL_ID_UNREADABLE = _Wording(
        'The plurio id "{value}" {why}, so it is ignored.', causes.BAD_ADDRESS
    )
    COUNTRY_UNKNOWN = _Wording('The country "{country}" is unknown.', causes.BAD_ADDRESS)
    COUNTRY_DISAGREES = _Wording(
        'The postcode is from {code}, so the country "{country}" is ignored.', causes.BAD_ADDRESS
    )
    ADDRESS_AS_TYPED = _Wording(
        'The address "{value}" cannot be split for certain, so it is shown as typed.',
        causes.BAD_ADDRESS,
    )
    COORDINATES_UNREADABLE = _Wording(
        'The coordinates "{value}" are no latitude and longitude, so they are ignored.',
        causes.BAD_ADDRESS,
    )
    TOWN_DISAGREES = _Wording(
        'The postcode "{postcode}" and the town "{town}" disagree.', causes.BAD_ADDRESS
    )

    # Places, people and organisations.
    ENTRY_LEFT_OUT = _Wording('The {what} "{key}" is ignored. {why}', causes.UNKNOWN_ENTRY)
    ENTRY_UNNAMED = _Wording("It has no name.")
    ENTRY_AMBIGUOUS = _Wording("Several different rows have that key.")
    ENTRY_UNKNOWN = _Wording("The {kind} have no such id.")
    ENTRY_BY_NAME = _Wording(
        'The {kind} have no row for "{key}", so only the name is known.', causes.UNKNOWN_ENTRY
    )
    WEAK_LINK = _Wording(
        '"{name}" has no id, so the link from {count:event/events} is weak. {candidates}',
        causes.WEAK,
    )
    CANDIDATES = _Wording("Candidates with this name: {ids}.")
    NO_CANDIDATE = _Wording("No candidate has this name.")

    # Why a portal cannot show a place. Each follows the words "the place".
    PLACE_NOT_GIVEN = _Wording("is not given")
    PLACE_NAMED = _Wording('"{name}" {why}')
    NO_STREET = _Wording("has no street")
    NO_TOWN = _Wording("has no town")
    NO_POSTCODE = _Wording("has no postcode")
    POSTCODE_UNLISTED = _Wording("has the postcode {postcode}, which is not listed")
    COUNTRY_UNLISTED = _Wording("is in {country}, which the listing does not cover")
    OTHER_TOWN = _Wording('is in "{town}", but the postcode {postcode} is that of {listed}')
    NOR_MEETING_POINT = _Wording("{why}, and the meeting point {other}")

    # What an output does differently.
    MEETING_POINT_STANDS_IN = _Wording(
        'The place {why}. The meeting point "{name}" stands in.', causes.MEETING_POINT
    )
    COMMON_PLACE_STANDS_IN = _Wording(
        'The place {why}. The common place "{name}" stands in.', causes.COMMON_PLACE
    )
    ONLINE_ONLY = _Wording("It is online only, and this format needs a place.", causes.ONLINE)
    HYBRID_WITHOUT_PLACE = _Wording(
        "The place {why}. An event that is also online never gets the common place.",
        causes.NO_PLACE,
    )
    ABROAD = _Wording("The place {why}.", causes.ABROAD)
    NO_COMMON_PLACE = _Wording("The place {why}. There is no common place.", causes.NO_PLACE)
    COMMON_PLACE_NOT_PERTINENT = _Wording(
        'The place {why}. The common place is not pertinent to "{category}".', causes.NO_PLACE
    )
    CANNOT_SAY_CANCELLED = _Wording(
        "It is cancelled or postponed, which this format cannot say.", causes.CANCELLED
    )
    LANGUAGE_UNSUPPORTED = _Wording(
        "The format has no language {codes}, so that description is not sent.", causes.UNSUPPORTED
    )
    PICTURE_UNSUPPORTED = _Wording(
        "The format cannot hold the picture address {url}.", causes.UNSUPPORTED
    )
    CATEGORY_UNMAPPED = _Wording(
        'The category "{name}" of {count:event/events} has no id and is not sent.', causes.UNMAPPED
    )
    ORGANISER_UNMAPPED = _Wording(
        'The organiser "{name}" of {count:event/events} has no id and goes by name alone, '
        "having no address and contact either.",
        causes.UNMAPPED,
    )
    CATEGORY_UNLISTED = _Wording(
        "The category id {number} is not in the listing; it is kept.", causes.UNLISTED
    )
    OLD_LISTING = _Wording(
        "{listing} ({address}): {error}. The copy of {date} is used.", causes.OLD_LISTING
    )
    PORTAL_REFUSES = _Wording('The portal refuses it: "{words}"', causes.REFUSED)
    PORTAL_KEEPS_THE_OLD = _Wording(
        'The portal refuses the change, and still has the event as it was: "{words}"',
        causes.REFUSED,
    )
    PORTAL_IS_SILENT = _Wording("The portal did not confirm it: {error}.", causes.UNANSWERED)
    HIDDEN_THERE = _Wording(
        "The portal's editor has unpublished it, so it is left as it is.", causes.TAKEN_DOWN
    )
    REMOVED_THERE = _Wording(
        "The portal's editor has deleted it, so it is not sent again.", causes.TAKEN_DOWN
    )
    PICTURE_REFUSED = _Wording(
        'The portal did not take the picture "{name}", so the event has none there.',
        causes.NO_PICTURE,
    )
    STATUS_REFUSED = _Wording(
        "The agenda takes no status, so the title says it instead.", causes.PORTAL_LACKS
    )
    LANGUAGE_REFUSED = _Wording(
        "The agenda does not take the language {codes}, so those texts are not sent.",
        causes.PORTAL_LACKS,
    )
    FIRST_DATES_ONLY = _Wording(
        "Only its first {limit} dates are sent for now.", causes.UNSUPPORTED
    )
    ADDRESS_NEEDED = _Wording("The place {why}, and the portal needs an address.", causes.NO_PLACE)
    LINK_NEEDED = _Wording("It is online only, and the portal needs its link.", causes.NO_LINK)
    NOT_IN_THE_FOLDER = _Wording("There is no picture {path}.", causes.NO_PICTURE)
    FILTERED = _Wording("It is in none of this output's categories.", causes.FILTERED)
    NOT_MAILED = _Wording("The report was not mailed to everyone: {error}", causes.MAIL)

    def __call__(self, *, cause: str = "", **arguments: str | int | Note) -> Note:
        """A note for this reason. An argument may be another note."""
        return Note(self._name_, cause or self._value_.cause, tuple(arguments.items()))


def both(first: Note | None, second: Note | None) -> Note | None:
    """For a row that may have several problems, but has room for one."""
    if first and second:
        return Reason.BOTH(first=first, second=second, cause=first.cause)
    return first or second


def each_of(note: Note | None) -> list[Note]:
    """The reverse of `both`."""
    if note and note.code == Reason.BOTH.name:
        return [one for part in note.inner() for one in each_of(part)]
    return [note] if note else []


class Sentences(Formatter):
    """Fills in a template, in English."""

    def format_field(self, value: object, format_spec: str) -> str:
        if isinstance(value, Note):
            return sentence(value)
        singular, _, plural = format_spec.partition("/")
        if plural:
            return (
                f"{self.format_field(value, ',')} {singular if self.is_singular(value) else plural}"
            )
        return format(value, format_spec)

    def is_singular(self, count: object) -> bool:
        return count == 1


@lru_cache(4096)
def sentence(note: Note) -> str:
    text = Sentences().format(Reason[note.code].value.template, **dict(note.arguments))
    return f"Row {note.row_number}: {text}" if note.row_number else text
