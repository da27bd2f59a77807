"""The pipes that make an event of one or more records, in order."""

from collections.abc import Callable, Sequence
from datetime import date
from itertools import compress

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ..errors import Omit, describe
from ..model import NO_CONTACT, Event, LeftOut, Note, Reason, Record, State, Unreadable
from ..model.values import excerpt
from ..support.secrets import scrub
from .additions import add_paragraphs
from .fields import FIELDS, Field, parse_fields, with_contact
from .flags import is_published, read_flag
from .identity import published_id
from .links import Links, link, unlink
from .mentions import Mentions, as_attribute, decode_entry, keys_in, mentioned
from .own import Pipe, run_own_pipe
from .rules import Reading, Rules
from .schedule import in_order, read_schedule
from .text import line


class Draft(Struct, gc=False):
    """An event on its way through the pipes."""

    event: Event
    record: Record
    dated: Sequence[Record]
    """The records that give dates: `record` itself, or the repeated rows of a join."""
    mentions: Mentions
    reading: Reading
    links: Links = msgspec.field(default_factory=Links)
    entries: dict[int, bytes] = {}
    """What the links name, as JSON by ref. Most pipes have no need to decode them."""
    state: State = "live"
    called_off: bool = False
    """Whether the source cancels or unpublishes it, or one of its dates, in so many words."""
    crashed: bool = False

    def linked_event(self) -> Event:
        """A copy of the event that has its places, organisers and people."""
        event = replace(self.event)
        link(event, self.links, self.decoded_entries())
        return event

    def decoded_entries(self) -> dict[int, object]:
        return {ref: decode_entry(data) for ref, data in self.entries.items()}

    def leave_out(self, note: Note) -> None:
        if self.state != "unpublished":
            self.state = "omitted"
            self.reading.notes.append(note)


class Pipeline:
    def __init__(
        self, rules: Rules, today: date, own_pipes: Sequence[Pipe], passwords: Sequence[str]
    ) -> None:
        """The passwords are to be kept out of what users' pipes say."""
        self._rules, self._today = rules, today
        self._own_pipes, self._passwords = own_pipes, passwords
        self._map = rules.maps["events"]
        mapped = [f for f in FIELDS["events"].values() if f.name in self._map.getters]
        self._references = [field for field in mapped if field.refers_to]
        self._names = [field for field in mapped if field.names_the_event]
        self._details = [field for field in mapped if field.parse and not field.names_the_event]
        # Dates come before what else can omit an event, so a faulty event of the past has ended.
        self._pipes = (
            self.link_entries,
            self.read_names,
            self.read_status,
            self.read_dates,
            self.read_details,
            self.add_paragraphs,
        )

    def start(self, key: str, record: Record, dated: Sequence[Record], mentions: Mentions) -> Draft:
        rules = self._rules
        event = Event(rules.source, key, published_id(rules.event_id, rules.source, key))
        reading = Reading(rules, self._map, record.link_base, [], self._today)
        return Draft(event, record, dated, mentions, reading)

    def run(self, draft: Draft) -> None:
        """Never raises: an omission or a crash is the last of the draft's notes."""
        pipe: Callable[..., object]
        try:
            for pipe in self._pipes:
                pipe(draft)
            if draft.state == "live":
                for pipe in self._own_pipes:
                    draft.event = run_own_pipe(pipe, draft.linked_event(), draft.reading)
                    draft.links = unlink(draft.event, draft.decoded_entries())
                if draft.event.cancelled:
                    draft.state = "cancelled"
        except LeftOut as omission:
            draft.leave_out(omission.note)
        except Omit as omission:
            text, cause = self._safe(omission.reason), self._safe(omission.cause)
            draft.leave_out(Reason.OWN_WORDS(text=text, cause=cause))
        except (Exception, SystemExit) as error:
            name = getattr(pipe, "__name__", type(pipe).__name__)
            draft.leave_out(Reason.PIPE_CRASHED(pipe=name, error=self._safe(describe(error))))
            draft.crashed = True

    def _safe(self, said: object) -> str:
        return line(scrub(str(said), self._passwords), "", [])

    def link_entries(self, draft: Draft) -> None:
        for field in self._references:
            value = draft.record.fields[field.name]
            if value is None:
                continue
            keys = keys_in(field, value, "events", self._rules)
            entries = mentioned(field, keys, draft.mentions, draft.reading)
            if field.refers_to == "pictures":  # a picture is only its address
                setattr(draft.event, field.attribute, tuple(map(decode_entry, entries.values())))
            else:
                setattr(draft.links, field.attribute, as_attribute(field, entries))
                draft.entries |= entries

    def read_names(self, draft: Draft) -> None:
        _fill(draft, self._names)

    def read_status(self, draft: Draft) -> None:
        """Records that are unpublished or cancelled take their dates with them."""
        if draft.record.problem:
            raise LeftOut(draft.record.problem)
        dated, notes = draft.dated, draft.reading.notes
        notes += (note for record in dated for note in record.remarks)
        if "published" in self._map.fields:
            answers = [is_published(record, notes) for record in dated]
            draft.called_off = False in answers
            dated = list(compress(dated, answers))
            if not dated:
                draft.state = "unpublished"
                return
        if "cancelled" in self._map.fields:
            called_off = [record for record in dated if _is_cancelled(record)]
            draft.called_off |= bool(called_off)
            if len(called_off) == len(dated):
                draft.event.cancelled = True
            else:
                dated = [record for record in dated if not _is_cancelled(record)]
                notes += (Reason.DATE_CANCELLED(value=excerpt(r["start"])) for r in called_off)
        draft.dated = dated

    def read_dates(self, draft: Draft) -> None:
        found, refusals = [], []
        for record in draft.dated:
            try:
                found += read_schedule(record, draft.reading)
            except LeftOut as refusal:
                refusals.append(refusal.note)
        if not found:
            raise LeftOut(refusals[0])
        for why in refusals:
            draft.reading.notes.append(Reason.DATE_LEFT_OUT(why=why, cause=why.cause))
        draft.event.schedule = in_order(found) if found[1:] else (found[0],)

    def read_details(self, draft: Draft) -> None:
        if not draft.event.title:
            raise LeftOut(Reason.TITLE_EMPTY())
        _fill(draft, self._details)

    def add_paragraphs(self, draft: Draft) -> None:
        if self._rules.additions:
            event = draft.linked_event()
            add_paragraphs(event, draft.record, draft.reading)
            draft.event.descriptions = event.descriptions


def _fill(draft: Draft, fields: list[Field]) -> None:
    values = parse_fields(fields, draft.record, draft.reading)
    for attribute, value in with_contact(values, NO_CONTACT).items():
        setattr(draft.event, attribute, value)


def _is_cancelled(record: Record) -> bool:
    value = record["cancelled"]
    try:
        return read_flag(value, "cancelled")
    except Unreadable as error:
        raise LeftOut(Reason.CANCELLED_UNREADABLE(value=excerpt(value), why=error.why)) from None
