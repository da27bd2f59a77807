"""A date, a period or a week of hours, in words."""

from datetime import date, datetime, time
from functools import lru_cache
from itertools import groupby

from babel.dates import format_date, get_day_names

from ..model import Hours, Occurrence
from .words import spoken, word


@lru_cache(8192)
def day_text(day: date, language: str, pattern: str = "full_day") -> str:
    """`pattern` is the key of one in `words`."""
    text = format_date(day, word(pattern, language), locale=spoken(language))
    return text[0].upper() + text[1:] if pattern == "month" else text


def moment_text(moment: datetime, language: str) -> str:
    return f"{day_text(moment.date(), language, 'short_day')}, {moment:%H:%M}"


def days_text(one: Occurrence, today: date, language: str) -> str:
    """With the times of an unbroken span, since each of those belongs to one day."""
    first, last = day_text(one.first, language), day_text(one.last, language)
    if one.unbroken:
        first += f", {Hours(one.start)}" if one.start else ""
        last += f", {Hours(one.end)}" if one.end else ""
    elif one.first == one.last:
        return first
    return f"{word('until', language)} {last}" if one.first < today else f"{first} – {last}"


def hours_texts(one: Occurrence, language: str) -> list[str]:
    if one.week:
        return _week(one, language)
    if one.unbroken or one.start is None:
        return []
    hours = _hours(one, language)
    return [f"{word('daily', language)} {hours}" if one.daily else hours]


def session(day: date, hours: Hours) -> Occurrence:
    return Occurrence(day, day, hours.start, hours.end)


def _hours(one: Occurrence, language: str) -> str:
    if one.overnight and one.end == time.min:
        return f"{Hours(one.start)}–24:00"
    hours = str(Hours(one.start, one.end))
    return f"{hours} {word('next_day', language)}" if one.overnight else hours


def _week(one: Occurrence, language: str) -> list[str]:
    """Such as "Tue–Sun 10:00–18:00", for each run of days with the same hours."""
    names = get_day_names("abbreviated", locale=spoken(language))
    texts = []
    for openings, run in groupby(range(7), key=one.week.__getitem__):
        first, *rest = (names[number] for number in run)
        days = "–".join([first, *rest[-1:]])
        hours = ", ".join(_hours(session(one.first, each), language) for each in openings)
        if openings:
            texts.append(f"{days} {hours}".strip())
    return texts
