"""The grammar of an address on one line.

    [name] street [extras and districts] postcode town [extras, regions and country]

The town may also come before its postcode, or both before the street, and any part may be missing.
"""

from enum import Enum, auto

from ...model.values import fold
from .countries import POSTCODE_LAST, country_after_town, fits, named_country
from .parts import Parts, cut_at
from .segments import NUMBERS, STREET_WORDS, Segment, segments_of
from .streets import Evidence, Street, choose_street, read_street, regrouped
from .towns import around_postcode, may_be_a_town, read_postcode, read_town


class Column(Enum):
    """Where a text comes from."""

    ADDRESS = auto()
    ADDRESS_BESIDE_A_TOWN = auto()
    STREET = auto()


class _Unsure(Exception):
    """Something in the text has no certain role."""


def split_line(line: str, column: Column) -> Parts | None:
    """None unless the line is an address and all of it is accounted for."""
    try:
        return _Line(line, column).read()
    except _Unsure:
        return None


class _Line:
    def __init__(self, line: str, column: Column) -> None:
        self.line, self.column, self.parts = line, column, Parts(line)
        self.is_street = column is Column.STREET
        self.street: Street | None = None

    def read(self) -> Parts:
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
        parts = self.parts
        country = parts.prefix or parts.country
        if country in POSTCODE_LAST or not fits(parts.postcode, country):
            raise _Unsure
        if not parts.street and not parts.city:
            raise _Unsure
        parts.name, parts.typed = cut_at(self.line, tail[0].start if start is None else start)
        return parts

    def _without_link_word(self, head: list[Segment]) -> list[Segment]:
        """The "in" of "Hauptstraße 5 in 54290 Trier"."""
        if head and head[-1].tokens[1:] and head[-1].tokens[-1].has("before_town"):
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
        if not (self.is_street or _is_sure(street, head[at], at, has_town)):
            raise _Unsure
        if any(one.has("postcode") and not one.has(*STREET_WORDS) for one in head[:at]):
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
        self._remarks(segments)

    def _postcode_and_town(self, between: list[Segment], tail: list[Segment]) -> None:
        code, *town = tail[0].cut(1)
        after = tail[1:]
        self.parts.prefix, self.parts.postcode = read_postcode(code.text)
        is_marked = code.tokens[0].kind == "postcode"
        if not self.street and not (is_marked or code.after):
            raise _Unsure
        if town:
            after = self._town_with_qualifier(town[0], after)
        elif any(map(may_be_a_town, between)) and not _town_follows(after):
            between = self._town_before_postcode(between)
        elif after and after[0].is_words and (self.street or is_marked):
            after = self._town_with_qualifier(after[0], after[1:])
        elif not (self.street and (code.after or self.parts.number_last)) or self.street.english:
            raise _Unsure
        if not self.street:
            after = self._street_after_town(after)
        self._remarks(between + after)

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
        elif not all(one.is_extra or country_after_town(one.text) for one in segments):
            if not (self.parts.prefix or (segments and named_country(segments[-1].text))):
                raise _Unsure
        return segments

    def _town(self, segment: Segment) -> None:
        town = read_town(segment)
        if not town:
            raise _Unsure
        parts = self.parts
        parts.city, parts.district, parts.country = town.name, town.district, town.country
        parts.says_more |= bool(town.district or town.more)

    def _remarks(self, segments: list[Segment]) -> None:
        """What is left must be a country, an extra, a repetition, or words without a number."""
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
                if segment.has("house", "number", "postcode"):
                    raise _Unsure
                parts.says_more = True


def _is_room(segment: Segment) -> bool:
    return segment.is_extra and not segment.has(*STREET_WORDS)


def _is_another_address(segment: Segment) -> bool:
    return segment.has("postcode") and not segment.has("box", "room")


def _is_town_too(segment: Segment) -> bool:
    return named_country(segment.text) == "LU"


def _town_follows(segments: list[Segment]) -> bool:
    return any(may_be_a_town(one) and not country_after_town(one.text) for one in segments[:1])


def _is_sure(street: Street, segment: Segment, at: int, has_town: bool) -> bool:
    """Only a postcode or a column for the town makes a street of "Forum 2" or "Am Brunnen"."""
    first = segment.tokens[0]
    if segment.has("venue") and not first.has(
        "house", "number_sign", "preposition", "street_first"
    ):
        is_compound = all(token.glued for token in segment.tokens[1:] if token.kind == "word")
        if not (is_compound or first.has("street_or_place")):
            return False  # a place's name may run on into the street
    if has_town or street.evidence == Evidence.WORD_AND_NUMBER:
        return True
    return bool(at and segment.after) and first.has("street_first")
