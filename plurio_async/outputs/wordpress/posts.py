"""An event in the terms of The Events Calendar, where a post has one span and one language."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

from yarl import URL

from ...model import Event, Occurrence, Place, Reason
from ..facts import facts_of, lines, subtitle_in, tickets_of, title_in
from ..portals.contract import Json, Posting, part_of
from ..portals.texts import as_block, as_paragraphs, other_facts
from ..rendering import Part, Renderer, preferred, to_come
from ..when import day_text, hours_texts
from ..words import labelled, word

MOST_POSTS = 400
"""Of one event."""
_STATUSES = {"cancelled": "canceled", "postponed": "postponed"}
_MOST_DAYS, _A_FORTNIGHT = 5, 14
_LIKE_MARKUP = re.compile(r"[<>]|&(?=#?\w+;)")


class CalendarPosts(Renderer, frozen=True):
    zone: ZoneInfo
    language: str

    reads_the_clock = True

    def render(self, event: Event, now: datetime | None) -> Part:
        spans = [span for one in event.dates for span in _spans(one)]
        suffixes = dict(zip(spans, _suffixes(spans), strict=True))
        upcoming = sorted(to_come(suffixes, now) or spans[-1:], key=Occurrence.over)
        postings = [
            Posting.of(event, suffixes[span], [span], self._content(event.on(span), span))
            for span in upcoming[:MOST_POSTS]
        ]
        notes = [Reason.FIRST_DATES_ONLY(limit=MOST_POSTS)] if upcoming[MOST_POSTS:] else []
        return part_of(postings, notes)

    def _content(self, event: Event, span: Occurrence) -> Json:
        title = title_in(event, self.language)
        if event.status == "sold_out":  # the plugin has no status for that
            title = labelled("sold_out", self.language, title)
        website = event.contact.urls[0] if event.contact.urls else tickets_of(event)
        optional = {
            "description": _kept_as_it_is(self._description(event, span)),
            "excerpt": as_title(subtitle_in(event, self.language)),
            "image": event.pictures and str(URL(event.pictures[0])),
        }
        fields = {
            "title": as_title(title),
            **self._when(span),
            "cost": _cost(event, self.language),
            "website": str(URL(website)),
            # The plugin takes a number for a category's id, and cuts a name at a comma.
            "categories": [
                as_title(name.replace(",", "")) for name in event.categories if not name.isdecimal()
            ],
            **{name: value for name, value in optional.items() if value},
        }
        return {
            "event": fields,
            "status": _STATUSES.get(event.status, ""),
            "venue": _venue(event.place or event.meeting_point),
            "nowhere": word("online", self.language) if event.online else "–",
            "organisers": [party.name for party in event.organisers],
        }

    def _when(self, span: Occurrence) -> Json:
        """In local time, since the plugin ignores a time's offset. With no end, it is the start."""
        start, end = span.starts_at(self.zone), span.ends_at(self.zone)
        all_day = start is None or span.daily
        if start is None or all_day:
            start, end = datetime.combine(span.first, time.min), None
        if end is None:
            through = all_day or span.last > span.first
            end = datetime.combine(span.last, time(23, 59, 59)) if through else start
        return {
            "start_date": f"{start:%Y-%m-%d %H:%M:%S}",
            "end_date": f"{end:%Y-%m-%d %H:%M:%S}",
            "all_day": all_day,
            "timezone": self.zone.key,
        }

    def _description(self, event: Event, span: Occurrence) -> str:
        """The status, which not every theme shows, and the hours of a period come first."""
        language = self.language
        facts = facts_of(event, language) | {"place": ""}
        hours = hours_texts(span, language) if span.week or span.daily else []
        if span.closed:
            closed = ", ".join(day_text(day, language, "short_day") for day in span.closed)
            hours.append(f"{word('except', language)} {closed}")
        leading = {
            "status": facts.pop("status"),
            "hours": "; ".join(filter(None, (*hours, facts.pop("hours")))),
        }
        if not (event.price_text or any(price.label for price in event.prices) or event.prices[1:]):
            del facts["price"]  # `cost` says it all
        facts |= other_facts(event, language)
        facts["contact"] = ", ".join((*event.contact.emails, *event.contact.phones))
        facts["picture"] = event.picture_credit if event.pictures else ""
        text = as_block(preferred(event.descriptions, language)[1])
        return (
            as_paragraphs(lines(leading, language)) + text + as_paragraphs(lines(facts, language))
        )


def _spans(one: Occurrence) -> Iterator[Occurrence]:
    """An exhibition, open on most days for weeks, stays whole. Otherwise each opening is one."""
    open_days = sum(map(bool, one.week)) if one.week else 7
    if open_days >= _MOST_DAYS and (one.last - one.first).days >= _A_FORTNIGHT:
        return iter([one])
    return one.sessions()


def _suffixes(spans: Sequence[Occurrence]) -> Iterator[str]:
    """They say as little as they can, so that a post outlasts a change of its time."""
    if not spans[1:]:
        yield ""
        return
    seen: Counter[date] = Counter()
    for span in spans:
        seen[span.first] += 1
        yield f"{span.first}" if seen[span.first] == 1 else f"{span.first}-{seen[span.first]}"


def as_title(text: str) -> str:
    """WordPress takes a title for HTML."""
    return _kept_as_it_is(_LIKE_MARKUP.sub(lambda found: html.escape(found[0]), text))


def _kept_as_it_is(markup: str) -> str:
    """WordPress would drop a single backslash, and run a [shortcode]."""
    return markup.replace("\\", "\\\\").replace("[", "&#91;")


def _cost(event: Event, language: str) -> str:
    """The plugin drops a 0, and shows a range or "7,50 €" in the site's currency, such as $."""
    if event.free:
        return word("free", language)
    amounts = {price.amount for price in event.prices}
    if event.price_text or len(amounts) != 1:
        return ""
    return f"€{amounts.pop():.2f}".removesuffix(".00")


def _venue(place: Place | None) -> Json | None:
    if not place:
        return None
    address = place.address
    fields = {"venue": place.name, "address": address.typed or address.street_line()}
    if not address.typed:
        fields |= {"zip": address.postcode, "city": address.city}
    return {"key": place.id, "fields": fields}
