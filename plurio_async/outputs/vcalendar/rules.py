"""The recurrence rule that some days follow, in the forms that all calendar programs take."""

from calendar import monthrange
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from math import gcd
from typing import NamedTuple

WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
FEWEST_DAYS = 3
"""Any two days follow some rule."""


class DayRule(NamedTuple):
    text: str
    """With no end."""
    days: list[date]
    """All that it gives, from the first of the wanted days to the last."""


def rule_for(days: list[date]) -> DayRule | None:
    """`days` are in order, each once. The rule may give half as many again, to be excepted."""
    if len(days) < FEWEST_DAYS:
        return None
    most = len(days) * 3 // 2
    best = None
    for candidates in (_weekly, _monthly, _daily):
        for rule in candidates(days, most):
            if len(rule.days) == len(days):
                return rule
            if len(rule.days) <= most:
                best, most = rule, len(rule.days) - 1
    return best


def _steps(numbers: list[int]) -> range:
    """The widest even steps that reach each of these rising numbers."""
    step = gcd(*(number - numbers[0] for number in numbers)) or 1
    return range(numbers[0], numbers[-1] + 1, step)


def _frequency(name: str, steps: range) -> str:
    return f"FREQ={name}" if steps.step == 1 else f"FREQ={name};INTERVAL={steps.step}"


def _daily(days: list[date], most: int) -> Iterator[DayRule]:
    steps = _steps([day.toordinal() for day in days])
    if len(steps) <= most:
        yield DayRule(_frequency("DAILY", steps), list(map(date.fromordinal, steps)))


def _weekly(days: list[date], most: int) -> Iterator[DayRule]:
    weekdays = sorted({day.weekday() for day in days})
    weeks = _steps([(day.toordinal() - 1) // 7 for day in days])  # day 1 was a Monday
    if not 1 < len(weeks) <= most or len(weekdays) == 7:
        return
    given = (date.fromordinal(7 * week + 1 + weekday) for week in weeks for weekday in weekdays)
    names = ",".join(WEEKDAYS[weekday] for weekday in weekdays)
    week_start = "" if weeks.step == 1 else ";WKST=MO"
    text = f"{_frequency('WEEKLY', weeks)}{week_start};BYDAY={names}"
    yield DayRule(text, [day for day in given if days[0] <= day <= days[-1]])


def _monthly(days: list[date], most: int) -> Iterator[DayRule]:
    months = _steps([day.year * 12 + day.month - 1 for day in days])
    for by, in_month in _days_of_a_month(days[0]).items() if len(months) <= most else ():
        if all(in_month(day.year, day.month) == day for day in days):
            given = [in_month(month // 12, month % 12 + 1) for month in months]
            yield DayRule(f"{_frequency('MONTHLY', months)};{by}", given)


def _days_of_a_month(like: date) -> dict[str, Callable[[int, int], date]]:
    """Only those that every month has, since programs disagree on the others."""
    weekday, nth = like.weekday(), (like.day + 6) // 7
    name = WEEKDAYS[weekday]

    def nth_weekday(year: int, month: int) -> date:
        earliest = date(year, month, 7 * nth - 6)
        return earliest + timedelta((weekday - earliest.weekday()) % 7)

    def last_weekday(year: int, month: int) -> date:
        latest = date(year, month, monthrange(year, month)[1])
        return latest - timedelta((latest.weekday() - weekday) % 7)

    found: dict[str, Callable[[int, int], date]] = {f"BYDAY=-1{name}": last_weekday}
    if like.day <= 28:
        found[f"BYDAY={nth}{name}"] = nth_weekday
        found[f"BYMONTHDAY={like.day}"] = lambda year, month: date(year, month, like.day)
    return found
