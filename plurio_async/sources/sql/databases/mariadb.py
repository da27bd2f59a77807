"""MariaDB and MySQL. A TIMESTAMP arrives in the session's zone, and a DATETIME as it was stored."""

from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta, timezone

import pyodbc

from ....model.values import Value
from ....support.identifiers import quoted
from ..cells import (
    NARROW_TEXT,
    OPAQUE,
    WIDE_TEXT,
    CellType,
    from_text,
    json_value,
    moment,
    standard_type,
)
from ..native import CellForm, Result, ResultColumn, StoredColumn
from .base import Database

_BITS = CellType(CellForm.BYTES, int.from_bytes)
_LOGIN_SECONDS = 5
_SETS = """SELECT table_schema, table_name, column_name FROM information_schema.columns
    WHERE table_schema = DATABASE() AND data_type = 'set'"""
_JSON_COLUMNS = """SELECT constraint_schema, table_name, constraint_name
    FROM information_schema.check_constraints WHERE constraint_schema = DATABASE()
    AND check_clause = CONCAT('json_valid(`', constraint_name, '`)')"""


class MariaDb(Database):
    binds = True
    _session_offset: timezone | None = None
    """Set if the session could not be put in the source's zone."""

    def prepare(self) -> None:
        cursor = self.session.cursor
        facts = cursor.execute("SELECT CONNECTION_ID(), @@character_set_results").fetchall()
        self._connection_id, character_set = facts[0]
        # The driver fails on some long wide texts.
        self._text = NARROW_TEXT if str(character_set).startswith("utf8") else WIDE_TEXT
        # If rows stream, the server waits for the run's own work. Its default is a minute.
        cursor.execute("SET SESSION net_write_timeout = 3600")
        self._set_zone()
        # The driver calls both text. A later query would end the streaming of rows.
        self._declared: dict[StoredColumn, str] = {}
        for type_name, query in (("set", _SETS), ("json", _JSON_COLUMNS)):
            with suppress(pyodbc.ProgrammingError):  # MySQL lists its constraints otherwise
                rows = cursor.execute(query).fetchall()
                self._declared |= {StoredColumn(*row): type_name for row in rows}

    def _set_zone(self) -> None:
        try:
            self.session.cursor.execute(f"SET time_zone = {quoted(self.zone.key, chr(39))}")
        except pyodbc.Error:  # the server's zone tables are not loaded
            if not self._keeps_our_time():
                self._use_present_offset()

    def _keeps_our_time(self) -> bool:
        """Whether the session's clock agrees with the source's zone in each week of a year."""
        now = datetime.now(UTC).replace(microsecond=0)
        moments = [now + timedelta(weeks=week) for week in range(53)]
        clocks = ", ".join(f"FROM_UNIXTIME({one.timestamp():.0f})" for one in moments)
        (theirs,) = self.session.cursor.execute(f"SELECT {clocks}").fetchall()
        return list(theirs) == list(map(self._on_our_clock, moments))

    def _use_present_offset(self) -> None:
        """That makes NOW() right. A TIMESTAMP in the other season is put right as it is read."""
        now = datetime.now(self.zone).replace(microsecond=0)
        self.session.cursor.execute(f"SET time_zone = '{now.isoformat()[-6:]}'")
        self._session_offset = timezone(now.utcoffset() or timedelta())

    def _on_our_clock(self, when: datetime) -> datetime:
        return when.astimezone(self.zone).replace(tzinfo=None)

    def _timestamp(self, text: str) -> Value:
        when = moment(text)
        if not isinstance(when, datetime):
            return when
        return self._on_our_clock(when.replace(tzinfo=self._session_offset))

    def described(self, result: Result, wanted: list[int]) -> list[ResultColumn]:
        return [
            column._replace(type_name=self._declared.get(result.origin(position), column.type_name))
            for position, column in enumerate(result.columns)
        ]

    def cell_type(self, column: ResultColumn) -> CellType:
        if column.type_name == "timestamp" and self._session_offset:
            return from_text(self._timestamp)
        own_types = {
            "bit": _BITS,
            "geometry": OPAQUE,
            "json": from_text(json_value, self._text),
            "set": from_text(_members, self._text),
        }
        return own_types.get(column.type_name) or standard_type(column, self._text)

    def cancel(self) -> None:
        """The driver's own way is to log in a second time, but without the TLS settings."""
        with suppress(pyodbc.Error):
            second = pyodbc.connect(self.session.connection_string, timeout=_LOGIN_SECONDS)
            with closing(second):
                second.execute(f"KILL QUERY {self._connection_id}")


def _members(text: str) -> Value:
    return tuple(text.split(",")) if text else None
