"""Sources. Each only fetches: it delivers rows in the order of its layout's columns."""

from importlib import import_module

from ..config.settings import (
    CalendarSource,
    DumpSource,
    SourceSettings,
    SqlSource,
    TableSource,
    WikiSource,
)
from .base import Context, Reader

# By name, so that a run imports only the libraries that its sources need.
_READERS: dict[type[SourceSettings], tuple[str, str]] = {
    SqlSource: ("sql", "SqlReader"),
    WikiSource: ("smw.reader", "WikiReader"),
    DumpSource: ("wikidump.reader", "DumpReader"),
    TableSource: ("table", "TableReader"),
    CalendarSource: ("ical.reader", "CalendarReader"),
}


def reader_for(context: Context) -> Reader:
    """Imports libraries, so call it off the event loop."""
    module, name = _READERS[type(context.settings)]
    reader: Reader = getattr(import_module(f".{module}", __name__), name)(context)
    return reader
