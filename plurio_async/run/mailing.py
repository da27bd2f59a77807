"""Mailing a run's report. A failure never undoes a publication."""

import logging

from ..config import Config
from ..errors import describe
from ..model import Reason, causes
from ..report.results import Report, finding
from ..support.progress import Progress, Tell
from ..support.threads import Threads

log = logging.getLogger(__name__)

_TROUBLES = (causes.OLD_LISTING, causes.PICTURES_UNCHECKED, causes.CHANGED_IDS, causes.BAD_FLAG)


def is_due(config: Config, report: Report) -> bool:
    if not config.mail or report.dry_run:
        return False
    troubled = report.exit_code or report.omitted or any(n.cause in _TROUBLES for n in report.notes)
    return bool(config.mail.when == "always" or troubled or report.after_lost_mail)


async def mail_report(config: Config, report: Report, threads: Threads, tell: Tell) -> bool:
    """Returns whether anybody got it. If not everybody did, the report has a note."""
    assert config.mail
    host, taken = config.mail.host, False
    tell(Progress("mail", host))
    try:
        await threads.run(__import__, "aiosmtplib")
        from ..report import letter, mail

        message = await threads.run(letter.compose, report, config.mail, config.publisher.name)
        refusals = await mail.send(message, config.mail, threads)
        taken = True
        if refusals:
            raise mail.MailError(f"the server refused {', '.join(refusals)}")
    except Exception as error:
        log.debug("the mail failed\n%s", config.traceback(error))
        report.notes.append(finding(Reason.NOT_MAILED(error=config.scrub(describe(error)))))
        tell(Progress("mail", host, status="failed"))
    else:
        tell(Progress("mail", host, 1, "done"))
    return taken
