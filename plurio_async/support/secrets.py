"""Keeping passwords out of messages."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote, quote_plus, unquote

_ODBC_PASSWORD = re.compile(
    r"(?:pwd|password|secret|token)\s*=\s*(\{(?:[^}]|\}\})*\}|[^;]*(?:;[^;=]+(?=;|$))*)", re.I
)
_AFTER_A_SCHEME = re.compile(r"(?i)(?:bearer|basic|token|apikey) +(\S+)")
_URL = re.compile(r"[a-z][\w+.-]*://(?:[^/:]*:(.*)@)?[^/?]*([^?]*)(?:\?(.*))?", re.I)


class Secret(str):
    """A setting that may hold a password. Its repr does not show it."""

    __slots__ = ()

    def __repr__(self) -> str:
        return "'***'"


class Password(Secret):
    """A setting that is nothing but a password."""

    __slots__ = ()


class Location(Secret):
    """A file or an http(s) URL. A URL may carry a login, or a token in its path or query."""

    __slots__ = ()

    @property
    def is_url(self) -> bool:
        return self.lower().startswith(("http://", "https://"))

    @property
    def shown(self) -> str:
        """How messages name it: a URL by its host alone."""
        if not self.is_url:
            return str(self)
        scheme, _, rest = self.partition("://")
        return f"{scheme}://{re.split('[/?#]', rest.rpartition('@')[2])[0]}/…"


def passwords_in(setting: Secret) -> Iterator[str]:
    if isinstance(setting, Password):
        yield str(setting)
        if key := _AFTER_A_SCHEME.fullmatch(setting):  # of a header
            yield key[1]
    elif url := _URL.fullmatch(setting):
        yield from (form for part in _secret_parts(url) for form in (part, unquote(part)))
    else:
        for password in _ODBC_PASSWORD.findall(setting):
            bare = password.removeprefix("{").removesuffix("}")
            yield from (bare, bare.replace("}}", "}"))
            yield from (part for part in bare.split(";") if len(part) > 3)


def _secret_parts(url: re.Match[str]) -> Iterator[str]:
    """A server's answer may repeat any of them. Plain words are spared, as messages use them."""
    password, path, query = url.groups("")
    yield password
    if token := re.match(r"[^/]*//([^/:@]+):?@", url[0]):
        yield token[1]
    for part in path.split("/"):
        stem = part.rpartition(".")[0] or part
        if len(part) >= 20 or (len(stem) >= 6 and not re.fullmatch("[A-Za-z][a-z_-]*", stem)):
            yield from (part, stem)
    for parameter in query.split("&"):
        name, _, value = parameter.rpartition("=")
        if len(value) >= 8 or re.search("key|token|secret|pass|pw|auth|sig|code", name, re.I):
            yield value


def scrub(text: str, passwords: Iterable[str]) -> str:
    """Hide each password, also as a URL or a repr would spell it."""
    forms = {
        form
        for password in map(str, filter(None, passwords))
        for form in (password, quote(password), quote_plus(password), repr(password)[1:-1])
    }
    for form in sorted(forms, key=len, reverse=True):
        # A password of a letter or two must not eat into every word.
        pattern = re.escape(form) if len(form) > 3 else rf"(?<!\w){re.escape(form)}(?!\w)"
        text = re.sub(pattern, "***", text)
    return text


def without_passwords(setting: str, placeholder: str) -> str:
    """A connection string or URL whose password is replaced by a placeholder."""
    if url := _URL.fullmatch(setting):
        return setting.replace(f":{url[1]}@", f":{placeholder}@") if url[1] else setting
    return _ODBC_PASSWORD.sub(
        lambda found: f"{found[0][: found.start(1) - found.start()]}{{{placeholder}}}", setting
    )
