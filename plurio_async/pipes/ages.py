"""Ages as people type them. There is a result only if every number and word has a role."""

from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from ..model import Ages, Reason, Unreadable
from ..model.values import Value, excerpt
from .tokens import Cursor, Token, Tokeniser, typed_text

OLDEST = 120
_ADULT = 18
_tokenise = Tokeniser("common", "ages", a_half=r"1/2(?![\d/])", figure=r"\d+(?:[.,]5\b)?")
_BETWEEN_LIMITS = ("who", "everyone", "adults", "filler", "age", "remark", "escort", "barred")
_SIGNS = ("break", "comma", "dot", "colon", "slash", "dash", "open", "close", "and", "or", "from")


class Audience(NamedTuple):
    ages: Ages | None
    """None for words such as "adults" and "all ages"."""
    says_more: bool


@dataclass
class _Age:
    number: float
    in_months: bool

    @property
    def years(self) -> int:
        return int(self.number // 12 if self.in_months else self.number)


@dataclass
class _Limits:
    youngest: int
    oldest: int | None
    below: bool = False
    """As "under 12" is. Beside "not for", it names those who may not come."""
    from_birth: bool = False
    """It names no lower limit."""


@lru_cache(1024, typed=True)
def read_ages(value: Value) -> Audience:
    if isinstance(value, date):
        raise Unreadable(Reason.DATE_AS_AGES())
    cursor = Cursor(_tokenise(typed_text(value)))
    limits: list[_Limits] = []
    words: list[Token] = []
    while not cursor.done:
        if found := _read_limits(cursor):
            limits.append(found)
        elif token := cursor.take(*_BETWEEN_LIMITS, *_SIGNS):
            words += [token] * token.has("word")
        else:
            raise Unreadable(Reason.UNKNOWN_WORD(word=excerpt(cursor.peek().text)))
    says_more = any(word.has("remark", "escort", "barred") for word in words)
    says_more |= any(token.has("months", "half", "a_half") for token in cursor.tokens)
    if not limits:
        return Audience(None, says_more=bool(words))
    return Audience(_together(limits, words), says_more)


def implied_ages(wording: str) -> Ages | None:
    """Whom words such as "all ages" and "adults" invite, though they set no limit."""
    try:
        if read_ages(wording).ages:
            return None
    except Unreadable:
        return None
    words = [token for token in _tokenise(typed_text(wording)) if token.has("word")]
    if any(word.has("barred") for word in words):
        return None
    groups = [word for word in words if word.has("who", "adults", "everyone")]
    if groups and all(word.has("everyone") for word in groups):
        return 0, None
    return (_ADULT, None) if any(word.has("adults") for word in groups) else None


def _read_limits(cursor: Cursor) -> _Limits | None:
    position = cursor.position
    if cursor.peek().has("dash") and cursor.peek().glued and cursor.peek(-1).has("figure"):
        raise Unreadable(Reason.NOT_AGES())  # "1-2-3"
    minus = cursor.peek().has("dash") and not cursor.peek(-1).has("years", "figure")
    minus &= cursor.peek(1).glued or position == 0
    lead = cursor.peek()
    if minus or lead.has("at_least", "at_most", "under", "from", "between"):
        cursor.position += 1
        cursor.skip("dot", "colon", "about", "age", "filler")
    if not (first := _read_age(cursor)):
        cursor.position = position
        return None
    if minus or lead.has("under"):
        whole_years = not first.in_months or first.number % 12 == 0
        return _Limits(0, first.years - whole_years, below=True, from_birth=True)
    if lead.has("at_most"):
        return _Limits(0, first.years, from_birth=True)
    if last := _read_upper_age(cursor, first, lead):
        or_more = cursor.take("or_more")
        cursor.take("years")
        return _Limits(first.years, None if or_more else last.years)
    if cursor.take("or_fewer"):
        return _Limits(0, first.years, from_birth=True)
    open_ended = cursor.take("or_more") or lead.has("at_least", "from")
    cursor.take("years")
    return _Limits(first.years, None if open_ended else first.years)


def _read_upper_age(cursor: Cursor, first: _Age, lead: Token) -> _Age | None:
    position = cursor.position
    had_unit = cursor.peek(-1).has("years", "months")
    if cursor.peek(1).has("at_most"):
        cursor.take("comma")
    link = cursor.peek()
    linked = link.has("to", "dash", "at_most") or (link.has("slash") and not had_unit)
    if linked or (link.has("and") and (lead.has("between") or cursor.peek(1).has("at_most"))):
        cursor.position += 1
        cursor.skip("at_most", "dot", "colon", "about", "age")
        if last := _read_age(cursor):
            first.in_months |= last.in_months and not had_unit
            # "dès 5-6 ans" hesitates between two lower limits.
            if lead.has("at_least") and link.has("sign") and last.years - first.years <= 2:
                raise Unreadable(Reason.NOT_AGES())
            return last
    cursor.position = position
    return None


def _read_age(cursor: Cursor) -> _Age | None:
    if not (figure := cursor.take("figure")):
        return None
    if len(figure.text) > 5:
        raise Unreadable(Reason.NOT_AGES())
    number = float(figure.text.replace(",", "."))
    if cursor.peek().has("dash") and cursor.peek(1).has("years"):  # "12-Jährige"
        cursor.position += 1
    cursor.take("half", "a_half")
    following = cursor.peek()
    if following.has("who", "adults") or (
        following.glued and following.has("filler", "to") and following.has("word")
    ):
        raise Unreadable(Reason.NOT_AGES())  # "max. 20 Kinder" counts heads, and "12A" rates a film
    in_months = bool(cursor.take("months"))
    if in_months or cursor.take("years"):
        cursor.skip("years", "half", "a_half")
    return _Age(number, in_months)


def _together(limits: list[_Limits], words: list[Token]) -> Ages:
    """Several ranges must adjoin."""

    def says(role: str) -> bool:
        return any(word.has(role) for word in words)

    if says("barred"):
        if limits[1:] or not limits[0].below or says("escort"):
            raise Unreadable(Reason.NOT_AGES())
        limits = [_Limits((limits[0].oldest or 0) + 1, None)]
    first, *others = sorted(limits, key=lambda one: one.youngest)
    oldest = first.oldest
    for one in others:
        if oldest is None or not oldest <= one.youngest <= oldest + 1:
            raise Unreadable(Reason.NOT_AGES())
        oldest = one.oldest
    if any(
        not 0 <= one.youngest <= (OLDEST if one.oldest is None else one.oldest) for one in limits
    ):
        raise Unreadable(Reason.NOT_AGES())
    # "Under 8s with an adult" and "6-12 and adults" set no upper limit.
    unlimited = (says("escort") and first.from_birth) or (says("adults") and not says("escort"))
    if oldest is not None and (oldest > OLDEST or (unlimited and oldest < _ADULT)):
        raise Unreadable(Reason.NOT_AGES())
    return first.youngest, oldest
