"""Getting the outputs ready, publishing what was harvested, and then each output."""

from ..errors import Held
from ..model import Note
from ..outputs.contract import Destination, Setup
from ..publish.duplicates import Duplicates, find_duplicates
from ..publish.promotion import promote
from ..publish.refresh import Refresh
from ..publish.selection import Selection
from ..report.findings import add_changes, add_findings, count_source
from ..report.results import OutputReport, SourceReport
from ..store import history, last_delivery
from ..store.db import begin_dry_run, transaction
from ..store.parts import drop_all_but
from ..store.published import Snapshot
from ..support.sqlite import Db
from .delivery import Delivery
from .state import RunState, is_the_stores

Opened = dict[str, Destination | Exception]
"""For each output: it is ready, or this is why not."""


async def open_outputs(state: RunState) -> Opened:
    plan, config = state.plan, state.plan.config
    opened: Opened = {}
    for name, settings in plan.outputs.items():
        setup = Setup(
            name=name,
            language=settings.language or config.language,
            zone=config.timezone,
            publisher=config.publisher,
            contact=plan.publisher,
            now=plan.now,
            offline=plan.options.get("offline", False),
            http=state.http,
            store=state.store,
            tell=state.tell,
        )
        try:
            opened[name] = await settings.open(setup)
        except Exception as error:
            if is_the_stores(error):
                raise
            opened[name] = error
        state.note(setup.notes, output=name)
    return opened


async def publish(state: RunState, harvested: list[SourceReport], opened: Opened) -> None:
    """With nothing harvested, it only reports what stands."""
    report = state.report
    if report.dry_run:
        await state.store.run(begin_dry_run)
    snapshot, duplicates = await state.store.run_alone(_publish_sources, state, harvested)
    refresh = Refresh(snapshot, duplicates, state.plan.now, state.workers)
    deliveries = []
    for name, settings in state.plan.outputs.items():
        path = settings.written()
        output = OutputReport(name, path=str(path) if path else None)
        report.outputs.append(output)
        selection = Selection.of(snapshot.sources, settings.only_sources, settings.only_categories)
        delivery = Delivery(state, output, selection)
        if harvested and await delivery.prepare(opened[name], refresh):
            deliveries.append(delivery)
    state.workers.stop()  # delivering needs their memory and their cores
    for delivery in deliveries:
        await delivery.deliver()
    for output in report.outputs:
        last = await state.store.run(last_delivery.last_export, output.name)
        output.published_at, output.exported = last
    upcoming = sum(source.upcoming for source in report.sources) - len(duplicates)
    report.exported = report.outputs[0].exported if report.outputs else upcoming


def _publish_sources(
    db: Db, state: RunState, harvested: list[SourceReport]
) -> tuple[Snapshot, Duplicates]:
    plan, report = state.plan, state.report
    # A run of only some sources keeps even those that it does not know.
    kept = history.known_sources(db) if plan.options.get("only") else []
    snapshot = Snapshot(db, list(dict.fromkeys([*plan.sources, *kept])), plan.now)
    last_reported = history.last_reported_run(db)
    if harvested:
        with transaction(db):
            for source in harvested:
                _promote(db, state, source)
            for name in set(history.known_sources(db)) - set(snapshot.sources):
                history.retire(db, name, state.number, plan.now)
            # Last, since a source may have just brought back an entry that was deleted long ago.
            history.prune(db, plan.now, plan.config.keep_days)
            drop_all_but(db, list(plan.outputs))
    for source in report.sources:
        count_source(source, snapshot, plan.now)
    if not harvested:
        return snapshot, {}
    duplicates = find_duplicates(snapshot)
    add_findings(report, snapshot, duplicates, plan.outputs.values())
    add_changes(report, snapshot, last_reported)
    return snapshot, duplicates


def _promote(db: Db, state: RunState, source: SourceReport) -> None:
    plan = state.plan
    rules, fetched = plan.sources[source.name].rules, not plan.options.get("offline")
    notes: list[Note] = []
    try:
        promote(db, rules, state.number, plan.now, plan.guard, fetched, notes)
        source.status = "published"
    except Held as hold:
        source.status, source.error = "held", str(hold)
    state.note(notes, source=source.name)
