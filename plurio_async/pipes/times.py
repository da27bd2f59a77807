"""Clock times as people type them, read as minutes after midnight (0 to 1440)."""

import re
from functools import lru_cache

from ..model import Reason, Unreadable
from ..model.values import Value, short_text, unaccented

Hours = tuple[int | None, int | None]

_AM = r"a\.?m\b\.?|du matin|morgens|moies"
_PM = r"p\.?m\b\.?|du soir|de l'apres-midi|abends|nachmittags|owes|nomettes"
_UNIT = r"(?:heures?|hrs?|h|uhr|auer|o'clock)(?![a-z])\.?"
_NAMED = {"midi": 720, "noon": 720, "minuit": 1440, "midnight": 1440, "mitternacht": 1440}
CLOCK = re.compile(
    rf"(?:12 )?(?P<named>{'|'.join(_NAMED)})\b|(?P<hour>\d{{1,2}})"
    rf"(?:(?: ?(?::|{_UNIT}) ?|[.,](?=\d\d(?![./])))(?P<minute>\d\d)"
    r"(?: ?min\b)?(?P<seconds>[:.]\d\d(?:[.:,]\d{1,9})?)?)?(?!\d)"
    rf"(?P<unit> ?{_UNIT})?(?: ?(?P<am>{_AM})| ?(?P<pm>{_PM}))?",
    re.ASCII,
)
FROM = r"(?:a partir de|a|at|um|de|des|von|vun|vu|from|ab|@|vers|gegen|ca\.?|beginn:?)"
UNTIL = re.compile(r" ?(?:-|(?:(?:un )?bis(?: um)?|jusqu'a|a|to|until|till)(?![a-z])) ?")
AND = re.compile(r" ?(?:[;,&+/]|(?:et|und|and|an|ou|oder|or)\b)(?: (?:et|und|and)\b)? ?")
_LEAD = re.compile(rf"(?:(?:{FROM}|(?P<until>jusqu'a|bis|until))(?![a-z]) ?)?")
_BETWEEN = re.compile(r"(?:entre|zwischen|between|teschent) (.+?) (?:et|und|and|an?) ")
_OPEN_END = re.compile(r"(?:^| ?-? ?)open end$")
_MILITARY = re.compile(r"(\d{1,2})(\d\d)( ?h)?")
_ALL_DAY = re.compile(r"toute la journee|journee|ganztagig|ganztags|(?:de )?ganzen dag|all.day|-")
_DASHES = str.maketrans(dict.fromkeys("‐‑–—−", "-") | {"’": "'"})


def simplified(value: Value) -> str:
    """Lower case, no accents, plain dashes, and a semicolon for a line break."""
    if isinstance(value, str):
        value = "; ".join(filter(str.strip, value.splitlines()))
    return unaccented(short_text(value)).translate(_DASHES)


def minutes(clock: re.Match[str], pm: bool = False) -> int:
    if clock["named"]:
        return _NAMED[clock["named"]]
    hour, minute = int(clock["hour"]), int(clock["minute"] or 0)
    if (clock["pm"] or pm) and hour < 12:
        hour += 12
    elif clock["am"] and hour >= 12:
        hour = 0 if hour == 12 else 99
    if minute > 59 or hour * 60 + minute > 1440:
        raise Unreadable(Reason.NOT_A_TIME())
    return hour * 60 + minute


def hours_between(start: re.Match[str], end: re.Match[str]) -> tuple[int, int]:
    """In "2-4 pm" and "7pm-9" both times are after noon; in "11-1 pm" and "9pm-1" one is."""
    shared = bool(end["pm"]) and not start["am"] and minutes(start, pm=True) < minutes(end)
    inherited = bool(start["pm"]) and not end["am"] and minutes(end, pm=True) > minutes(start)
    return minutes(start, pm=shared), minutes(end, pm=inherited)


@lru_cache(4096, typed=True)
def read_times(value: Value) -> tuple[Hours, ...]:
    """Each start in a cell, with its end if the cell gives one: "10h-12h et 14h"."""
    if isinstance(value, float) and not value.is_integer():
        raise Unreadable(Reason.FRACTIONAL_TIME())
    text = _OPEN_END.sub("", _BETWEEN.sub(r"\1-", simplified(value)))
    if not text or _ALL_DAY.fullmatch(text):
        return ()
    if military := _MILITARY.fullmatch(text):
        text = f"{military[1]}:{military[2]}"
    found: list[Hours] = []
    position = 0
    while (lead := _LEAD.match(text, position)) and (start := CLOCK.match(text, lead.end())):
        until = UNTIL.match(text, start.end())
        if end := until and CLOCK.match(text, until.end()):
            found.append(hours_between(start, end))
        else:
            found.append((None, minutes(start)) if lead["until"] else (minutes(start), None))
        position = (end or start).end()
        if position == len(text):
            return tuple(found)
        # A bare "14/16" or "9,5" is no list of times, but "11, 14 und 16 Uhr" is.
        more = AND.match(text, position)
        if not more or ((end or start)[0].isdigit() and not (" " in more[0] and text[-1] in "hr")):
            break
        position = more.end()
    raise Unreadable(Reason.NOT_A_TIME())
