"""The report of a run. Its JSON form has the same names."""

from typing import Literal

import msgspec
from msgspec import Struct, field

from ..errors import OutputError, SourceError, StoreError
from ..model import Note, Reason, sentence
from ..model.causes import NO_ACTION, REMEDIES, WEAK
from ..outputs.edition import Sent
from ..store.edits import Difference
from .language import Translator
from .phrases import Phrase


class Finding(Struct, gc=False):
    """A note in words, and what it is about. Only one about an event has an `id` and a `title`."""

    source: str | None
    id: str | None
    title: str | None
    reason: str
    output: str | None
    cause: str
    remedy: str
    in_charge: str | None
    date: str | None
    """The event's next day, if that is known."""
    needs_action: bool
    note: Note
    """What `reason` puts into English."""


def finding(
    note: Note,
    source: str | None = None,
    key: str | None = None,
    title: str | None = None,
    output: str | None = None,
    in_charge: str = "",
    date: str | None = None,
) -> Finding:
    return Finding(
        source=source,
        id=key,
        title=title,
        reason=sentence(note),
        output=output,
        cause=note.cause,
        remedy=REMEDIES.get(note.cause, ""),
        in_charge=in_charge or None,
        date=date,
        needs_action=_needs_action(note),
        note=note,
    )


def _needs_action(note: Note) -> bool:
    if note.cause == WEAK:  # with no namesake, there is nothing to choose
        return Reason.NO_CANDIDATE() not in note.inner()
    return note.cause not in NO_ACTION


class SourceReport(Struct):
    name: str
    status: Literal["published", "held", "failed", "skipped"] = "skipped"
    error: str | None = None
    rows: int = 0
    """Fetched in this run."""
    normalised: int = 0
    """Not reused from an earlier run."""
    # Every event in the published data is one of these:
    upcoming: int = 0
    ended: int = 0
    unpublished: int = 0
    omitted: int = 0
    fetched_at: str | None = None
    """When the published data was fetched."""
    stale_hours: float | None = None
    note: Note | None = None
    """What `error` puts into English, where that is our own sentence."""


class OutputReport(Struct):
    name: str
    status: Literal["published", "held", "failed", "skipped"] = "skipped"
    error: str | None = None
    path: str | None = None
    exported: int = 0
    """The events in what now stands published."""
    published_at: str | None = None
    sent: Sent | None = None
    """For a portal."""
    note: Note | None = None


class Example(Struct):
    source: str
    id: str
    title: str
    differences: list[Difference] = field(default_factory=list)
    """Of one that has changed."""


class Changes(Struct):
    """Since the last run that published, and whose mail, if any, was delivered."""

    count: int = 0
    examples: list[Example] = field(default_factory=list)


class Report(Struct):
    now: str
    dry_run: bool = False
    exit_code: int = 1
    outcome: Literal["published", "partly published", "failed"] = "failed"
    error: str | None = None
    """What stopped the run as a whole, if anything did."""
    seconds: float = 0
    exported: int = 0
    sources: list[SourceReport] = field(default_factory=list)
    outputs: list[OutputReport] = field(default_factory=list)
    after_lost_mail: bool = False
    """Whether the changes include those of earlier runs, whose mail was not delivered."""
    new: Changes = field(default_factory=Changes)
    changed: Changes = field(default_factory=Changes)
    gone: Changes = field(default_factory=Changes)
    omitted: list[Finding] = field(default_factory=list)
    notes: list[Finding] = field(default_factory=list)

    def to_json(self) -> str:
        return msgspec.json.encode(self).decode()

    def left_out(self) -> int:
        """How many events the public lacks until somebody acts."""
        return len({(one.source, one.id) for one in self.omitted if one.needs_action})

    def problems(self, language: str = "en") -> list[str]:
        """One sentence for each thing that failed or was held."""
        say = Translator(language)
        found = [self.error] if self.error else []
        found += (
            f"{_failure(one, say)} {_what_stands(one, say)}" for one in self.sources if one.error
        )
        for output in (one for one in self.outputs if one.error):
            stands = output.published_at and say(
                Phrase.LAST_OUTPUT_STANDS, date=output.published_at
            )
            found.append(" ".join(filter(None, (_failure(output, say), stands))))
        return found

    def raise_for_status(self) -> None:
        """Raise StoreError, SourceError or OutputError unless everything was published."""
        if self.exit_code:
            failed_source = any(source.error for source in self.sources)
            kind = StoreError if self.error else SourceError if failed_source else OutputError
            raise kind(" ".join(self.problems()))


def mishap(of: SourceReport | OutputReport, say: Translator) -> str:
    if isinstance(of, SourceReport):
        return say(
            Phrase.SOURCE_HELD if of.status == "held" else Phrase.SOURCE_FAILED, name=of.name
        )
    return say(Phrase.OUTPUT_HELD if of.status == "held" else Phrase.OUTPUT_FAILED, name=of.name)


def _failure(of: SourceReport | OutputReport, say: Translator) -> str:
    why = say.sentence(of.note) if of.note else of.error or ""
    stop = "" if why.endswith((".", "?", "!")) else "."
    return say(Phrase.LABELLED, label=mishap(of, say), text=why + stop)


def _what_stands(source: SourceReport, say: Translator) -> str:
    if not source.fetched_at:
        return say(Phrase.NO_EARLIER_DATA)
    hours = max(source.stale_hours or 0, 0)
    age = say(Phrase.MINUTES, count=round(hours * 60))
    if hours >= 48:
        age = say(Phrase.DAYS, count=round(hours / 24))
    elif hours >= 2:
        age = say(Phrase.HOURS, count=round(hours))
    return say(Phrase.LAST_DATA_STANDS, date=source.fetched_at, age=age)
