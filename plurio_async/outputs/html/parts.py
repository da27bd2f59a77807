"""All that the site needs of one event, in each of its languages."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime
from functools import cached_property, partial

import msgspec
from markupsafe import Markup
from msgspec import Struct

from ...model import Event, Occurrence
from ...model.values import shortened
from ...support.markup import plain
from ..event_pages import EventPages, page_name
from ..issuer import Issuer
from ..linked_data.events import LinkedData
from ..rendering import Part, Renderer, to_come
from ..vcalendar.components import Components
from ..when import day_text
from ..words import word
from .finding import Option, category_option, indexed_event, place_options
from .layout import SiteLayout
from .placing import MOST_DATES, placements
from .runs import RunDate, Runs, day_number, runs_of
from .showing import ShownEvent, show
from .templating import SiteTemplates, Slot

_MOST_LINKED_DATES = 60
"""In a page's JSON-LD, where each date repeats the whole event."""
_MOST_DATES_ON_TOP = 8


class PlacedCard(Struct, array_like=True, gc=False):
    key: str
    """As in `Placement`."""
    dates: str
    over: int


class Translation(Struct, array_like=True, gc=False):
    page: bytes
    """Compressed."""
    calendar: bytes
    card: str
    placed: list[PlacedCard]
    found: bytes
    """A `IndexedEvent` as JSON."""


class SiteEntry(Struct, array_like=True, gc=False):
    id: str
    first_year: int
    last_year: int
    days: list[int]
    categories: list[Option]
    places: list[Option]
    pictures: list[str]
    """The names of those that the site itself holds."""
    translations: list[Translation]


def calendar_name(language: str, event_id: str) -> str:
    return page_name(language, event_id).removesuffix(".html") + ".ics"


class EventParts(Renderer, frozen=True):
    layout: SiteLayout
    issuer: Issuer
    pages: EventPages | None

    reads_the_clock = True

    @cached_property
    def templates(self) -> list[SiteTemplates]:
        return [SiteTemplates(self.layout, language) for language in self.layout.languages]

    def __reduce__(self) -> tuple[object, ...]:
        """Workers make their own templates."""
        return type(self), (self.layout, self.issuer, self.pages)

    def render(self, event: Event, now: datetime | None) -> Part:
        today = now.date() if now else date.min
        dates = to_come(event.dates, now)
        runs = runs_of(dates)
        entry = SiteEntry(
            id=event.id,
            first_year=event.dates[0].first.year,
            last_year=max(one.last for one in dates).year,
            days=[day_number(one.first) for one in dates],
            categories=list(map(category_option, event.categories)),
            places=place_options(event, runs),
            pictures=list(filter(None, map(self.layout.own_picture, event.pictures))),
            translations=[self._in(each, event, dates, runs, today) for each in self.templates],
        )
        return Part(msgspec.msgpack.encode(entry))

    def _in(
        self,
        templates: SiteTemplates,
        event: Event,
        dates: list[Occurrence],
        runs: Runs,
        today: date,
    ) -> Translation:
        language, macros = templates.language, templates.macros
        shown = show(event, runs.examples, today, language, self.layout.languages)
        lines = _lines(macros.date_on_a_card, shown, runs)
        card = str(macros.card(shown, page_name(language, event.id)))
        further = str(macros.more_dates())
        next_dates = _filled(lines, runs.dates[:MOST_DATES], language)
        placed = [
            PlacedCard(
                one.key, _filled(lines, one.dates, language) + further * one.has_more, one.over
            )
            for one in placements(runs, today)
        ]
        return Translation(
            page=zlib.compress(self._page(templates, shown, dates, runs, next_dates).encode(), 1),
            calendar=Components(self.layout.zone, language, self.issuer).entries(event),
            card=card,
            placed=placed,
            found=msgspec.json.encode(indexed_event(shown, runs, card, lines, language)),
        )

    def _page(
        self,
        templates: SiteTemplates,
        shown: ShownEvent,
        dates: list[Occurrence],
        runs: Runs,
        next_dates: str,
    ) -> str:
        """`next_dates` are those on its card. They stand in for a long list, which comes last."""
        event, language = shown.event, templates.language
        lines = _lines(templates.macros.date_on_a_page, shown, runs)
        bookable = (one.over for one in runs.dates if runs.examples[one.run].status == "scheduled")
        data = LinkedData(self.layout.zone, language, self.issuer, self.pages)
        return templates.page(
            "event.html",
            partial(page_name, event_id=event.id),
            shown=shown,
            dates=Markup(_filled(lines, runs.dates, language)),
            next_dates=Markup(next_dates) if len(dates) > _MOST_DATES_ON_TOP else None,
            over=max(one.over for one in runs.dates),
            bookable_until=max(bookable, default=0),
            preview=_preview(shown, language, has_more=len(dates) > 1),
            calendar=calendar_name(language, event.id),
            linked_data=Markup(data.for_a_page(event, dates[:_MOST_LINKED_DATES]).decode()),
        )


def _lines(macro: Callable[..., Markup], shown: ShownEvent, runs: Runs) -> list[str]:
    """One for each run. Where that is of single days, the day is left open."""
    return [
        str(macro(one, one.days if example.last > example.first or example.unbroken else Slot.DAY))
        for one, example in zip(shown.dates, runs.examples, strict=True)
    ]


def _filled(lines: Sequence[str], dates: Iterable[RunDate], language: str) -> str:
    return "".join(
        lines[one.run]
        .replace(Slot.DAY, day_text(one.first, language))
        .replace(Slot.OVER, str(one.over))
        for one in dates
    )


def _preview(shown: ShownEvent, language: str, has_more: bool) -> str:
    """What stands under a shared link."""
    first, shared = shown.dates[0], shown.shared
    when = [first.days, *first.hours, first.own.status if first.own else ""]
    further = word("more_dates", language) if has_more else ""
    where = ", ".join(place.name for place in shown.places)
    about = shown.subtitle.text or plain(str(shown.description.text), links=False)
    facts = (shared.status, *when, further, where, about)
    return shortened(" ".join(" · ".join(filter(None, facts)).split()))
