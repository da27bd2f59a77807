"""SQL Server, through FreeTDS or Microsoft's driver."""

import pyodbc

from ..cells import OPAQUE, WIDE_TEXT, CellType, standard_type
from ..native import ResultColumn
from .base import Database


class SqlServer(Database):
    def prepare(self) -> None:
        self.session.cursor.execute("SET NOCOUNT ON; SET TEXTSIZE 2147483647")

    def cell_type(self, column: ResultColumn) -> CellType:
        if column.sql_type == pyodbc.SQL_LONGVARBINARY and not column.type_name:
            return OPAQUE  # how FreeTDS describes geography and hierarchyid
        return standard_type(column, WIDE_TEXT)  # narrow text would depend on our locale
