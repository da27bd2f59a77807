"""Getting the outputs ready, publishing what was harvested, and then each output."""

from typing import NamedTuple

from ..outputs.contract import Destination, OutputSettings, Setup
from ..outputs.event_pages import EventPages
from ..publish.amendments import amend
from ..publish.duplicates import Copy, find_copies
from ..publish.promotion import Promotion
from ..publish.refresh import Refresh
from ..publish.selection import Selection
from ..publish.standing_files import Doubt, check_files
from ..report.findings import Choices, add_changes, add_copy_findings, add_findings, count_source
from ..report.results import OutputReport, SourceReport
from ..report.unused_corrections import events_like_hidden_ones, unused_corrections
from ..store import history, last_delivery, losses
from ..store.db import begin_dry_run, transaction
from ..store.parts import drop_all_but
from ..store.published import Snapshot
from ..support.sqlite import Db
from .delivery import Delivery
from .plan import Plan
from .state import RunState, is_the_stores

Opened = dict[str, Destination | Exception]
"""For each output: it is ready, or this is why not."""


async def open_outputs(state: RunState) -> Opened:
    plan, config = state.plan, state.plan.config
    opened: Opened = {}
    translations = _translations(plan)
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
            country=config.country,
            translations=translations,
            pages=_pages_for(settings, plan, translations),
        )
        try:
            opened[name] = await settings.open(setup)
        except Exception as error:
            if is_the_stores(error):
                raise
            opened[name] = error
        state.note(setup.notes, output=name)
    return opened


def _translations(plan: Plan) -> list[str]:
    maps = (source.rules.maps["events"] for source in plan.sources.values())
    by_language = (columns for one in maps for columns in one.translated.values())
    return sorted({code for columns in by_language if len(columns) > 1 for code in columns})


def _pages_for(own: OutputSettings, plan: Plan, translations: list[str]) -> EventPages | None:
    """Those of the first site that is sure to take the same copy of an event in two sources."""
    sources = list(plan.sources)
    taken = Selection.of(sources, own.only_sources, own.only_categories)
    for site in plan.outputs.values():
        shown = Selection.of(sources, site.only_sources, site.only_categories)
        pages = site.pages(site.language or plan.config.language, translations)
        if pages and (len(shown.sources) == 1 or shown.is_within(taken)):
            return pages
    return None


class _Published(NamedTuple):
    snapshot: Snapshot
    copies: list[Copy]
    doubts: dict[str, Doubt]


async def publish(state: RunState, harvested: list[SourceReport], opened: Opened) -> None:
    """With nothing new to deliver, it only reports what stands."""
    plan, report = state.plan, state.report
    if report.dry_run:
        await state.store.run(begin_dry_run)
    due = bool(harvested) or await state.store.run(_any_from_the_future, plan)
    published = await state.store.run_alone(_publish_sources, state, harvested, due)
    snapshot, copies = published.snapshot, published.copies
    refresh = Refresh(snapshot, copies, state.number, plan.now, state.workers)
    deliveries, choices = [], []
    for name, settings in plan.outputs.items():
        path = settings.written()
        output = OutputReport(name, path=str(path) if path else None)
        report.outputs.append(output)
        selection = Selection.of(snapshot.sources, settings.only_sources, settings.only_categories)
        delivery = Delivery(state, output, selection, published.doubts.get(name))
        if due and await delivery.prepare(opened[name], refresh):
            deliveries.append(delivery)
        if name in refresh.amendments:
            choices.append(Choices(name, selection, refresh.amendments[name]))
    if not choices:
        everything = Selection.of(snapshot.sources, None, None)
        choices.append(Choices(None, everything, amend(copies, everything.takes)))
    add_copy_findings(report, copies, choices, plan.now)
    state.workers.stop()  # delivering needs their memory and their cores
    for delivery in deliveries:
        await delivery.deliver()
    for output in report.outputs:
        last = await state.store.run(last_delivery.last_export, output.name)
        output.published_at, output.exported = last
    repeats = sum(bool(amendment.instead) for amendment in choices[0].amendments.values())
    upcoming = sum(source.upcoming for source in report.sources) - repeats
    report.exported = report.outputs[0].exported if report.outputs else upcoming


def _any_from_the_future(db: Db, plan: Plan) -> bool:
    """What a run at a later time delivered lacks the events that lie between."""
    return any(last_delivery.is_from_the_future(db, name, plan.now) for name in plan.outputs)


def _publish_sources(
    db: Db, state: RunState, harvested: list[SourceReport], due: bool
) -> _Published:
    plan, report = state.plan, state.report
    last_reported = history.last_reported_run(db)
    doubts = {}
    if due:
        with transaction(db):
            paths = {name: settings.written() for name, settings in plan.outputs.items()}
            doubts = check_files(db, paths, plan.now)
            for name in plan.outputs if plan.judge.force else ():
                losses.forget(db, losses.Subject("output", name))
            _promote(db, state, harvested)
            # Last, since a source may have just brought back an entry that was deleted long ago.
            history.prune(db, plan.now, plan.config.keep_days)
            drop_all_but(db, list(plan.outputs))
    sources = dict.fromkeys([*plan.sources, *history.published_sources(db)])
    snapshot = Snapshot(db, list(sources), plan.now, plan.config.aliases.places)
    for source in report.sources:
        count_source(source, snapshot, plan.now)
    if not due:
        return _Published(snapshot, [], doubts)
    add_findings(report, snapshot, plan.outputs.values())
    report.notes += unused_corrections(db, state.corrections, plan.rules())
    report.notes += events_like_hidden_ones(db, state.corrections, plan.now)
    add_changes(report, snapshot, last_reported)
    return _Published(snapshot, find_copies(snapshot), doubts)


def _promote(db: Db, state: RunState, harvested: list[SourceReport]) -> None:
    plan, report = state.plan, state.report
    # A run of only some sources keeps even those that it does not know.
    kept = history.known_sources(db) if plan.options.get("only") else []
    promotion = Promotion(db, state.number, plan.judge, fetched=not plan.options.get("offline"))
    rules = [plan.sources[source.name].rules for source in harvested]
    promotion.publish(rules, remaining=[*plan.sources, *kept])
    for source in harvested:
        source.status = "published"
        state.note(promotion.notes.get(source.name, []), source=source.name)
    report.sources += (SourceReport(name) for name in promotion.held if name not in plan.sources)
    for source in report.sources:
        if hold := promotion.held.get(source.name):
            source.status, source.error, source.note = "held", str(hold), hold.note
