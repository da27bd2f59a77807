"""The stages of a run: outputs get ready, all sources are read at once, publication, the mail."""

import logging
import time
from contextlib import aclosing

from ..config import Config
from ..errors import StoreBusy, describe
from ..model import Reason, causes
from ..model.values import printable
from ..report.results import Report, SourceReport, finding
from ..report.summary import headline
from ..store import history
from ..store.access import StoreThread, opened
from ..support.http import Http
from ..support.progress import Progress, Tell
from ..support.threads import Threads
from ..support.workers import Workers
from .plan import Options, Plan, make_plan
from .publishing import open_outputs, publish
from .source_tasks import harvest_sources
from .state import RunState

log = logging.getLogger(__name__)


async def run_stages(config: Config, options: Options, tell: Tell) -> Report:
    """Raises ConfigError and StoreBusy. Every other failure is in the report, and is mailed."""
    started = time.monotonic()
    with Threads() as threads:
        plan = await threads.run(make_plan, config, options)
        report = Report(plan.now.isoformat(), bool(options.get("dry_run")))
        report.sources = [SourceReport(name) for name in plan.sources]
        try:
            async with opened(config.store, dry_run=report.dry_run) as store:
                await _with_the_store(plan, store, report, tell)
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


async def _with_the_store(plan: Plan, store: StoreThread, report: Report, tell: Tell) -> None:
    number = await store.run(history.next_run)
    if not report.dry_run:
        await store.run(history.record_start, number, plan.now)
    contact = plan.config.publisher.email or plan.config.publisher.website or ""
    async with aclosing(Http(plan.options.get("session"), contact)) as http:
        with Workers() as workers:
            state = RunState(plan, number, report, store, http, workers, tell)
            outputs = await open_outputs(state)
            harvested = await harvest_sources(state)
            await publish(state, harvested, outputs)
    _conclude(report)
    if not report.dry_run:
        ending = history.Ending(
            exit_code=report.exit_code,
            exported=report.exported,
            omitted=len(report.omitted),
            problems=" ".join(report.problems()) or None,
        )
        await store.run(history.record_end, number, ending)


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
        report.notes.append(finding(Reason.NOT_MAILED(error=config.scrub(describe(error)))))
        tell(Progress("mail", config.mail.host, status="failed"))
    else:
        tell(Progress("mail", config.mail.host, 1, "done"))


def _troubles(report: Report) -> bool:
    watched = (causes.OLD_LISTING, causes.PICTURES_UNCHECKED, causes.CHANGED_IDS, causes.BAD_FLAG)
    return any(note.cause in watched for note in report.notes)
