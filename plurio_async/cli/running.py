"""`plurio run` and `plurio serve`."""

import asyncio
import gc
import logging
import sys
from typing import Any

from ..config import Config
from ..errors import StoreBusy
from ..model import causes
from ..run.handle import start
from .display import show_progress, show_report
from .logs import start_logging
from .shell import print_json, say


async def run(config: Config, as_json: bool, **options: Any) -> int:
    start_logging(config)
    gc.set_threshold(50_000)  # a run makes millions of short-lived tuples and next to no cycles
    sys.setswitchinterval(0.0005)  # the store's thread needs the GIL briefly, between statements
    try:
        async with start(config, **options) as handle:
            if sys.stderr.isatty() or not as_json:
                await show_progress(handle.progress())
            report = await handle.join()
    except (StoreBusy, asyncio.CancelledError) as error:
        logging.getLogger(__name__).info("%s", str(error) or "Stopped.", extra={"exit_code": 1})
        raise
    if as_json:
        print_json(report)
    else:
        show_report(report)
    unmailed = [note.reason for note in report.notes if note.cause == causes.MAIL]
    for problem in (*report.problems(), *unmailed):
        say(problem, style="red", stderr=True)
    return report.exit_code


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
