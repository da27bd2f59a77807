"""What the stages of one run share."""

import logging
from dataclasses import dataclass, field

from msgspec.structs import replace

from ..errors import StoreError, describe
from ..model import Note
from ..pipes.corrections.rows import CorrectionSheet
from ..report.results import Report, finding
from ..store.access import StoreThread
from ..support.http import Http
from ..support.progress import Tell
from ..support.workers import Workers
from .plan import Plan

log = logging.getLogger(__name__)


@dataclass
class RunState:
    plan: Plan
    number: int
    """The run's id in the store."""
    report: Report
    store: StoreThread
    http: Http
    workers: Workers
    tell: Tell
    corrections: CorrectionSheet = field(default_factory=CorrectionSheet)
    """Once they have been read."""

    def note(self, notes: list[Note], source: str | None = None, output: str | None = None) -> None:
        """Report notes on a whole source or output. They may quote a server, so secrets go."""
        self.report.notes += (finding(self._scrubbed(one), source, output=output) for one in notes)

    def _scrubbed(self, note: Note) -> Note:
        def clean(value: str | int | Note) -> str | int | Note:
            if isinstance(value, Note):
                return self._scrubbed(value)
            return self.plan.config.scrub(value) if isinstance(value, str) else value

        return replace(note, arguments=tuple((name, clean(v)) for name, v in note.arguments))

    def describe_failure(self, what: str, error: Exception) -> str:
        """Log it in full, and return a line for the report."""
        log.debug("%s failed\n%s", what, self.plan.config.traceback(error))
        return self.plan.config.scrub(describe(error))


def is_the_stores(error: Exception) -> bool:
    """Whether it is a failure of the store, after which no source can go on."""
    if isinstance(error, ExceptionGroup):
        return error.subgroup(StoreError) is not None
    return isinstance(error, StoreError)
