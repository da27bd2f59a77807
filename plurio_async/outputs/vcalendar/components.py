"""The VEVENTs of one event."""

from collections.abc import Hashable, Iterator
from datetime import datetime
from itertools import chain
from zoneinfo import ZoneInfo

from ...model import Event
from ...support.markup import plain
from ..facts import access_text, facts_of, lines, subtitle_in, title_in
from ..issuer import Issuer
from ..rendering import Part, Renderer, preferred
from ..words import labelled
from .lines import as_value, dated, folded
from .series import RecurrenceSet, Span, series_of


class Components(Renderer, frozen=True):
    zone: ZoneInfo
    language: str
    issuer: Issuer

    def render(self, event: Event, now: datetime | None) -> Part:
        return Part(self.entries(event))

    def entries(self, event: Event) -> bytes:
        examples = {one.kind: one for one in event.dates}
        details = {kind: folded(self._details(event.on(one))) for kind, one in examples.items()}
        each = (self._series(event, one, details) for one in series_of(event.dates, self.zone))
        return b"".join(chain.from_iterable(each))

    def _series(
        self, event: Event, series: RecurrenceSet, details: dict[Hashable, bytes]
    ) -> Iterator[bytes]:
        """The series, then an override for each date that differs from it."""
        uid = f"UID:{self.issuer.uid(event.id + series.suffix)}"

        def entry(kind: Hashable, *when: str) -> bytes:
            return folded(["BEGIN:VEVENT", uid, *when]) + details[kind] + b"END:VEVENT\r\n"

        # A program that ignores overrides must not show every date as cancelled.
        dates = (span.of for span in series.slots.values())
        usual = min(dates, key=lambda one: (not one.takes_place, one.status != "scheduled")).kind
        first, *_ = series.slots.values()
        yield entry(usual, *self._times(first), *series.rule)
        length = first.length()
        for slot, span in series.slots.items() if series.rule else ():
            if span.length() != length or span.of.kind != usual:
                replaced = dated("RECURRENCE-ID", slot, self.zone)
                yield entry(span.of.kind, replaced, *self._times(span))

    def _times(self, span: Span) -> Iterator[str]:
        yield dated("DTSTART", span.start, self.zone)
        if span.end:
            yield dated("DTEND", span.end, self.zone)

    def _details(self, event: Event) -> Iterator[str]:
        stamp = event.changed_at.replace("-", "").replace(":", "")
        yield from (f"DTSTAMP:{stamp}", f"LAST-MODIFIED:{stamp}")
        yield "SEQUENCE:"  # filled in as the file is written
        title = title_in(event, self.language)
        if event.status in ("postponed", "sold_out"):  # STATUS has no value for these
            title = labelled(event.status, self.language, title)
        yield f"SUMMARY:{as_value(title)}"
        yield f"STATUS:{'CANCELLED' if event.cancelled else 'CONFIRMED'}"
        if text := self._description(event):
            yield f"DESCRIPTION:{as_value(text)}"
        if place := event.place or event.meeting_point:
            if where := str(place):
                yield f"LOCATION:{as_value(where)}"
            if place.latitude is not None and place.longitude is not None:
                yield f"GEO:{place.latitude:.6f};{place.longitude:.6f}"
        if event.categories:
            yield f"CATEGORIES:{','.join(map(as_value, event.categories))}"
        yield from (f"URL:{url}" for url in event.contact.urls[:1])
        if event.online_url:
            yield f"CONFERENCE;VALUE=URI:{event.online_url}"
        yield from (f"IMAGE;VALUE=URI:{url}" for url in event.pictures)

    def _description(self, event: Event) -> str:
        language, markup = preferred(event.descriptions, self.language)
        facts = {"meeting_point": str(event.meeting_point or "") if event.place else ""}
        facts |= facts_of(event, language) | {
            "status": event.status_text,
            "place": "",
            "accessibility": access_text(event, language),
            "picture": event.picture_credit if event.pictures else "",
        }
        parts = (
            subtitle_in(event, self.language),
            plain(markup),
            "\n".join(lines(facts, language)),
        )
        return "\n\n".join(filter(None, parts))
