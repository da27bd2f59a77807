"""The elements that events and guide entries are made of. One that would be empty is left out."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import urlsplit

from lxml import etree
from lxml.builder import ElementMaker

from ...model import Contact, Price
from ...model.values import LINE
from .days import Days, Timing

Element = etree._Element

LANGUAGES = frozenset({"lb", "lu", "fr", "de", "en", "nl"})

E: Any = ElementMaker(typemap={type(None): lambda *_: None})
"""lxml's builder, which here passes over a child that is None."""


def unless_empty(element: Element) -> Element | None:
    """The schema allows no empty value and no empty container."""
    return element if element.text or len(element) else None


def serialised(element: Element | None) -> bytes:
    return b"" if element is None else etree.tostring(element, encoding="utf-8")


def within(tag: bytes, *children: bytes) -> bytes:
    """An element around children that lxml has serialised."""
    content = b"".join(children)
    return content and b"<%s>%s</%s>" % (tag, content, tag)


def entry(tag: bytes, *children: bytes) -> bytes:
    """An event or an entry of the guide, each of which has a line of its own."""
    return within(tag, *children) + b"\n"


class Blank:
    """An element whose empty leaves are filled anew at each call: quicker than building it."""

    def __init__(self, element: Element) -> None:
        self._element = element
        self._leaves = [leaf for leaf in element.iter() if unless_empty(leaf) is None]

    def __call__(self, *texts: str) -> bytes:
        for position, leaf in enumerate(self._leaves):
            leaf.text = texts[position]
        return etree.tostring(self._element, encoding="utf-8")


def descriptions(texts: Iterable[tuple[str, str]]) -> Element | None:
    each = [
        E.longDescription(text, language="lu" if code == "lb" else code)
        for code, text in texts
        if code in LANGUAGES
    ]
    return unless_empty(E.longDescriptions(*each))


def dates(days: Days) -> Element:
    element: Element = E.date(E.dateFrom(str(days.first)), E.dateTo(str(days.last)))
    if days.excluded_days or days.excluded_weekdays:
        skipped = map(E.dateDay, map(str, days.excluded_days))
        element.append(E.dateExclusions(*skipped, *map(E.dateWeekday, days.excluded_weekdays)))
    return element


def timings(usual: Iterable[Timing], exceptions: Iterable[tuple[object, Timing]]) -> Element | None:
    special = (E.timingException(_day(day), _timing(own)) for day, own in exceptions)
    return unless_empty(E.timings(*map(_timing, usual), unless_empty(E.timingExceptions(*special))))


def _day(day: object) -> Any:
    return E.dateWeekday(day) if isinstance(day, str) else E.dateDay(str(day))


def _timing(timing: Timing) -> Any:
    start, end = timing
    return E.timing(E.timingFrom(f"{start:%H:%M}"), end and E.timingTo(f"{end:%H:%M}"))


def prices(amounts: tuple[Price, ...]) -> Element | None:
    if amounts and not any(price.amount for price in amounts):
        free: Element = E.prices(freeOfCharge="true")
        return free
    each = (
        E.price(unless_empty(E.priceDescription(price.label)), E.priceValue(f"{price.amount:.2f}"))
        for price in amounts
    )
    return unless_empty(E.prices(*each, freeOfCharge="false"))


def contact(tag: str, own: Contact, default: Contact) -> Element | None:
    phones = (
        E.phoneNumber(
            E.phoneNumberFunctionId("pn08"),
            E.phoneNumberAreaCode(area),
            E.mainNumber(number),
            phoneType="phone",
        )
        for area, number in map(str.split, own.phones or default.phones)
    )
    emails = (
        E.emailAdress(E.emailAdressUrl(address), E.emailAdressFunctionId("ea01"))
        for address in own.emails or default.emails
    )
    lists = (
        E.phoneNumbers(*phones),
        E.websites(*map(E.website, own.urls or default.urls)),
        E.emailAdresses(*emails),
    )
    return unless_empty(E(tag, *map(unless_empty, lists)))


def domain_and_path(url: str) -> tuple[str, str] | None:
    """Of a picture, unless they are more than the format holds."""
    parts = urlsplit(url)
    domain = f"{parts.scheme}://{parts.netloc}"
    path = url.removeprefix(domain)
    return (domain, path) if path and len(path) <= LINE and len(domain) <= LINE else None


def pictures(urls: Iterable[str], title: str, credit: str = "") -> Element | None:
    each = (
        E.picture(
            E.domain(domain),
            E.path(path),
            E.picturePosition(f"additional{number}" if number else "default"),
            unless_empty(E.pictureAltText(title)),
            unless_empty(E.pictureDescription(credit)),
            pictureType="extern",
        )
        for number, (domain, path) in enumerate(filter(None, map(domain_and_path, urls)))
    )
    return unless_empty(E.pictures(*each))


def own_id() -> Any:
    return E.userspecific(E.entityId())
