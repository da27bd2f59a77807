"""Places, people and organisations, which many events share."""

from msgspec import Struct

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
        number_last = f"{self.street} {self.number}".strip()
        if self.country in ("DE", "BE", "NL", "AT", "CH") or number_last in self.typed:
            return number_last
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
        address = str(self.address)
        is_named_after_it = f"{address},".startswith(f"{self.name},")
        return address if is_named_after_it else _listed(self.name, address)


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
