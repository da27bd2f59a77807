"""Links, e-mail addresses and phone numbers: checked, and in one form."""

import re
from collections.abc import Callable
from functools import lru_cache
from urllib.parse import quote as percent_encode
from urllib.parse import urlsplit

from ..model import Note, Reason, Unreadable
from ..model.values import Value, as_text, excerpt, several, short_text
from .passwords import censored, link_has_secret

_HOST = r"(?:[a-z0-9](?:[a-z0-9_-]{0,61}[a-z0-9])?\.)+[a-z][a-z0-9-]{1,62}"
_EMAIL = re.compile(r"[\w!#$%&'*+=?^`{}~-]+(?:\.[\w!#$%&'*+=?^`{}~-]+)*", re.ASCII)
_LONGEST_URL = 2000


def each(
    read: Callable[[Value], tuple[str, ...]], value: Value, what: str, notes: list[Note]
) -> tuple[str, ...]:
    """What `read` finds in each of the values. One that it refuses leaves a note."""
    found: list[str] = []
    for one in several(value):
        try:
            found += read(one)
        except Unreadable as error:
            notes.append(Reason.CONTACT_UNREADABLE(what=what, value=quotable(one), why=error.why))
    return tuple(dict.fromkeys(found))


def quotable(value: Value) -> str:
    """As much of a value as a note shows. Of one with a password, that is at most the host."""
    text = as_text(value)[:_LONGEST_URL]
    if censored(text) == text:
        return excerpt(text)
    host = re.search(r"://(?:\S*@)?([\w.-]+)", text)
    return f"{host[1]}/…" if host else "…"


def read_urls(value: Value, with_password: bool = False) -> tuple[str, ...]:
    text = as_text(value).strip()
    if len(text) > _LONGEST_URL:
        raise Unreadable(Reason.TOO_LONG(limit=_LONGEST_URL))
    text = re.sub(r"^\w+ ?: (?=https?://|www\.)|(?<=[a-z])\.$", "", text)
    if access := re.fullmatch(r"[^#:]*#(https?://[^#]+)#[^#]*", text):  # Access's hyperlink type
        text = access[1]
    links = re.split(r"(?<![\s,;])(?:[,;]?\s+(?:/\s)?|;)(?=https?://|www\.)", text)
    return tuple(read_url(link, with_password) for link in links)


def read_url(text: str, with_password: bool = False) -> str:
    """`with_password` allows a meeting's password in it, but never a login."""
    text = text.strip().removeprefix("<").removesuffix(">")
    bare = not re.match(r"[a-z][a-z0-9+-]*:(?!\d)", text, re.I)
    try:
        url = urlsplit(f"https://{text.removeprefix('//')}" if bare else text)
        host, port = (url.hostname or "").encode("idna").decode(), url.port
    except ValueError:
        raise Unreadable(Reason.NOT_A_LINK()) from None
    if url.scheme not in ("http", "https"):
        raise Unreadable(Reason.NOT_HTTP())
    if "@" in url.netloc:
        raise Unreadable(Reason.LOGIN_IN_LINK())
    if not with_password and (link_has_secret(text) or (" " in text and censored(text) != text)):
        raise Unreadable(Reason.PASSWORD_IN_LINK())
    named = re.fullmatch(_HOST, host) and not re.search(r"\.(pdf|jpe?g|png|html?|docx?)$", host)
    if not (named or (not bare and re.fullmatch(r"[\d.]{7,15}|localhost", host))):
        raise Unreadable(Reason.NOT_A_LINK())
    if not text.isprintable() or (bare and " " in text):
        raise Unreadable(Reason.NOT_A_LINK())
    whole = url._replace(netloc=f"{host}:{port}" if port else host).geturl()
    return percent_encode(whole, safe="%/:?#[]@!$&'()*+,;=~")


@lru_cache(1024, typed=True)
def read_emails(value: Value) -> tuple[str, ...]:
    text = re.sub(r"(?i) ?[(\[]at[)\]] ?", "@", short_text(value))
    text = re.sub(r"(?i)^(e-?)?mail ?:", "", text)
    words = [word for word in re.split(r"[\s,;/<>()\"]+|(?i:mailto:)", text) if "@" in word]
    # Outside angle brackets, a stray word may be half of the address: "anne muster@example.org".
    rest = re.sub(
        r"[^<>,;]*<[^<>]*>|[^\s,;/]*@[^\s,;/]*|\([^()]*\)|\S+:|\b(ou|oder|or|et|und|and)\b",
        "",
        text,
    )
    if not words or re.search(r"\w", rest):
        raise Unreadable(Reason.NOT_AN_EMAIL())
    return tuple(map(_email, words))


def _email(word: str) -> str:
    local, _, domain = word.partition("?")[0].rstrip(".").rpartition("@")
    try:
        domain = domain.lower().encode("idna").decode()
    except UnicodeError:
        domain = ""
    if not (_EMAIL.fullmatch(local) and re.fullmatch(_HOST, domain) and len(local + domain) < 254):
        raise Unreadable(Reason.NOT_AN_EMAIL())
    return f"{local}@{domain}"


@lru_cache(4096, typed=True)
def read_phones(value: Value, country: str) -> tuple[str, ...]:
    if isinstance(value, str):
        value = value.replace("\n", ";")
    text = re.sub(r"(?i)\b(t|t[ée]l\w*|phone|gsm|mobile?|handy)\b\.? ?:?", "", short_text(value))
    text = re.sub(r"(?i)\bfax\b.*|\([^()]*[a-z][^()]*\)", "", text)
    found = []
    for part in filter(str.strip, re.split(r"[;,]| (?:ou|oder|or) ", text)):
        # A slash separates two numbers, or an area code from the rest.
        numbers = [_phone(half, country) for half in part.split("/")]
        if re.match(r" ?(0\d{2,5}|(\+|00)[\d ()]{1,9}) ?/", part):
            numbers = [_phone(part, country)]
        found += numbers
    if not (found and all(found)):
        raise Unreadable(Reason.NOT_A_PHONE())
    return tuple(found)


def _phone(text: str, country: str) -> str:
    import phonenumbers

    # By the numbering plan a year is a phone number too, and so is a date.
    if not re.fullmatch(r"[\d ()+./-]+", text) or len(re.sub(r"\D", "", text)) < 6:
        return ""
    if re.fullmatch(r" ?(\d\d?[./-]\d\d?[./-]20\d\d|20\d\d-\d\d-\d\d) ?", text):
        return ""
    try:
        number = phonenumbers.parse(text, country)
    except phonenumbers.NumberParseException:
        return ""
    national = phonenumbers.national_significant_number(number)
    # New ranges are in use before the library knows them, so a fitting length is enough. A zero
    # that is left over, though, is another country's trunk prefix.
    plausible = phonenumbers.is_possible_number(number) and national[0] != "0" and national[3:]
    if not (plausible or phonenumbers.is_valid_number(number)):
        return ""
    return f"+{number.country_code} {national}"
