"""Age ranges as people type them."""

import re
from datetime import date
from functools import lru_cache

from ..model import Reason, Unreadable
from ..model.values import Value
from .times import simplified

Ages = tuple[int, int | None]

_NOISE = re.compile(
    r"(?<![a-z])(?:ans?|annees?|jahren?|j|joer|years?|yrs?|y|old|olds|ages?|aged|alter|pour|les"
    r"|fur|fir|for|enfants?|kinder|kanner|children|kids|jeunes|jugendliche|jugendlecher|teens"
    r"|adultes?|erwachsene|erwuessener|adults?|seniors?|senioren|familles?|familien|famillen)"
    r"(?![a-z])\.?|[():]"
)
_EVERYONE = re.compile(
    r"|-|tous|tout|tout public|tous publics|alle|all|all ages|jedes|jiddereen|everyone"
    r"|alle altersgruppen|grand public"
)
_FORMS = (
    (
        r"(?:de |von |vun |vu |from |entre |zwischen |between "
        r")?(\d+) ?(?:[-/]|a|bis|to|et|und|and) ?(\d+)",
        "range",
    ),
    (r"(?:a partir de|des|ab|from|vun?|min\.?|>=|≥|\+) ?(\d+)(?: un)?", "from"),
    (r"(\d+) ?(?:\+|et \+|plus|et plus|und alter|and (?:up|over|older|above)|a mei|un)", "from"),
    (r"(?:plus de|uber|iwwer|over|>) ?(\d+)", "from"),
    (r"(?:jusqu'a|bis(?: zu)?|up to|max\.?|<=|≤) ?(\d+)", "until"),
    (r"(?:moins de|unter|enner|under|<|-|u) ?(\d+)", "below"),
    (r"(\d+)", "range"),
)


@lru_cache(1024, typed=True)
def read_ages(value: Value) -> Ages | None:
    """The youngest and the oldest age, or None for words such as "adults" and "all ages"."""
    if isinstance(value, date):
        raise Unreadable(Reason.DATE_AS_AGES())
    text = simplified(value).replace("und alter", "+")
    text = re.sub(
        r"(?:(\d+) ?(-|a|bis|to) ?)?(\d+) ?(?:mois|monaten?|meint|months?)\b",
        lambda m: (f"{int(m[1]) // 12}-" if m[1] else "") + str(int(m[3]) // 12),
        text,
    )
    text = re.sub(r"^tout public (?=\D*\d)|(?<=\d),5\b", "", text)
    text = re.sub(r"^years? (?=\d)", "school year ", text)
    text = " ".join(_NOISE.sub(" ", text).split())
    if _EVERYONE.fullmatch(text):
        return None
    for pattern, kind in _FORMS:
        if found := re.fullmatch(pattern, text, re.ASCII):
            low, high = int(found[1]), int(found.groups()[-1])
            if low > high or high > 120 or (kind == "below" and not high):
                break
            if kind == "from":
                return low, None
            return (low, high) if kind == "range" else (0, high - (kind == "below"))
    raise Unreadable(Reason.NOT_AGES())
