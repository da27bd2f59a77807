"""Which columns say when an event is, judged by how they relate row by row."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date
from difflib import SequenceMatcher
from functools import cached_property

from ...model import Unreadable
from ...model.values import Value, several
from ...pipes.dates import Moment, Period, read_dates
from ...pipes.time_columns import times_in
from .columns import MOST, SampledColumn
from .match import Match
from .names import has_idea, hints_at

_NUMERIC_DATE = re.compile(r"(?<![\d/.-])(\d\d?)([/.-])(\d\d?)\2\d\d")
_IN_UTC = r"\d(Z|[+-]00:?00| UTC| GMT)$|^\d{10,13}$"
_MIDNIGHT_IN_UTC = r"[T ]00:00(:00(\.0+)?)? ?(Z|GMT(?![+-]0?[1-9])|\+00)"
WITH_OFFSET = r":\d\d(\.\d+)? ?(Z|[+-]\d\d(:?\d\d)?|UTC|GMT)\b|^\d{10,13}$"


@dataclass(eq=False)
class DateColumn:
    column: SampledColumn
    rows: list[list[Period]]
    """The dates of each row. Empty where there are none, or they cannot be read."""

    @cached_property
    def count(self) -> int:
        return sum(map(bool, self.rows))

    @property
    def readable(self) -> float:
        return self.count / max(self.column.filled * len(self.rows), 1)

    @cached_property
    def has_times(self) -> bool:
        """Midnight in every row is how programs write a day."""
        timed = sum(any(start.clock or start.opening for start, _ in row) for row in self.rows)
        return timed >= 0.3 * self.count and self.column.matching(r"^.{10}[T ]00:00") < 1

    @property
    def clocks(self) -> set[int | None]:
        return {start.clock for row in self.rows for start, _ in row}

    @cached_property
    def lists_dates(self) -> bool:
        return any(row[1:] for row in self.rows)

    @property
    def has_ends(self) -> bool:
        return sum(any(end for _, end in row) for row in self.rows) >= MOST * self.count

    @property
    def is_named_utc(self) -> bool:
        return has_idea(self.column.words, "utc")


def read_column(column: SampledColumn, month_first: bool | None) -> DateColumn:
    return DateColumn(column, [_periods(cell, bool(month_first)) for cell in column.cells])


def _periods(cell: Value, month_first: bool) -> list[Period]:
    try:
        found = [read_dates(value, UTC, month_first=month_first) for value in several(cell)]
    except Unreadable:
        return []
    return [period for periods in found for period in periods if period[0].day]


def date_orders(columns: Iterable[SampledColumn]) -> Counter[str]:
    """How many dates have the "day" first, the "month" first, or can be read "either" way."""
    counts: Counter[str] = Counter()
    for text in {text for column in columns for text in column.texts if len(text) < 60}:
        for found in _NUMERIC_DATE.finditer(text):
            first, second = int(found[1]), int(found[3])
            if first != second and min(first, second) <= 12 and max(first, second) <= 31:
                dotted = found[2] == "." and second <= 12  # nobody puts the month first so
                counts["day" if first > 12 or dotted else "month" if second > 12 else "either"] += 1
    return counts


def match_dates(match: Match) -> None:
    numeric = (c for c in match.unclaimed() if c.matching(_NUMERIC_DATE.pattern) >= 0.5)
    orders = date_orders(numeric)
    if orders["day"] or orders["month"]:
        match.month_first = orders["month"] > orders["day"]
    dated = _date_columns(match)
    start = _best_start(match, dated)
    if start:
        start = _fuller(match, start, dated) or start
        match.lines["start"] = [start.column]
        _match_end(match, start, dated)
        _match_times(match, start, dated)
        _question_start(match, start, dated)
        _match_further_days(match, start)


def _match_further_days(match: Match, start: DateColumn) -> None:
    """As "Tag 2" and "Tag 3" beside "Tag 1". With an end or times, the pairs are in doubt."""
    *stem, number = start.column.words or ("",)
    if number != "1":
        return
    for column in match.unclaimed():
        if list(column.words[:-1]) != stem or not (column.values and column.words[-1].isdecimal()):
            continue
        if match.has("end") or match.has("start_time"):
            match.questions.append(f"{column.name} may hold further dates.")
        else:
            match.lines["start"].append(column)


def _question_start(
    match: Match, start: DateColumn, dated: dict[SampledColumn, DateColumn]
) -> None:
    if start.column.matching(_MIDNIGHT_IN_UTC) == 1 and not match.has("start_time"):
        match.questions.append(
            f"{start.column.name} is always midnight in UTC. In a zone west of that, "
            "it goes out as the evening before."
        )
    elif start.count >= 10 and start.column.matching(_IN_UTC) == 1 and len(start.clocks) == 1:
        match.questions.append(f"{start.column.name} always has one time, which may be made up.")
    if has_idea(start.column.words, "first") and has_idea(start.column.words, "start"):
        match.questions.append(f"{start.column.name} may be only the first of several dates.")
    others = [dated[column] for column in match.named("start") if column in dated]
    if (lacking := max((one.count for one in others), default=0) - start.count) > 0:
        match.questions.append(
            f"{lacking} of the first rows are left out for lack of dates that can be read in "
            f"{start.column.name}, although another column has one."
        )


def _date_columns(match: Match) -> dict[SampledColumn, DateColumn]:
    with_a_year = r"\d{4}|\d[./-]\d\d?[./-]\d"
    likely = [
        column
        for column in match.unclaimed()
        if column.matching(with_a_year) >= 0.5
        and not (column.is_bookkeeping or column.is_secret or has_idea(column.words[-1:], "id"))
    ]
    read = (read_column(column, match.month_first) for column in likely)
    return {one.column: one for one in read if one.readable >= 0.5}


def _best_start(match: Match, dated: dict[SampledColumn, DateColumn]) -> DateColumn | None:
    """A local time comes before its twin in UTC, and a date with a time before one without."""
    named = [dated[c] for c in match.named("start") if c in dated and not _looks_stamped(c)]
    if favoured := [one for one in named if one.column in match.favoured.get("start", ())]:
        return favoured[0]
    if not named:
        return _only_start(dated)
    nearest = min(_levels_up(one.column) for one in named)
    named = [one for one in named if _levels_up(one.column) == nearest]
    leading = next(one for one in named if 2 * one.count >= max(o.count for o in named))
    twins = [one for one in named if _agree(one, leading) and not _is_end(one.column)]
    fullest = max(one.count for one in [leading, *twins])
    return max(
        [one for one in twins if one.count >= 0.9 * fullest] or [leading],
        key=lambda one: (
            not one.is_named_utc,
            one.has_times,
            one.column.matching(_IN_UTC) < 1,
            one.column.matching(r"^\d{4}-"),
        ),
    )


def _levels_up(column: SampledColumn) -> int:
    """In XML, the dates of what holds an event, such as a festival's day, are not its own."""
    return column.name.count("../")


def _is_end(column: SampledColumn) -> bool:
    return has_idea(column.words, "end", "last")


def _only_start(dated: dict[SampledColumn, DateColumn]) -> DateColumn | None:
    """Where no name is understood: the one column of dates that can be meant."""
    starts = [one for one in dated.values() if not _is_end(one.column) and one.readable >= MOST]
    starts = [one for one in starts if one.column.matching(r"^\d+$") < 1]
    hinted = [one for one in starts if has_idea(one.column.words, "start")] or starts
    if len(hinted) != 1 or hinted[0].column.nearly_constant or _looks_stamped(hinted[0].column):
        return None
    return hinted[0]


def _looks_stamped(column: SampledColumn) -> bool:
    """A program's stamp has seconds. Events begin on the minute."""
    return column.matching(r"\d\d:\d\d:(?!00)\d\d") > 0.5


def _first_day(row: list[Period]) -> date:
    return min(start.day for start, _ in row if start.day)


def _agree(one: DateColumn, other: DateColumn) -> bool:
    """Whether they begin on the same day, give or take a time zone."""
    pairs = [(a, b) for a, b in zip(one.rows, other.rows, strict=False) if a and b]
    near = sum(abs((_first_day(a) - _first_day(b)).days) <= 1 for a, b in pairs)
    return bool(pairs) and near >= 0.7 * len(pairs)


def _fuller(
    match: Match, start: DateColumn, dated: dict[SampledColumn, DateColumn]
) -> DateColumn | None:
    """The list of all dates, if `start` only gives the first of them."""
    lists = [
        one
        for one in dated.values()
        if one.lists_dates and not (start.lists_dates or _is_end(one.column))
        if _agree(one, start) and one.count >= 0.7 * start.count
    ]
    best = max(lists, key=lambda one: (one.has_times, one.count), default=None)
    if best:
        match.guess("start", start.column, "only the first of the dates")
    return best


def _match_end(match: Match, start: DateColumn, dated: dict[SampledColumn, DateColumn]) -> None:
    if start.has_ends:
        return
    hinted = [c for c in dated if hints_at(c.words, "end") and c is not start.column]
    twins = [c for c in hinted if _without_bounds(c) == _without_bounds(start.column)]
    named = [column for column in dict.fromkeys(match.named("end") + twins) if column in dated]
    for column in _nearest_first(named, start.column):
        end = dated[column]
        is_its_own = _levels_up(column) <= _levels_up(start.column)
        if is_its_own and end.is_named_utc == start.is_named_utc and _follows(end, start):
            match.lines["end"] = [column]
            return
    for column in hinted[:3]:
        match.guess("end", column, "it does not fit the start in each row")


def _without_bounds(column: SampledColumn) -> list[str]:
    return [word for word in column.words if not has_idea([word], "start", "end")]


def _nearest_first(columns: list[SampledColumn], other: SampledColumn) -> list[SampledColumn]:
    """By name: start.iso goes with end.iso, and not with end.date."""
    wanted = _without_bounds(other)
    return sorted(columns, key=lambda c: -SequenceMatcher(None, _without_bounds(c), wanted).ratio())


def _follows(end: DateColumn, start: DateColumn) -> bool:
    """Whether each start has one end, which is not before it."""
    pairs = [(a, b) for a, b in zip(start.rows, end.rows, strict=False) if a and b]
    sound = sum(
        len(starts) == len(ends)
        and all(_in_order(a[0], b[0]) for a, b in zip(starts, ends, strict=True))
        for starts, ends in pairs
    )
    # Beside a text that lists dates, a single end is that of the last of them.
    same_form = end.lists_dates or start.column.has_lists or not start.lists_dates
    return bool(pairs) and same_form and sound >= MOST * len(pairs)


def _in_order(start: Moment, end: Moment) -> bool:
    assert start.day and end.day
    return (start.day, start.clock or 0) <= (end.day, end.clock or 1440)


def is_times(column: SampledColumn) -> bool:
    clocks = column.share(lambda value: times_in(value, UTC))
    return clocks >= 0.6 and not (column.is_flag or column.is_bookkeeping)


def _match_times(match: Match, start: DateColumn, dated: dict[SampledColumn, DateColumn]) -> None:
    def timed(name: str) -> list[SampledColumn]:
        alike = (c for c in match.named(name) if has_idea(c.words, "utc") == start.is_named_utc)
        return [column for column in alike if is_times(column) and column not in dated]

    if not start.has_times:
        undated = (column for column in match.unclaimed() if column not in dated)
        unnamed = [
            column for column in undated if _looks_like_clocks(column) and not _is_end(column)
        ]
        if found := timed("start_time") or (unnamed if len(unnamed) == 1 else []):
            match.lines["start_time"] = found[:1]
    end = match.column("end")
    ends_have_times = read_column(end, match.month_first).has_times if end else start.has_ends
    lacks_end_times = not ends_have_times if start.has_times else match.has("start_time")
    if lacks_end_times and (found := timed("end_time") or _second_times(match)):
        match.lines["end_time"] = found[:1]
    for column in match.named("hours"):
        if column.matching(r"\d") < 0.5 or column.matching(r"^\d+$|^\d{4}-") > 0.5:
            continue
        if start.has_times or match.has("start_time") or match.has("hours"):
            match.guess("hours", column, "the dates have their times already")
        else:
            match.lines["hours"] = [column]


def _second_times(match: Match) -> list[SampledColumn]:
    """ "Heure2" ends what "Heure" begins, if both hold single times and it is the later one."""
    first = match.column("start_time")
    if not first:
        return []
    numbered = [c for c in match.unclaimed() if c.words == (first.words[0], "2") and is_times(c)]
    return [column for column in numbered if _is_later(column, first)]


def _is_later(second: SampledColumn, first: SampledColumn) -> bool:
    later = []
    for cells in zip(first.cells, second.cells, strict=False):
        with suppress(Unreadable):
            slots = [slot for one in several(cells) for slot in times_in(one, UTC)]
            if len(slots) == 2:
                (opens, closes), (ends, more) = slots
                later.append(closes is None and more is None and (ends or 0) > (opens or 0))
    return bool(later) and sum(later) >= MOST * len(later)


def _looks_like_clocks(column: SampledColumn) -> bool:
    """Under a name that says nothing else: "doors" and "length" hold times too."""
    says_time = has_idea(column.words, "start") or all(len(word) < 3 for word in column.words)
    return says_time and column.matching(r"(?i)\d(:\d\d|h| ?uhr| ?[ap]m)") == 1 and is_times(column)
