"""Giving each number of a price text its role: an amount, or an age, a count or the like."""

import re
from dataclasses import dataclass
from itertools import pairwise

from ...model import Reason, Unreadable
from ..tokens import Cursor, Token, Tokeniser

tokenise = Tokeniser(
    "common",
    "price",
    address=r"https?://\S+|www\.\S+|(?<![\w.-])[\w.-]{1,60}(?:@\S+|\.(?:com|org|net|lu|fr|de|be)\b\S*)",
    moment=(
        r"\d\d?[./]\d\d?[./]\d{4}|\d\d?\.\d\d?\.(?![\d-])|\d\d?:\d\d"
        r"|\d\d?(?:\.\d\d)? ?(?:h(?:\d\d|\b)|uhr\b|auer\b|[ap]m\b)"
    ),
    phone=r"(?:\+\d\d|0\d)(?:[ ./-]?\d){7,12}",
    figure=(
        r"(?:[1-9]\d{0,2}(?:[.,' ]\d{3})+(?:[.,]\d\d)?(?!\d)|\d+(?:[.,]\d+)?)"
        r"(?:[.,][-–]{1,2}(?!\d))?"
    ),
)
PAUSES = ("break", "comma", "dot", "slash", "dash", "open", "close", "or")
_OLDEST = 99


@dataclass
class Amounts:
    """One amount, or several that share their words, as in "de 5 à 12 €" and "15/10/5 €"."""

    values: list[float]
    start: int
    end: int
    """Positions of tokens. The end is exclusive."""
    is_a_range: bool = False
    in_words: bool = False


@dataclass
class _Numbers:
    """Numbers, of which each but the last is followed by a link such as "-"."""

    numbers: list[Token]
    links: list[Token]
    start: int
    in_euros: bool = False


def find_amounts(tokens: list[Token]) -> list[Amounts]:
    """Raises Unreadable for a number whose role is not clear."""
    cursor, found = Cursor(tokens), []
    while not cursor.done:
        start = cursor.position
        if cursor.take("free"):
            found.append(Amounts([0.0], start, cursor.position, in_words=True))
        elif cursor.peek().has("figure") or _sign_comes_first(cursor):
            if amounts := _read_run(cursor):
                found.append(amounts)
        else:
            cursor.position += 1
    return found


def _sign_comes_first(cursor: Cursor) -> bool:
    return cursor.peek().has("euro") and cursor.peek(1).has("figure")


def _unclear() -> Unreadable:
    return Unreadable(Reason.STRAY_NUMBER())


def _read_run(cursor: Cursor) -> Amounts | None:
    """None for numbers that count something else."""
    run = _Numbers([], [], cursor.position)
    sign_first = bool(cursor.take("euro"))
    run.numbers.append(cursor.tokens[cursor.position])
    cursor.position += 1
    while _links_to_a_number(cursor, run, sign_first):
        run.links.append(cursor.peek())
        run.numbers.append(cursor.peek(1))
        cursor.position += 2
    before = Cursor(cursor.tokens[max(run.start - 8, 0) : run.start][::-1])
    in_cents = not sign_first and cursor.take("cent")
    run.in_euros = bool(sign_first or in_cents or _take_sign(cursor))
    if not run.in_euros and _counts_something(run, before, cursor):
        return None
    _check(run, before, cursor)
    values = [_value(number, run.in_euros) for number in run.numbers]
    if in_cents:
        values = [value / 100 for value in values]
    elif run.in_euros and not sign_first:
        values[-1] += _take_cents(cursor)
    is_a_range = any(link.has("dash", "to", "and") for link in run.links)
    return Amounts(list(map(checked, values)), run.start, cursor.position, is_a_range)


def _links_to_a_number(cursor: Cursor, run: _Numbers, sign_first: bool) -> bool:
    link = cursor.peek()
    if not cursor.peek(1).has("figure") or (sign_first and cursor.peek(2).has("counted", "euro")):
        return False
    if link.has("and"):
        between = run.start > 0 and cursor.tokens[run.start - 1].has("between")
        return between or cursor.peek(2).has("counted")
    return link.has("dash", "slash", "to", "or")


def _take_sign(cursor: Cursor) -> bool:
    """In "bis 14 € 5", it is not clear to which number the sign belongs."""
    if not cursor.take("euro"):
        return False
    number, after = cursor.peek(), cursor.peek(1)
    is_another = after.has("euro", "counted", "who", "dash", "slash", "to")
    if number.has("figure") and not (is_another or _are_cents(cursor)):
        raise _unclear()
    return True


def _are_cents(cursor: Cursor) -> bool:
    """As in "7€50" and "7 euros 50"."""
    number, after = cursor.peek(), cursor.peek(1)
    if number.glued and not cursor.peek(-1).glued:  # "Family of 4 €30"
        return False
    if not (number.has("figure") and len(number.text) == 2) or after.has("euro", "counted"):
        return False
    if after.glued and (
        after.has("word") or (cursor.peek(2).has("figure") and not after.has("comma"))
    ):
        return cursor.peek(3).has("euro")  # "7€50/5€", but not "9 €18-25 ans"
    return number.glued or (cursor.peek(-1).has("word") and not after.has("word"))


def _take_cents(cursor: Cursor) -> float:
    if not _are_cents(cursor):
        return 0
    cursor.position += 1
    return int(cursor.peek(-1).text) / 100


def _counts_something(run: _Numbers, before: Cursor, after: Cursor) -> bool:
    """Whether the words around them make them ages, people, hours, a category or the like."""
    previous, following = before.peek(), after.peek()
    if following.text in ("e", "E") and not after.peek(1).has("who", "ticket", "counted"):
        raise _unclear()  # euros, or an ordinal
    if following.has("counted") or (following.has("word") and following.glued):
        return True
    in_a_compound = following.has("dash") and after.peek(1).has("word") and after.peek(1).glued
    if following.glued and (
        in_a_compound or (following.has("dot") and after.peek(1).has("counted"))
    ):
        return True  # "3-Tageskarte", "1. Montag"
    if not all(number.text.isdecimal() for number in run.numbers):
        return False
    names_a_tariff = following.has("colon") and after.peek(1).has("figure", "euro", "free")
    if names_a_tariff or previous.has("numbered", "age_limit") or following.text == "+":
        return True
    if previous.has("dot") and before.peek(1).has("numbered", "age_limit"):
        return True
    if following.has("dot") and following.glued and after.peek(1).has("who"):
        return True
    if following.has("who", "ticket", "extra") and _has_an_amount_beside(before, after):
        return True
    ages = all(int(number.text) <= _OLDEST for number in run.numbers)
    under = previous.has("dash") and run.numbers[0].glued and not previous.glued
    spanned = bool(run.links) and run.links[0].has("dash", "to")
    of_people = any(token.has("who") for token in before.tokens[:3])
    limited = previous.has("from", "to") or spanned or under
    return ages and limited and of_people


def _has_an_amount_beside(before: Cursor, after: Cursor) -> bool:
    """Within the clause, so that the 2 of "2 adultes : 20 €" is none."""
    for side in (before.tokens, after.tokens[after.position : after.position + 14]):
        for token in side:
            if token.has("euro", "free"):
                return True
            if token.has("break", "comma", "slash"):
                break
    return False


def _check(run: _Numbers, before: Cursor, after: Cursor) -> None:
    """Raises Unreadable unless the numbers are certainly amounts."""
    previous, first = before.peek(), after.tokens[run.start]
    if previous.has("dash") and first.glued and (not previous.glued or not before.peek(1).kind):
        raise Unreadable(Reason.NEGATIVE_PRICE())
    if run.links and not _is_one_list(run, previous):
        raise _unclear()
    if run.in_euros:
        return
    no_euros = not any(
        token.has("euro") for token in after.tokens[max(run.start - 30, 0) : run.start + 30]
    )
    if previous.has("ticket") and len(run.numbers[0].text) == 1 and no_euros:  # "Tarif 2"
        raise _unclear()
    before.skip("colon")
    if before.peek().has("dot") and before.peek(1).has("word"):  # "erm. 7", but not "Nr. 7"
        before.position += 1
    opens = before.done or before.peek().has(*PAUSES, "ticket", "who")
    closes = after.done or after.peek().has(*PAUSES, "ticket")
    of_people = bool(run.links) and before.peek().has("who")
    in_brackets = previous.has("open") and after.peek().has("close") and before.peek(1).has("who")
    odd = any(re.match(r"0\d|\d{4}$", number.text) for number in run.numbers)
    if not (opens and closes) or of_people or in_brackets or odd:
        raise _unclear()


def _is_one_list(run: _Numbers, previous: Token) -> bool:
    """ "6-12 - 5 €" and "moins de 12 / 5 €" are not."""
    if len({link.text for link in run.links}) > 1 or previous.has("age_limit", "numbered"):
        return False
    link = run.links[0]
    if link.has("slash", "or"):
        return True
    if len({link.glued for link in run.links}) > 1 or (previous.has("who") and not link.glued):
        return False
    values = [_value(number, in_euros=True) for number in run.numbers]
    steps = {earlier < later for earlier, later in pairwise(values)}
    return steps == {True} or (steps == {False} and link.has("dash") and link.glued)


def _value(number: Token, in_euros: bool) -> float:
    digits = number.text.rstrip("-–").rstrip(".,")
    if not in_euros and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
        raise Unreadable(Reason.THOUSANDS_OR_DECIMALS())
    decimals = re.fullmatch(r"(.*)[.,](\d{1,2}|\d{4,}|(?<=^0[.,])\d{3})", digits)
    whole, fraction = decimals.groups() if decimals else (digits, "0")
    return float(re.sub(r"\D", "", whole) + "." + fraction)


def checked(amount: float) -> float:
    if not 0 <= amount < 100_000 or 0 < amount < 0.005:
        raise Unreadable(Reason.NEGATIVE_PRICE() if amount < 0 else Reason.IMPLAUSIBLE_PRICE())
    return round(amount, 2)
