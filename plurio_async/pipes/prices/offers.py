"""Sharing out the words between the amounts, and telling a way in from a fee or a drink."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import dropwhile, pairwise, takewhile
from typing import NamedTuple

from ...model import Price, Reason, Unreadable
from ...model.values import excerpt
from ..tokens import Token
from .amounts import Amounts

_CUTS = (
    "break",
    "sentence",
    "comma",
    "spaced slash",
    "spaced dash",
    "or",
    "bracket",
    "and",
    "slash",
)
"""Where one amount's words end and the next one's begin: at the first of these that is there."""
_LONG_LABEL = 5
_NOUNS = ("ticket", "who", "counted", "extra")
_TELLING = ("word", "figure", "moment", "phone", "address")
_LINKS = ("from", "to", "between", "or", "and")


class PriceRange(NamedTuple):
    prices: tuple[Price, ...]
    """Those that stand for its limits."""
    lowest: float | None
    highest: float | None


@dataclass
class Offer:
    amounts: Amounts
    lead: list[Token]
    trail: list[Token]
    explains: "Offer | None" = None
    """The offer before it, if it stands alone in brackets after that one's words."""

    def prices(self, text: str) -> Iterator[Price]:
        leads_a_range = self.amounts.is_a_range and any(t.has(*_LINKS) for t in self.lead[-1:])
        lead = self.lead[:-1] if leads_a_range else self.lead
        sides = (side for side in (lead, self.trail) if side)
        label = _tidy(" ".join(text[side[0].start : side[-1].end] for side in sides))
        if not any(token.has(*_TELLING) and not token.has(*_LINKS) for token in self.words()):
            label = ""
        return (Price(value, label) for value in self.amounts.values)

    def limits(self, text: str) -> PriceRange | None:
        """If it gives no exact amount, as "5-12 €", "from 15 €" and "up to 10 €" do."""
        prices = tuple(self.prices(text))
        if self.amounts.is_a_range:
            return PriceRange(prices, min(self.amounts.values), max(self.amounts.values))
        if any(token.has("from") for token in self.lead[-1:]):
            return PriceRange(prices, min(self.amounts.values), None)
        if any(token.has("to") for token in self.lead[-1:]):
            return PriceRange(prices, None, max(self.amounts.values))
        return None

    def words(self) -> list[Token]:
        return [token for token in (*self.lead, *self.trail) if not token.has("sign")]

    def says_more(self) -> bool:
        words = self.words()
        inexact = any(token.has("from", "to", "between", "about") for token in self.lead[-1:])
        added = any(token.has("extra", "plus", "own_choice") for token in words)
        return self.amounts.is_a_range or inexact or added or len(words) > _LONG_LABEL

    def own_words(self) -> tuple[list[Token], list[Token]]:
        """Those of its own clause, before and after it. Without any, those of the clause before."""
        lead, trail = _last_clause(self.lead), _first_clause(self.trail)
        if not any(token.has("word") for token in (*lead, *trail)):
            last_word = max((n for n, t in enumerate(self.lead) if t.has("word")), default=-1)
            lead = _last_clause(self.lead[: last_word + 1]) + lead
        return lead, trail

    def is_a_way_in(self) -> bool:
        """False for what is paid for something else. Raises Unreadable if that is not clear."""
        lead, trail = self.own_words()
        trail = _before_what_it_includes(trail)
        words = [token for token in (*lead, *trail) if token.has("word")]
        nouns = [token for token in lead if token.has(*_NOUNS)]
        if any(token.has("doubtful_after") for token in trail[:1]):
            raise Unreadable(Reason.PRICE_OR_EXTRA())
        if any(token.has("discount", "own_choice") for token in words):
            return self.amounts.in_words
        if _is_added(lead):
            unless = () if lead[-1].text == "+" else ("ticket", "who", "counted")
            return self._certainly_not(nouns[-1:], unless)
        if any(token.has("extra") for token in words):
            return self._certainly_not(
                [*words, *lead], unless=("ticket", "who", "with", "including")
            )
        if not words and self.explains and any(t.has("extra", "plus") for t in self.explains.trail):
            return False
        unknown = [token for token in words if not token.roles]
        if unknown and not any(
            token.has("ticket", "who", "counted", "age_limit") for token in words
        ):
            raise Unreadable(Reason.UNKNOWN_WORD(word=excerpt(unknown[0].text)))
        return True

    def _certainly_not(self, words: list[Token], unless: tuple[str, ...]) -> bool:
        if any(token.has(*unless) and not token.has("extra") for token in words):
            raise Unreadable(Reason.PRICE_OR_EXTRA())
        return False


def _before_what_it_includes(trail: list[Token]) -> list[Token]:
    """In "5 € inkl. Material" and "5 € (repas compris)", the amount is not that of the extra."""
    kept = list(takewhile(lambda token: not token.has("plus", "including", "with"), trail))
    if len(kept) < len(trail) and trail[len(kept)].has("including"):
        return list(takewhile(lambda token: not token.has("open"), kept))
    return kept


def _is_added(lead: list[Token]) -> bool:
    """As after "+", "zzgl." or "dont"."""
    telling = [token for token in lead if token.has("word", "plus")]
    return bool(telling) and (telling[0].has("plus", "including") or telling[-1].has("plus"))


def _pauses(tokens: list[Token]) -> list[int]:
    """Where clauses end. Not within a pair of brackets, nor at the dot of an abbreviation."""
    found: list[int] = []
    before_bracket: int | None = None
    for position, token in enumerate(tokens):
        ends_a_sentence = token.has("dot") and not (
            position and _is_abbreviated(tokens[position - 1])
        )
        under = token.has("dash") and any(
            t.has("figure") for t in tokens[position + 1 : position + 2]
        )
        spaced = token.has("dash", "slash") and not (token.glued or under)
        if token.has("break", "comma") or ends_a_sentence or spaced:
            found.append(position)
        elif token.has("open"):
            before_bracket = len(found)
        elif token.has("close") and before_bracket is not None:
            del found[before_bracket:]
            before_bracket = None
    return found


def _first_clause(tokens: list[Token]) -> list[Token]:
    return tokens[: min(_pauses(tokens), default=len(tokens))]


def _last_clause(tokens: list[Token]) -> list[Token]:
    return tokens[max(_pauses(tokens), default=-1) + 1 :]


def _is_abbreviated(token: Token) -> bool:
    return token.has("abbreviation") or (token.has("word", "figure") and len(token.text) <= 2)


def offers_in(tokens: list[Token], amounts: list[Amounts]) -> list[Offer]:
    if not amounts:
        return []
    offers = [Offer(amounts[0], tokens[: amounts[0].start], [])]
    words_first = any(token.has("word") and not token.has(*_LINKS) for token in offers[0].lead)
    for earlier, later in pairwise(amounts):
        gap, previous = tokens[earlier.end : later.start], offers[-1]
        if len(gap) == 1 and gap[0].has("to", "dash") and earlier.values[-1] < later.values[0]:
            previous.amounts = _joined(previous.amounts, later)  # "de 5 € à 12 €"
            continue
        cut = _cut(gap, tokens[later.start], words_first)
        previous.trail = gap[: cut.start]
        in_brackets = bool(gap) and gap[-1].has("open")
        offers.append(Offer(later, gap[cut.stop :], [], previous if in_brackets else None))
    offers[-1].trail = tokens[amounts[-1].end :]
    return offers


def _joined(low: Amounts, high: Amounts) -> Amounts:
    return Amounts(low.values + high.values, low.start, high.end, is_a_range=True)


def _cut(gap: list[Token], following: Token, words_first: bool) -> slice:
    """The tokens between one amount's words and the next one's."""
    found = _possible_cuts(gap, following)
    for kind in _CUTS:
        if kind in found:
            position = found[kind][0]
            return slice(position, position + 1)
    if "added" in found:
        return slice(found["added"][0], found["added"][0])
    if any(token.has("extra", "discount") for token in gap):
        raise Unreadable(Reason.PRICE_OR_EXTRA())
    return (
        slice(0, 0) if words_first or (gap and gap[-1].has("colon")) else slice(len(gap), len(gap))
    )


def _possible_cuts(gap: list[Token], following: Token) -> dict[str, list[int]]:
    """By kind, outside any pair of brackets."""
    found: dict[str, list[int]] = {}
    opened: list[int] = []
    for position, token in enumerate(gap):
        after = gap[position + 1] if gap[position + 1 :] else following
        if token.has("open"):
            opened.append(position)
        elif token.has("close"):
            del opened[-1:]
        elif token.has("break") or not opened:
            abbreviated = position > 0 and _is_abbreviated(gap[position - 1])
            if kind := _kind_of_cut(token, spaced=not after.glued, abbreviated=abbreviated):
                found.setdefault(kind, []).append(position)
    if opened:
        found["bracket"] = opened
    return found


def _kind_of_cut(token: Token, spaced: bool, abbreviated: bool) -> str | None:
    if token.has("dot"):
        return "sentence" if spaced and not abbreviated else None
    if token.has("slash"):
        return "spaced slash" if spaced else "slash"
    if token.has("dash"):
        return "spaced dash" if spaced else None
    if token.has("plus", "including"):
        return "added"
    return next((kind for kind in ("break", "comma", "or", "and") if token.has(kind)), None)


def is_for_everyone(free: list[Offer], tokens: list[Token]) -> bool:
    """Whether nothing limits it, and its own clause has no word that might."""
    if any(token.has("from") for offer in free for token in offer.lead[-1:]):  # "from 0 €"
        return False
    own = [token for offer in free for side in offer.own_words() for token in side]
    after_with = dropwhile(lambda token: not token.has("with"), own)
    if any(token.has("ticket") for token in after_with):  # "avec le Kulturpass"
        return False
    if any(
        token.has("figure", "moment") or (token.has("word") and not token.roles) for token in own
    ):
        return False
    return not any(token.has("who", "condition", "including") or _adds(token) for token in tokens)


def _adds(token: Token) -> bool:
    return token.has("plus") and token.has("word")


def _tidy(label: str) -> str:
    label = " ".join(label.split())
    label = re.sub(r"^[ :=,;.*•]*(?:[-–](?!\d) ?)?|[ :=,;.–/-]*$", "", label)
    if label.count("(") != label.count(")") or re.fullmatch(r"\([^()]*\)", label):
        label = label.replace("(", "").replace(")", "").strip(" :,")
    return label
