"""An event's cards: one for each month in which it has a date."""

from collections.abc import Iterator
from datetime import date, datetime, time
from html import escape
from itertools import groupby, starmap
from zoneinfo import ZoneInfo

from msgspec import Struct, msgpack

from ...model import Event, Occurrence
from ..facts import Facts, access_text, facts_by_date, subtitle_in, title_in
from ..rendering import Part, Renderer, preferred, to_come
from ..schema_org import graph_nodes
from ..words import word
from .when import day_text, when_html

_LINKS = ("tickets", "online")
_MAP = "https://www.openstreetmap.org/?mlat={}&mlon={}"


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
            list(event.descriptions | event.titles),
            graph_nodes(event, now, self.zone, self.language),
        )
        return Part(msgpack.encode(part))

    def _cards(self, event: Event, now: datetime | None) -> Iterator[Card]:
        today = now.date() if now else date.min
        dates = to_come(event.dates, now)
        facts = facts_by_date(event, dates, self.language)
        example = event.on(dates[0])
        heading = self._heading(event, facts.shared)
        rest = self._facts(example, facts.shared) + self._details(example, facts.shared)
        picture = "".join(
            f'<img src="{escape(url)}" alt="" loading="lazy">' for url in event.pictures[:1]
        )
        for _, group in groupby(dates, key=lambda one: max(one.first, today).replace(day=1)):
            month = list(group)
            day = max(month[0].first, today)
            when = "<br>".join(self._when(one, facts.own.get(one)) for one in month)
            html = (
                f'<div class="day" aria-hidden="true">'
                f"<span>{day_text(day, 'EEE', self.language)}</span>{day.day}</div>"
                f'<div class="body">{heading}<p class="when">{when}</p>{rest}</div>{picture}'
            )
            yield Card(day, month[0].start, html)

    def _word(self, key: str) -> str:
        return word(key, self.language)

    def _heading(self, event: Event, shared: Facts) -> str:
        mark = _mark(shared["status"]) + " " if shared.get("status") else ""
        title = self._in_each_language(event.titles, title_in(event, self.language))
        subtitle = self._in_each_language(event.subtitles, subtitle_in(event, self.language))
        heading = f"<h3>{mark}<span>{title}</span></h3>"
        return f'{heading}<p class="subtitle">{subtitle}</p>' if subtitle else heading

    def _in_each_language(self, texts: dict[str, str], shown: str) -> str:
        if len(texts) < 2:
            return escape(shown)
        candidates = (code for code in (self.language, *texts) if texts.get(code) == shown)
        first = next(candidates, next(iter(texts)))
        spans = (
            f'<span lang="{escape(code)}"{" hidden" * (code != first)}>{escape(text)}</span>'
            for code, text in texts.items()
        )
        return "".join(spans)

    def _when(self, one: Occurrence, own: Facts | None) -> str:
        """With what is its own, where the event's dates differ."""
        when = when_html(one, self.language)
        if not own:
            return when
        when = when if one.takes_place else f"<s>{when}</s>"
        return " · ".join([when, *starmap(self._own_fact, own.items())])

    def _own_fact(self, key: str, text: str) -> str:
        if key == "status":
            return _mark(text)
        if key not in _LINKS:
            label = f"{self._word(key)} " if key == "ages" else ""
            return f"<span>{label}{escape(text)}</span>"
        if text.startswith("http"):
            return f'<a href="{escape(text)}">{self._word(key)}</a>'
        return f"<span>{self._word(key)}</span>"

    def _facts(self, event: Event, shared: Facts) -> str:
        lines = []
        if shared.get("hours"):
            lines.append(f'<p class="hours">{escape(shared["hours"])}</p>')
        if "place" in shared and (place := event.place):
            address = f" <span>{escape(str(place.address))}</span>" if str(place.address) else ""
            lines.append(f'<p class="place">{escape(place.name)}{address}</p>')
        if shared.get("online"):
            lines.append(f'<p class="place">{self._word("online")}</p>')
        if event.meeting_point:
            where = escape(str(event.meeting_point))
            lines.append(
                f'<p class="place"><span>{self._word("meeting_point")}: {where}</span></p>'
            )
        tags = [f"<li>{escape(category)}</li>" for category in event.categories]
        if ages := shared.get("ages"):
            label = "" if event.ages_text else f"{self._word('ages')} "
            tags.append(f"<li>{label}{escape(ages)}</li>")
        if price := shared.get("price"):
            tags.append(f'<li class="price">{escape(price)}</li>')
        return "".join(lines) + (f'<ul class="tags">{"".join(tags)}</ul>' if tags else "")

    def _details(self, event: Event, shared: Facts) -> str:
        shown = preferred(event.descriptions, self.language)[0]
        parts = [
            f'<div class="text" lang="{escape(code)}"{" hidden" * (code != shown)}>{markup}</div>'
            for code, markup in event.descriptions.items()
        ]
        facts = {
            "organisers": ", ".join(party.name for party in event.organisers),
            "people": ", ".join(party.name for party in event.people),
            "accessibility": access_text(event, self.language),
            "contact": " · ".join((*event.contact.emails, *event.contact.phones)),
            "picture": event.picture_credit if event.pictures else "",
        }
        parts += (
            f"<p><b>{self._word(k)}</b> {escape(text)}</p>" for k, text in facts.items() if text
        )
        links = [("website", url) for url in event.contact.urls]
        links += [(key, shared[key]) for key in _LINKS if shared.get(key, "").startswith("http")]
        if "place" in shared and event.place and event.place.latitude is not None:
            links.append(("map", _MAP.format(event.place.latitude, event.place.longitude)))
        parts += (f'<a class="link" href="{escape(u)}">{self._word(k)}</a>' for k, u in links)
        summary = f"<summary>{self._word('details')}</summary>"
        return f"<details>{summary}{''.join(parts)}</details>" if parts else ""


def _mark(status: str) -> str:
    return f'<span class="off">{escape(status)}</span>'
