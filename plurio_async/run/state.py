"""What the stages of one run share."""

import logging
from dataclasses import dataclass

from ..errors import StoreError, describe
from ..model import Note
from ..report.results import Report, finding
from ..store.access import StoreThread
from ..support.http import Http
from ..support.progress import Tell
from ..support.workers import Workers
from .plan import Plan

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunState:
    plan: Plan
    number: int
    """The run's id in the store."""
    report: Report
    store: StoreThread
    http: Http
    workers: Workers
    tell: Tell

    def note(self, notes: list[Note], source: str | None = None, output: str | None = None) -> None:
        """Report notes on a whole source or output. They may quote a server, so secrets go."""
        for note in notes:
            found = finding(note, source, output=output)
            found.reason = self.plan.config.scrub(found.reason)
            self.report.notes.append(found)

    def describe_failure(self, what: str, error: Exception) -> str:
        """Log it in full, and return a line for the report."""
        log.debug("%s failed\n%s", what, self.plan.config.traceback(error))
        return self.plan.config.scrub(describe(error))


def is_the_stores(error: Exception) -> bool:
    """Whether it is a failure of the store, after which no source can go on."""
    if isinstance(error, ExceptionGroup):
        return error.subgroup(StoreError) is not None
    return isinstance(error, StoreError)
