"""What a text says of an address."""

from msgspec import Struct

from ...model.values import fold

_SEPARATORS = " ,;:|@•·/-–—"
_MERGED = ("street", "number", "postcode", "prefix", "city", "country")


class AddressParts(Struct, gc=False):
    text: str = ""
    name: str = ""
    """All that comes before the address proper."""
    typed: str = ""
    """The text without the name."""
    street: str = ""
    number: str = ""
    postcode: str = ""
    prefix: str = ""
    """The country that the postcode's prefix gives."""
    city: str = ""
    city_in_full: str = ""
    """If a district, an arrondissement or "Cedex" is written as part of it."""
    country: str = ""
    extras: tuple[str, ...] = ()
    """Floors, gates and the like, which tell apart places at one address."""
    number_last: bool = False
    english: bool = False
    says_more: bool = False
    """Whether the text holds something besides the name, street, postcode, town and country."""
    unsplit: bool = False

    def add(self, other: "AddressParts") -> None:
        """Fills the blanks from another column. Where the two disagree, this one holds."""
        if not self.street:
            self.number_last, self.english = other.number_last, other.english
        elif other.street and fold(other.street) != fold(self.street):
            other = AddressParts(
                name=other.name, postcode=other.postcode, city=other.city, says_more=True
            )
        for part in _MERGED:
            if value := getattr(other, part):
                if not (own := getattr(self, part)):
                    setattr(self, part, value)
                elif own != value and fold(own) != fold(value):
                    self.says_more = True
        self.name = other.name or self.name
        if other.city_in_full and other.city == self.city:
            self.city_in_full = other.city_in_full
        self.extras += other.extras
        self.says_more |= other.says_more
        self.unsplit |= other.unsplit


def cut_at(line: str, position: int) -> tuple[str, str]:
    """The two halves, without the punctuation between them or a bracket that spans both."""
    first, second = line[:position].rstrip(_SEPARATORS), line[position:]
    if first.count("(") > first.count(")"):
        before, _, inside = first.rpartition("(")
        first = ", ".join(filter(None, (before.rstrip(_SEPARATORS), inside.strip())))
        second = second.replace(")", "", 1)
    return first, second.strip(_SEPARATORS)
