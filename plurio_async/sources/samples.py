"""A first look at a source, for `plurio init`: its tables, with a sample of each column."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..model.values import Value, several
from ..support.http import Http
from ..support.secrets import Location, Password
from ..support.threads import Threads
from .deadline import Deadline
from .downloads import Downloads

SAMPLE = 200
"""Rows to look at."""
_PROLOGUE = re.compile(r"(?s)<\?.*?\?>|<!--.*?-->")


class Login(NamedTuple):
    user: str
    password: Password


class Origin(NamedTuple):
    """What the user says that the data is in."""

    typed: str
    location: Location | None
    """If that is a URL, or a file that exists."""
    ending: str
    encoding: str
    head: bytes = b""
    """The first bytes of the content, if it could be had."""
    media_type: str = ""
    """What a server calls it, such as "text/csv"."""
    login: Login | None = None

    @property
    def text(self) -> str:
        """The beginning of the content, from its first character that is no space."""
        return self.head[: 2**16].decode(self.encoding, "replace").lstrip("\ufeff \t\r\n")

    @property
    def root(self) -> str:
        """If it is XML or HTML: the name of its first element, in lower case."""
        found = re.match(r"(?i)\s*<(?:!DOCTYPE\s+)?([\w:.-]+)", _PROLOGUE.sub("", self.text))
        return found[1].rpartition(":")[2].lower() if found else ""

    @property
    def is_json(self) -> bool:
        return bool(re.match(r'(\[\s*)?\{\s*["}]|\[\s*\]', self.text))

    @property
    def is_json_ld(self) -> bool:
        return self.is_json and "schema.org" in self.text and '"@context"' in self.text


class Probing(NamedTuple):
    """What `plurio init` gives a probe."""

    http: Http
    downloads: Downloads
    thread: Threads
    deadline: Deadline
    promising: Callable[[str], bool]
    """Whether a table of this name may hold events, places, people or organisations."""


class DeclaredKey(NamedTuple):
    """What a database says that a column refers to."""

    table: str
    column: str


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
    event_keys: dict[str, list[str]] = field(default_factory=dict)
    """Further keys for its section if it holds the events, such as a wiki's `series`."""
    cells: dict[str, list[Value]] = field(default_factory=dict)
    """The value of each column in each of those rows, blank or not."""
    references: dict[str, DeclaredKey] = field(default_factory=dict)
    """By column."""


def sampled(
    name: str, locator: dict[str, str], header: Sequence[str], rows: Iterable[Sequence[Value]]
) -> Table:
    """Of columns with one heading, none is kept, since a mapping could not tell them apart."""
    titles = [title.strip() for title in header]
    positions = {title: n for n, title in enumerate(titles) if title and titles.count(title) == 1}
    cells: dict[str, list[Value]] = {title: [] for title in positions}
    for row in (row for row in rows if several(tuple(row))):
        for title, position in positions.items():
            cells[title].append(row[position] if position < len(row) else None)
    columns = {title: list(several(tuple(values))) for title, values in cells.items()}
    return Table(name, locator, columns, cells=cells)
