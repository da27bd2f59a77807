"""An event's prices and tickets."""

from contextlib import suppress

from ...model import Event, Price, Unreadable
from ...pipes.prices import read_prices
from ...pipes.prices.offers import PriceRange
from ..facts import tickets_of
from .nodes import CONTEXT, Json, filled


def offers(event: Event) -> list[Json]:
    terms = filled(
        {
            "url": tickets_of(event),
            "description": event.price_text,
            "availability": _availability(event),
        }
    )
    ranges = _ranges(event.price_text)
    amounts = dict.fromkeys(ranges.get(price, price) for price in event.prices)
    listed = [_exact(one) if isinstance(one, Price) else _between(one) for one in amounts]
    if not listed and terms:
        listed = [{"@type": "Offer"}]
    return [offer | terms for offer in listed]


def _availability(event: Event) -> str:
    if event.status == "sold_out":
        return f"{CONTEXT}/SoldOut"
    return f"{CONTEXT}/InStock" if tickets_of(event) else ""


def _ranges(wording: str) -> dict[Price, PriceRange]:
    """An event keeps a range as its limits, and as wording that says which limits they are."""
    found: dict[Price, PriceRange] = {}
    for text in (*wording.splitlines(), wording) if wording else ():
        with suppress(Unreadable):
            found |= {price: one for one in read_prices(text).ranges for price in one.prices}
    return found


def _exact(price: Price) -> Json:
    offer = {"@type": "Offer", "price": price.amount, "priceCurrency": "EUR"}
    return offer | filled({"name": price.label})


def _between(limits: PriceRange) -> Json:
    amounts = {"lowPrice": limits.lowest, "highPrice": limits.highest}
    offer: Json = {"@type": "AggregateOffer", "priceCurrency": "EUR"}
    offer |= {key: amount for key, amount in amounts.items() if amount is not None}
    return offer | filled({"name": limits.prices[0].label})
