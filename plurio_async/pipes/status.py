"""Whether a date takes place, from the fields `status` and `cancelled` and a mark in the title."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import takewhile
from typing import NamedTuple, get_args
from unicodedata import normalize

from ..model import DateStatus, LeftOut, Reason, Record, Unreadable
from ..model.values import NO_DAYS, Value, as_text, excerpt, fold, several, unaccented
from .flags import read_flag
from .tokens import Cursor, Token, Tokeniser, typed_text
from .vocabulary import entries

_STATUSES: tuple[DateStatus, ...] = get_args(DateStatus)
"""Each overrides those before it."""
_MARKS = _STATUSES[1:]
_tokenise = Tokeniser("common", "status")
_LABEL_IN_JSON = re.compile(r'\{.*?"en": ?"([^"]+)".*\}', re.S)
_QUOTES = "\"'«»„“”’"
_BEGINS_A_TITLE, _ENDS_A_TITLE = f"{_QUOTES}([#", f"{_QUOTES})]!?."
_WORD = re.compile("[a-zà-ÿ]+")
_SCHEMA_ORG = re.compile(r"^(?:https?://schema\.org/)?(?:Event(?=[A-Z]))?")


class Standing(NamedTuple):
    status: DateStatus = "scheduled"
    wording: str = ""
    """If it says more, as "reporté au 12 mars" does."""

    @property
    def takes_place(self) -> bool:
        return self.status in ("scheduled", "sold_out")


SCHEDULED = Standing()


def standing_of(record: Record) -> Standing:
    """Raises LeftOut if a field may be calling the date off."""
    found = [SCHEDULED]
    for field, read in (("status", read_status), ("cancelled", read_cancelled)):
        for value in several(record[field]) if field in record.fields else ():
            try:
                found.append(read(value))
            except Unreadable as error:
                shown = excerpt(value)
                unreadable = (
                    Reason.STATUS_UNREADABLE if field == "status" else Reason.CANCELLED_UNREADABLE
                )
                raise LeftOut(unreadable(value=shown, why=error.why)) from None
    titles = record["titles"]
    for title in several(tuple(titles.values()) if isinstance(titles, dict) else record["title"]):
        if (status := _marked(as_text(title)).status) != "scheduled":
            found.append(Standing(status))
    return strongest(found) if found[1:] else SCHEDULED


def strongest(standings: Iterable[Standing]) -> Standing:
    return max(standings, key=lambda one: (_STATUSES.index(one.status), one.wording))


@lru_cache(256, typed=True)
def read_status(value: Value) -> Standing:
    text = as_text(value).strip()
    if labelled := _LABEL_IN_JSON.fullmatch(text):  # as OpenAgenda's exports have it
        text = labelled[1]
    text = typed_text(_SCHEMA_ORG.sub("", text))
    cursor = Cursor(_tokenise(text))
    said = cursor.skip("sign", "filler", "subject", "remark", *_STATUSES)
    statuses = [Standing(status) for status in map(_status_of, said) if status]
    status = strongest([SCHEDULED, *statuses]).status
    remarks = statuses[1:] or any(token.has("remark") for token in said)
    if "?" not in text and (statuses or remarks or not any(token.has("word") for token in said)):
        if cursor.done:
            return Standing(status, text if remarks else "")
        if statuses and cursor.peek().has("doubt"):  # "annulé en cas de pluie"
            return Standing("scheduled", text)
        if statuses and _explains(cursor.peek(), status):
            return Standing(status, text)
    if fold(text) in _of_publication():  # one column may be mapped to `published` too
        return SCHEDULED
    raise Unreadable(Reason.NOT_A_STATUS())


@cache
def _of_publication() -> set[str]:
    return {fold(word) for _, role, word in entries("flag") if role == "published"}


@lru_cache(256, typed=True)
def read_cancelled(value: Value) -> Standing:
    """Yes, no, the day on which it was cancelled, or a status."""
    if day := re.match(r"(\d{4})-(\d\d)-(\d\d)", as_text(value)):
        return SCHEDULED if tuple(map(int, day.groups())) in NO_DAYS else Standing("cancelled")
    try:
        return Standing("cancelled") if read_flag(value) else SCHEDULED
    except Unreadable:
        return read_status(value)


def _status_of(token: Token | None) -> DateStatus | None:
    return next((status for status in _STATUSES if token and token.has(status)), None)


def _explains(token: Token, status: DateStatus) -> bool:
    """Whether what begins with it leaves the status certain, as "in case of rain" does not."""
    return token.has("because") or (status == "postponed" and token.has("until"))


class _Title(NamedTuple):
    words: str
    status: DateStatus = "scheduled"


def unmarked(title: str) -> str:
    """The title without a mark such as "Abgesagt:" or "[ANNULÉ]" at its start or its end."""
    return _marked(title).words


@cache
def _mark_words() -> frozenset[str]:
    """A title with none of these is not looked at further."""
    marks = (phrase.casefold() for _, role, phrase in entries("status") if role in _MARKS)
    words = {max(_WORD.findall(mark), key=len) for mark in marks}
    return frozenset(words.union(map(unaccented, words)))


def mentions_a_status(text: str) -> bool:
    return any(token.has(*_MARKS) for token in _tokenise(text))


@lru_cache(64)
def _marked(title: str) -> _Title:
    title = title if title.isascii() else normalize("NFC", title)
    if len(title) > 1000 or _mark_words().isdisjoint(_WORD.findall(title.casefold())):
        return _Title(title)
    text = typed_text(title, 1000)
    tokens = _tokenise(text)
    for position, token in enumerate(tokens):
        status = _status_of(token)
        if status in _MARKS and not token.has("not_in_a_title"):
            assert status
            if words := _without_mark(text, tokens[:position], token, tokens[position + 1 :]):
                return _Title(words, status)
    return _Title(title)


def _without_mark(text: str, before: list[Token], mark: Token, after: list[Token]) -> str | None:
    """None if the word belongs to the title, as in "Pain complet". A mark in its middle stays."""
    lead, trail = Cursor(before[::-1]), Cursor(after)
    lead.skip("filler")  # "Leider abgesagt", "has been cancelled"
    opening, closing = lead.skip("sign"), trail.skip("sign")
    following, status = trail.peek(), _status_of(mark)
    assert status
    if following.has("doubt") or any(sign.text == "?" for sign in closing):
        return None
    shouted = mark.text.isupper() and not (text[: mark.start] + text[mark.end :]).isupper()
    apart_before = lead.done or shouted or _sets_apart(opening, mark)
    apart_after = _sets_apart(closing, following)
    if trail.done:
        # "Jazzabend abgesagt" needs no sign. "Pain complet" and "Die Absage" do.
        is_a_sentence = status != "sold_out" and not (mark.has("only_apart") or opening)
        is_a_sentence &= not (before and before[-1].has("of_a_title"))
        if lead.done or not (apart_before or is_a_sentence):
            return None
        kept = takewhile(lambda sign: sign.glued and sign.text in _ENDS_A_TITLE, reversed(opening))
        return text[: max([lead.peek().end, *(sign.end for sign in kept)])]
    only_a_subject = len(before) - lead.position == 1 and lead.peek().has("subject") and not opening
    explained = _explains(following, status)
    if (lead.done and shouted and not explained) or ((lead.done or only_a_subject) and apart_after):
        opens_the_title = (
            sign for sign in closing if sign.text in _BEGINS_A_TITLE and not sign.glued
        )
        return text[next(opens_the_title, following).start :]
    return text if apart_before and (shouted or apart_after or explained) else None


def _sets_apart(signs: list[Token], following: Token) -> bool:
    """A hyphen inside a compound does not, nor does a quotation mark."""
    joins = len(signs) == 1 and signs[0].has("dash") and signs[0].glued and following.glued
    return not joins and any(sign.text not in f"{_QUOTES}&," for sign in signs)
