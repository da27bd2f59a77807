"""From the bytes that a driver gives for a cell to a value, by the column's ODBC type."""

import struct
from collections.abc import Callable
from datetime import date, datetime, time
from decimal import Decimal, InvalidOperation
from operator import methodcaller
from typing import Any, NamedTuple

import msgspec
import pyodbc

from ...model import Reason, Unreadable
from ...model.values import Value, excerpt
from .native import CellForm, ResultColumn

_SQL_SERVER_TIME, _SQL_SERVER_DATETIMEOFFSET, _SQL_SERVER_USER_TYPE = -154, -155, -151
_JSON = msgspec.json.Decoder(float_hook=Decimal)


class CellType(NamedTuple):
    form: CellForm
    value_of: Callable[[bytes], Any]
    """May raise Unreadable."""


# What is not text, such as half an emoji, becomes U+FFFD, which the pipes note.
WIDE_TEXT = CellType(CellForm.UTF16, methodcaller("decode", "utf-16", "replace"))
NARROW_TEXT = CellType(CellForm.UTF8, methodcaller("decode", "utf-8", "replace"))


def from_text(parse: Callable[[str], Value], text: CellType = NARROW_TEXT) -> CellType:
    return CellType(text.form, lambda data: parse(text.value_of(data)))


def number(text: str) -> Value:
    try:
        return int(text) if text.isdecimal() else Decimal(text)
    except (InvalidOperation, ValueError):
        return text


def _integer(data: bytes) -> Value:
    return int(data) if data.isdigit() else number(data.decode(errors="replace"))


def moment(text: str) -> Value:
    """What is no day of the calendar, such as 2031-06-00, stays text for the pipes to refuse."""
    try:
        if len(text) == len("2031-05-10"):
            return date.fromisoformat(text)
        return datetime.fromisoformat(text.replace(" +", "+").replace(" -", "-"))
    except ValueError:
        return text


def time_of_day(text: str) -> Value:
    if text.startswith("24:00:00") and not text[2:].strip("0:."):
        return "24:00"
    try:
        if text[2:3] == ":":  # or "100:00:00" would pass for 10:00
            return time.fromisoformat(text)
    except ValueError:
        pass
    raise Unreadable(Reason.CELL_HOLDS(value=excerpt(text), why=Reason.NOT_A_TIME()))


def json_value(text: str) -> Value:
    """A plain value, or a list of them. A list of dates with their ends stays text."""
    try:
        value = _JSON.decode(text)
    except (msgspec.DecodeError, RecursionError, InvalidOperation):
        return text
    items = value if isinstance(value, list) else [value]
    if not any(isinstance(item, list | dict) for item in items):
        return (tuple(value) or None) if isinstance(value, list) else value
    if items is value and all(map(_is_a_listed_date, items)):
        return text
    raise Unreadable(Reason.CELL_HOLDS(value=excerpt(text), why=Reason.NESTED_JSON()))


def _is_a_listed_date(item: object) -> bool:
    return isinstance(item, str) or (isinstance(item, dict) and bool({"begin", "start"} & {*item}))


def _text_in_bytes(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise Unreadable(Reason.CELL_NOT_TEXT()) from None


def _refuse(data: bytes) -> Value:
    raise Unreadable(Reason.CELL_NOT_TEXT())


NUMBER, MOMENT, TIME_OF_DAY = map(from_text, (number, moment, time_of_day))
OPAQUE = CellType(CellForm.BYTES, _refuse)
"""For a binary format, which may look like text by chance."""

_INTEGER = CellType(CellForm.UTF8, _integer)
_TRUTH = CellType(CellForm.BIT, lambda data: data != b"\0")
_DOUBLE = CellType(CellForm.DOUBLE, lambda data: struct.unpack("d", data)[0])
_BINARY = CellType(CellForm.BYTES, _text_in_bytes)

_BY_SQL_TYPE = {
    pyodbc.SQL_BIT: _TRUTH,
    pyodbc.SQL_TINYINT: _INTEGER,
    pyodbc.SQL_SMALLINT: _INTEGER,
    pyodbc.SQL_INTEGER: _INTEGER,
    pyodbc.SQL_BIGINT: _INTEGER,
    pyodbc.SQL_NUMERIC: NUMBER,
    pyodbc.SQL_DECIMAL: NUMBER,
    pyodbc.SQL_REAL: _DOUBLE,
    pyodbc.SQL_FLOAT: _DOUBLE,
    pyodbc.SQL_DOUBLE: _DOUBLE,
    pyodbc.SQL_TYPE_DATE: MOMENT,
    pyodbc.SQL_TYPE_TIMESTAMP: MOMENT,
    pyodbc.SQL_TYPE_TIME: TIME_OF_DAY,
    pyodbc.SQL_BINARY: _BINARY,
    pyodbc.SQL_VARBINARY: _BINARY,
    pyodbc.SQL_LONGVARBINARY: _BINARY,
    _SQL_SERVER_DATETIMEOFFSET: MOMENT,
    _SQL_SERVER_TIME: TIME_OF_DAY,
    _SQL_SERVER_USER_TYPE: OPAQUE,  # geography, geometry and hierarchyid
}


def standard_type(column: ResultColumn, text: CellType) -> CellType:
    """Any type that is not listed is read as the driver writes it, in `text`."""
    return _BY_SQL_TYPE.get(column.sql_type, text)
