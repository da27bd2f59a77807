"""A query and its rows, through ODBC's C library, on a connection that pyodbc has made.

pyodbc converts every column of a row, fails the whole fetch for one value that Python has no type
for, and lets drivers make up what a date lacks. It gives no names of types. And it asks for the
number of rows, for which MariaDB's driver loads them all.
"""

import ctypes
import sys
from collections.abc import Callable
from ctypes import byref, c_int, c_short, c_ssize_t, c_ushort, create_string_buffer, sizeof
from enum import IntEnum
from functools import cache
from typing import Any, NamedTuple

from ...errors import SourceError

_SUCCESS, _SUCCESS_WITH_INFO, _NO_DATA = 0, 1, 100
_NULL = -1
_CLOSE, _UNBIND = 0, 2
_STATEMENT_HANDLE = 3
_TYPE_NAME, _CATALOG, _BASE_COLUMN, _BASE_TABLE = 14, 17, 22, 23
_FUNCTIONS = (
    *("SQLBindCol", "SQLColAttribute", "SQLDescribeColW", "SQLExecDirectW", "SQLFetch"),
    *("SQLFreeStmt", "SQLGetData", "SQLGetDiagRecW", "SQLMoreResults", "SQLNumResultCols"),
)
_PIECE = 2**16
"""The bytes of a cell that one call takes."""
_FITS = _PIECE - 2
_LONGEST_TEXT, _MOST_MESSAGES = 1024, 20


class CellForm(IntEnum):
    """The C type in which a driver is asked for a cell."""

    UTF8 = 1
    UTF16 = -8
    BYTES = -2
    BIT = -7
    DOUBLE = 8


_TERMINATOR = {CellForm.UTF8: 1, CellForm.UTF16: 2}


class ResultColumn(NamedTuple):
    name: str
    sql_type: int
    type_name: str
    """The database's own, in lower case."""


class StoredColumn(NamedTuple):
    """Where a column is stored. Its parts are empty for an expression."""

    catalog: str
    table: str
    column: str


class Refusal(NamedTuple):
    """Stands for a cell that the driver cannot give."""

    state: str


class _Diagnosis(NamedTuple):
    state: str
    message: str


Cell = bytes | Refusal | None
Cells = Callable[[], list[Cell]]
"""Gives the wanted cells of the current row."""


@cache
def _manager() -> ctypes.CDLL:
    """The driver manager that pyodbc has loaded."""
    import pyodbc

    library = ctypes.CDLL("odbc32" if sys.platform == "win32" else pyodbc.__file__)
    for name in _FUNCTIONS:
        getattr(library, name).restype = c_short
    return library


class Result:
    """Runs a query on a pyodbc cursor, and gives its rows. It blocks, and raises SourceError."""

    def __init__(self, cursor: Any, query: str) -> None:
        self.query = query
        self._cursor = cursor  # its handle is valid only while it lives
        self._handle, self._odbc = cursor.hstmt, _manager()
        self._buffer: Any = create_string_buffer(_PIECE)
        self._check(self._odbc.SQLFreeStmt(self._handle, _CLOSE))
        self._check(self._odbc.SQLFreeStmt(self._handle, _UNBIND))
        wide = query.encode("utf-16-le", "replace")
        self._check(self._odbc.SQLExecDirectW(self._handle, wide + b"\0\0", len(wide) // 2))
        while not (count := self._column_count()):  # a row count may come ahead of the rows
            if not self._check(self._odbc.SQLMoreResults(self._handle)):
                raise SourceError("the query returns no rows")
        self.columns = [self._column(number) for number in range(1, count + 1)]

    def _column_count(self) -> int:
        count = c_short()
        self._check(self._odbc.SQLNumResultCols(self._handle, byref(count)))
        return count.value

    def _column(self, number: int) -> ResultColumn:
        name, sql_type = create_string_buffer(2 * _LONGEST_TEXT), c_short()
        length, size, digits, nullable = c_short(), c_ssize_t(), c_short(), c_short()
        answers = map(byref, (length, sql_type, size, digits, nullable))
        self._check(self._odbc.SQLDescribeColW(self._handle, number, name, _LONGEST_TEXT, *answers))
        type_name = self._attribute(number, _TYPE_NAME).lower()
        return ResultColumn(_wide_text(name.raw), sql_type.value, type_name)

    def origin(self, position: int) -> StoredColumn:
        fields = _CATALOG, _BASE_TABLE, _BASE_COLUMN
        return StoredColumn(*(self._attribute(position + 1, field) for field in fields))

    def _attribute(self, number: int, field: int) -> str:
        text = create_string_buffer(_LONGEST_TEXT)
        answers = text, _LONGEST_TEXT, byref(c_short()), None
        self._check(self._odbc.SQLColAttribute(self._handle, number, field, *answers))
        return text.value.decode(errors="replace")

    def next_row(self) -> bool:
        return self._check(self._odbc.SQLFetch(self._handle))

    def cells(self, forms: dict[int, CellForm]) -> Cells:
        """For the columns at these positions, which must ascend. It takes a call for each cell."""
        readers = [self._reader(position, form) for position, form in forms.items()]
        return lambda: [read() for read in readers]

    def bound_cells(self, forms: dict[int, CellForm]) -> Cells:
        """The same, and twice as fast, for a driver that can give a long cell a second time."""
        lengths = (c_ssize_t * len(forms))()
        buffers: list[Any] = [create_string_buffer(_PIECE) for _ in forms]
        for index, (position, form) in enumerate(forms.items()):
            length = byref(lengths, index * sizeof(c_ssize_t))
            target = c_short(form), buffers[index], c_ssize_t(_PIECE), length
            self._check(self._odbc.SQLBindCol(self._handle, position + 1, *target))
        self._bound = lengths, buffers  # the driver writes to them until the next query
        readers = [self._reader(position, form) for position, form in forms.items()]
        return lambda: [
            None if length == _NULL else buffer[:length] if 0 <= length < _FITS else read()
            for length, buffer, read in zip(lengths[:], buffers, readers, strict=True)
        ]

    def _reader(self, position: int, form: CellForm) -> Callable[[], Cell]:
        get_data, buffer, length = self._odbc.SQLGetData, self._buffer, c_ssize_t()
        number, size = c_ushort(position + 1), c_ssize_t(_PIECE)
        arguments = self._handle, number, c_short(form), buffer, size, byref(length)
        whole_piece = _PIECE - _TERMINATOR.get(form, 0)

        def read() -> Cell:
            data = b""
            while (status := get_data(*arguments)) in (_SUCCESS, _SUCCESS_WITH_INFO):
                if (left := length.value) == _NULL:
                    return None
                if 0 <= left <= whole_piece:
                    return data + bytes(buffer[:left])
                data += buffer[:whole_piece]
            return data if status == _NO_DATA else self._refusal()

        return read

    def _check(self, status: int) -> bool:
        """False if there is no more data."""
        if status not in (_SUCCESS, _SUCCESS_WITH_INFO, _NO_DATA):
            raise SourceError(self._diagnosis().message)
        return status != _NO_DATA

    def _refusal(self) -> Refusal:
        """A lost connection, a timeout or a cancellation is no fault of the cell."""
        state, message = self._diagnosis()
        if state.startswith(("08", "HYT", "HY008")):
            raise SourceError(message)
        return Refusal(state)

    def _diagnosis(self) -> _Diagnosis:
        """The first SQLSTATE, and all that the driver says."""
        state, text = create_string_buffer(12), create_string_buffer(2 * _LONGEST_TEXT)
        answers = state, byref(c_int()), text, _LONGEST_TEXT, byref(c_short())
        states, messages = [], []
        for number in range(1, _MOST_MESSAGES + 1):
            status = self._odbc.SQLGetDiagRecW(_STATEMENT_HANDLE, self._handle, number, *answers)
            if status not in (_SUCCESS, _SUCCESS_WITH_INFO):
                break
            states.append(_wide_text(state.raw))
            messages.append(f"[{states[-1]}] {' '.join(_wide_text(text.raw).split())}")
        return _Diagnosis("".join(states[:1]), "; ".join(messages) or "the driver failed")


def _wide_text(data: bytes) -> str:
    return data.decode("utf-16-le", "replace").partition("\0")[0]
