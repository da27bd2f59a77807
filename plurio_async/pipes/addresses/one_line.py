"""The grammar of an address on one line.

    [name] street [extras and districts] postcode town [extras, regions and country]

The town may also come before its postcode, or both before the street, and any part may be missing.
"""

from enum import Enum, auto

from ...model.values import fold
from .countries import POSTCODE_LAST, country_after_town, fits, named_country
from .parts import AddressParts, cut_at
from .segments import NUMBERS, STREET_WORDS, Segment, segments_of
from .streets import (
    MOST_WORDS,
    OPENERS,
    Evidence,
    Street,
    choose_street,
    is_english,
    read_street,
    regrouped,
)
from .towns import around_postcode, ends_with_a_state, may_be_a_town, read_postcode, read_town


class Column(Enum):
    """Where a text comes from."""

    ADDRESS = auto()
    ADDRESS_BESIDE_A_TOWN = auto()
    STREET = auto()


class _Unsure(Exception):
    """Something in the text has no certain role."""


def split_line(line: str, column: Column) -> AddressParts | None:
    """None unless the line is an address and all of it is accounted for."""
    try:
        return _Line(line, column).read()
    except _Unsure:
        return None


class _Line:
    def __init__(self, line: str, column: Column) -> None:
        self.line, self.column, self.parts = line, column, AddressParts(line)
        self.is_street = column is Column.STREET
        self.street: Street | None = None

    def read(self) -> AddressParts:
        segments = list(segments_of(self.line))
        if not segments or any(segment.has("foreign_postcode") for segment in segments):
            raise _Unsure
        head, tail = around_postcode(segments)
        head = regrouped(self._without_link_word(head) if tail else head)
        start, between = self._street_in(head, has_postcode=bool(tail))
        if not tail:
            self._town_alone(between)
        else:
            self._postcode_and_town(between, tail)
        self._check(head, has_postcode=bool(tail))
        parts = self.parts
        parts.name, parts.typed = cut_at(self.line, tail[0].start if start is None else start)
        return parts

    def _check(self, head: list[Segment], has_postcode: bool) -> None:
        """That the parts go together, and that this grammar holds in their country."""
        parts = self.parts
        country = parts.prefix or parts.country
        if country in POSTCODE_LAST or not fits(parts.postcode, country):
            raise _Unsure
        if has_postcode and not country and (parts.english or _is_american(head)):
            raise _Unsure
        if not (parts.street or country or len(parts.postcode) == 5):  # "1535 Creative Hub"
            most_words = 3 if head else 1
            if parts.city.count(" ") >= most_words:
                raise _Unsure
        if not parts.number and parts.street and fold(parts.street) == fold(parts.city):
            raise _Unsure
        before, _, after = parts.street.rpartition(" à ")
        if before and fold(after) == fold(parts.city):
            parts.street, parts.says_more = before, True
        elif before and not parts.city and self.column is Column.ADDRESS:
            raise _Unsure

    def _without_link_word(self, head: list[Segment]) -> list[Segment]:
        """The "in" of "Hauptstraße 5 in 54290 Trier"."""
        last = head[-1].tokens[-1] if head and head[-1].tokens[1:] else None
        is_a_letter = last and last.text in ("a", "A") and head[-1].tokens[-2].has("house")
        if last and last.has("before_town") and not is_a_letter:
            self.parts.says_more = True
            return [*head[:-1], head[-1].cut(len(head[-1].tokens) - 1)[0]]
        return head

    def _street_in(
        self, head: list[Segment], has_postcode: bool
    ) -> tuple[int | None, list[Segment]]:
        """Where in the line the street starts, and the segments after it."""
        found = choose_street(head)
        if not found and self.is_street and head and (street := read_street(head[0])):
            found = 0, street
        if not found:
            numbered = any(one.has(*NUMBERS) and not _is_room(one) for one in head)
            if numbered or not has_postcode:
                raise _Unsure
            return None, []
        at, street = found
        has_town = has_postcode or self.column is Column.ADDRESS_BESIDE_A_TOWN
        if _may_start_with_a_name(head[at], street):
            raise _Unsure
        if not (self.is_street or has_town or _needs_no_town(street, head[at], at)):
            raise _Unsure
        if any(one.has("postcode") and not one.has(*STREET_WORDS) for one in head[:at]):
            raise _Unsure
        is_listed = self.is_street or head[at].after == "/"
        if is_listed and not street.number and any(map(_is_a_street, head[:at])):
            raise _Unsure
        self._take(street)
        return head[at].start, head[at + 1 :]

    def _take(self, street: Street) -> None:
        self.street, parts = street, self.parts
        parts.street, parts.number = street.name, street.number
        parts.number_last = street.number_last
        parts.english = street.english and not street.number_last

    def _town_alone(self, segments: list[Segment]) -> None:
        """With no postcode, the town is the one name that is left."""
        if self.street and self.street.english and self.column is Column.ADDRESS:
            raise _Unsure
        names = [one for one in segments if one.after != "(" and may_be_a_town(one)]
        if names and (names[1:] or not named_country(names[0].text) or _is_town_too(names[0])):
            self._town(names[0])
            if any(not country_after_town(name.text) for name in names[1:]):
                raise _Unsure
            segments = [segment for segment in segments if segment is not names[0]]
        self._remarks(segments, near_the_street=not self.parts.city)

    def _postcode_and_town(self, between: list[Segment], tail: list[Segment]) -> None:
        code, *town = tail[0].cut(1)
        after = tail[1:]
        self.parts.prefix, self.parts.postcode = read_postcode(code.text)
        is_marked = code.tokens[0].kind == "postcode"
        if not (self.street or is_marked or code.after):
            raise _Unsure
        if town:
            after = self._town_with_qualifier(town[0], after)
        elif any(map(may_be_a_town, between)) and not _town_follows(after):
            between, after = [], self._town_before_postcode(between) + after
        elif after and after[0].after != "(" and may_be_a_town(after[0]):
            if not (self.street or is_marked):
                raise _Unsure
            after = self._town_with_qualifier(after[0], after[1:])
        elif not self._ends_before(code):
            raise _Unsure
        self._remarks(between, near_the_street=True)
        self._remarks(after if self.street else self._street_after_town(after))

    def _ends_before(self, code: Segment) -> bool:
        """Whether the street surely does. In "2 rue Haute Paris 75004" it takes in the town."""
        street = self.street
        if not street or street.number_last:
            return bool(street)
        return bool(code.after) and street.evidence != Evidence.NUMBER

    def _town_with_qualifier(self, town: Segment, after: list[Segment]) -> list[Segment]:
        """As "Halle (Saale)" and "Esch / Alzette". Gives the segments that are left."""
        self._town(town)
        if not after or after[0].after not in ("(", "/") or self.parts.city != town.text:
            return after
        more = after[0]
        is_name = more.is_words and not more.has(*STREET_WORDS) and may_be_a_town(more)
        closing = ")" if more.after == "(" else ""
        if (
            not is_name
            or country_after_town(more.text)
            or not self.line.startswith(closing, more.end)
        ):
            return after
        self.parts.city = self.line[town.start : more.end] + closing
        return after[1:]

    def _town_before_postcode(self, between: list[Segment]) -> list[Segment]:
        """Of several names, only the one before a canton is surely the town, as maps list them."""
        if not self.street or self.street.english or self.street.evidence == Evidence.NUMBER:
            raise _Unsure
        names = list(filter(may_be_a_town, between))
        names = [name for name in names if name.after == ","] or names
        if between[-1].tokens[0].has("canton"):
            names = names[-1:]
        others = (name.text for name in names[1:] if fold(name.text) != fold(names[0].text))
        if not all(map(country_after_town, others)):
            raise _Unsure
        self._town(names[0])
        return [segment for segment in between if segment is not names[0]]

    def _street_after_town(self, segments: list[Segment]) -> list[Segment]:
        """With no street, further names cast doubt on the postcode: "1200 Elm, Springfield"."""
        segments = regrouped(segments)
        found = choose_street(segments)
        if found and found[1].evidence in (Evidence.WORD, Evidence.WORD_AND_NUMBER):
            self._take(found[1])
            del segments[found[0]]
        elif not (self.parts.prefix or any(named_country(one.text) for one in segments[-1:])):
            listed = (one for one in segments if one.after == ",")
            if not all(one.is_extra or country_after_town(one.text) for one in listed):
                raise _Unsure
        return segments

    def _town(self, segment: Segment) -> None:
        town = read_town(segment)
        if not town:
            raise _Unsure
        parts = self.parts
        parts.city, parts.city_in_full, parts.country = town.name, town.in_full, town.country
        parts.says_more |= bool(town.in_full)

    def _remarks(self, segments: list[Segment], *, near_the_street: bool = False) -> None:
        """What is left must be a country, an extra, a repetition, or words without a number."""
        if not segments:
            return
        parts = self.parts
        said = {*fold(f"{parts.number} {parts.street} {parts.postcode} {parts.city}").split()}
        for segment in segments:
            if country := segment.is_words and country_after_town(segment.text.rstrip(".")):
                parts.says_more |= parts.country not in ("", country)
                parts.country = country
            elif segment.is_extra and not _is_another_address(segment):
                parts.extras += (segment.text,)
                parts.says_more = True
            elif not said.issuperset(fold(segment.text).split()):
                if segment.has("house", "number", "postcode", "time"):
                    raise _Unsure
                parts.extras += (segment.text,) if near_the_street else ()
                parts.says_more = True


def _is_american(head: list[Segment]) -> bool:
    """Or from elsewhere that has English streets, or a state before the postcode."""
    if any(one.has("house") and is_english(one.tokens) for one in head):
        return True
    return bool(head) and ends_with_a_state(head[-1]) and not head[-1].is_extra


def _is_a_street(segment: Segment) -> bool:
    street = read_street(segment)
    return street is not None and street.evidence == Evidence.WORD


def _is_room(segment: Segment) -> bool:
    return segment.is_extra and not segment.has(*STREET_WORDS)


def _is_another_address(segment: Segment) -> bool:
    return segment.has("postcode") and not segment.has("box", "room")


def _is_town_too(segment: Segment) -> bool:
    return named_country(segment.text) == "LU"


def _town_follows(segments: list[Segment]) -> bool:
    """Or a dash and a region, where the town is left blank."""
    return any(
        (may_be_a_town(one) and not country_after_town(one.text))
        or (one.after == "-" and one.has("region"))
        for one in segments[:1]
    )


def _needs_no_town(street: Street, segment: Segment, at: int) -> bool:
    """Only a postcode or a column for the town makes a street of "Forum 2" or "Am Brunnen"."""
    is_french = segment.tokens[0].has("street_first")
    if street.evidence == Evidence.WORD_AND_NUMBER:  # but not "Place des Fêtes Paris 19"
        return not (is_french and segment.text == segment.line and street.name.count(" ") > 2)
    return bool(at and segment.after) and is_french


def _may_start_with_a_name(segment: Segment, street: Street) -> bool:
    """As "Bürgerhaus Trierer Straße 5", unlike "Parc du Nord 10"."""
    first, *others = segment.tokens
    if " " not in street.name or first.has("house", "number_sign", *OPENERS) or not others:
        return False
    if others[0].has("article") and not segment.has("street_last"):
        return False
    return segment.has("venue") or street.name.count(" ") >= MOST_WORDS
