"""The pipes that make an event of one or more records, in order."""

from collections.abc import Callable, Collection, Sequence
from datetime import date
from itertools import compress

from ..errors import Omit, describe
from ..model import DAY, NO_CONTACT, Event, LeftOut, Reason, Record
from ..support.secrets import scrub
from .additions import add_paragraphs
from .admission import read_access, read_admission
from .by_date import apply_exceptions, put_dates, set_dates, set_particulars
from .draft import DatedRow, Draft
from .fields import FIELDS, Field, parse_fields, with_contact
from .flags import is_published
from .identity import published_id
from .links import unlink
from .mentions import Mentions, as_attribute, decode_entry, keys_in, mentioned, online_link
from .own import Pipe, run_own_pipe
from .rules import Reading, Rules
from .schedule import read_schedule
from .status import SCHEDULED, standing_of
from .text import line


class Pipeline:
    def __init__(
        self,
        rules: Rules,
        today: date,
        own_pipes: Sequence[Pipe],
        passwords: Sequence[str],
        corrected: Collection[str] = (),
    ) -> None:
        """The passwords are to be kept out of what users' pipes say.

        `corrected` has the fields that records may have although they are not mapped.
        """
        self._rules, self._today = rules, today
        self._own_pipes, self._passwords = own_pipes, passwords
        self._map = rules.maps["events"]
        given = {*self._map.getters, *corrected}
        mapped = [f for f in FIELDS["events"].values() if f.name in given]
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
            self.see_what_is_left,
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
                    elsewhere = draft.links.elsewhere
                    draft.links = unlink(draft.event, draft.decoded_entries())
                    draft.links.elsewhere = elsewhere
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
            value = draft.record.fields.get(field.name)
            if value is None:
                continue
            keys = keys_in(field, value, "events", self._rules)
            entries = mentioned(field, keys, draft.mentions, draft.reading)
            if field.name == "place":
                draft.online = online_link(keys, draft.mentions)
            if field.refers_to == "pictures":  # a picture is only its address
                setattr(draft.event, field.attribute, tuple(map(decode_entry, entries.values())))
            else:
                setattr(draft.links, field.attribute, as_attribute(field, entries))
                draft.entries |= entries

    def read_names(self, draft: Draft) -> None:
        _fill(draft, self._names)

    def read_status(self, draft: Draft) -> None:
        """Records that are unpublished take their dates with them."""
        if draft.record.problem:
            raise LeftOut(draft.record.problem)
        dated, notes = draft.dated, draft.reading.notes
        notes += (note for record in dated for note in record.remarks)
        if "published" in draft.record.fields:
            answers = [is_published(record, notes) for record in dated]
            draft.called_off = False in answers
            withdrawn = [row for row, answer in zip(dated, answers, strict=True) if answer is False]
            dated = list(compress(dated, answers))
            if not dated:
                draft.state = "unpublished"
                draft.rows = [DatedRow(record, SCHEDULED) for record in draft.dated]
                return
            draft.withdrawn = withdrawn
        draft.rows = [DatedRow(record, standing_of(record)) for record in dated]
        draft.called_off |= not all(row.standing.takes_place for row in draft.rows)

    def read_dates(self, draft: Draft) -> None:
        refusals = []
        for row in draft.rows:
            try:
                row.dates, row.hours_text = read_schedule(row.record, draft.reading)
            except LeftOut as refusal:
                refusals.append(refusal.note)
        if len(refusals) == len(draft.rows):
            raise LeftOut(refusals[0])
        for why in refusals:
            draft.reading.notes.append(Reason.DATE_LEFT_OUT(why=why, cause=why.cause))
        if draft.rows[1:] or draft.withdrawn:
            given = [row.dates for row in draft.rows]
            apply_exceptions(draft)
            if not any(row.dates for row in draft.rows):  # each of its dates is withdrawn
                draft.state = "unpublished"
                for row, dates in zip(draft.rows, given, strict=True):
                    row.dates = dates
        set_dates(draft)

    def read_details(self, draft: Draft) -> None:
        event, record = draft.event, draft.record
        if not event.title:
            raise LeftOut(Reason.TITLE_EMPTY())
        _fill(draft, self._details)
        for attribute, value in read_admission(record, draft.reading).items():
            setattr(event, attribute, value)
        if record["accessibility"] is not None:
            event.accessible, event.accessibility, notes = read_access(record["accessibility"])
            draft.reading.notes += notes
        if draft.online is not None or event.online_url:
            event.online, event.online_url = True, event.online_url or draft.online or ""
        if draft.rows[1:]:
            set_particulars(draft)

    def see_what_is_left(self, draft: Draft) -> None:
        """Once only its cancelled dates are to come, the event is cancelled."""
        event = draft.event
        if event.cancelled_dates:
            last = max(one.last + DAY * one.overnight for one in event.schedule)
            if last < event.cancelled_dates[-1].last and last < draft.reading.today():
                put_dates(event, event.cancelled_dates)

    def add_paragraphs(self, draft: Draft) -> None:
        if self._rules.additions:
            event = draft.linked_event()
            add_paragraphs(event, draft.record, draft.reading)
            draft.event.descriptions = event.descriptions


def _fill(draft: Draft, fields: list[Field]) -> None:
    values = parse_fields(fields, draft.record, draft.reading)
    for attribute, value in with_contact(values, NO_CONTACT).items():
        setattr(draft.event, attribute, value)
