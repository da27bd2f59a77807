"""PostgreSQL, whose driver gives arrays, ranges and JSON as text of an "unknown" type."""

from contextlib import closing

import pyodbc

from ....errors import SourceError
from ....model.values import Value
from ....support.identifiers import quoted
from ..cells import NARROW_TEXT, WIDE_TEXT, CellType, from_text, moment, standard_type
from ..native import CellForm, Result, ResultColumn
from .base import Database
from .postgres_values import UNKNOWN, parser_for

_DATED = {pyodbc.SQL_TYPE_DATE, pyodbc.SQL_TYPE_TIMESTAMP}
_BYTES_AS_STORED = """SELECT set_config('client_encoding', 'SQL_ASCII', false)
    WHERE current_setting('server_encoding') = 'SQL_ASCII'"""
"""A database without an encoding would otherwise fail a query for one byte that is not UTF-8."""


class Postgres(Database):
    binds = True
    _text = WIDE_TEXT

    def prepare(self) -> None:
        # The driver drops the offset of a timestamptz, so it must be in our zone.
        self.session.cursor.execute(f"SET TIME ZONE {quoted(self.zone.key, chr(39))}")
        self.session.cursor.execute("SET default_transaction_read_only = on")
        self.session.connection.commit()  # so that the next transaction starts with it
        if self._narrow_text_is_utf8():
            self._text = NARROW_TEXT  # it is faster
            Result(self.session.cursor, _BYTES_AS_STORED).next_row()

    def _narrow_text_is_utf8(self) -> bool:
        """The driver converts it to our locale."""
        try:
            result = Result(self.session.cursor, "SELECT 'é'::text")
        except SourceError:  # the database's encoding has no such letter
            self.session.connection.rollback()
            return False
        return result.next_row() and result.cells({0: CellForm.UTF8})() == ["é".encode()]

    def described(self, result: Result, wanted: list[int]) -> list[ResultColumn]:
        columns = result.columns
        if all(columns[position].type_name != UNKNOWN for position in wanted):
            return columns
        try:
            names = self._type_names(result.query, len(columns))
        except pyodbc.ProgrammingError:  # it is not one SELECT
            return columns
        return [
            column._replace(type_name=name) if column.type_name == UNKNOWN else column
            for column, name in zip(columns, names, strict=True)
        ]

    def _type_names(self, query: str, count: int) -> list[str]:
        """The server plans the query, and does not run it. COALESCE sees through a domain."""
        aliases = [f"c{number}" for number in range(count)]
        types = ", ".join(f"pg_typeof(COALESCE({alias}, NULL))::text" for alias in aliases)
        alone = query.rstrip("; \t\r\n")
        no_rows = f"SELECT * FROM ({alone}\n) AS q ({', '.join(aliases)}) LIMIT 0"
        with closing(self.session.connection.cursor()) as cursor:
            cursor.execute(f"SELECT {types} FROM (SELECT) AS one LEFT JOIN ({no_rows}) q ON true")
            return list(cursor.fetchone())

    def cell_type(self, column: ResultColumn) -> CellType:
        if column.sql_type in _DATED:
            return from_text(_moment_or_infinity)
        standard = standard_type(column, self._text)
        if standard is self._text and (parse := parser_for(column.type_name)):
            return from_text(parse, self._text)
        return standard


def _moment_or_infinity(text: str) -> Value:
    """The driver writes an infinite date as zeros, which would be taken for no date."""
    return "infinity" if text.startswith("0000-00-00") else moment(text)
