"""From the events' parts to all the files of the site."""

import shutil
import zlib
from collections import Counter
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple

import msgspec

from ...model import Reason
from ...support.files import NextFile, alone_in, make_folder
from ...support.fingerprint import fingerprint
from ...support.packing import digest
from ...support.spool import Spool
from ..contract import Destination
from ..edition import Edition
from ..event_pages import page_name
from ..vcalendar import document
from ..when import day_text, moment_text
from .finding import Option
from .folder import SiteFolder
from .layout import PICTURES
from .lists import Lists, Menu, menu
from .parts import EventParts, SiteEntry, Translation, calendar_name
from .placing import FRONT, MOST_DATES
from .runs import numbered_day
from .sitemap import write_sitemap
from .templating import SiteTemplates, Slot

_ASSETS = Path(__file__).with_name("assets")
_BATCH = 200
_PAGES = "/"
"""The key under which the spool has the names of pages. Those of cards start with a language."""


class OwnFiles(NamedTuple):
    stylesheet: Path | None
    logo: Path | None
    pictures: Path | None


@dataclass
class SiteDestination(Destination):
    renderer: EventParts
    own_files: OwnFiles
    front: Path
    folder: Path

    async def deliver(self, edition: Edition) -> None:
        def publish() -> None:
            access = self.front.stat() if self.front.exists() else None
            aside = self.folder / ".next"
            make_folder(self.folder, access)
            with alone_in(self.folder), ExitStack() as stack:
                stack.callback(shutil.rmtree, aside, ignore_errors=True)
                make_folder(aside, access)
                folder = stack.enter_context(closing(SiteFolder(self.folder, aside, access)))
                front = stack.enter_context(NextFile(self.front))
                front.file.write(_SiteAssembly(self, edition, folder).assemble())
                folder.publish(front.publish)

        await edition.run(publish)

    async def rehearse(self, edition: Edition) -> None:
        def discard() -> None:
            with (
                TemporaryDirectory() as aside,
                closing(SiteFolder(self.folder, Path(aside), None)) as folder,
            ):
                _SiteAssembly(self, edition, folder).assemble()

        await edition.run(discard)


class _LanguageFiles(NamedTuple):
    """What each event adds to, in one language."""

    templates: SiteTemplates
    updated: str
    calendar: IO[bytes]
    search_index: IO[bytes]


class _SiteAssembly:
    def __init__(self, site: SiteDestination, edition: Edition, folder: SiteFolder) -> None:
        self._site, self._edition, self._folder = site, edition, folder
        self._layout = site.renderer.layout
        self._recipe = fingerprint(self._layout)
        self._categories, self._places = Counter[Option](), Counter[Option]()
        self._days: set[int] = set()
        self._lists: set[str] = set()
        self._pictures: set[str] = set()
        self._waiting: list[tuple[str, str]] = []
        """Cards and the names of pages, on their way to the spool."""

    def assemble(self) -> bytes:
        """Keeps or writes each file of the folder, and returns the front page."""
        with closing(Spool()) as spool:
            with ExitStack() as stack:
                languages = [self._open(one, stack) for one in self._site.renderer.templates]
                self._add_events(languages, spool)
                menus = {"category": menu(self._categories), "place": menu(self._places)}
                for one in languages:
                    self._close(one, menus)
            front, *others = (self._write_lists(one, spool, menus) for one in languages)
            if self._layout.address:
                write_sitemap(self._folder, self._layout, (n for _, n in spool.in_order(_PAGES)))
        for language, page in zip(self._layout.languages[1:], others, strict=True):
            self._folder.write(self._layout.front_name(language), digest(page), page)
        self._copy_files()
        return front

    def _open(self, templates: SiteTemplates, stack: ExitStack) -> _LanguageFiles:
        language, layout = templates.language, self._layout
        calendar = stack.enter_context(self._folder.streamed(f"{language}/calendar.ics"))
        calendar.write(document.head(layout.zone, self._edition.years(), layout.titles[language]))
        index = stack.enter_context(self._folder.streamed(f"{language}/index.js"))
        index.write(b"// plurio-async\nwindow.agendaIndex = { events: [\n")
        return _LanguageFiles(templates, moment_text(self._edition.now, language), calendar, index)

    def _add_events(self, languages: list[_LanguageFiles], spool: Spool) -> None:
        decode = msgspec.msgpack.Decoder(SiteEntry).decode
        for revision, body in self._edition.revised_bodies(self._site.front):
            entry = decode(body)
            self._categories.update(entry.categories)
            self._places.update(entry.places)
            self._days.update(entry.days)
            self._pictures.update(entry.pictures)
            for files, translation in zip(languages, entry.translations, strict=True):
                self._add_files(files, entry, translation, revision)
                self._add_cards(files.templates.language, translation)
            if len(self._waiting) >= _BATCH:
                spool.add(self._waiting)
                self._waiting.clear()
        spool.add(self._waiting)

    def _add_files(
        self, files: _LanguageFiles, entry: SiteEntry, translation: Translation, revision: int
    ) -> None:
        folder, language = self._folder, files.templates.language
        name = page_name(language, entry.id)
        self._waiting.append((_PAGES, name))
        if not folder.keep(name, content := digest(translation.page)):
            page = zlib.decompress(translation.page)
            page = page.replace(Slot.UPDATED.encode(), files.updated.encode())
            folder.write(name, content, page)
        name, entries = calendar_name(language, entry.id), translation.calendar
        numbered = document.numbered(entries, revision)
        if not folder.keep(name, content := digest(entries, self._recipe)):
            head = document.head(self._layout.zone, range(entry.first_year, entry.last_year + 1))
            folder.write(name, content, head + numbered + document.TAIL)
        files.calendar.write(numbered)
        files.search_index.write(translation.found + b",\n")

    def _add_cards(self, language: str, translation: Translation) -> None:
        for placed in translation.placed:
            card = translation.card.replace(Slot.OVER, str(placed.over))
            self._waiting.append(
                (f"{language} {placed.key}", card.replace(Slot.DATES, placed.dates))
            )
            self._lists.add(placed.key.partition(" ")[0])

    def _close(self, files: _LanguageFiles, menus: dict[str, Menu]) -> None:
        language = files.templates.language
        rest = {
            "day_names": {n: day_text(numbered_day(n), language) for n in sorted(self._days)},
            "more_options": {name: {o.key: o.name for o in m.rest} for name, m in menus.items()},
            "more_dates": str(files.templates.macros.more_dates()),
            "most_dates": MOST_DATES,
        }
        files.search_index.write(b"], ...%s };\n" % msgspec.json.encode(rest))
        files.calendar.write(document.TAIL)

    def _write_lists(self, files: _LanguageFiles, spool: Spool, menus: dict[str, Menu]) -> bytes:
        """Those of the months. Returns the language's front page."""
        lists = Lists(files.templates, spool, sorted(self._lists - {FRONT}))
        names = list(lists.write_months(self._folder, self._recipe, files.updated))
        spool.add((_PAGES, name) for name in names)
        index = f"{files.templates.language}/index.js"
        page = lists.front_page(
            self._edition.now.date(),
            menus=menus,
            index=f"{index}?{self._folder.digest_of(index):x}",
        )
        return page.replace(Slot.UPDATED, files.updated).encode()

    def _copy_files(self) -> None:
        own = self._site.own_files
        for asset in _ASSETS.iterdir():
            self._folder.copy(f"assets/{asset.name}", asset)
        if own.stylesheet:
            self._folder.copy("assets/own.css", own.stylesheet)
        if own.logo:
            self._folder.copy(self._layout.logo, own.logo)
        for name in sorted(self._pictures):
            assert own.pictures
            original = own.pictures / name.removeprefix(PICTURES)
            if original.is_file():
                self._folder.copy(name, original)
            else:
                self._edition.notes.append(Reason.NOT_IN_THE_FOLDER(path=str(original)))
