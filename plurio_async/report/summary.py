"""A report in a few lines, and its findings by cause, as the terminal shows them."""

from collections import Counter
from collections.abc import Iterator
from heapq import nsmallest
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import asdict

from ..model.values import printable
from .language import Translator
from .phrases import Phrase
from .results import Finding, Report

ENGLISH = Translator()


class Topic(NamedTuple):
    left_out: bool
    cause: str
    total: int
    remedy: str
    lines: list[tuple[str, str]]
    """What it concerns, and what happened. There may be fewer than `total`."""


def headline(report: Report, say: Translator = ENGLISH) -> str:
    if report.outcome == "failed":
        replaced = any(output.status == "published" for output in report.outputs)
        return say(Phrase.NOTHING_READ if replaced else Phrase.NOTHING_REPLACED)
    phrase = Phrase.PUBLISHED if report.outcome == "published" else Phrase.PARTLY_PUBLISHED
    line = say(phrase, count=report.exported, left_out=report.left_out())
    return f"Dry run, would be {line[0].lower()}{line[1:]}" if report.dry_run else line


def status_lines(report: Report, here: Path) -> Iterator[tuple[str, str, str]]:
    """The name, the status and the figures of each source and output. Paths start `here`."""
    for s in report.sources:
        counts = {"upcoming": s.upcoming, "ended": s.ended, "unpublished": s.unpublished}
        figures = ", ".join(
            f"{n:,} {name}" for name, n in (counts | {"left out": s.omitted}).items()
        )
        yield f"source {s.name}", s.status, figures
    for o in report.outputs:
        path = Path(o.path or "")
        path = path.relative_to(here) if path.is_relative_to(here) else path
        where = f" in {printable(str(path))}" if o.path else ""
        if o.sent:
            where = "; " + ", ".join(
                f"{len(each):,} {verb}" for verb, each in asdict(o.sent).items()
            )
        yield f"output {o.name}", o.status, ENGLISH("{n:event/events}", n=o.exported) + where


def soonest_first(one: Finding) -> tuple[bool, str]:
    return one.date is None, one.date or ""


def _line(one: Finding) -> tuple[str, str]:
    title = one.title and f'"{one.title[:80]}"'
    what = " ".join(filter(None, (one.source, one.id, title, one.date and f"on {one.date}")))
    extras = [one.output and f"{one.output} only", one.in_charge and f"in charge: {one.in_charge}"]
    shown = "; ".join(filter(None, extras))
    return printable(what), printable(one.reason + (shown and f" ({shown})"))


def sections(report: Report, most: int) -> Iterator[Topic]:
    """What needs action: omissions, then notes, each by cause with the commonest first."""
    for left_out, findings in ((True, report.omitted), (False, report.notes)):
        by_cause: dict[str, list[Finding]] = {}
        for one in findings:
            if one.needs_action:
                by_cause.setdefault(one.cause, []).append(one)
        for cause, group in sorted(by_cause.items(), key=lambda pair: -len(pair[1])):
            lines = list(map(_line, nsmallest(most, group, key=soonest_first)))
            yield Topic(left_out, printable(cause), len(group), group[0].remedy, lines)


def no_action_line(report: Report, say: Translator = ENGLISH) -> str:
    """Empty if there is no such finding."""
    findings = (*report.omitted, *report.notes)
    events = {(one.cause, one.source, one.id) for one in findings if not one.needs_action}
    counts = Counter(sorted(cause for cause, _, _ in events))
    listed = ", ".join(f"{say(cause)} ({count})" for cause, count in counts.most_common())
    return listed and say(Phrase.LABELLED, label=say(Phrase.NO_ACTION), text=f"{listed}.")


def changes_line(report: Report, say: Translator = ENGLISH) -> str:
    phrase = Phrase.SINCE_THE_LAST_MAIL if report.after_lost_mail else Phrase.SINCE_THE_LAST_RUN
    return say(phrase, new=report.new.count, changed=report.changed.count, gone=report.gone.count)
