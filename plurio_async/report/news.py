"""Which problems an audience has not been told of yet."""

from typing import NamedTuple

import msgspec

from ..model import Note, Reason, causes
from ..support.packing import digest
from .results import Finding, Report
from .summary import soonest_first

_FLEETING = {"count", "line", "error", "date"}
"""Arguments that change while the problem stays the same."""


class Problem(NamedTuple):
    finding: Finding
    left_out: bool
    digest: int


class News(NamedTuple):
    source: str
    """The one whose own recipients it is for. Empty for those of [mail]."""
    new: list[Problem]
    known: list[Problem]
    """Both with the soonest event first."""
    solved: set[int]
    troubles: list[Finding]
    """Like failures, these are told every night."""


def news_for(source: str, report: Report, told: set[int]) -> News:
    problems, troubles = [], []
    for left_out, findings in ((True, report.omitted), (False, report.notes)):
        for one in findings:
            if not one.needs_action or source not in ("", one.source):
                continue
            if one.note.code == Reason.OLD_CORRECTIONS.name:
                troubles.append(one)
            else:
                problems.append(Problem(one, left_out, _digest(one, left_out)))
    problems.sort(key=lambda problem: soonest_first(problem.finding))
    return News(
        source=source,
        new=[one for one in problems if one.digest not in told],
        known=[one for one in problems if one.digest in told],
        solved=told - {one.digest for one in problems},
        troubles=troubles,
    )


def _digest(one: Finding, left_out: bool) -> int:
    # A weak link is told with whichever of its events comes first.
    subject = () if one.cause == causes.WEAK else (one.source, one.id)
    return digest(msgspec.json.encode((subject, one.output, left_out, lasting(one.note))))


def lasting(note: Note) -> tuple[object, ...]:
    """What a note says, apart from where the row stands tonight and the like."""
    arguments = (value for name, value in note.arguments if name not in _FLEETING)
    return note.code, *(lasting(one) if isinstance(one, Note) else one for one in arguments)
