"""A date, a period or a week of hours, as the page shows it."""

from datetime import date
from functools import lru_cache
from html import escape
from itertools import groupby

from babel.dates import format_date, get_day_names

from ...model import Hours, Occurrence
from ..words import spoken, word

_FULL = "EEE d MMM y"


@lru_cache(4096)
def day_text(day: date, pattern: str, language: str) -> str:
    return escape(format_date(day, pattern, locale=spoken(language)))


def when_html(one: Occurrence, language: str) -> str:
    first = f'<time datetime="{one.first}">{day_text(one.first, _FULL, language)}</time>'
    last = day_text(one.last, _FULL, language)
    if one.unbroken:
        end = f"{last}, {one.end:%H:%M}" if one.end else last
        return f"{first}, {Hours(one.start)} – {end}"
    days = first if one.last == one.first else f"{first} – {last}"
    if one.week:
        return " · ".join([days, *(f"<span>{text}</span>" for text in _week(one, language))])
    hours = f"{word('daily', language)} " * one.daily + str(Hours(one.start, one.end))
    return f"{days} · <span>{hours}</span>" if one.start else days


def _week(one: Occurrence, language: str) -> list[str]:
    """Such as "Tue–Sun 10:00–18:00", for each run of days with the same hours."""
    names = get_day_names("abbreviated", locale=spoken(language))
    texts = []
    for day, run in groupby(range(7), key=one.week.__getitem__):
        first, *rest = (escape(names[number]) for number in run)
        if day:
            texts.append(f"{'–'.join([first, *rest[-1:]])} {', '.join(map(str, day))}".strip())
    if one.closed:
        days = ", ".join(day_text(day, "d MMM y", language) for day in one.closed)
        texts.append(f"{word('except', language)} {days}")
    return texts
