"""A report arranged for people. The terminal and the mail show the same sections."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..model.values import printable
from .results import Finding, Report


class Topic(NamedTuple):
    kind: str
    """"Left out", "Note" or "Changes"."""
    title: str
    total: int
    remedy: str
    lines: list[tuple[str, str]]
    """What it concerns, and what happened. There may be fewer than `total`."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def headline(report: Report) -> str:
    if report.outcome == "failed":
        replaced = any(output.status == "published" for output in report.outputs)
        return "Failed: no source could be read" if replaced else "Failed: nothing was replaced"
    omitted = len({(one.source, one.id) for one in report.omitted})
    outcome = (
        f"Dry run, would be {report.outcome}" if report.dry_run else report.outcome.capitalize()
    )
    return f"{outcome}: {counted(report.exported, 'event')}, {omitted:,} left out"


def status_lines(report: Report, here: Path | None = None) -> Iterator[tuple[str, str, str]]:
    """The name, the status and the figures of each source and output. Paths start `here`."""
    for s in report.sources:
        counts = {"upcoming": s.upcoming, "ended": s.ended, "unpublished": s.unpublished}
        figures = ", ".join(
            f"{n:,} {name}" for name, n in (counts | {"omitted": s.omitted}).items()
        )
        yield f"source {s.name}", s.status, figures
    for o in report.outputs:
        path = Path(o.path or "")
        path = path.relative_to(here) if here and path.is_relative_to(here) else path
        where = f" in {printable(str(path))}" if o.path else ""
        yield f"output {o.name}", o.status, counted(o.exported, "event") + where


def _named(source: str | None, key: str | None, title: str | None) -> str:
    return printable(" ".join(filter(None, (source, key, title and f'"{title[:80]}"'))))


def _line(one: Finding) -> tuple[str, str]:
    extras = [one.output and f"{one.output} only", one.in_charge and f"in charge: {one.in_charge}"]
    shown = "; ".join(filter(None, extras))
    return _named(one.source, one.id, one.title), printable(one.reason + (shown and f" ({shown})"))


def sections(report: Report, most: int) -> Iterator[Topic]:
    """Omissions, then notes, each by cause with the commonest first."""
    for kind, findings in (("Left out", report.omitted), ("Note", report.notes)):
        by_cause: dict[str, list[Finding]] = {}
        for one in findings:
            by_cause.setdefault(one.cause, []).append(one)
        for cause, group in sorted(by_cause.items(), key=lambda pair: -len(pair[1])):
            lines = list(map(_line, group[:most]))
            yield Topic(kind, printable(cause), len(group), group[0].remedy, lines)


def changes(report: Report) -> Iterator[Topic]:
    for name, change in (("new", report.new), ("changed", report.changed), ("gone", report.gone)):
        if change.count:
            lines = [(_named(e.source, e.id, e.title), "") for e in change.examples]
            yield Topic("Changes", name, change.count, "", lines)


def changes_line(report: Report) -> str:
    counts = (report.new.count, report.changed.count, report.gone.count)
    since = "mail that was delivered" if report.after_lost_mail else "run"
    return "Since the last {}: {:,} new, {:,} changed, {:,} gone.".format(since, *counts)
