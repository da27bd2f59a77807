"""`plurio run` and `plurio serve`."""

import asyncio
import gc
import logging
import sys
from pathlib import Path
from typing import Any

from ..config import Config
from ..config.salvage import salvage_config
from ..errors import PlurioError, describe
from ..model import causes
from ..model.values import printable
from ..report.results import Report
from ..run.handle import start
from ..run.mailing import Postman
from ..run.plan import local_now
from ..support.threads import Threads
from .display import show_progress, show_report
from .logs import start_logging
from .shell import print_json, say

log = logging.getLogger(__name__)


async def run(config: Config, as_json: bool, **options: Any) -> int:
    start_logging(config)
    gc.set_threshold(50_000)  # a run makes millions of short-lived tuples and next to no cycles
    sys.setswitchinterval(0.0005)  # the store's thread needs the GIL briefly, between statements
    try:
        async with start(config, **options) as handle:
            if sys.stderr.isatty() or not as_json:
                await show_progress(handle.progress())
            report = await handle.join()
    except asyncio.CancelledError:
        log.info("Stopped.", extra={"exit_code": 1})
        raise
    except PlurioError as error:
        await _tell_of_failure(config, error, by_mail=_is_unattended(options["dry_run"]))
        raise
    if as_json:
        print_json(report)
    else:
        show_report(report)
    for problem in (*report.problems(), *_unmailed(report)):
        say(problem, style="red", stderr=True)
    return report.exit_code


async def run_refused(file: Path, error: Exception, dry_run: bool) -> None:
    """For a configuration that cannot be loaded."""
    if _is_unattended(dry_run) and file.parent.is_dir():
        config = salvage_config(file, error)
        start_logging(config)
        await _tell_of_failure(config, error, by_mail=True)


def _is_unattended(dry_run: bool) -> bool:
    return not (sys.stderr.isatty() or dry_run)


def _unmailed(report: Report) -> list[str]:
    return [note.reason for note in report.notes if note.cause == causes.MAIL]


async def _tell_of_failure(config: Config, error: Exception, by_mail: bool) -> None:
    problem = f"The run could not start. {config.scrub(describe(error))}"
    report = Report(local_now(config).isoformat(), error=problem)
    if by_mail and config.mail:
        with Threads() as threads:
            await Postman(config, report, threads, lambda _: None).send_failure()
    log.info("%s", printable(" ".join([problem, *_unmailed(report)])), extra={"exit_code": 1})
    for reason in _unmailed(report):
        say(reason, style="red", stderr=True)


async def serve(config: Config, host: str, port: int) -> int:
    from aiohttp import web

    from .server import make_app

    runner = web.AppRunner(make_app(config), shutdown_timeout=1)
    await runner.setup()
    try:
        await web.TCPSite(runner, host, port).start()
        shown = f"[{host}]" if ":" in host else host
        say(f"Serving on http://{shown}:{runner.addresses[0][1]}/ until Ctrl-C.")
        await asyncio.Event().wait()
    finally:
        await runner.cleanup()
    return 0
