"""Times of day and opening hours, as people type them."""

import re
from functools import lru_cache

from ..model import Reason, Unreadable
from ..model.values import Value
from .tokens import typed_text
from .when.clocks import MIDNIGHT
from .when.cursor import WhenCursor
from .when.opening import NO_TIMES, Opening, Slots
from .when.phrases import read_phrases
from .when.seasons import seasonal_opening

LONGEST_HOURS = 2000
_BY_A_PROGRAM = re.compile(r"([01]\d|2[0-3]):([0-5]\d)(?::\d\d)?")
_MILITARY = re.compile(r"(\d\d?)([0-5]\d)(?: ?h)?", re.I)


@lru_cache(4096, typed=True)
def read_opening(value: Value, month_first: bool) -> Opening:
    """From "14h30" to "Di–So 10–18 Uhr, Do bis 20 Uhr, 24.12. geschlossen"."""
    if isinstance(value, float) and not value.is_integer():
        raise Unreadable(Reason.FRACTIONAL_TIME())
    text = typed_text(value, LONGEST_HOURS)
    if digits := _BY_A_PROGRAM.fullmatch(text) or _MILITARY.fullmatch(text):
        minutes = int(digits[1]) * 60 + int(digits[2])
        if minutes <= MIDNIGHT:
            return Opening(((minutes, None),), typed=text)
    cursor = WhenCursor(text, month_first)
    phrases = read_phrases(cursor, begins_with_days=False)
    opening = seasonal_opening(phrases, text, cursor.says_more)
    if opening.zone:
        raise Unreadable(Reason.ZONE_WITHOUT_DATE())
    return opening


def read_times(value: Value) -> Slots:
    """Each start, with its end if the text gives one. They must hold on any day."""
    opening = read_opening(value, False)
    if not opening.plain:
        raise Unreadable(Reason.NOT_A_TIME())
    return () if opening.usual in (None, NO_TIMES) else opening.usual or ()
