"""The event that every source's record becomes, and that every output reads.

It is neutral: a portal's ids and fallbacks belong to that portal's output.
"""

from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict, replace

from .dates import DateStatus, Occurrence, in_order
from .entries import NO_CONTACT, Contact, Organisation, Person, Place
from .particulars import Ages, Particulars, Price

State = Literal["live", "cancelled", "omitted", "unpublished"]


class Event(Struct, omit_defaults=True, gc=False):
    """An attribute that ends in `_text` is wording as typed, to be shown to the public.

    It is filled if the value beside it could not be read for certain, or does not say it all.
    """

    source: str
    key: str
    """The id within the source."""
    id: str
    """The published id."""
    title: str = ""
    titles: dict[str, str] = {}
    """By language, if the source gives them so. `title` is the preferred one."""
    subtitle: str = ""
    subtitles: dict[str, str] = {}
    descriptions: dict[str, str] = {}
    """Safe HTML by language."""
    schedule: tuple[Occurrence, ...] = ()
    """The dates that take place, or all of them if none does."""
    cancelled_dates: tuple[Occurrence, ...] = ()
    """Those that are cancelled or postponed, while others take place."""
    cancelled: bool = False
    """None of its dates takes place: each is cancelled or postponed."""
    status_text: str = ""
    hours_text: str = ""
    categories: tuple[str, ...] = ()
    ages: Ages | None = None
    ages_text: str = ""
    prices: tuple[Price, ...] = ()
    """Empty when unknown."""
    price_text: str = ""
    place: Place | None = None
    meeting_point: Place | None = None
    organisers: tuple[Organisation, ...] = ()
    people: tuple[Person, ...] = ()
    contact: Contact = NO_CONTACT
    ticket_url: str = ""
    online: bool = False
    """One can take part online. With a place as well, it is hybrid."""
    online_url: str = ""
    """Where to take part online. No other value holds a meeting's password."""
    accessibility: str = ""
    accessible: bool = False
    """The source says yes, in place of words on its accessibility."""
    pictures: tuple[str, ...] = ()
    picture_credit: str = ""
    in_charge: str = ""
    """Whom the report names beside a problem. Never published."""
    change: int = 0
    """The store's change number, which rises when the content changes."""
    changed_at: str = ""

    @property
    def free(self) -> bool:
        return bool(self.prices) and not any(price.amount for price in self.prices)

    @property
    def dates(self) -> tuple[Occurrence, ...]:
        """All of them, in order, whether or not they take place."""
        if self.cancelled_dates:
            return in_order(self.schedule + self.cancelled_dates)
        return self.schedule

    @property
    def status(self) -> DateStatus:
        """Of the event as a whole: sold out or postponed only if all of its `schedule` is."""
        statuses = {one.status for one in self.schedule}
        if self.cancelled:
            return "postponed" if statuses == {"postponed"} else "cancelled"
        return "sold_out" if statuses == {"sold_out"} else "scheduled"

    def particulars(self) -> Particulars:
        """The values of those of its dates that have none of their own."""
        return Particulars(**{name: getattr(self, name) for name in Particulars.__struct_fields__})

    def on(self, one: Occurrence) -> "Event":
        """The event as if this were its only date, with that date's status and own values."""
        if (
            len(self.schedule) == 1
            and one is self.schedule[0]
            and not (one.own or self.cancelled_dates)
        ):
            return self
        own = asdict(one.own) if one.own else {}
        cancelled = self.cancelled or not one.takes_place
        return replace(self, schedule=(one,), cancelled_dates=(), cancelled=cancelled, **own)

    def responsible(self) -> str:
        return self.in_charge or ", ".join(person.name for person in self.people)
