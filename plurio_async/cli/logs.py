"""The command's logs: a rotating file, and a line per run to syslog."""

import logging
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler, SysLogHandler

from ..config import Config
from ..errors import describe
from ..support.files import open_private
from .shell import say


class _Syslog(SysLogHandler):
    ident = "plurio: "

    def emit(self, record: logging.LogRecord) -> None:
        record.levelname = {0: "INFO", 3: "WARNING"}.get(vars(record)["exit_code"], "ERROR")
        super().emit(record)


class _PrivateLog(RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        return open(self.baseFilename, "a", encoding="utf-8", opener=open_private)


def start_logging(config: Config) -> None:
    """A log that cannot be written is worth a warning, not a night's publication."""
    logging.raiseExceptions = False
    logger = logging.getLogger("plurio_async")
    logger.setLevel(min(logger.getEffectiveLevel(), logging.INFO))
    path = config.log.path or config.store.with_suffix(".log")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = _PrivateLog(path, maxBytes=2**20, backupCount=5)
        file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        logger.addHandler(file)
    except OSError as error:
        say(f"The log cannot be written: {describe(error)}", style="yellow", stderr=True)
    if address := config.log.syslog:
        host, _, port = address.partition(":")
        try:
            syslog = _Syslog(address if address.startswith("/") else (host, int(port or 514)))
            syslog.addFilter(lambda record: hasattr(record, "exit_code"))
            logger.addHandler(syslog)
        except (OSError, ValueError) as error:
            say(f"Syslog cannot be reached: {describe(error)}", style="yellow", stderr=True)
