"""Mailing a run's report, to each audience that it has news for. A failure undoes nothing."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from ..config import Config
from ..errors import StoreError, describe
from ..model import Reason
from ..report.news import News, news_for
from ..report.results import Report, finding
from ..store import history, mailed
from ..support.progress import Progress, Tell
from ..support.sqlite import Db
from ..support.threads import Threads
from .state import RunState

if TYPE_CHECKING:
    from email.message import EmailMessage

log = logging.getLogger(__name__)


def due_news(db: Db, state: RunState) -> list[News]:
    """For the audiences that are to get a mail. Solved problems are forgotten."""
    config, report = state.plan.config, state.report
    if not config.mail or report.dry_run:
        return []
    with_recipients = (name for name, source in config.sources.items() if source.mail_to)
    due = []
    for audience in ("", *with_recipients):
        news = news_for(audience, report, mailed.known(db, audience))
        # What has failed, or was not read, has not reported its problems.
        if not (
            report.exit_code or state.plan.options.get("only") or state.plan.options.get("offline")
        ):
            mailed.forget(db, audience, news.solved)
        if news.new or news.troubles or _is_due_anyway(audience, config, report):
            due.append(news)
    return due


def _is_due_anyway(audience: str, config: Config, report: Report) -> bool:
    assert config.mail
    if audience:
        return any(source.error for source in report.sources if source.name == audience)
    return config.mail.when == "always" or bool(report.exit_code) or report.after_lost_mail


@dataclass
class Postman:
    config: Config
    report: Report
    threads: Threads
    tell: Tell

    async def send_failure(self) -> None:
        """For a run that has no store to ask."""
        if self.config.mail and not self.report.dry_run:
            await self._send(News("", [], [], set(), []), None)

    async def send_news(self, due: list[News], state: RunState) -> None:
        for news in due:
            if await self._send(news, state):
                with suppress(StoreError):  # the next mail then repeats this one's news
                    await state.store.run(_remember, news, state.number)

    async def _send(self, news: News, state: RunState | None) -> bool:
        """Returns whether anybody got it. If not everybody did, the report has a note."""
        config = self.config
        assert config.mail
        host, taken = config.mail.host, False
        self.tell(Progress("mail", host))
        try:
            await self.threads.run(import_module, "..report.mail", __package__)
            from ..report import mail

            if state:
                message = await state.store.run_alone(self._compose, news, state)
            else:
                message = await self.threads.run(self._compose, None, news, None)
            refusals = await mail.send(message, config.mail, self.threads)
            taken = True
            if refusals:
                raise mail.MailError(f"the server refused {', '.join(refusals)}")
        except Exception as error:
            log.debug("the mail failed\n%s", config.traceback(error))
            self.report.notes.append(
                finding(Reason.NOT_MAILED(error=config.scrub(describe(error))))
            )
            self.tell(Progress("mail", host, status="failed"))
        else:
            self.tell(Progress("mail", host, 1, "done"))
        return taken

    def _compose(self, db: Db | None, news: News, state: RunState | None) -> "EmailMessage":
        from ..report.letter import StoredFacts, compose
        from ..report.pointers import Pointers

        details = None
        if db and state:
            pointers = Pointers(db, state.plan.rules(), state.corrections, state.plan.now.date())
            details = StoredFacts(pointers, state.corrections)
        return compose(self.report, news, details, self.config)


def _remember(db: Db, news: News, run: int) -> None:
    mailed.add(db, news.source, (problem.digest for problem in news.new))
    if not news.source:
        history.record_mailed(db, run)
