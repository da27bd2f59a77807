"""The report of a run. Its JSON form has the same names."""

from typing import Literal

import msgspec
from msgspec import Struct, field

from ..errors import OutputError, SourceError, StoreError
from ..model import Note, sentence
from ..model.causes import REMEDIES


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


def finding(
    note: Note,
    source: str | None = None,
    key: str | None = None,
    title: str | None = None,
    output: str | None = None,
    in_charge: str = "",
) -> Finding:
    remedy = REMEDIES.get(note.cause, "")
    return Finding(
        source, key, title, sentence(note), output, note.cause, remedy, in_charge or None
    )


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


class OutputReport(Struct):
    name: str
    status: Literal["published", "held", "failed", "skipped"] = "skipped"
    error: str | None = None
    path: str | None = None
    exported: int = 0
    """The events in what now stands published."""
    published_at: str | None = None


class Example(Struct):
    source: str
    id: str
    title: str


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

    def problems(self) -> list[str]:
        """One sentence for each thing that failed or was held."""
        found = [self.error] if self.error else []
        for source in self.sources:
            if source.error:
                stands = "It has no earlier data."
                if source.fetched_at:
                    age = age_text(source.stale_hours or 0)
                    stands = f"Its last good data, of {source.fetched_at} ({age} old), stands."
                found.append(
                    f"Source {source.name} {_verb(source.status)}: {_stop(source.error)} {stands}"
                )
        for output in self.outputs:
            if output.error:
                stands = f" That of {output.published_at} stands." if output.published_at else ""
                found.append(
                    f"Output {output.name} {_verb(output.status)}: {_stop(output.error)}{stands}"
                )
        return found

    def raise_for_status(self) -> None:
        """Raise StoreError, SourceError or OutputError unless everything was published."""
        if self.exit_code:
            failed_source = any(source.error for source in self.sources)
            kind = StoreError if self.error else SourceError if failed_source else OutputError
            raise kind(" ".join(self.problems()))


def age_text(hours: float) -> str:
    if hours >= 48:
        return f"{hours / 24:.0f} days"
    return f"{hours:.0f} hours" if hours >= 2 else f"{max(hours, 0) * 60:.0f} minutes"


def _verb(status: str) -> str:
    return "is held" if status == "held" else "failed"


def _stop(text: str) -> str:
    return text if text.endswith((".", "?", "!")) else f"{text}."
