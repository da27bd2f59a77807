"""The site's settings."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

from msgspec import Meta
from yarl import URL

from ...errors import require
from ...model.values import name_key
from ...support.settings import Language
from ..contract import Destination, Handler, Setup, TitledOutput
from ..event_pages import EventPages
from .layout import PICTURE_TYPES, SiteLayout


class SiteOutput(TitledOutput, kw_only=True, frozen=True):
    url: Annotated[str, Meta(pattern=r"^https?://[^/?#@\s]+(/[^?#]*)?$")] | None = None
    languages: Annotated[list[Language], Meta(min_length=1)] | None = None
    stylesheet: Path | None = None
    logo: Path | None = None
    pictures: Path | None = None

    content_type = "text/html; charset=utf-8"

    async def open(self, setup: Setup) -> Destination:
        from .assembly import OwnFiles, SiteDestination
        from .parts import EventParts

        languages = self._languages(setup.language, setup.translations)
        layout = SiteLayout(
            front=self.path.name,
            folder=self.folder().name,
            address=self._address(),
            languages=languages,
            titles={language: self.heading(setup, language) for language in languages},
            publisher=setup.publisher.name,
            contact=setup.contact,
            zone=setup.zone,
            logo=f"assets/logo{self.logo.suffix.lower()}" if self.logo else "",
            has_stylesheet=bool(self.stylesheet),
            has_pictures=bool(self.pictures),
        )
        own_files = OwnFiles(self.stylesheet, self.logo, self.pictures)
        pages = self.pages(setup.language, setup.translations)
        renderer = EventParts(layout, setup.issuer(), pages)
        return SiteDestination(renderer, own_files, self.path, self.folder())

    def check(self, key: str) -> None:
        codes = [code.lower() for code in self.languages or ()]
        require(len(set(codes)) == len(codes), f"{key}.languages", "names a language twice.")
        require(self.url or not self.pictures, f"{key}.pictures", "needs `url` as well.")
        is_a_picture = not self.logo or self.logo.suffix.lower() in PICTURE_TYPES
        require(is_a_picture, f"{key}.logo", f"expected one of {', '.join(PICTURE_TYPES)}.")
        try:
            self._address()
        except ValueError as error:
            require(False, f"{key}.url", f"{error}.")

    def files(self) -> dict[str, str]:
        named = {"stylesheet": self.stylesheet, "logo": self.logo, "pictures": self.pictures}
        return {key: str(path) for key, path in named.items() if path}

    def folder(self) -> Path:
        name = self.path.stem if self.path.suffix else f"{self.path.name}-files"
        return self.path.with_name(name)

    def pages(self, language: str, translations: Sequence[str]) -> EventPages | None:
        if not self.url:
            return None
        folder = f"{URL(self._address()) / self.folder().name}/"
        categories = sorted(map(name_key, self.only_categories or ()))
        languages = self._languages(language, translations)
        return EventPages(folder, languages, self.only_sources, categories)

    def routes(self, name: str, store: Path) -> dict[str, Handler]:
        from .serving import send_listed_file

        routes = super().routes(name, store)
        routes["/"] = routes[f"/{self.path.name}"]
        routes[f"/{self.folder().name}/*"] = partial(send_listed_file, self.folder())
        return routes

    def _languages(self, preferred: str, translations: Sequence[str]) -> tuple[str, ...]:
        """The front page is in the first."""
        return tuple(dict.fromkeys(self.languages or [preferred, *translations]))

    def _address(self) -> str:
        """That of the folder in which the front page lies. `url` may name either."""
        if not self.url:
            return ""
        url = URL(self.url)
        names_the_page = url.name == self.path.name or url.suffix.lower() in (".html", ".htm")
        return str(url.parent if names_the_page else url).rstrip("/") + "/"
