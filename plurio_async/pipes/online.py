"""Locations that are no place, or not only a place: "Online", "Town hall and Zoom", a link."""

import re
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from ..model import Note, Reason, Record, Unreadable
from ..model.values import Value, as_text, several, unaccented
from .addresses import read_address
from .addresses.countries import named_country
from .contacts import read_url
from .passwords import censored, link_has_secret
from .tokens import Token, Tokeniser
from .vocabulary import entries

_FIELDS = {"name": "name", "address": "address", "street": "street", "city": "town"}
"""Those that may say it, and what notes call them."""
_LONGEST = 2500
_LINK = r"(?:\bhttps?://|\bwww\.|(?<![\w.-])(?:[\w-]{1,63}\.){1,4}[a-z]{2,6}/)[^\s<>]*[^\s<>,;.)\]]"
_SEPARATORS = ("comma", "break", "colon", "open", "close", "joins")
_WORD = re.compile(r"\w{3,}")
_POSTCODE = re.compile(r"(?:[A-Z]{1,2}-)?\d{4,5}\b")
_MEETING_ID = re.compile(r"[\d -]{6,}")
_LIKE_A_MEETING = re.compile(
    r"(?i)(?<![a-z])(?:live|stream|meet|webinar|join|call|conf|konferenz|visio|video|online"
    r"|virtual|bbb|jitsi)(?:stream|ing|erence)?s?(?![a-z])"
)
"""In a link to a host that we do not know. Any other may be to a ticket shop."""
_BRACKETS = (("(", ")"), ("[", "]"))

_tokenise = Tokeniser("common", "online", link=_LINK)


class Whereabouts(NamedTuple):
    record: Record
    """Without what says "online". Empty if no place is left."""
    online: str | None
    """None if the event is not online. Otherwise its link, which may be empty."""


class _Says(Enum):
    ONLINE = auto()
    PLATFORM = auto()
    """Only its name, which a club may have too."""
    LINK = auto()
    """Only a link, which may be to a meeting or to a page about the place."""
    LITTLE = auto()
    """As "Conference room" or "link follows"."""
    ASIDE = auto()
    """As "hybrid" or a meeting's code, which say nothing of the place."""
    PLACE = auto()


class _Stretch(NamedTuple):
    field: str
    before: str
    """The punctuation or the "and" that leads to it."""
    text: str
    says: _Says
    links: tuple[str, ...] = ()


def without_online(record: Record, notes: list[Note]) -> Whereabouts:
    """The record of a place, taken apart."""
    if not _may_be_online(record):
        return Whereabouts(record, None)
    texts = [(field, text) for field in _FIELDS for text in _texts(record[field])]
    pieces = [piece for field, text in texts for piece in _pieces(field, text)]
    if not _is_online(pieces):
        return Whereabouts(record, None)
    for field in dict.fromkeys(field for field, text in texts if censored(text) != text):
        notes.append(Reason.PASSWORD_LEFT_OUT(what=_FIELDS[field]))
    if not _names_a_place([piece for piece in pieces if piece.says is _Says.PLACE]):
        return Whereabouts(Record({}), _link(pieces))
    places, others = _sorted(pieces)
    rest = {field: _joined([one for one in places if one.field == field]) for field in _FIELDS}
    return Whereabouts(replace(record, fields=record.fields | rest), _link(others))


def is_only_online(name: str) -> bool:
    return not without_online(Record({"name": name}), []).record.fields


def _names_a_place(pieces: list[_Stretch]) -> bool:
    """A form may give a postcode, a town and a country to every event."""
    pieces = [one for one in pieces if one.field != "city" and not named_country(one.text)]
    if not (pieces and _POSTCODE.match(pieces[0].text)):
        return bool(pieces)
    return bool(read_address(Record({"address": _joined(pieces)}), []).address.street)


def _sorted(pieces: list[_Stretch]) -> tuple[list[_Stretch], list[_Stretch]]:
    """Those about the place, and the others. One that says little goes with the one before."""
    places: list[_Stretch] = []
    others: list[_Stretch] = []
    group = places
    for piece in pieces:
        if piece.says in (_Says.ONLINE, _Says.PLATFORM):
            group = others
        elif piece.says is _Says.PLACE:
            group = places
        (others if piece.says is _Says.ASIDE else group).append(piece)
    return places, others


def _texts(value: Value) -> list[str]:
    return [one[:_LONGEST] for one in several(value) if type(one) is str]


def _may_be_online(record: Record) -> bool:
    """A quick test that most places fail."""
    get = record.fields.get
    text = " ".join([as_text(value)[:_LONGEST] for field in _FIELDS if (value := get(field))])
    return "/" in text or not _telling_words().isdisjoint(_WORD.findall(text.lower()))


@cache
def _telling_words() -> frozenset[str]:
    phrases = (phrase for _, role, phrase in entries("online") if role in ("online", "platform"))
    words = {max(_WORD.findall(phrase), key=len) for phrase in phrases}
    return frozenset({"www", *words, *map(unaccented, words)})


def _pieces(field: str, text: str) -> list[_Stretch]:
    text = "\n".join(" ".join(line.split()) for line in text.splitlines())
    groups: list[list[Token]] = [[]]
    for token in _tokenise(text):
        if token.has(*_SEPARATORS) or (token.has("dash", "slash") and not token.glued):
            groups.append([])
        elif token.has("link"):
            groups += [[token], []]
        else:
            groups[-1].append(token)
    pieces: list[_Stretch] = []
    end = 0
    for group in filter(None, groups):
        start, says = group[0].start, _says(group)
        links = (group[0].text,) if group[0].has("link") else ()
        before = text[end:start] if pieces else ", "
        pieces.append(_Stretch(field, before, text[start : group[-1].end], says, links))
        end = group[-1].end
    return _without_remarks(_without_codes(pieces))


def _without_remarks(pieces: list[_Stretch]) -> list[_Stretch]:
    """As in "Online (we send the link)". After an "and" or a slash, a place follows."""
    if not pieces or pieces[0].says not in (_Says.ONLINE, _Says.PLATFORM):
        return pieces
    for at, piece in enumerate(pieces):
        if piece.says is not _Says.PLACE:
            continue
        is_joined = bool(piece.before.strip(" \n,;:()[]-–"))
        is_remark = piece.text[0].islower() or len(piece.text) < 3 or "link" in piece.text.lower()
        if is_joined or not is_remark or any(map(str.isdecimal, piece.text)):
            break
        pieces[at] = piece._replace(says=_Says.ASIDE)
    return pieces


def _without_codes(pieces: list[_Stretch]) -> list[_Stretch]:
    """The value after "Meeting ID:" or "Passcode:" names no place."""
    for at, piece in enumerate(pieces[1:], 1):
        label = pieces[at - 1]
        if piece.says is _Says.PLACE and piece.before.strip() == ":":
            pair = f"Zoom {label.text}: {piece.text}"
            is_id = label.says is not _Says.PLACE and _MEETING_ID.fullmatch(piece.text)
            if is_id or censored(pair) != pair:
                pieces[at] = piece._replace(says=_Says.ASIDE)
                if label.says in (_Says.PLACE, _Says.LITTLE):
                    pieces[at - 1] = label._replace(says=_Says.ASIDE)
    return pieces


def _says(tokens: list[Token]) -> _Says:
    if tokens[0].has("link"):
        return _says_link(tokens[0].text)
    words = [token for token in tokens if not token.has("sign")]
    if not all(word.has("online", "platform", "filler", "both") for word in words):
        return _Says.PLACE
    if len(words) == 1 and words[0].has("platform"):
        return _Says.PLATFORM
    if any(word.has("online", "platform") for word in words):
        return _Says.ONLINE
    return _Says.ASIDE if any(word.has("both") for word in words) else _Says.LITTLE


def _says_link(link: str) -> _Says:
    bare = re.sub(r"^(https?://)?(www\.)?", "", link.lower())
    if _known("map").match(bare):
        return _Says.PLACE
    if _known("meeting").match(bare) or link_has_secret(link):
        return _Says.ONLINE
    return _Says.LINK


@cache
def _known(kind: str) -> re.Pattern[str]:
    hosts = (host for _, role, host in entries("link") if role == kind)
    patterns = "|".join(re.escape(host).replace(r"\*", r"[\w.-]+") for host in hosts)
    return re.compile(rf"(?:[\w-]+\.){{0,4}}(?:{patterns})(?![\w.-])")


def _is_online(pieces: list[_Stretch]) -> bool:
    said = {piece.says for piece in pieces}
    if _Says.ONLINE in said:
        return True
    places = [piece for piece in pieces if piece.says is _Says.PLACE]
    if _Says.PLATFORM in said:
        return pieces[0].says is not _Says.PLATFORM or not _is_its_address(places)
    links = (link for piece in pieces for link in piece.links)
    return not places and any(map(_LIKE_A_MEETING.search, links))


def _is_its_address(places: list[_Stretch]) -> bool:
    """In "Zoom, Hauptstraße 5", but not in "Zoom / Rathaus"."""
    has_number = any(char.isdecimal() for piece in places for char in piece.text)
    return has_number and places[0].before.strip() in (",", "", "(", "-")


def _link(pieces: list[_Stretch]) -> str:
    """A meeting's before any other. Empty if that one holds a password."""
    pieces = [piece for piece in pieces if piece.says is not _Says.PLACE]
    for piece in sorted(pieces, key=lambda piece: piece.says is not _Says.ONLINE):
        for link in piece.links:
            try:
                return read_url(link)
            except Unreadable:
                return ""
    return ""


def _joined(pieces: list[_Stretch]) -> str | None:
    """With the punctuation that they had, and with their brackets in pairs."""
    text = ""
    for piece in pieces:
        before = piece.before if text else ""
        for opening, closing in _BRACKETS:
            if text.count(opening) <= text.count(closing):
                before = before.replace(closing, "")
        text += before + piece.text
    for opening, closing in _BRACKETS:
        text += closing * (text.count(opening) - text.count(closing))
    return text or None
