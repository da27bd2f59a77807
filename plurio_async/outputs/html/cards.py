"""An event's cards: one for each month in which it has a date."""

from collections.abc import Iterator
from datetime import date, datetime, time
from functools import lru_cache
from html import escape
from itertools import groupby
from zoneinfo import ZoneInfo

from babel.dates import format_date
from msgspec import Struct, msgpack

from ...model import Event, Occurrence
from ..rendering import Part, Renderer, preferred, to_come
from ..schema_org import graph_nodes
from ..words import price_text, spoken, word


@lru_cache(4096)
def day_text(day: date, pattern: str, language: str) -> str:
    return escape(format_date(day, pattern, locale=spoken(language)))


class Card(Struct, array_like=True):
    day: date
    start: time | None
    html: str
    """What is inside its element."""


class EventCards(Struct, array_like=True):
    """An event's part of the page. The page numbers its category and place for the filters."""

    cards: list[Card]
    cancelled: bool
    categories: tuple[str, ...]
    place: str | None
    languages: list[str]
    json_ld: bytes


class Cards(Renderer, frozen=True):
    zone: ZoneInfo
    language: str

    reads_the_clock = True

    def render(self, event: Event, now: datetime | None) -> Part:
        place = event.place or event.meeting_point
        part = EventCards(
            list(self._cards(event, now)),
            event.cancelled,
            event.categories,
            place.name if place else None,
            list(event.descriptions),
            graph_nodes(event, now, self.zone, self.language),
        )
        return Part(msgpack.encode(part))

    def _cards(self, event: Event, now: datetime | None) -> Iterator[Card]:
        today = now.date() if now else date.min
        rest = self._facts(event) + self._details(event)
        picture = "".join(
            f'<img src="{escape(url)}" alt="" loading="lazy">' for url in event.pictures[:1]
        )
        off = f'<span class="off">{self._word("cancelled")}</span> ' if event.cancelled else ""
        subtitle = f'<p class="subtitle">{escape(event.subtitle)}</p>' if event.subtitle else ""
        dates = to_come(event.schedule, now)
        for _, group in groupby(dates, key=lambda one: max(one.first, today).replace(day=1)):
            month = list(group)
            day = max(month[0].first, today)
            html = (
                f'<div class="day" aria-hidden="true">'
                f"<span>{self._day(day, 'EEE')}</span>{day.day}</div>"
                f'<div class="body"><h3>{off}<span>{escape(event.title)}</span></h3>{subtitle}'
                f'<p class="when">{"<br>".join(map(self._when, month))}</p>{rest}</div>'
                f"{picture}"
            )
            yield Card(day, month[0].start, html)

    def _word(self, key: str) -> str:
        return word(key, self.language)

    def _day(self, day: date, pattern: str = "EEE d MMM y") -> str:
        return day_text(day, pattern, self.language)

    def _when(self, one: Occurrence) -> str:
        start, end = (clock.isoformat("minutes") if clock else "" for clock in (one.start, one.end))
        first = f'<time datetime="{one.first}">{self._day(one.first)}</time>'
        if one.unbroken:
            return f"{first}, {start} – {self._day(one.last)}{end and ', '}{end}"
        days = first if one.last == one.first else f"{first} – {self._day(one.last)}"
        hours = f"{self._word('daily')} " * one.daily + start + (end and f"–{end}")
        return f"{days} · <span>{hours}</span>" if start else days

    def _facts(self, event: Event) -> str:
        lines = []
        if place := event.place:
            address = f" <span>{escape(str(place.address))}</span>" if str(place.address) else ""
            lines.append(f'<p class="place">{escape(place.name)}{address}</p>')
        if event.meeting_point:
            where = escape(str(event.meeting_point))
            lines.append(
                f'<p class="place"><span>{self._word("meeting_point")}: {where}</span></p>'
            )
        tags = [f"<li>{escape(category)}</li>" for category in event.categories]
        if event.ages:
            low, high = event.ages
            ages = f"{low}+" if high is None else low if low == high else f"{low}–{high}"
            tags.append(f"<li>{self._word('ages')} {ages}</li>")
        if price := price_text(event, self.language):
            tags.append(f'<li class="price">{escape(price)}</li>')
        return "".join(lines) + (f'<ul class="tags">{"".join(tags)}</ul>' if tags else "")

    def _details(self, event: Event) -> str:
        shown = preferred(event.descriptions, self.language)[0]
        parts = [
            f'<div class="text" lang="{escape(code)}"{" hidden" * (code != shown)}>{markup}</div>'
            for code, markup in event.descriptions.items()
        ]
        facts = {
            "organisers": ", ".join(party.name for party in event.organisers),
            "people": ", ".join(party.name for party in event.people),
            "contact": " · ".join((*event.contact.emails, *event.contact.phones)),
        }
        parts += (
            f"<p><b>{self._word(k)}</b> {escape(text)}</p>" for k, text in facts.items() if text
        )
        links = [("website", url) for url in event.contact.urls]
        links += [("tickets", event.ticket_url), ("online", event.online_url)]
        parts += (f'<a class="link" href="{escape(u)}">{self._word(k)}</a>' for k, u in links if u)
        summary = f"<summary>{self._word('details')}</summary>"
        return f"<details>{summary}{''.join(parts)}</details>" if parts else ""
