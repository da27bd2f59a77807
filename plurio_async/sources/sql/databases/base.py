"""A database that needs nothing but the ODBC standard."""

from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import pyodbc

from ..cells import NARROW_TEXT, WIDE_TEXT, CellType, standard_type
from ..native import Result, ResultColumn

_WIDE_TYPES = {pyodbc.SQL_WCHAR, pyodbc.SQL_WVARCHAR, pyodbc.SQL_WLONGVARCHAR}


class Session(NamedTuple):
    connection: Any
    """pyodbc's."""
    cursor: Any
    """The one that runs the source's queries."""
    connection_string: str


class Database:
    """Its methods block, and may raise pyodbc's errors."""

    binds = False
    """Whether its driver is known to be right with `Result.bound_cells`."""

    def __init__(self, session: Session, zone: ZoneInfo) -> None:
        self.session, self.zone = session, zone

    def prepare(self) -> None:
        """Set up the session, before any query."""

    def described(self, result: Result, wanted: list[int]) -> list[ResultColumn]:
        """The columns of a running query, with what the driver does not say of the wanted ones."""
        return result.columns

    def cell_type(self, column: ResultColumn) -> CellType:
        return standard_type(column, WIDE_TEXT if column.sql_type in _WIDE_TYPES else NARROW_TEXT)

    def cancel(self) -> None:
        """Stop the running query, from another thread."""
        self.session.cursor.cancel()
