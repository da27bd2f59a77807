"""The kinds of trouble by which reports group notes, and what a user can do about each."""

REMEDIES: dict[str, str] = {}


def _cause(name: str, remedy: str) -> str:
    REMEDIES[name] = remedy
    return name


NO_ID = _cause("no id", "Fill in the id, or set `id_from` to fields that identify the event.")
SHARED_ID = _cause("id shared by different events", "Give each event an id of its own.")
CHANGED_IDS = _cause(
    "ids changed", "If the source renumbers its events, set `id_from` to stable fields."
)
ROWS_DIFFER = _cause("rows of one event differ", "Make the rows agree, or give each its own id.")
BAD_ROW = _cause("unreadable row", "Correct the row in the source.")
BAD_CELL = _cause(
    "unreadable cell", "Correct the formula, and save the file in a spreadsheet program."
)
BAD_VALUE = _cause(
    "unreadable database value", "Correct the value, or convert its column in the query."
)
OTHER_SHEET = _cause("sheet not read", "Set `sheet`, or give that sheet a source of its own.")
TOO_LARGE = _cause("record too large", "Shorten the text, or remove embedded pictures.")
CRASH = _cause("a pipe crashed", "Correct the pipe, or report the fault with `plurio explain`.")
NO_TITLE = _cause("no title", "Give the event a title.")
NO_START = _cause("no readable start", "Write a full date, such as 2031-05-10 or 2031-05-10 19:00.")
MONTH_FIRST = _cause("month before day", "Set `month_first`, or save the dates as 2031-05-10.")
BAD_END = _cause("unreadable end", "Write the last day as a full date.")
BACKWARDS = _cause("ends before it starts", "Correct the start or the end.")
BAD_TIME = _cause("doubtful time", "Write times as 14:30 or 14h30, and check start against end.")
WIKI_DATE = _cause("date that the wiki may misread", "Type it as 2031-05-10 19:00, in local time.")
SERIES_CUT = _cause("series that the wiki cuts off", "Give the series a later start.")
BAD_RULE = _cause("unreadable recurrence", "Write a rule such as FREQ=WEEKLY;BYDAY=TU;COUNT=10.")
BAD_FLAG = _cause("neither yes nor no", "Write yes or no.")
BAD_STATUS = _cause("unknown status", "Write scheduled, cancelled, postponed or sold out.")
CANCELLED = _cause("cancelled", "If the portal already shows it, withdraw it there.")
BAD_PRICE = _cause("unreadable price", 'Write amounts in euros, such as 7,50 €, or "free".')
BAD_AGES = _cause("unreadable ages", "Write ages as 6-8, 12+ or 8.")
BAD_CONTACT = _cause("unusable contact", "Correct the phone number, e-mail address or link.")
BAD_ADDRESS = _cause("doubtful address", "Correct the address.")
TEXT_REPAIRED = _cause("text repaired", "Shorten or retype the text.")
PASSWORD = _cause("password removed", "To publish a meeting's link, map it as `online_url`.")
SEVERAL_VALUES = _cause("several values for one field", "Keep one value.")
UNKNOWN_ENTRY = _cause("unknown place, person or organisation", "Add it, or correct the key.")
NO_PICTURE = _cause("missing picture", "Upload the picture, or correct its name.")
PICTURES_UNCHECKED = _cause("pictures not checked", "Check the picture server.")
BAD_PAGE = _cause("linked page not read", "Mend the page or the link to it, or narrow `follow`.")
NO_MARKUP = _cause("no events in the JSON-LD", "If each event has a page of its own, set `follow`.")
UNUSED_PROPERTY = _cause("property that no page has", "Check its spelling in the configuration.")
UNUSED_CATEGORY = _cause(
    "category or template that no page has", "Check its spelling in the configuration."
)
BAD_EXPRESSION = _cause(
    "field that finds no value", "Check its expression. It must lead to a text or a number."
)
DETAILS_UNMATCHED = _cause("details of no event", "Check that `key` names the event's id.")
BAD_LANGUAGE = _cause("unknown language", "Have the query give codes such as fr or de.")
WEAK = _cause("known by name alone", "If it is one of the candidates, add an alias.")
DUPLICATE = _cause("also in another source", "Nothing, unless they are different events.")
SOURCES_DISAGREE = _cause("called off in one source only", "Correct the source that is wrong.")
ONLINE = _cause("online only", "Nothing; the other outputs have it.")
NO_PLACE = _cause("no usable place", "Complete the address, or add a meeting point.")
ABROAD = _cause("place outside the listing", "Add that region's listing, or the place's plurio_id.")
MEETING_POINT = _cause("meeting point stands in", "Complete the address of the place.")
COMMON_PLACE = _cause("common place stands in", "Complete the address of the place.")
UNMAPPED = _cause("no portal id", "Add it to `category_ids` or `organisation_ids`.")
UNLISTED = _cause("category id not listed", "Check it with `plurio listings`.")
UNSUPPORTED = _cause("more than the format holds", "Nothing; the rest of the event is published.")
OLD_LISTING = _cause("listing not refreshed", "Check the address of the listing.")
REFUSED = _cause(
    "refused by the portal", "Correct what the portal names. It is sent again each night."
)
UNANSWERED = _cause(
    "no answer from the portal", "Nothing, unless it lasts. The next run tries again."
)
TAKEN_DOWN = _cause(
    "taken down by the portal's editor", "If it belongs there, have it restored on the portal."
)
PORTAL_LACKS = _cause("not taken by the portal", "Ask the portal's administrator to allow it.")
NO_LINK = _cause("no online link", "Give the event an `online_url`.")
LAPSED = _cause("correction has lapsed", "Check the source's new value, and delete the correction.")
NOT_HIDDEN = _cause(
    "hidden event may be back", "If it is to stay hidden, correct `published` to no."
)
BAD_CORRECTION = _cause("correction not used", "Mend or delete that row of the corrections.")
OLD_CORRECTIONS = _cause("corrections not read", "Save a workbook there, or check `corrections`.")
CORRECTED = _cause("corrected", "Nothing.")
MAIL = _cause("mail not delivered", "Check [mail] with `plurio check`.")
FILTERED = _cause("outside the output's categories", "Nothing, if that is intended.")

NO_ACTION = frozenset({DUPLICATE, CANCELLED, FILTERED, ONLINE, UNSUPPORTED, CORRECTED})
"""Nobody needs to do anything about these, so such an event does not count as left out."""

STAND_INS = frozenset({MEETING_POINT, COMMON_PLACE})
"""With such a note, an output shows the event at another place than its own."""

DATES_LEFT_OUT = frozenset({NO_START, MONTH_FIRST, BAD_END, BACKWARDS, BAD_RULE, SERIES_CUT})
"""An event with such a note may go on after its last readable date, so it never counts as ended."""
