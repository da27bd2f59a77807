"""The pages that list events: the front page, and those of the months."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import chain, groupby, islice, pairwise
from typing import NamedTuple

from markupsafe import Markup, escape

from ...model.values import fold, shortened
from ...support.packing import digest
from ...support.spool import Spool
from ..when import day_text
from .finding import Option
from .folder import SiteFolder
from .placing import DATED, FRONT, ONGOING
from .runs import day_number
from .templating import SiteTemplates, Slot

_MONTHS_BEFORE, _MONTHS_LINKED = 3, 13


class Room(NamedTuple):
    """How much a page may hold of something. Together they keep the front page under 300 kB."""

    items: int
    size: int


_CARDS_A_PAGE = 100
"""Of a month. Not by size, so that each language has the same pages."""
_ONGOING_IN_FRONT = Room(30, 50_000)
_DATED_IN_FRONT = Room(60, 120_000)
_IN_A_MENU = Room(400, 30_000)


class ListedCard(NamedTuple):
    month: str
    section: str
    html: str


class MonthsPage(NamedTuple):
    month: str
    number: int
    cards: list[ListedCard]

    def name(self, language: str) -> str:
        return month_name(language, self.month, self.number)


class FrontSection(NamedTuple):
    cards: Markup
    size: int
    more: str
    """The name of the page on which those begin that it has no room for, if any."""


class Menu(NamedTuple):
    shown: list[Option]
    """Those that most events have, as far as the front page has room."""
    rest: list[Option]
    """They come with the search's index."""


def month_name(language: str, month: str, number: int = 1) -> str:
    return f"{language}/{month}.html" if number == 1 else f"{language}/{month}-{number}.html"


def menu(counted: Counter[Option]) -> Menu:
    """Each key once, under a name that no other has."""
    options = list({one.key: one for one, _ in reversed(counted.most_common())}.values())[::-1]
    namesakes = Counter(fold(one.name) for one in options)
    named = [
        Option(one.key, shortened(one.in_full if namesakes[fold(one.name)] > 1 else one.name))
        if one.in_full
        else one
        for one in options
    ]
    sizes = (len(escape(one.key + one.name).encode()) + 30 for one in named)
    count = _how_many_fit(sizes, _IN_A_MENU)
    return Menu(sorted(named[:count], key=lambda one: fold(one.name)), named[count:])


def _how_many_fit(sizes: Iterable[int], room: Room) -> int:
    count = total = 0
    for size in islice(sizes, room.items):
        total += size
        if total > room.size:
            break
        count += 1
    return count


class Lists:
    """For one language. The cards wait in the spool, under the language and their placement."""

    def __init__(self, templates: SiteTemplates, spool: Spool, months: Sequence[str]) -> None:
        self._templates, self._spool, self._months = templates, spool, months
        self._language = templates.language

    def write_months(self, folder: SiteFolder, recipe: int, updated: str) -> Iterator[str]:
        """Gives the name of each page. `recipe` is a digest of the templates and the settings."""
        pages = chain([None], self._months_pages(), [None])
        for (earlier, page), (_, later) in pairwise(pairwise(pages)):
            assert page
            name = page.name(self._language)
            links: dict[str, object] = {
                "earlier": earlier and earlier.name(self._language),
                "later": later and later.name(self._language),
                "months": self._months_around(page.month),
            }
            inputs = "".join(card.section + card.html for card in page.cards) + repr(links)
            if not folder.keep(name, content := digest(inputs.encode(), recipe)):
                html = self._months_page(page, links).replace(Slot.UPDATED, updated)
                folder.write(name, content, html.encode())
            yield name

    def front_page(self, today: date, **values: object) -> str:
        return self._templates.page(
            "front.html",
            self._templates.layout.front_name,
            ongoing=self._front_section(ONGOING, _ONGOING_IN_FRONT, today),
            dated=self._front_section(DATED, _DATED_IN_FRONT, today),
            months=self._months_around(""),
            made_on=day_number(today),
            **values,
        )

    def _front_section(self, section: str, room: Room, today: date) -> FrontSection:
        layout = self._templates.layout
        candidates = list(islice(self._cards(f"{FRONT} {section}"), room.items + 1))
        cards = candidates[: _how_many_fit((len(card.html.encode()) for card in candidates), room)]
        more = ""
        if left_over := candidates[len(cards) :]:
            wanted = left_over[0].month if section == DATED else today.isoformat()[:7]
            month = next((one for one in self._months if one >= wanted), self._months[-1])
            more = month_name(self._language, month)
        root = layout.root_of(layout.front_name(self._language))
        return FrontSection(_joined(cards, root), len(cards), more)

    def _cards(self, prefix: str) -> Iterator[ListedCard]:
        for key, html in self._spool.in_order(f"{self._language} {prefix}"):
            _, listed_in, section, day, *_ = key.split(" ")
            yield ListedCard(day[:7] if listed_in == FRONT else listed_in, section, html)

    def _months_pages(self) -> Iterator[MonthsPage]:
        for month in self._months:
            waiting, number = self._cards(month), 0
            while cards := list(islice(waiting, _CARDS_A_PAGE)):
                number += 1
                yield MonthsPage(month, number, cards)

    def _months_page(self, page: MonthsPage, links: dict[str, object]) -> str:
        root = self._templates.layout.root_of(page.name(self._language))
        by_section = groupby(page.cards, key=lambda card: card.section)
        sections = {section: _joined(cards, root) for section, cards in by_section}
        return self._templates.page(
            "month.html",
            page.name,
            heading=self._heading(page.month),
            number=page.number,
            ongoing=sections.get(ONGOING),
            dated=sections.get(DATED),
            **links,
        )

    def _months_around(self, month: str) -> dict[str, str]:
        """The heading of each, by the name of its first page."""
        start = max(0, bisect_left(self._months, month) - _MONTHS_BEFORE)
        linked = self._months[start : start + _MONTHS_LINKED]
        return {month_name(self._language, one): self._heading(one) for one in linked}

    def _heading(self, month: str) -> str:
        return day_text(date.fromisoformat(f"{month}-01"), self._language, "month")


def _joined(cards: Iterable[ListedCard], root: str) -> Markup:
    return Markup("".join(card.html for card in cards).replace(Slot.ROOT, root))
