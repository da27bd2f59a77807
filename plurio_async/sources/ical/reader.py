"""A calendar's events as rows. The entries that share a UID are read together."""

import re
from collections.abc import Iterator
from itertools import groupby, islice
from typing import NamedTuple

from icalendar.parser import split_on_unescaped_comma, unescape_backslash

from ...errors import SourceError
from ...model import Note, Reason, Unreadable
from ...model.values import Row, Value
from ...pipes.identity import derived_key
from ...support.stopping import checkpoint
from ..contract import Context, FileSource, Reader, Send
from ..files import SourceFile, source_file
from ..mapping import PROBLEM
from .clock import Clock, iso
from .components import Properties, components, properties

# Google Calendar appends the link and the PIN of a video call below such a rule.
_VIDEO_CALL = re.compile(r"-::~:~::~[:~]*-.*", re.S)


class Revision(NamedTuple):
    """One VEVENT."""

    line: int
    problem: Note | None
    event: Properties


def _text(event: Properties, name: str) -> str:
    return str(unescape_backslash(event[name][0][1])).strip() if name in event else ""


def _is_public(event: Properties) -> bool:
    return all(value.strip().upper() in ("", "PUBLIC") for _, value in event.get("CLASS", ()))


def _uid(event: Properties) -> str:
    """One that is made of a private entry's title must not show it."""
    if uid := _text(event, "UID"):
        return uid
    made = f"{_text(event, 'DTSTART')} {_text(event, 'SUMMARY')}"
    return made if _is_public(event) else derived_key(made)


class CalendarReader(Reader):
    settings: FileSource

    def __init__(self, settings: FileSource, encoding: str, context: Context) -> None:
        super().__init__(settings, context)
        self._encoding, self._clock = encoding, Clock(context.zone)

    async def read(self, send: Send) -> None:
        settings = self.settings
        async with source_file(settings.path, self.context, settings.timeout) as file:
            try:
                await self.context.thread.run(self._set_aside, file)
            except SourceError as error:
                raise SourceError(f"{settings.path.shown}: {error}") from None
        await self.pump(self._rows(), send)

    def _set_aside(self, file: SourceFile) -> None:
        entries, count = self._entries(file), 0
        while batch := list(islice(entries, 200)):
            checkpoint()
            self.spool.add(batch)
            self.context.scanned(count := count + len(batch))

    def _entries(self, file: SourceFile) -> Iterator[tuple[str, Revision]]:
        for component in components(file, self._encoding):
            if component.name == "VTIMEZONE":
                self._clock.define(component.lines)
            elif component.name == "VCALENDAR":
                self._clock.floating = _text(properties(component)[0], "X-WR-TIMEZONE")
            elif component.name == "VEVENT":
                event, problem = properties(component)
                yield _uid(event), Revision(component.line, problem, event)

    def _rows(self) -> Iterator[Row]:
        columns = self.context.maps["events"].columns
        for uid, group in groupby(self.spool.in_order(), key=lambda pair: pair[0]):
            entries = _newest([Revision(*stored) for _, stored in group])
            try:
                series = list(self._series(uid, entries))
            except (Unreadable, OverflowError) as error:
                line, _, event = entries[0]
                public = all(_is_public(entry.event) for entry in entries)
                title = _text(event, "SUMMARY") if public else None
                why = error.why if isinstance(error, Unreadable) else Reason.CALENDAR_OVERFLOW()
                problem = Reason.CALENDAR_ENTRY(line=line, why=why)
                series = [{"id": uid, "title": title, PROBLEM: problem}]
            yield from (tuple(map(fields.get, columns)) for fields in series)

    def _series(self, uid: str, entries: list[Revision]) -> Iterator[dict[str, Value]]:
        """The master with its rule, and each changed date as a row of its own."""
        if problem := next((problem for _, problem, _ in entries if problem), None):
            raise Unreadable(problem)
        masters = [event for *_, event in entries if "RECURRENCE-ID" not in event]
        changes = [event for *_, event in entries if "RECURRENCE-ID" in event]
        if any("RANGE" in change["RECURRENCE-ID"][0][0] for change in changes):
            raise Unreadable(Reason.CALENDAR_RANGE())
        replaced = [self._clock.read(*change["RECURRENCE-ID"][0]) for change in changes]
        for master in masters:
            start = self._clock.period(master)[0]
            rule = self._clock.recurrence(master, start, replaced)
            if rule or start not in replaced:
                yield self._fields(uid, master) | {"recurrence": rule}
        master = masters[0] if masters else {}
        inherited = {
            name: master[name] for name in master.keys() - {"DTSTART", "DTEND", "DURATION"}
        }
        for change in changes:
            event = {"DTSTART": change["RECURRENCE-ID"]} | inherited | change
            event["CLASS"] = [*master.get("CLASS", ()), *change.get("CLASS", ())]
            differs = any(_text(event, n) != _text(master, n) for n in ("SUMMARY", "LOCATION"))
            own_id = f"{uid}~{_text(change, 'RECURRENCE-ID')}" if differs and master else uid
            yield self._fields(own_id, event)

    def _fields(self, uid: str, event: Properties) -> dict[str, Value]:
        start, end = self._clock.period(event)
        dates: dict[str, Value] = {"id": uid, "start": iso(start), "end": end and iso(end)}
        if not _is_public(event):
            return dates | {"published": False}  # its texts stay out of the store too
        pictures = [
            link
            for name in ("IMAGE", "ATTACH")
            for parameters, link in event.get(name, ())
            if name == "IMAGE" or parameters.get("FMTTYPE", "").startswith("image/")
        ]
        categories = (split_on_unescaped_comma(value) for _, value in event.get("CATEGORIES", ()))
        return dates | {
            "title": _text(event, "SUMMARY"),
            "description": _VIDEO_CALL.sub("", _text(event, "DESCRIPTION")),
            "cancelled": _text(event, "STATUS").upper() == "CANCELLED",
            "published": True,
            "categories": tuple(name for names in categories for name in names),
            "place_address": _text(event, "LOCATION"),
            "url": _text(event, "URL") or None,
            "pictures": tuple(pictures) or None,
        }


def _newest(revisions: list[Revision]) -> list[Revision]:
    """Of several revisions of one date or series, those with the highest SEQUENCE."""

    def rank(revision: Revision) -> tuple[str, int]:
        sequence = _text(revision.event, "SEQUENCE")
        number = int(sequence[:15]) if sequence.isdecimal() else 0
        return _text(revision.event, "RECURRENCE-ID"), number

    highest = dict(sorted(map(rank, revisions)))
    return [revision for revision in revisions if rank(revision) in highest.items()]
