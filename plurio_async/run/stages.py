"""The stages of a run: listings, then all sources at once, then publication, then the mail."""

import logging
import time
from contextlib import aclosing
from importlib import import_module

import anyio

from .. import causes
from ..config import Config
from ..errors import PlurioError, StoreBusy, StoreError, describe
from ..http import Http
from ..model import Note
from ..report.model import Report, SourceReport, finding
from ..report.summary import headline
from ..sources import reader_for
from ..sources.base import Context, Reader
from ..sources.own import OwnReader
from ..sources.stored import StoredReader
from ..store import history, pending
from ..store.packing import GuideRow
from ..threads import Threads
from ..values import printable
from .ingest import Ingest
from .options import Options, Plan, make_plan
from .progress import Progress, Tell
from .publish import Publication
from .store_thread import StoreThread, opened

log = logging.getLogger(__name__)


async def run_stages(config: Config, options: Options, tell: Tell) -> Report:
    """Raises ConfigError and StoreBusy. Every other failure is in the report, and is mailed."""
    started = time.monotonic()
    with Threads() as threads:
        plan = await threads.run(make_plan, config, options)
        if config.outputs.plurio:
            await threads.run(import_module, ".listings", __package__)  # lxml, off the loop
        report = Report(plan.now.isoformat(), bool(options.get("dry_run")))
        report.sources = [SourceReport(name) for name in plan.sources]
        try:
            async with opened(config.store) as store:
                await _harvest(plan, store, report, tell)
        except StoreBusy:
            raise
        except Exception as error:
            log.debug("the run failed\n%s", config.traceback(error))
            report.error = config.scrub(describe(error))
            _conclude(report)
        report.seconds = round(time.monotonic() - started, 2)
        if config.mail and not report.dry_run:
            await _mail(config, report, threads, tell)
    problems = report.problems() + [
        note.reason for note in report.notes[-1:] if note.cause == causes.MAIL
    ]
    line = printable(" ".join([f"{headline(report)} in {report.seconds} s.", *problems]))
    log.info("%s", line, extra={"exit_code": report.exit_code})
    return report


async def _harvest(plan: Plan, store: StoreThread, report: Report, tell: Tell) -> None:
    config, run = plan.config, await store.run(history.next_run)
    await store.run(pending.start_run)
    if not report.dry_run:
        await store.run(history.record_start, run, plan.now)
    publication = Publication(plan, report, run, {}, None, tell)
    contact = config.publisher.email or config.publisher.website or ""
    async with aclosing(Http(plan.options.get("session"), contact)) as http:
        if config.outputs.plurio:
            await _load_listings(publication, http, store)
        async with anyio.create_task_group() as group:
            for source in report.sources:
                if source.name in plan.fetched:
                    group.start_soon(_source, publication, source, http, store)
    await store.run_alone(publication)
    _conclude(report)
    if not report.dry_run:
        figures = report.exit_code, report.exported, len(report.omitted)
        await store.run(history.record_end, run, *figures, " ".join(report.problems()))


async def _load_listings(publication: Publication, http: Http, store: StoreThread) -> None:
    from .listings import ListingLoader

    plan = publication.plan
    assert plan.config.outputs.plurio
    fetch = not plan.options.get("offline")
    loader = ListingLoader(plan.config.outputs.plurio, http, store, plan.now, fetch)
    publication.tell(Progress("listings", "plurio"))
    publication.listings = await loader.load()
    for note in loader.notes:
        scrubbed = Note(note.cause, plan.config.scrub(note.reason))
        publication.report.notes.append(finding(scrubbed, output="plurio"))
    if isinstance(publication.listings, PlurioError):
        publication.tell(Progress("listings", "plurio", status="failed"))
    else:
        count = len(publication.listings.localisations)
        publication.tell(Progress("listings", "plurio", count, "done"))


async def _source(
    publication: Publication, source: SourceReport, http: Http, store: StoreThread
) -> None:
    """A failure here costs this source's freshness alone, unless it is the store that fails."""
    config = publication.plan.config
    try:
        publication.guides[source.name] = await _read(publication, source, http, store)
    except Exception as error:
        if isinstance(error, StoreError) or (
            isinstance(error, ExceptionGroup) and error.subgroup(StoreError)
        ):
            raise
        log.debug("source %s failed\n%s", source.name, config.traceback(error))
        source.status, source.error = "failed", config.scrub(describe(error))
        publication.tell(Progress("fetch", source.name, source.rows, "failed"))


async def _read(
    publication: Publication, source: SourceReport, http: Http, store: StoreThread
) -> list[GuideRow]:
    plan, name, tell = publication.plan, source.name, publication.tell
    rules, offline = plan.rules(name), plan.options.get("offline", False)

    def make_reader() -> Reader:
        own = plan.options.get("sources", {}).get(name)
        if offline:
            return StoredReader(context)
        return reader_for(context) if own is None else OwnReader(context, own)

    # One thread reads and normalises: two would only take the GIL from each other at every row.
    with Threads() as thread:
        context = Context(name, rules.settings, rules.layouts, plan.config, http, thread)
        context.scanned = lambda count: tell(Progress("scan", name, count))
        async with aclosing(await thread.run(make_reader)) as reader:
            ingest = Ingest(
                rules, plan.fingerprint(name), reader, store, thread, tell, source, not offline
            )
            await ingest.run()
    for note in context.notes:
        publication.report.notes.append(
            finding(Note(note.cause, plan.config.scrub(note.reason)), name)
        )
    return ingest.guide.rows


def _conclude(report: Report) -> None:
    statuses = {output.status for output in report.outputs}
    if not report.problems():
        report.exit_code, report.outcome = 0, "published"
    elif statuses & {"published", "held"} or (
        not (statuses or report.error)
        and any(s.status in ("published", "held") for s in report.sources)
    ):
        report.exit_code, report.outcome = 3, "partly published"


async def _mail(config: Config, report: Report, threads: Threads, tell: Tell) -> None:
    assert config.mail
    if config.mail.when == "problems" and not (
        report.exit_code or report.omitted or _troubles(report)
    ):
        return
    tell(Progress("mail", config.mail.host))
    try:
        await threads.run(__import__, "aiosmtplib")
        from ..report import letter, mail

        message = await threads.run(letter.compose, report, config.mail, config.publisher.name)
        await mail.send(message, config.mail, threads)
    except Exception as error:  # it must not undo a publication
        log.debug("the mail failed\n%s", config.traceback(error))
        reason = config.scrub(f"The report was not mailed to everyone: {describe(error)}")
        report.notes.append(finding(Note(causes.MAIL, reason)))
        tell(Progress("mail", config.mail.host, status="failed"))
    else:
        tell(Progress("mail", config.mail.host, 1, "done"))


def _troubles(report: Report) -> bool:
    watched = (causes.OLD_LISTING, causes.PICTURES_UNCHECKED, causes.CHANGED_IDS, causes.BAD_FLAG)
    return any(note.cause in watched for note in report.notes)
