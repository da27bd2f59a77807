"""Harvesting all sources at once. A failure costs that source's freshness alone."""

from contextlib import aclosing

import anyio

from ..harvesting.build import BuildEvents
from ..harvesting.intake import Intake
from ..harvesting.offline import StoredReader
from ..harvesting.workbench import Workbench
from ..model import Unreadable, sentence
from ..report.results import SourceReport
from ..sources.contract import Context, Reader
from ..sources.deadline import Deadline
from ..sources.downloads import Downloads, folder_of, forget_sources
from ..store import pending, published
from ..support.progress import Progress
from ..support.threads import Threads
from .correcting import load_corrections
from .state import RunState, is_the_stores


async def harvest_sources(state: RunState) -> list[SourceReport]:
    """Returns those that were read to their end."""
    plan = state.plan
    offline = plan.options.get("offline", False)
    await state.store.run_alone(pending.start_run, plan.fetched, plan.now.date(), offline)
    fetched = [source for source in state.report.sources if source.name in plan.fetched]
    if not state.report.dry_run:
        forget_sources(plan.config.store, keep=plan.sources)
    try:
        state.corrections = await load_corrections(state)
    except Unreadable as error:
        for source in fetched:
            source.status, source.error, source.note = "failed", sentence(error.why), error.why
        return []
    async with anyio.create_task_group() as group:
        for source in fetched:
            group.start_soon(_try_source, state, source)
    return [source for source in fetched if source.status != "failed"]


async def _try_source(state: RunState, source: SourceReport) -> None:
    try:
        await _harvest_source(state, source)
    except Exception as error:
        if is_the_stores(error):
            raise
        source.status = "failed"
        source.error = state.describe_failure(f"source {source.name}", error)
        state.tell(Progress("fetch", source.name, source.rows, "failed"))


async def _harvest_source(state: RunState, source: SourceReport) -> None:
    plan, name, workers = state.plan, source.name, state.workers
    settings, rules, fingerprint = plan.sources[name]

    def scanned(count: int) -> None:
        state.tell(Progress("scan", name, count))

    def make_reader() -> Reader:
        if plan.options.get("offline"):
            return StoredReader(settings, context, name, plan.config.store)
        return settings.reader(context)

    passwords = plan.config.passwords if plan.pipes else ()
    corrections = state.corrections.of_source(name)
    build = BuildEvents(rules, plan.now.date(), plan.pipes, passwords, corrections)
    was_published = bool(await state.store.run(published.stored_columns, name))
    with Threads() as reading, Threads(workers.count) as building:
        http, deadline = state.http.for_a_source(settings.user_agent), Deadline()
        copies = folder_of(plan.config.store, name)
        downloads = Downloads(http, reading, deadline, copies, read_only=state.report.dry_run)
        context = Context(
            rules.maps,
            rules.zone,
            http,
            downloads,
            deadline,
            reading,
            workers,
            scanned,
            was_published,
        )
        bench = Workbench(rules, fingerprint, corrections, state.store, workers, building)
        async with (
            context.deadline.within(settings.patience()),
            aclosing(await reading.run(make_reader)) as reader,
        ):
            intake = Intake(bench, reader, build, state.tell)
            try:
                await intake.run()
            finally:
                source.rows, source.normalised = intake.fetched, intake.built
        if not plan.options.get("offline"):
            await reading.run(downloads.drop_unused)
    state.note(context.notes, source=name)
