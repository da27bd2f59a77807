"""Clock times as people type them, read as minutes after midnight (0 to 1440)."""

import re
from functools import lru_cache

from ..errors import Unreadable
from ..values import Value, short_text, unaccented

Hours = tuple[int, int | None]

_AM = r"a\.?m\b\.?|du matin|morgens|moies"
_PM = r"p\.?m\b\.?|du soir|de l'apres-midi|abends|nachmittags|owes|nomettes"
_UNIT = r"(?:heures?|hrs?|h|uhr|auer|o'clock)(?![a-z])\.?"
_NAMED = {"midi": 720, "noon": 720, "minuit": 1440, "midnight": 1440, "mitternacht": 1440}
CLOCK = re.compile(
    rf"(?P<named>{'|'.join(_NAMED)})\b|(?P<hour>\d{{1,2}})"
    rf"(?:(?: ?(?::|{_UNIT}) ?|[.,](?=\d\d(?![./])))(?P<minute>\d\d)"
    r"(?P<seconds>[:.]\d\d(?:[.:,]\d{1,9})?)?)?(?!\d)"
    rf"(?P<unit> ?{_UNIT})?(?: ?(?P<am>{_AM})| ?(?P<pm>{_PM}))?",
    re.ASCII,
)
FROM = r"(?:a partir de|a|at|um|de|des|von|vun|vu|from|ab|@)"
UNTIL = re.compile(r" ?(?:-|(?:un )?bis(?: um)?|jusqu'a|a|to|until|till)(?![a-z]) ?")
AND = re.compile(r" ?(?:[;,&+/]|(?:et|und|and|an|ou|oder|or)\b)(?: (?:et|und|and)\b)? ?")
_LEAD = re.compile(rf"(?:(?:{FROM}|jusqu'a|bis|until)(?![a-z]) ?)?")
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
        raise Unreadable("is not a time of day")
    return hour * 60 + minute


def hours_between(start: re.Match[str], end: re.Match[str]) -> tuple[int, int]:
    """In "2-4 pm" the first time is in the afternoon too; in "11-1 pm" it is not."""
    shared = bool(end["pm"]) and not start["am"] and minutes(start, pm=True) < minutes(end)
    return minutes(start, pm=shared), minutes(end)


@lru_cache(4096, typed=True)
def read_times(value: Value) -> tuple[Hours, ...]:
    """Each start in a cell, with its end if the cell gives one: "10h-12h et 14h"."""
    if isinstance(value, float) and not value.is_integer():
        raise Unreadable("could be hours and minutes, decimal hours or a share of a day")
    text = simplified(value)
    if _ALL_DAY.fullmatch(text):
        return ()
    if military := _MILITARY.fullmatch(text):
        text = f"{military[1]}:{military[2]}"
    found: list[Hours] = []
    position = 0
    while start := CLOCK.match(text, _LEAD.match(text, position).end()):  # type: ignore[union-attr]
        until = UNTIL.match(text, start.end())
        end = until and CLOCK.match(text, until.end())
        found.append(hours_between(start, end) if end else (minutes(start), None))
        position = (end or start).end()
        if position == len(text):
            return tuple(found)
        # A bare "14/16" or "9,5" is no list of times.
        if not (more := AND.match(text, position)) or (end or start)[0].isdigit():
            break
        position = more.end()
    raise Unreadable("is not a time of day")
