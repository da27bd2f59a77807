"""A calendar's events as rows. The entries that share a UID are read together."""

from collections.abc import Iterator
from itertools import groupby, islice
from typing import NamedTuple

from icalendar.parser import split_on_unescaped_comma

from ...errors import SourceError
from ...model import Note, Reason, Unreadable
from ...model.values import Row, Value
from ...pipes.identity import derived_key
from ...support.stopping import checkpoint
from ..contract import Context, FileSource, Reader, Send
from ..files import SourceFile, source_file
from ..stray_html import unescaped
from .clock import Clock, iso
from .components import components
from .content import Properties, is_cancelled, is_public, properties, text_of
from .series import Showing, showings
from .texts import description

Fields = dict[str, Value]


class Revision(NamedTuple):
    """One VEVENT."""

    line: int
    calendar: int
    event: Properties
    damaged: list[str]


def _uid(event: Properties) -> str:
    """One that is made of a private entry's title must not show it."""
    if uid := text_of(event, "UID"):
        return uid
    made = f"{text_of(event, 'DTSTART')} {text_of(event, 'SUMMARY')}"
    return made if is_public(event) else derived_key(made)


def _for_each_entry(calendar: Properties) -> Properties:
    """What a calendar says of all its entries."""
    shared = {name: calendar[name] for name in calendar.keys() & {"X-WR-TIMEZONE"}}
    if text_of(calendar, "METHOD").upper() == "CANCEL":
        shared["STATUS"] = [({}, "CANCELLED")]
    return shared


class CalendarReader(Reader):
    settings: FileSource

    def __init__(self, settings: FileSource, encoding: str, context: Context) -> None:
        super().__init__(settings, context)
        self._encoding, self._clock = encoding, Clock(context.zone)
        self._shared: dict[int, Properties] = {}

    async def read(self, send: Send) -> None:
        settings = self.settings
        async with source_file(settings.path, self.context, settings) as file:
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
                self._clock.zones.define(component.lines)
            elif component.name == "VCALENDAR":
                self._shared[component.line] = _for_each_entry(properties(component).found)
            elif component.name == "VEVENT":
                event, damaged = properties(component)
                yield _uid(event), Revision(component.line, component.calendar, event, damaged)

    def _rows(self) -> Iterator[Row]:
        table = self.context.maps["events"]
        field_in = {one.names[0]: name for name, one in table.fields.items()}
        names = [field_in.get(column, column) for column in table.columns]
        for uid, group in groupby(self.spool.in_order(), key=lambda pair: pair[0]):
            entries = [Revision(*stored) for _, stored in group]
            try:
                series = self._series(uid, entries)
            except (Unreadable, OverflowError) as error:
                # With its texts, so that a correction of its start is enough to publish it.
                master = min(entries, key=lambda entry: "RECURRENCE-ID" in entry.event)
                public = all(is_public(entry.event) for entry in entries)
                event = master.event | self._shared[master.calendar]
                texts = self._texts(event, []) if public else {"published": False}
                why = error.why if isinstance(error, Unreadable) else Reason.CALENDAR_OVERFLOW()
                problem = Reason.CALENDAR_ENTRY(line=entries[0].line, why=why)
                series = [texts | {"id": uid, "problem": problem}]
            yield from (tuple(map(fields.get, names)) for fields in series)

    def _series(self, uid: str, entries: list[Revision]) -> list[Fields]:
        """A malformed line costs the series, unless all that it may cut short is a description."""
        remarks = []
        for entry in entries:
            if set(entry.damaged) - {"DESCRIPTION"}:
                raise Unreadable(Reason.CALENDAR_LINE())
            if entry.damaged:
                remarks.append(Reason.CALENDAR_ENTRY(line=entry.line, why=Reason.CALENDAR_LINE()))
        events = [entry.event | self._shared[entry.calendar] for entry in entries]
        rows = [self._fields(one, remarks) for one in showings(uid, events, self._clock)]
        if rows:
            return rows
        # To delete every date is to withdraw the event.
        dated = next(event for event in events if "DTSTART" in event)
        return [{"id": uid, "start": iso(self._clock.timing(dated).start), "published": False}]

    def _fields(self, showing: Showing, remarks: list[Note]) -> Fields:
        event, (start, end, remark) = showing.event, showing.timing
        dates: Fields = {"id": showing.id, "start": iso(start), "end": end and iso(end)}
        dates["recurrence"] = showing.recurrence
        if not is_public(event):
            return dates | {"published": False}  # its texts stay out of the store too
        return dates | self._texts(event, [*remarks, remark] if remark else [*remarks])

    def _texts(self, event: Properties, notes: list[Note]) -> Fields:
        as_typed = self.settings.events.description_format is not None
        categories = (split_on_unescaped_comma(value) for _, value in event.get("CATEGORIES", ()))
        return {
            "title": unescaped(text_of(event, "SUMMARY")),
            "description": description(event, as_typed, notes),
            "cancelled": is_cancelled(event),
            "published": True,
            "categories": tuple(unescaped(name) for names in categories for name in names),
            "place_address": unescaped(text_of(event, "LOCATION")),
            "place_coordinates": _coordinates(event),
            "url": text_of(event, "URL") or None,
            "pictures": _pictures(event) or None,
            "remarks": tuple(notes) or None,
        }


def _coordinates(event: Properties) -> str | None:
    """The latitude, a comma and the longitude."""
    parts = (part.strip().removeprefix("+") for part in text_of(event, "GEO").split(";"))
    return ", ".join(filter(None, parts)) or None


def _pictures(event: Properties) -> tuple[str, ...]:
    return tuple(
        link
        for name in ("IMAGE", "ATTACH")
        for parameters, link in event.get(name, ())
        if name == "IMAGE" or parameters.get("FMTTYPE", "").startswith("image/")
    )
