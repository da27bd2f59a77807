"""An event's offers as its prices. An amount becomes a number only if it is in euros, or zero."""

import re
from collections.abc import Iterator
from decimal import Decimal

from ...model.labelled import Labelled
from ...model.values import Value, as_text
from ...pipes.admission import read_cost
from .graph import Node

_UNKNOWN_CURRENCY = "¤"
_EUROS = ("EUR", "€", "EURO")
_AMOUNT = re.compile(r"\d{1,9}(?:\.(?!\d{3}$)\d+)?", re.A)
"""Not 1.250, which some sites write for more than a thousand."""
_NAMES_EUROS = re.compile(r"€|(?<![a-z])eur", re.I)


def admission(event: Node, country: str) -> dict[str, Value]:
    """`country` gives the currency of offers that name none."""
    offers = list(_offers(event, _currency_of(country)))
    prices = tuple(price for offer, currency in offers for price in _prices(offer, currency))
    free = event.text("isAccessibleForFree").rpartition("/")[2]
    links = (url for offer, _ in offers for url in offer.urls("url"))
    return {
        "price": _wording(offers, prices) or prices or None,
        "free": free or None,
        "ticket_url": next(links, None),
    }


def is_sold_out(event: Node) -> bool:
    offers = event.nodes("offers")
    availabilities = [one.terms("availability") for one in offers]
    return bool(offers) and all(one in (["SoldOut"], ["OutOfStock"]) for one in availabilities)


def _currency_of(country: str) -> str:
    from babel.numbers import get_territory_currencies

    currencies = get_territory_currencies(country) if country else []
    return "EUR" if "EUR" in currencies else _UNKNOWN_CURRENCY


def _offers(event: Node, usual: str) -> Iterator[tuple[Node, str]]:
    """Each with its currency. An AggregateOffer gives way to the priced offers that it lists."""
    offers = event.nodes("offers")
    usual = next(filter(None, (offer.text("priceCurrency") for offer in offers)), usual)
    for offer in offers:
        currency = offer.text("priceCurrency") or usual
        listed = [one for one in offer.nodes("offers") if one.values("price")]
        if not (listed or offer.values("price")):
            listed = offer.nodes("priceSpecification")
        if listed:
            yield Node(offer.graph, {"url": offer.values("url")}), currency
        for one in listed or [offer]:
            yield one, one.text("priceCurrency") or currency


def _prices(offer: Node, currency: str) -> Iterator[Value]:
    low = offer.text("lowPrice") or offer.text("minPrice")
    high = offer.text("highPrice") or offer.text("maxPrice")
    amounts = [as_text(one).strip() for one in offer.literals("price")]
    label = offer.text("name")
    if low and low != high:
        yield _in_words(f"{low} – {high}" if high else f"from {low}", currency)
    elif low or amounts:
        for amount in [low] if low else amounts:
            yield _price(amount, currency, label)
    elif description := offer.text("description"):
        yield description if currency == "EUR" else _guarded(description)


def _price(amount: str, currency: str, label: str) -> Value:
    value: Value = amount
    if _AMOUNT.fullmatch(amount) and (currency.upper() in _EUROS or not Decimal(amount)):
        value = Decimal(amount)
    elif any(map(str.isdigit, amount)):
        return _in_words(f"{label}: {amount}" if label else amount, currency)
    return Labelled(label, value) if label else value


def _in_words(text: str, currency: str) -> str:
    if currency.upper() in _EUROS:
        return f"{text} €" if text[-1].isdigit() and not re.search(r"[$£€]|\.\d{3}", text) else text
    if currency == _UNKNOWN_CURRENCY:
        return _guarded(text)
    return _unread(text if currency in text else f"{text} {currency}")


def _guarded(text: str) -> str:
    """Words whose amounts count only if they name the euro themselves."""
    return text if _NAMES_EUROS.search(text) else _unread(text)


def _unread(text: str) -> str:
    """The pipes take a bare amount for euros, and do not know every currency by its code."""
    has_an_amount = any(price.amount for price in read_cost(text, None).prices)
    return f"{text} {_UNKNOWN_CURRENCY}" if has_an_amount else text


def _wording(offers: list[tuple[Node, str]], prices: tuple[Value, ...]) -> str:
    """A description that all offers share, if it gives the same prices and says more."""
    descriptions = {offer.text("description") for offer, _ in offers}
    if len(descriptions) != 1 or not (listed := read_cost(prices, None).prices):
        return ""
    described = read_cost(descriptions.pop(), None)
    return described.wording if described.prices == listed else ""
