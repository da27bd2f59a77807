"""The parts that events and guide entries are written from."""

from collections.abc import Iterable
from datetime import date
from functools import cache, lru_cache
from urllib.parse import urlsplit

from ...model import Address, Contact, Entry, Price
from ...values import LINE
from .dates import Days, Timing
from .forms import Part, Shape, group, leaf

LANGUAGES = frozenset({"lb", "lu", "fr", "de", "en", "nl"})


def descriptions(texts: dict[str, str]) -> Part:
    if not LANGUAGES.issuperset(texts):
        texts = {code: text for code, text in texts.items() if code in LANGUAGES}
    return _descriptions_shape(*texts), [*texts.values()]


@cache
def _descriptions_shape(*languages: str) -> Shape:
    tags = (f"longDescription language={code.replace('lb', 'lu')}" for code in languages)
    return ("longDescriptions", *tags) if languages else None


def dates(days: Days) -> Part:
    if not (days.excluded_days or days.excluded_weekdays):
        return ("date", "dateFrom", "dateTo"), (_iso(days.first), _iso(days.last))
    exclusions = group(
        "dateExclusions",
        *(leaf("dateDay", day) for day in days.excluded_days),
        *(leaf("dateWeekday", name) for name in days.excluded_weekdays),
    )
    return group("date", leaf("dateFrom", days.first), leaf("dateTo", days.last), exclusions)


_iso = lru_cache(4096)(date.isoformat)


@lru_cache(1024)
def timings(usual: tuple[Timing, ...], exceptions: tuple[tuple[date, Timing], ...]) -> Part:
    special = (group("timingException", leaf("dateDay", day), _timing(t)) for day, t in exceptions)
    return group("timings", *map(_timing, usual), group("timingExceptions", *special))


def _timing(timing: Timing) -> Part:
    start, end = (clock and clock.isoformat("minutes") for clock in timing)
    return group("timing", leaf("timingFrom", start), leaf("timingTo", end))


@lru_cache(1024)
def prices(amounts: tuple[Price, ...]) -> Part:
    if amounts and not any(price.amount for price in amounts):
        return ("prices freeOfCharge=true",), ()
    each = (
        group("price", leaf("priceDescription", p.label), leaf("priceValue", f"{p.amount:.2f}"))
        for p in amounts
    )
    return group("prices freeOfCharge=false", *each)


@lru_cache(1024)
def contact(tag: str, own: Contact, default: Contact) -> Part:
    phones = (
        group(
            "phoneNumber phoneType=phone",
            ("phoneNumberFunctionId:pn08", ()),
            leaf("phoneNumberAreaCode", area),
            leaf("mainNumber", number),
        )
        for area, number in map(str.split, own.phones or default.phones)
    )
    emails = (
        group("emailAdress", leaf("emailAdressUrl", address), ("emailAdressFunctionId:ea01", ()))
        for address in own.emails or default.emails
    )
    return group(
        tag,
        group("phoneNumbers", *phones),
        group("websites", *(leaf("website", url) for url in own.urls or default.urls)),
        group("emailAdresses", *emails),
    )


def picture_parts(url: str) -> tuple[str, str] | None:
    """The domain and the path, unless they are more than the format holds."""
    parts = urlsplit(url)
    domain = f"{parts.scheme}://{parts.netloc}"
    path = url.removeprefix(domain)
    return (domain, path) if path and len(path) <= LINE and len(domain) <= LINE else None


def pictures(urls: Iterable[str], title: str) -> Part:
    each = (
        group(
            "picture pictureType=extern",
            leaf("domain", domain),
            leaf("path", path),
            leaf("picturePosition", f"additional{number}" if number else "default"),
            leaf("pictureAltText", title),
        )
        for number, (domain, path) in enumerate(filter(None, map(picture_parts, urls)))
    )
    return group("pictures", *each)


@lru_cache(1024)
def categories(ids: tuple[int, ...]) -> Part:
    return group("agendaCategories", *(leaf("agendaCategoryId", number) for number in ids))


def address(where: Address, localisation: str) -> Part:
    number = leaf("houseNumber", where.number)
    return group(
        "adress", leaf("street", where.street), number, leaf("localisationId", localisation)
    )


def reference(entry: Entry) -> Part:
    """By the portal's own id if it has one, else by ours."""
    return ("id", (str(entry.plurio_id),)) if entry.plurio_id else ("extId", (entry.id,))


def place_of_event(place: Entry) -> Part:
    shape, values = reference(place)
    return ("placeOfEvent isOrganizer=false", shape), values


def own_id(key: str) -> Part:
    return ("userspecific", "entityId"), (key,)
