"""Harvest events from databases, wikis, spreadsheets and calendars, and publish them.

report = await plurio_async.harvest(plurio_async.load_config("config.toml"))
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from .config import Config as Config
    from .config import load_config as load_config
    from .config import parse_config as parse_config
    from .errors import Cancelled as Cancelled
    from .errors import ConfigError as ConfigError
    from .errors import Omit as Omit
    from .errors import OutputError as OutputError
    from .errors import PlurioError as PlurioError
    from .errors import SourceError as SourceError
    from .errors import StoreBusy as StoreBusy
    from .errors import StoreError as StoreError
    from .model import Address as Address
    from .model import Contact as Contact
    from .model import Event as Event
    from .model import Hours as Hours
    from .model import Occurrence as Occurrence
    from .model import Organisation as Organisation
    from .model import Person as Person
    from .model import Place as Place
    from .model import Price as Price
    from .outputs.own import Output as Output
    from .pipes.own import Pipe as Pipe
    from .report.results import Report as Report
    from .run.handle import Run as Run
    from .run.handle import harvest as harvest
    from .run.handle import start as start
    from .run.reading import events as events
    from .sources.own import Source as Source
    from .support.progress import Progress as Progress

# Names load on first use, so that `plurio --help` starts none of the machinery.
_EXPORTS = {
    "config": "Config load_config parse_config",
    "errors": "Cancelled ConfigError Omit OutputError PlurioError SourceError StoreBusy StoreError",
    "model": "Address Contact Event Hours Occurrence Organisation Person Place Price",
    "report.results": "Report",
    "run.reading": "events",
    "run.handle": "Run harvest start",
    "outputs.own": "Output",
    "pipes.own": "Pipe",
    "sources.own": "Source",
    "support.progress": "Progress",
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names.split()}

if not TYPE_CHECKING:
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_MODULES[name]}", __name__), name)
