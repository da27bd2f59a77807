"""The common objects that every source becomes and every output reads.

They are neutral: a portal's ids and fallbacks belong to that portal's output. Dates and times are
on the wall clock of the configured time zone.
"""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Literal

from msgspec import Struct

DAY = timedelta(days=1)
_EPOCH = date(1970, 1, 1).toordinal()

State = Literal["live", "cancelled", "omitted", "unpublished"]


class Occurrence(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """The days from `first` to `last`, inclusive.

    The hours apply to each of those days, and an `end` before `start` is on the following morning.
    If `unbroken`, it instead runs from `start` on the first day to `end` on the last.
    `folds` marks a start or an end in the second pass of the hour that a clock change repeats.
    """

    first: date
    last: date
    start: time | None = None
    end: time | None = None
    unbroken: bool = False
    folds: tuple[int, int] = (0, 0)

    @property
    def overnight(self) -> bool:
        if self.unbroken or self.start is None or self.end is None:
            return False
        return self.end <= self.start and self.folds != (0, 1)

    @property
    def daily(self) -> bool:
        """Whether the hours repeat on several days."""
        return self.start is not None and not self.unbroken and self.last > self.first

    @property
    def timed(self) -> bool:
        """Whether it has a time of day. A lone 00:00 is what programs write for none."""
        return self.start is not None and (self.start != time.min or self.end is not None)

    def days(self) -> Iterator[date]:
        return map(date.fromordinal, range(self.first.toordinal(), self.last.toordinal() + 1))

    def starts_at(self, zone: tzinfo) -> datetime | None:
        if self.start is None:
            return None
        return datetime.combine(self.first, self.start, zone).replace(fold=self.folds[0])

    def ends_at(self, zone: tzinfo) -> datetime | None:
        if self.end is None:
            return None
        day = self.last + DAY if self.overnight else self.last
        return datetime.combine(day, self.end, zone).replace(fold=self.folds[1])

    def over(self) -> int:
        """When it has ended, in wall seconds. With no known end, that is the end of the day."""
        if self.end is None:
            return wall_seconds(self.last) + 86400
        seconds = wall_seconds(self.last, self.end)
        same_day = self.start is not None and self.start < self.end
        return seconds if same_day or not self.overnight else seconds + 86400


def wall_seconds(day: date, clock: time | None = None) -> int:
    """A wall-clock moment as a number that SQLite compares, and prints with 'unixepoch'."""
    seconds = (day.toordinal() - _EPOCH) * 86400
    return seconds if clock is None else seconds + clock.hour * 3600 + clock.minute * 60


class Price(Struct, frozen=True, array_like=True, gc=False):
    """An amount in euros."""

    amount: float
    label: str = ""


FREE = (Price(0.0),)


_PREFIXES = {"LU": "L", "BE": "B", "DE": "D", "FR": "F"}


def _listed(one: str, other: str) -> str:
    return f"{one}, {other}" if one and other else one or other


class Address(Struct, frozen=True, omit_defaults=True, gc=False):
    street: str = ""
    number: str = ""
    postcode: str = ""
    city: str = ""
    country: str = ""
    """ISO 3166 code, or empty when unknown."""
    typed: str = ""
    """The whole address as typed, if it says more than the parts, or could not be split."""

    def street_line(self) -> str:
        if self.country in ("DE", "BE", "NL", "AT", "CH"):
            return f"{self.street} {self.number}".strip()
        return _listed(self.number, self.street) if self.street else ""

    def __str__(self) -> str:
        if self.typed:
            return self.typed
        prefix = _PREFIXES.get(self.country, self.country) if self.postcode else ""
        town = f"{prefix}{prefix and '-'}{self.postcode} {self.city}".strip()
        return _listed(self.street_line(), town)


class Contact(Struct, frozen=True, omit_defaults=True, gc=False):
    urls: tuple[str, ...] = ()
    emails: tuple[str, ...] = ()
    phones: tuple[str, ...] = ()
    """International form, with a space after the country code: `+352 20000001`."""


NO_ADDRESS, NO_CONTACT = Address(), Contact()


class Entry(Struct, frozen=True, omit_defaults=True, cache_hash=True, gc=False, tag=True):
    """What places, people and organisations have in common."""

    id: str
    name: str
    plurio_id: int | None = None
    contact: Contact = NO_CONTACT
    descriptions: tuple[tuple[str, str], ...] = ()
    """Pairs of a language and safe HTML."""
    pictures: tuple[str, ...] = ()


class Place(Entry, frozen=True):
    address: Address = NO_ADDRESS
    latitude: float | None = None
    longitude: float | None = None

    def __str__(self) -> str:
        return _listed(self.name, str(self.address))


class Party(Entry, frozen=True):
    """A person or an organisation."""

    weak: bool = False
    """Known by name alone, so it may stand for several namesakes."""
    aliased: bool = False
    """An alias gave it this id, so another mention has the better claim to name it."""


class Person(Party, frozen=True):
    first_name: str = ""
    last_name: str = ""


class Organisation(Party, frozen=True):
    place: Place | None = None


class Event(Struct, omit_defaults=True, gc=False):
    source: str
    key: str
    """The id within the source."""
    id: str
    """The published id."""
    title: str = ""
    subtitle: str = ""
    descriptions: dict[str, str] = {}
    """Safe HTML by language."""
    schedule: tuple[Occurrence, ...] = ()
    cancelled: bool = False
    categories: tuple[str, ...] = ()
    ages: tuple[int, int | None] | None = None
    prices: tuple[Price, ...] = ()
    """Empty when unknown."""
    place: Place | None = None
    meeting_point: Place | None = None
    organisers: tuple[Organisation, ...] = ()
    people: tuple[Person, ...] = ()
    contact: Contact = NO_CONTACT
    ticket_url: str = ""
    online_url: str = ""
    """Where to take part online. No other value holds a meeting's password."""
    pictures: tuple[str, ...] = ()
    in_charge: str = ""
    """Whom the report names beside a problem. Never published."""
    change: int = 0
    """The store's change number, which rises when the content changes."""
    changed_at: str = ""

    @property
    def free(self) -> bool:
        return bool(self.prices) and not any(price.amount for price in self.prices)

    def responsible(self) -> str:
        return self.in_charge or ", ".join(person.name for person in self.people)
