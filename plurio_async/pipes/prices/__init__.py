"""Prices as people type them. There is a result only if every number has a role."""

import re
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from ...model import Price, Reason, Unreadable
from ...model.labelled import Labelled
from ...model.values import Value
from ..tokens import typed_text
from .amounts import checked, find_amounts, tokenise
from .offers import PriceRange, is_for_everyone, offers_in

LONGEST_PRICE = 2000
_PLAIN_NUMBER = re.compile(r"(0|[1-9]\d{0,2})(?:[.,](\d\d?))?(?: ?€)?", re.A)


class Tariffs(NamedTuple):
    prices: tuple[Price, ...]
    says_more: bool = False
    """Whether the text says something that the amounts and their labels do not."""
    for_everyone: bool = True
    """False for "free for members", which says nothing of what others pay."""
    ranges: tuple[PriceRange, ...] = ()


@lru_cache(4096, typed=True)
def read_prices(value: Value) -> Tariffs:
    if isinstance(value, Labelled):
        return _with_its_label(value)
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        return Tariffs((Price(checked(float(value))),))
    text = typed_text(value, LONGEST_PRICE)
    if plain := _PLAIN_NUMBER.fullmatch(text):
        return Tariffs((Price(float(f"{plain[1]}.{plain[2] or 0}")),))
    tokens = tokenise(text)
    if any(token.has("other_currency") for token in tokens):
        raise Unreadable(Reason.NOT_EUROS())
    if doubt := next((token for token in tokens if token.has("doubt")), None):
        raise Unreadable(Reason.UNKNOWN_WORD(word=doubt.text))
    offers = offers_in(tokens, find_amounts(tokens))
    ways_in = [offer for offer in offers if offer.is_a_way_in()]
    if not ways_in:
        raise Unreadable(Reason.NO_AMOUNT())
    prices = (price for offer in ways_in for price in offer.prices(text))
    listed = tuple(dict.fromkeys(prices))
    says_more = len(ways_in) < len(offers) or any(offer.says_more() for offer in ways_in)
    if any(price.amount for price in listed):
        ranges = filter(None, (offer.limits(text) for offer in ways_in))
        return Tariffs(listed, says_more, ranges=tuple(ranges))
    if not is_for_everyone(ways_in, tokens):
        return Tariffs(listed, says_more, for_everyone=False)
    remarks = any(token.has("word") and not token.has("free", "ticket") for token in tokens)
    return Tariffs((Price(0.0),), says_more or remarks)


def _with_its_label(price: Labelled) -> Tariffs:
    """From a table of prices, where any label names a way in, unless it names something else."""
    label = typed_text(price.label, LONGEST_PRICE)
    if any(token.has("extra", "discount", "own_choice") for token in tokenise(label)):
        return read_prices(str(price))
    tariffs = read_prices(price.value)
    if tariffs.prices[1:]:
        return read_prices(str(price))
    if not (amount := tariffs.prices[0].amount):
        with suppress(Unreadable):
            if read_prices(f"{label}: 0 €").for_everyone:
                return tariffs
    return Tariffs((Price(amount, label),), tariffs.says_more, for_everyone=bool(amount))
