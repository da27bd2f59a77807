"""A run on the terminal: its progress, then its summary."""

import sys
from collections.abc import AsyncIterator
from pathlib import Path

from msgspec.structs import asdict

from ..report.results import Report
from ..report.summary import changes_line, headline, no_action_line, sections, status_lines
from ..support.progress import Progress
from .shell import STATUS_STYLES, console, say

PER_CAUSE = 5
PER_KIND_SENT = 20
_OUTCOME_STYLES = {0: "bold green", 1: "bold red", 3: "bold yellow"}


async def show_progress(events: AsyncIterator[Progress]) -> None:
    if sys.stderr.isatty():
        await _live(events)
        return
    async for event in events:
        if event.status != "running":
            say(f"{event.name}: {event.stage} {event.status}, {event.count:,}", stderr=True)


async def _live(events: AsyncIterator[Progress]) -> None:
    from rich import progress
    from rich.text import Text

    class Figures(progress.ProgressColumn):
        def render(self, task: progress.Task) -> Text:
            seconds = task.finished_time or task.elapsed or 0
            rate = f"{task.completed / seconds:>9,.0f}/s" if seconds > 0.05 else " " * 11
            return Text.assemble(f"{task.completed:>9,.0f} ", (f"{rate} {seconds:5.1f} s", "dim"))

    display = progress.Progress(
        progress.SpinnerColumn(finished_text=" "),
        progress.TextColumn("{task.fields[name]}", style="bold", markup=False),
        progress.TextColumn("{task.description}"),
        progress.BarColumn(bar_width=20),
        Figures(),
        console=console(stderr=True),
        refresh_per_second=5,
    )
    tasks: dict[tuple[str, str], progress.TaskID] = {}
    with display:
        async for event in events:
            if event.stage == "fetch" and event.count and ("scan", event.name) in tasks:
                scan = display.tasks[tasks["scan", event.name]]
                display.update(scan.id, total=scan.completed)
            if (key := (event.stage, event.name)) not in tasks:
                tasks[key] = display.add_task(event.stage, total=None, name=event.name)
            display.update(
                tasks[key],
                completed=event.count,
                total=None if event.status == "running" else event.count,
                description=f"[red]{event.stage} failed" if event.status == "failed" else None,
            )


def show_findings(report: Report) -> None:
    for section in sections(report, PER_CAUSE):
        say()
        kind, style = ("Left out", "bold yellow") if section.left_out else ("Note", "bold")
        say((f"{kind}: {section.cause} ({section.total:,})", style))
        for what, reason in section.lines:
            say((what and f"{what}: ", "cyan"), reason, indent=2)
        if hidden := section.total - len(section.lines):
            say(f"… and {hidden:,} more; `plurio run --json` lists them all", style="dim", indent=2)
        if section.remedy:
            say(f"Remedy: {section.remedy}", style="dim", indent=2)
    if line := no_action_line(report):
        say()
        say(line, style="dim")


def show_what_would_be_sent(report: Report) -> None:
    for output in report.outputs:
        for verb, lines in asdict(output.sent).items() if output.sent else ():
            if not lines:
                continue
            say()
            say(f"Would be {verb} on {output.name} ({len(lines):,})", style="bold")
            for line in lines[:PER_KIND_SENT]:
                say(line, indent=2)
            if more := len(lines[PER_KIND_SENT:]):
                hint = "`plurio run --dry-run --json` lists them all"
                say(f"… and {more:,} more; {hint}", style="dim", indent=2)


def show_report(report: Report) -> None:
    show_findings(report)
    if report.dry_run:
        show_what_would_be_sent(report)
    say()
    lines = list(status_lines(report, Path.cwd()))
    width = max(len(name) for name, _, _ in lines) + 2
    for name, status, figures in lines:
        say(name.ljust(width), (status.ljust(11), STATUS_STYLES.get(status, "dim")), figures)
    if report.exit_code != 1:
        say(changes_line(report))
    say(f"{headline(report)} ({report.seconds:.1f} s)", style=_OUTCOME_STYLES[report.exit_code])
