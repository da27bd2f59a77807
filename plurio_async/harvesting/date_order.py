"""Noticing that a source writes the month first, which would publish 03/04 as 3 April."""

import re
from collections import Counter
from collections.abc import Iterable

from ..errors import SourceError
from ..model.values import Row, Value, as_text
from ..pipes.rules import Rules

_NUMERIC_DATE = re.compile(r"(?<![\d/.-])(\d\d?)([/.-])(\d\d?)\2\d\d")
_FOR_EACH_SLIP = 10
"""So many dates that are clearly day first show that one which is not is only a slip."""


class DateOrder:
    def __init__(self, rules: Rules) -> None:
        self._columns = rules.maps["events"].positions("start", "end")
        if rules.month_first is not None:
            self._columns = []
        self._counts: Counter[str] = Counter()
        self._examples: dict[str, str] = {}

    def see(self, rows: list[Row]) -> None:
        for column in self._columns:
            self._count([row[column] for row in rows])

    def _count(self, values: Iterable[Value]) -> None:
        distinct = map(as_text, set(values))
        texts = "\n".join(
            [text for text in distinct if text[4:5] != "-" or text[7:8] != "-"]
        )  # no ISO
        for found in _NUMERIC_DATE.finditer(texts):
            day, month = int(found[1]), int(found[3])
            if day != month and min(day, month) <= 12 and max(day, month) <= 31:
                order = "day" if day > 12 else "month" if month > 12 else "either"
                self._counts[order] += 1
                self._examples.setdefault(order, texts[found.start() :][:10].split()[0])

    def check(self) -> None:
        """Once all rows have been seen. Raises SourceError."""
        counts, examples = self._counts, self._examples
        if counts["either"] and counts["month"] * _FOR_EACH_SLIP > counts["day"]:
            raise SourceError(
                f'"{examples["month"]}" has the month first, so "{examples["either"]}" is in '
                "doubt. Set `month_first` to true or false, or save the dates as 2031-05-10."
            )
