"""`plurio init` and `plurio check`."""

from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from ..config import Config, parse_config
from ..errors import ConfigError
from ..model.values import shortened
from ..report.results import Report
from ..run.handle import start
from ..run.plan import local_now
from ..sources.samples import Login
from ..support.secrets import Password
from .display import show_findings, show_progress, show_what_would_be_sent
from .init.demo import refuse_existing, write_demo
from .init.draft import draft
from .shell import say
from .trial import Verdict, doubts, first_events, mail_verdict, redirected, verdicts


async def init(
    folder: Path,
    source: str | None,
    localisations: Path | None = None,
    encoding: str | None = None,
    user: str | None = None,
    password: str | None = None,
    now: datetime | None = None,
) -> int:
    if source is None:
        write_demo(folder)
        say(f"Wrote a made-up museum to {folder}. Next: cd {folder} && plurio run")
        return 0
    refuse_existing(folder, "config.toml")
    login = Login(user, Password(password or "")) if user else None
    drafted = await draft(source, encoding, login, localisations)
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "config.toml").open("x", encoding="utf-8") as file:
        file.write(drafted.text)
    try:
        config = parse_config(drafted.settings(), folder)
    except ConfigError as error:
        say(f"Drafted {folder / 'config.toml'}, which you need to complete: {error}")
        return 1
    report, doubtful = await _show_trial(config, now)
    say()
    for one in report.sources:
        counts = f"{one.upcoming:,} upcoming, {one.ended:,} ended, {one.unpublished:,} unpublished"
        say(one.error or f"Events: {counts}, {one.omitted:,} left out.")
        if one.ended and not one.upcoming:
            say("To see events that have ended, give `plurio check` an earlier --now.")
    _show_doubts([*drafted.questions, *doubtful])
    say(f"Drafted {folder / 'config.toml'}. Read it, then: cd {folder} && plurio check")
    for variable in drafted.variables():
        say(f"The secret is not in the file. Set the environment variable {variable} to it.")
    return 0


async def _show_trial(config: Config, now: datetime | None) -> tuple[Report, list[str]]:
    """Show the first events as they would go out. Gives the report, and what looks wrong."""
    moment = local_now(config, now)
    with TemporaryDirectory(prefix="plurio-") as folder:
        trial = redirected(config, Path(folder))
        async with start(trial, now=moment) as run:
            await show_progress(run.progress())
            report = await run.join()
        if report.error:
            return report, []
        for name, event in first_events(trial, moment):
            say()
            say(name, style="bold")
            for label, value in (event.normalised | event.outputs).items():
                say((f"{label}: ", "cyan"), shortened(value), indent=2)
        return report, list(doubts(trial, moment))


def _show_doubts(doubtful: list[str]) -> None:
    for doubt in doubtful:
        say(("doubt    ", "bold yellow"), doubt)


async def check(config: Config, now: datetime | None) -> int:
    report, doubtful = await _show_trial(config, now)
    show_findings(report)
    show_what_would_be_sent(report)
    found = [Verdict("configuration"), *verdicts(config, report)]
    if config.mail:
        found.append(await mail_verdict(config))
    say()
    for verdict in found:
        mark = ("problem  ", "bold red") if verdict.problem else ("ok       ", "green")
        say(mark, ": ".join(filter(None, (verdict.subject, verdict.problem or verdict.detail))))
        if verdict.problem:
            say(f"Remedy: {verdict.remedy}", style="dim", indent=9)
    _show_doubts(doubtful)
    say("Nothing was published or sent.")
    return int(any(verdict.problem for verdict in found))
