"""SQLite over ODBC, where a column's declared type promises nothing."""

import pyodbc

from ..cells import NARROW_TEXT, NUMBER, CellType
from ..native import ResultColumn
from .base import Database

_FLOATING = {pyodbc.SQL_REAL, pyodbc.SQL_FLOAT, pyodbc.SQL_DOUBLE}
_AS_STORED = {
    pyodbc.SQL_TYPE_DATE,
    pyodbc.SQL_TYPE_TIME,
    pyodbc.SQL_TYPE_TIMESTAMP,
    pyodbc.SQL_BIT,
}


class Sqlite(Database):
    def cell_type(self, column: ResultColumn) -> CellType:
        """The driver would drop offsets, and blank out or cut what it cannot parse."""
        if column.sql_type in _FLOATING:
            return NUMBER
        return NARROW_TEXT if column.sql_type in _AS_STORED else super().cell_type(column)
