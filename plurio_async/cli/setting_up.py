"""`plurio init` and `plurio check`."""

import re
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from ..config import Config
from ..model.values import shortened
from ..run.handle import start
from ..run.plan import local_now
from .display import show_findings, show_progress
from .init.draft import draft, refuse_existing, source_at, write_demo
from .shell import say
from .trial import Verdict, first_events, mail_verdict, redirected, verdicts


async def init(folder: Path, source: str | None, localisations: Path | None, encoding: str) -> int:
    if source is None:
        write_demo(folder)
        say(f"Wrote a made-up museum to {folder}. Next: cd {folder} && plurio run")
        return 0
    refuse_existing(folder, "config.toml")
    text = await draft(*source_at(source, encoding), localisations)
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "config.toml").open("x", encoding="utf-8") as file:
        file.write(text)
    say(f"Drafted {folder / 'config.toml'}. Read it, then: cd {folder} && plurio check")
    for variable in re.findall(r"variable (PLURIO_\w+)", text):
        say(f"The secret is not in the file. Set the environment variable {variable} to it.")
    return 0


async def check(config: Config, now: datetime | None) -> int:
    moment = local_now(config, now)
    with TemporaryDirectory(prefix="plurio-") as folder:
        trial = redirected(config, Path(folder))
        async with start(trial, now=moment) as run:
            await show_progress(run.progress())
            report = await run.join()
        for name, event in () if report.error else first_events(trial, moment):
            say()
            say(name, style="bold")
            for label, value in (event.normalised | event.outputs).items():
                say((f"{label}: ", "cyan"), shortened(value), indent=2)
    show_findings(report)
    found = [Verdict("configuration"), *verdicts(config, report)]
    if config.mail:
        found.append(await mail_verdict(config))
    say()
    for verdict in found:
        mark = ("problem  ", "bold red") if verdict.problem else ("ok       ", "green")
        say(mark, ": ".join(filter(None, (verdict.subject, verdict.problem or verdict.detail))))
        if verdict.problem:
            say(f"Remedy: {verdict.remedy}", style="dim", indent=9)
    say("Nothing was published or sent.")
    return int(any(verdict.problem for verdict in found))
