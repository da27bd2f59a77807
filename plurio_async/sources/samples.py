"""A first look at a source, for `plurio init`: its tables, with a sample of each column."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..model.values import Value, several
from ..support.http import Http
from ..support.secrets import Location
from ..support.threads import Threads
from .deadline import Deadline
from .downloads import Downloads

SAMPLE = 200
"""Rows to look at."""


class Origin(NamedTuple):
    """What the user says that the data is in."""

    typed: str
    location: Location | None
    """If that is a URL, or a file that exists."""
    ending: str
    encoding: str


class Probing(NamedTuple):
    """What `plurio init` gives a probe."""

    http: Http
    downloads: Downloads
    thread: Threads
    deadline: Deadline
    promising: Callable[[str], bool]
    """Whether a table of this name may hold events, places, people or organisations."""


@dataclass
class Table:
    name: str
    locator: dict[str, str]
    """The keys by which a section of the configuration finds it."""
    columns: dict[str, list[Value]]
    """The filled values among the first rows."""
    sql_name: str = ""
    source_keys: dict[str, str] = field(default_factory=dict)
    """Those that it needs in the source's own table, such as the link to the next page."""


def sampled(
    name: str, locator: dict[str, str], header: Sequence[str], rows: Iterable[Sequence[Value]]
) -> Table:
    columns: dict[str, list[Value]] = {title.strip(): [] for title in header if title.strip()}
    for row in rows:
        for title, value in zip(header, row, strict=False):
            columns.get(title.strip(), []).extend(several(value))
    return Table(name, locator, columns)
