"""One output's way from its parts, past the guard, to the public. A failure costs it alone."""

from contextlib import suppress
from pathlib import Path

from ..errors import Held, StoreError
from ..model import Reason
from ..outputs.contract import Destination
from ..outputs.edition import Edition, Remark
from ..publish.guard import Guarded
from ..publish.refresh import Refresh
from ..publish.selection import Selection
from ..publish.standing_files import Doubt
from ..report.findings import add_output_findings
from ..report.results import OutputReport, finding
from ..store import last_delivery, parts
from ..store.db import require_dry_run
from ..store.losses import Loss
from ..support.files import FileMark
from ..support.progress import Progress, Status
from ..support.sqlite import Db
from .state import RunState


class Delivery:
    def __init__(
        self, state: RunState, output: OutputReport, selection: Selection, doubt: Doubt | None
    ) -> None:
        self._state, self._output, self._selection = state, output, selection
        self._doubt = doubt
        self._parts: parts.Parts | None = None
        self._exported = 0

    async def prepare(self, destination: Destination | Exception, refresh: Refresh) -> bool:
        """Bring the parts up to date. Returns whether they may be delivered."""
        name, plan = self._output.name, self._state.plan

        def refresh_and_guard(db: Db) -> None:
            renderer = self._destination.renderer
            self._parts = refresh.parts(name, renderer, self._selection, self._progress)
            self._exported = self._parts.count()
            try:
                if self._doubt and not plan.judge.force:
                    self._spare_what_stands()
                plan.judge.output(db, name)
            except Held:
                last_delivery.hold(db, name)
                raise

        self._progress(0)
        try:
            if isinstance(destination, Exception):
                raise destination
            self._destination = destination
            await self._state.store.run_alone(refresh_and_guard)
        except Exception as error:
            await self._finish(error)
            return False
        return True

    def _spare_what_stands(self) -> None:
        """Raises Held if the public may have events that the store does not."""
        for source in self._state.report.sources:
            outdated = self._doubt is Doubt.OUTDATED and source.status != "published"
            empty = source.status == "published" and not source.rows
            lacking = outdated or empty or not source.fetched_at
            if source.name in self._selection.sources and lacking:
                raise Guarded(Reason.STORE_LACKS_A_SOURCE(source=source.name))
        if self._doubt is Doubt.NEVER_DELIVERED and not self._exported:
            raise Guarded(Reason.STORE_IS_EMPTY())

    async def deliver(self) -> None:
        assert self._parts
        state, output, now = self._state, self._output, self._state.plan.now
        edition = Edition(self._parts, state.store, now, self._vet_strangers)
        try:
            try:
                if state.report.dry_run:
                    await self._destination.rehearse(edition)
                else:
                    await self._destination.deliver(edition)
            finally:
                output.sent = edition.sent
            output.status = "published"
            state.note(edition.notes, output=output.name)
            self._report_remarks(edition.remarks)
            await state.store.run_alone(self._remember)
        except Exception as error:
            await self._finish(error)
        else:
            await self._finish(None)

    def _vet_strangers(self, count: int, total: int) -> None:
        """A source that was not read may be why the store does not know them."""
        sources = (one for one in self._state.report.sources if one.name in self._selection.sources)
        all_were_read = all(one.status == "published" and one.rows for one in sources)
        self._state.plan.judge.strangers(Loss(count, total), all_were_read)

    def _report_remarks(self, remarks: list[Remark]) -> None:
        report, name = self._state.report, self._output.name
        for one in remarks:
            findings = report.omitted if one.left_out else report.notes
            findings.append(finding(one.note, one.source, one.key, one.title, name, date=one.day))
        self._exported -= len({(one.source, one.key) for one in remarks if one.left_out})

    def _remember(self, db: Db) -> None:
        state, path = self._state, self._output.path
        file = FileMark.of(Path(path)) if path and not state.report.dry_run else None
        sources = self._selection.sources
        export = last_delivery.Export(state.number, state.plan.now, self._exported, sources, file)
        last_delivery.remember(db, self._output.name, export)

    async def _finish(self, error: Exception | None) -> None:
        state, output = self._state, self._output
        if error:
            output.error = state.describe_failure(f"output {output.name}", error)
            output.note = error.note if isinstance(error, Guarded) else None
            if output.status != "published":  # or else only the store's note of that failed
                output.status = "held" if isinstance(error, Held) else "failed"
        if state.report.dry_run:
            await state.store.run(require_dry_run)
        if output.status == "failed":
            with suppress(StoreError):  # a damaged part must not fail it again every night
                await state.store.run_alone(parts.drop, output.name)
        elif rendered := self._parts:
            await state.store.run_alone(lambda _: add_output_findings(state.report, rendered))
        self._progress(self._exported, "failed" if error else "done")

    def _progress(self, count: int, status: Status = "running") -> None:
        self._state.tell(Progress("write", self._output.name, count, status))
