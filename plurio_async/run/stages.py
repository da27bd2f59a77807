"""The stages of a run: outputs get ready, all sources are read at once, publication, the mail."""

import logging
import time
from contextlib import AsyncExitStack, aclosing
from typing import NamedTuple

from ..config import Config
from ..errors import StoreBusy, describe
from ..model import causes
from ..model.values import printable
from ..report.news import News
from ..report.results import Report, SourceReport
from ..report.summary import headline
from ..store import history, undo
from ..store.access import StoreThread, opened
from ..support.http import Http
from ..support.progress import Tell
from ..support.threads import Threads
from ..support.workers import Workers
from .mailing import Postman, due_news
from .plan import Options, Plan, make_plan
from .publishing import open_outputs, publish
from .source_tasks import harvest_sources
from .state import RunState

log = logging.getLogger(__name__)


class _Ended(NamedTuple):
    state: RunState
    news: list[News]
    """For each audience that is to get a mail."""


async def run_stages(config: Config, options: Options, tell: Tell) -> Report:
    """Raises ConfigError and StoreBusy. Every other failure is in the report, and is mailed."""
    started = time.monotonic()
    with Threads() as threads:
        plan = await threads.run(make_plan, config, options)
        report = Report(plan.now.isoformat(), bool(options.get("dry_run")))
        report.sources = [SourceReport(name) for name in plan.sources]
        async with AsyncExitStack() as stack:
            ended = None
            try:
                opening = opened(config.store, rehearsed_at=plan.now if report.dry_run else None)
                store = await stack.enter_async_context(opening)
                ended = await _with_the_store(plan, store, report, tell)
            except StoreBusy:
                raise
            except Exception as error:
                log.debug("the run failed\n%s", config.traceback(error))
                report.error = config.scrub(describe(error))
                _conclude(report)
            report.seconds = round(time.monotonic() - started, 2)
            postman = Postman(config, report, threads, tell)
            await (postman.send_news(ended.news, ended.state) if ended else postman.send_failure())
    problems = report.problems() + [
        note.reason for note in report.notes if note.cause == causes.MAIL
    ]
    line = printable(" ".join([f"{headline(report)} in {report.seconds} s.", *problems]))
    log.info("%s", line, extra={"exit_code": report.exit_code})
    return report


async def _with_the_store(plan: Plan, store: StoreThread, report: Report, tell: Tell) -> _Ended:
    await store.run_alone(undo.start_run, plan.now, plan.ahead, report.dry_run)
    number = await store.run(history.next_run)
    report.after_lost_mail = bool(plan.config.mail) and await store.run(history.owes_a_mail)
    if not report.dry_run:
        await store.run(history.record_start, number, plan.now)
    contact = plan.config.publisher.email or plan.config.publisher.website or ""
    agent = plan.config.user_agent or ""
    async with aclosing(Http(plan.options.get("session"), contact, agent)) as http:
        with Workers() as workers:
            state = RunState(plan, number, report, store, http, workers, tell)
            outputs = await open_outputs(state)
            harvested = await harvest_sources(state)
            await publish(state, harvested, outputs)
    _conclude(report)
    news = await store.run(due_news, state)
    if not report.dry_run:
        ending = history.Ending(
            exit_code=report.exit_code,
            exported=report.exported,
            omitted=report.left_out(),
            problems=" ".join(report.problems()) or None,
            told=all(one.source for one in news),
        )
        await store.run(history.record_end, number, ending)
    return _Ended(state, news)


def _conclude(report: Report) -> None:
    """A run that could read no source has failed, even if it has put its outputs right."""
    was_read = any(source.status in ("published", "held") for source in report.sources)
    stands = any(output.status in ("published", "held") for output in report.outputs)
    if not report.problems():
        report.exit_code, report.outcome = 0, "published"
    elif was_read and (stands or not (report.outputs or report.error)):
        report.exit_code, report.outcome = 3, "partly published"
