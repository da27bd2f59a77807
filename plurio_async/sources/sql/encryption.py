"""How much protection a connection string asks for, in the keywords of whichever driver."""

import re
from enum import IntEnum
from typing import NamedTuple

from .keywords import Keyword, value_of, with_libpq_options

_ABOUT_TLS = re.compile("ssl|tls|(?<!column)encrypt|certificate|cafile")
_NAMES_WHOM_TO_TRUST = re.compile(
    r"(?:(?:ssl|tls)(?:ca|capath|cacert|rootcert|(?:peer)?fp(?:list)?)|cafile)$"
    "|^(?:servercertificate|hostnameincertificate)$"
)
_ASKS_TO_VERIFY = re.compile("verif|validat|strict")
_NO = {"no", "n", "false", "off", "0"}
_NOT_REQUIRED = _NO | {"", "none", "disable", "disabled", "optional", "request"}
_NOT_REQUIRED |= {"allow", "prefer", "preferred"}


class Protection(IntEnum):
    NONE = 0
    ENCRYPTED = 1
    SIGNED = 2
    """The server's certificate must also come from a trusted authority."""
    VERIFIED = 3
    """And it must be for that host."""


class Request(NamedTuple):
    level: Protection
    keyword: str
    """The one that asks for most."""
    trusted: list[Keyword]
    """Those that name an authority, or the server's own certificate."""
    keywords: list[Keyword]


def requested(keywords: list[Keyword]) -> Request:
    """Where keywords disagree, the stricter one counts."""
    keywords = with_libpq_options(keywords)
    if value_of("encrypt", keywords).lower() in _NO | {"optional"}:
        # Microsoft's tools write their default, "no", also where nothing is to be encrypted.
        keywords = [one for one in keywords if one.name != "trustservercertificate"]
    trusted = [one for one in keywords if one.value and _NAMES_WHOM_TO_TRUST.search(one.name)]
    strictest = max(keywords, key=_asked_by, default=Keyword("", ""))
    return Request(_asked_by(strictest), strictest.written, trusted, keywords)


def _asked_by(keyword: Keyword) -> Protection:
    """Any keyword about TLS asks for it, unless its value says otherwise."""
    name, value = keyword.name, keyword.value.lower()
    if name == "trustservercertificate":
        return Protection.VERIFIED if value in _NO else Protection.NONE
    if not _ABOUT_TLS.search(name) or value in _NOT_REQUIRED:
        return Protection.NONE
    if _NAMES_WHOM_TO_TRUST.search(name) or re.fullmatch("verify.?ca", value):
        return Protection.SIGNED
    if _ASKS_TO_VERIFY.search(name) or _ASKS_TO_VERIFY.match(value):
        return Protection.VERIFIED
    return Protection.ENCRYPTED
