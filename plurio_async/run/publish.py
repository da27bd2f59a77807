"""From pending work to published records and outputs, past the shrink guard.

All of it runs in the store's thread. A dry run does the same in a transaction that it rolls back.
"""

import logging
import os
from collections.abc import Callable
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import IO, TYPE_CHECKING

from .. import causes
from ..config.settings import FileOutput, OutputSettings
from ..errors import OutputError, PlurioError, describe
from ..model import Note, wall_seconds
from ..outputs.files import Draft
from ..report.model import OutputReport, Report, SourceReport, finding
from ..store import exports, feed, history, pending
from ..store.db import Db, transaction
from ..store.packing import GuideRow
from ..store.published import Snapshot
from ..threads import checkpoint
from .duplicates import Duplicates, find_duplicates, shared_id
from .findings import add_changes, add_findings, count_source
from .options import Plan
from .progress import Progress, Tell
from .selection import Selection

if TYPE_CHECKING:
    from ..outputs.plurio.schema import Listings

log = logging.getLogger(__name__)

Writer = Callable[[Selection, IO[bytes]], None]

_WRITERS = {"ical": "ical", "jsonld": "jsonld", "html": "html.page"}
_FORCE = "If that is right, run with --force."
_SHARED_ID = '{} and {} both have the id "{}". After a change of event_id, publish both sources.'


class Held(OutputError):
    """The last file stands, because the new one would be worse."""


@dataclass
class Publication:
    plan: Plan
    report: Report
    run: int
    guides: dict[str, list[GuideRow]]
    """For each source that was read to its end."""
    listings: "Listings | OutputError | None"
    tell: Tell

    def __call__(self, db: Db) -> None:
        plan, report = self.plan, self.report
        # A run of only some sources keeps even those that it does not know.
        kept = history.known_sources(db) if plan.options.get("only") else []
        snapshot = Snapshot(db, list(dict.fromkeys([*plan.sources, *kept])), plan.now)
        with transaction(db, keep=False) if report.dry_run else nullcontext():
            reported = history.last_reported_run(db)
            if any_read := bool(self.guides):
                with transaction(db):
                    self._promote(db)
            for source in report.sources:
                count_source(source, snapshot, plan.now)
            duplicates = find_duplicates(snapshot) if any_read else {}
            if any_read:
                add_findings(report, snapshot, duplicates, plan.config)
                add_changes(report, snapshot, reported)
            own = dict.fromkeys(plan.options.get("outputs", ()), OutputSettings())
            for name, settings in (plan.config.outputs.configured() | own).items():
                path = str(settings.path) if isinstance(settings, FileOutput) else None
                report.outputs.append(output := OutputReport(name, path=path))
                output.published_at, output.exported = exports.last_export(db, name)
                if any_read:
                    self._output(output, settings, snapshot, duplicates)
        upcoming = sum(source.upcoming for source in report.sources) - len(duplicates)
        report.exported = report.outputs[0].exported if report.outputs else upcoming

    def _promote(self, db: Db) -> None:
        plan = self.plan
        history.prune(db, plan.now, plan.config.keep_days)
        for source in self.report.sources:
            if source.name not in self.guides:
                continue
            rows = self.guides.pop(source.name)
            if self._passes_the_guard(db, source):
                pending.publish(db, source.name, self.run, plan.now)
                columns = {kind: x.columns for kind, x in plan.rules(source.name).layouts.items()}
                fetched = not plan.options.get("offline")
                pending.publish_guide(db, source.name, rows, columns, plan.now, fetched)
                source.status = "published"
            pending.discard_unused(db, source.name)
        if not plan.options.get("only"):
            for name in set(history.known_sources(db)) - plan.sources.keys():
                history.retire(db, name, self.run, plan.now)

    def _passes_the_guard(self, db: Db, source: SourceReport) -> bool:
        now = self.plan.now
        loss = pending.loss(db, source.name, wall_seconds(now.date(), now.time()))
        churn = (
            f"{loss.renumbered} of its events are back under new "
            f"ids, which a portal takes for new events."
        )
        if loss.renumbered:
            self.report.notes.append(finding(Note(causes.CHANGED_IDS, churn), source.name))
        if self._trips(loss.lost, loss.upcoming):
            why = churn if loss.renumbered else loss.example and f"For one of them: {loss.example}"
            source.status = "held"
            source.error = (
                f"{loss.lost} of its {loss.upcoming} upcoming events would be lost. "
                f"{why or 'They are no longer in the source, or now lie in the past.'} {_FORCE}"
            )
        return source.status != "held"

    def _trips(self, lost: int, upcoming: int) -> bool:
        return not self.plan.options.get("force") and self.plan.config.guard.trips(lost, upcoming)

    def _output(
        self,
        output: OutputReport,
        settings: OutputSettings,
        snapshot: Snapshot,
        duplicates: Duplicates,
    ) -> None:
        plan, name = self.plan, output.name
        agenda = Selection(name, settings, plan.config, plan.now, snapshot, duplicates, self.tell)
        self.tell(Progress("write", name))
        try:
            if clash := shared_id(snapshot, agenda.sources):
                raise Held(_SHARED_ID.format(*clash))
            self._replace(snapshot.db, agenda, settings, output)
        except Exception as error:  # one output's failure costs that output alone
            checkpoint()  # an interrupted statement is no failure
            log.debug("output %s failed\n%s", name, plan.config.traceback(error))
            if output.status != "published":
                output.status = "held" if isinstance(error, Held) else "failed"
            output.error = plan.config.scrub(describe(error))
        if output.status != "failed":
            self.report.omitted += agenda.omitted
            self.report.notes += agenda.notes
        self.tell(Progress("write", name, agenda.exported, "failed" if output.error else "done"))

    def _replace(
        self, db: Db, agenda: Selection, settings: OutputSettings, output: OutputReport
    ) -> None:
        plan, dry_run = self.plan, self.report.dry_run
        with ExitStack() as stack, transaction(db):
            exports.start_output(db)
            draft = None
            if isinstance(settings, FileOutput) and dry_run:
                self._writer(agenda.name)(agenda, stack.enter_context(Path(os.devnull).open("wb")))
            elif isinstance(settings, FileOutput):
                draft = stack.enter_context(Draft(settings.path))
                self._writer(agenda.name)(agenda, draft.file)
            elif agenda.name == "rpde":
                from ..outputs.jsonld import feed_items

                feed.replace_items(db, feed_items(agenda), plan.now)
            elif dry_run:
                return
            else:
                plan.options["outputs"][agenda.name].write(iter(agenda))
            agenda.flush()
            self._guard(db, agenda.name)
            exports.finish_output(
                db, agenda.name, self.run, plan.now, agenda.exported, agenda.sources
            )
            if draft:
                draft.publish()
                output.status = "published"
        output.status = "published"
        output.published_at, output.exported = exports.last_export(db, agenda.name)

    def _writer(self, name: str) -> Writer:
        if name != "plurio":
            write: Writer = import_module(f"..outputs.{_WRITERS[name]}", __package__).write
            return write
        from ..outputs.plurio import writer

        listings = self.listings
        if listings is None or isinstance(listings, PlurioError):
            raise Held(str(listings))
        return lambda agenda, file: writer.write(agenda, file, listings, self.plan.publisher)

    def _guard(self, db: Db, name: str) -> None:
        now = wall_seconds(self.plan.now.date(), self.plan.now.time())
        for source, lost, upcoming, reason in exports.losses(db, name, now):
            if self._trips(lost, upcoming):
                raise Held(
                    f"{lost} of the {upcoming} upcoming events of {source} would be left out or "
                    f"moved to the common place. For one of them: {reason} {_FORCE}"
                )
