"""Keeping logins and meetings' passwords out of what is published.

Calendar programs paste them into an event without its author's noticing.
"""

import re
from collections.abc import Callable
from functools import cache
from urllib.parse import unquote

_LINK = re.compile(
    r"""(?P<href>\ href="[^"]*")
    | (?:<|&lt;)?(?<![\w.+-])(?:[a-z][\w.+-]*://|[\w-]+(?:\.[\w-]+)+/)
      (?:(?!&gt;)[^\s<>"])*(?<![.,;)])(?:>|&gt;)?""",
    re.I | re.X,
)
_SECRET_IN_LINK = re.compile(
    r"""://[^\s/?\#@]*@ | ://[^\s/:?\#@]+:(?!\d*[/?\#])[^\s@]{1,200}@
    | [?&;\#](?:(?:pwd?|pass(?:word|wd|code)|access_?code|jwt|mtid)=.|pin=\w{4})
    | -(?:3F|26)pwd-3D
    | teams\.[\w.]{1,30}/(?:l/meetup-join/|meet/\w*\?(?:\S{0,200}&)?p=)""",
    re.I | re.X,
)

_MEETING_LABELS = (
    *("passcode", "pass code", "kenncode", "(?:meeting|webinar|zoom|teams)[ -]?passwor[dt]"),
    *("besprechungskennwort", "mot de passe de la réunion", "code secret de la réunion"),
)
"""These words introduce a meeting's password wherever they stand."""
_OTHER_LABELS = (
    *("passwor[dt]", "passwuert", "kennwort", "kennung", "zugangscode", "access code", "pin"),
    *("mot de passe", "code secret", "code d['’]accès", "wachtwoord", "toegangscode"),
    *("código de acceso", "código de acesso", "contraseña", "senha", "codice d['’]accesso", "pwd?"),
)
"""These may as well be the subject of a workshop."""
_GAP = r"(?:[\s*_]|&nbsp;|<[^<>]{1,300}>){0,20}"
_WHICH = r"(?: \([^()<]{1,20}\)| (?:for|für|pour) [^:<.,]{1,25}(?=:))?"
_LABELLED = re.compile(
    rf"\b(?:(?P<sure>{'|'.join(_MEETING_LABELS)})|{'|'.join(_OTHER_LABELS)}|(?P<vague>code))\b"
    rf"{_WHICH}{_GAP}(?P<colon>[:=]|[-–](?= )|(?:is|ist|est|lautet)\b:?)?{_GAP}"
    r"(?P<code>\d{2,}(?: \d{2,})+#?|[^\s<>]{1,60})"
    r"(?: \(\d{4,} [^()<]{0,60}\))?",  # the same again, for telephones
    re.I,
)
_DIALLED = re.compile(r"(?<=#),{1,9}\*?\d{4,}#")
_A_CODE = re.compile(
    r"(?=\S{4}|\d+ \d)(?!\d\d?[-–:.h]\d|\(|[A-Z]{1,2}-\d{4,5}\b)\S*(?:\d|[a-z][A-Z])"
)
_LINE_END = re.compile(r"[.)]?(?:</[biu]>|</strong>|</em>| )*(?:$|<br|</p|</li|</div|</td)")
_LINE_START = re.compile(r"(?:^|<(?:br|p|li|div|td)>)(?:<\w+>|\s)*$")
_MENTIONS_A_MEETING = re.compile(
    r"\b(?:zoom|(?:ms|microsoft) teams|webex|jitsi|bigbluebutton|google meet|visio(?:conf\w+)?)\b",
    re.I,
)
_MAY_BE_A_MEETING = re.compile(r"\b(?:teams|meeting|online)\b", re.I)
_IN_A_LINK = re.compile(r"(?:://|\.[a-z]{2,}/)[^\s<>]*$")
_INVITATION = re.compile(
    r"zoom\.(?:us|com)|teams\.(?:microsoft|live)|webex\.com|meet\.\w|(?:meeting|besprechungs)"
    r"[ -]?(?:id|number)|(?:id|n°|numéro) de (?:la )?réunion|vergadering-id",
    re.I,
)
_HINTS = b":// = #, pass cod kenn pin pw wacht digo contrase senha teams.".split()
"""Text without any of these, in lower case, is not looked at further. Bytes are the quickest."""


def link_has_secret(link: str) -> bool:
    """Also in the address that it passes on, as mail filters and search engines wrap them."""
    return bool(_SECRET_IN_LINK.search(unquote(unquote(link.replace("&amp;", "&")))))


def censored(text: str) -> str:
    """One line, or safe HTML, without links that hold a secret and without passcodes."""
    if not any(map(text.encode(errors="ignore").lower().__contains__, _HINTS)):
        return text
    return _LINK.sub(_unless_secret, _DIALLED.sub("", _without_codes(text)))


def _unless_secret(link: re.Match[str]) -> str:
    return "" if link_has_secret(link[0]) else link[0]


def _without_codes(text: str) -> str:
    kept, position, start = [], 0, 0
    setting = cache(lambda pattern: bool(pattern.search(text)))
    while found := _LABELLED.search(text, start):
        start = found.start("code")  # which may itself be a label
        if _is_a_password(found, setting):
            kept += [text[position : found.start()], *re.findall("<[^<>]*>", found[0])]
            position = start = found.end()
    return "".join([*kept, text[position:]])


def _is_a_password(found: re.Match[str], says: Callable[[re.Pattern[str]], bool]) -> bool:
    """`says` tells whether a pattern occurs anywhere in the text."""
    text, start = found.string, found.start()
    if _IN_A_LINK.search(text[max(start - 200, 0) : start].replace("&nbsp;", " ")):
        return False  # a part of a link, which is judged as a whole
    looks_like_one = bool(_A_CODE.match(found["code"]))
    ends_the_line = bool(_LINE_END.match(text, found.end()))
    if found["sure"]:
        return looks_like_one or found["colon"] == ":" or bool(found["colon"] and ends_the_line)
    if found["vague"]:
        only_digits = found["code"].rstrip(".#").isdigit()
        return looks_like_one and only_digits and found["colon"] == ":" and says(_INVITATION)
    if looks_like_one and found["colon"] and says(_MAY_BE_A_MEETING):
        return True
    if looks_like_one and says(_MENTIONS_A_MEETING):
        return True
    if not (found["colon"] and ends_the_line):
        return looks_like_one and says(_INVITATION)
    begins_a_line = _LINE_START.search(text[max(start - 40, 0) : start])
    return says(_INVITATION) or bool(looks_like_one and begins_a_line)
