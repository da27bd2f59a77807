"""The values of an event that may differ from one of its dates to the next."""

from msgspec import Struct

from .entries import Place

Ages = tuple[int, int | None]
"""The youngest and the oldest, in years."""


class Price(Struct, frozen=True, array_like=True, gc=False):
    """An amount in euros."""

    amount: float
    label: str = ""


FREE = (Price(0.0),)


class Particulars(Struct, frozen=True, omit_defaults=True, cache_hash=True, gc=False):
    """One date's own values. Each stands in for the event's attribute of the same name."""

    status_text: str = ""
    hours_text: str = ""
    prices: tuple[Price, ...] = ()
    price_text: str = ""
    ages: Ages | None = None
    ages_text: str = ""
    ticket_url: str = ""
    place: Place | None = None
    online: bool = False
    online_url: str = ""
