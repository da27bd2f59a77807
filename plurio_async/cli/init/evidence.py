"""Whether a column's values bear out a field. Our own parsers judge, wherever we have one."""

import re
from collections.abc import Callable
from statistics import median

from ...model import Record
from ...model.values import Value, as_text, several
from ...pipes.addresses.countries import read_country
from ...pipes.ages import read_ages
from ...pipes.contacts import read_emails, read_urls
from ...pipes.coordinates import read_coordinates
from ...pipes.fields import FIELDS
from ...pipes.flags import read_flag
from ...pipes.languages import language_code
from ...pipes.prices import read_prices
from ...pipes.status import read_cancelled, read_status
from ...pipes.times import read_opening
from .columns import MOST, SampledColumn

Check = Callable[[SampledColumn], bool]

BARE_NUMBER = r"^\d+([.,]\d+)?$"
_KIND_OF_RECORD = r"(?i)^(\w*events?|feature|(image|text|application)/\S+)$"
_OTHER_MEDIA = r"(?i)\.(mp[34]|m4a|ogg|pdf|ics)(\?|$)"
_WORD = r"[^\W\d_]{2}"
_FOR_PROGRAMS = (
    r"^(https?://|www\.|[\[{].*[\]}]$|\d{4}-\d\d-\d\d|\S+@\S+$|[0-9a-f-]{16,}$|\w+_\d+$)"
)


def bears_out(column: SampledColumn, field: str) -> bool:
    several_allowed = field in FIELDS["events"] and FIELDS["events"][field].several
    lists = sum(bool(several(cell)[1:]) for cell in column.cells) / max(len(column.cells), 1)
    if lists > (1 - MOST) * column.filled and not (
        several_allowed or field in ("coordinates", "description")
    ):
        return False
    return bool(column.values) and not column.is_secret and _CHECKS[field](column)


def _is_words(column: SampledColumn) -> bool:
    return (
        column.matching(_WORD) >= MOST
        and column.matching(_FOR_PROGRAMS) <= 1 - MOST
        and not column.is_flag
    )


def _is_names(column: SampledColumn) -> bool:
    return _is_words(column) and column.mean_length < 150


def _is_places(column: SampledColumn) -> bool:
    """Where some events are online, a link stands in their place."""
    named = [text for text in column.texts if not re.match(r"https?://", text)]
    rest = SampledColumn(column.name, column.words, [*named])
    return len(named) >= len(column.texts) / 3 and _is_names(rest)


def _is_category(column: SampledColumn) -> bool:
    """ "Event" in all rows names the kind of record, and a German "Tag" holds weekdays."""
    if column.matching(_KIND_OF_RECORD) == 1 or column.mean_length >= 100:
        return False
    return _is_names(column) and column.share(lambda value: read_opening(value, False).week) < 0.5


def _is_link(value: Value) -> bool:
    """Our parser would also take a file's name for a host's."""
    return bool(re.match(r"(?i)\s*(https?://|www\.)", as_text(value)) and read_urls(value))


def _is_links(column: SampledColumn) -> bool:
    return column.share(_is_link) >= MOST


def _is_price(column: SampledColumn) -> bool:
    """Wording that cannot be read goes out as typed, so it need only be about money."""
    if column.keys <= {"0", "1", "-1"} and column.keys != {"0"}:
        return False
    if column.matching(BARE_NUMBER) == 1:
        amounts = [float(text.replace(",", ".")) for text in column.texts]
        return median([amount for amount in amounts if amount] or [0]) < 500  # else perhaps cents
    about_money = max(column.share(read_prices), column.matching(r"[€£$]|\d.*(CHF|[Ee]uro)"))
    return about_money >= 0.4 and not (column.is_flag or _is_links(column))


def _flag_for(field: str) -> Check:
    return lambda column: column.share(lambda v: read_flag(v, field) in (True, False)) >= MOST


def _is_status(column: SampledColumn) -> bool:
    """An event whose status cannot be read is left out, so nearly all must be."""
    return column.matching(_WORD) == 1 and not column.is_flag and column.share(read_status) >= 0.9


def _numbers_within(lowest: float, highest: float, form: str) -> Check:
    def fits(value: Value) -> bool:
        text = as_text(value).strip()
        return bool(re.fullmatch(form, text)) and lowest <= float(text.replace(",", ".")) <= highest

    return lambda column: column.share(fits) >= MOST


def _is_position(column: SampledColumn) -> bool:
    """Pairs are written in either order. Lists and WKT count only if they lie in Europe."""
    cells = [cell for cell in column.cells if several(cell)]
    points = [read_coordinates(Record({"coordinates": cell}), []) for cell in cells]
    as_read = sum(_in_europe(*point) for point in points if point)
    swapped = sum(_in_europe(*point[::-1]) for point in points if point)
    if column.has_lists or column.matching("(?i)^point"):
        return as_read >= MOST * len(cells)
    return sum(map(bool, points)) >= MOST * len(cells) and swapped <= as_read


def _in_europe(latitude: float, longitude: float) -> bool:
    return 35 < latitude < 72 and -25 < longitude < 35


def _is_postcode(column: SampledColumn) -> bool:
    return column.matching(r"^([A-Z]{1,2}[- ]?)?\d{4,5}\b|^[A-Z]{1,2}\d\w? ?\w{3,4}$") >= 0.6


_ANGLE = r"-?\d+([.,]\d+)?"
_CHECKS: dict[str, Check] = {
    **dict.fromkeys(("title", "subtitle", "name", "first_name", "last_name"), _is_names),
    "place": _is_places,
    **dict.fromkeys(("meeting_point", "street", "address", "city"), _is_names),
    **dict.fromkeys(("organisers", "people", "picture_credit", "price_label"), _is_names),
    **dict.fromkeys(("url", "ticket_url", "online_url"), _is_links),
    "pictures": lambda column: _is_links(column) and not column.matching(_OTHER_MEDIA),
    **dict.fromkeys(("age_min", "age_max"), _numbers_within(0, 120, r"\d+")),
    **dict.fromkeys(("price", "amount"), _is_price),
    "id": lambda column: column.is_key,
    "description": _is_words,
    "categories": _is_category,
    "all_day": _flag_for(""),
    "free": _flag_for("free"),
    "published": _flag_for("published"),
    "status": _is_status,
    "cancelled": lambda column: column.share(read_cancelled) >= 0.9,
    "recurrence": lambda column: column.matching("FREQ=") >= MOST,
    "ages": lambda column: column.matching(BARE_NUMBER) < MOST and column.share(read_ages) >= 0.5,
    "accessibility": lambda column: (
        column.is_flag or (_is_words(column) and column.mean_length > 15)
    ),
    "email": lambda column: column.share(read_emails) >= MOST,
    "phone": lambda column: column.matching(r"(\d\W{0,2}){6}") >= MOST,
    "number": lambda column: column.matching(r"^\d{1,4}\b|^\d+\w$") >= MOST,
    "postcode": _is_postcode,
    "country": lambda column: column.share(lambda value: read_country(as_text(value))) >= MOST,
    "latitude": _numbers_within(-90, 90, _ANGLE),
    "longitude": _numbers_within(-180, 180, _ANGLE),
    "coordinates": _is_position,
    "plurio_id": lambda column: column.matching(r"^\d+$") == 1,
    "language": lambda column: column.share(lambda value: language_code(as_text(value))) == 1,
}
