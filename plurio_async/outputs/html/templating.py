"""The templates, which escape every value, and the gaps that are filled in later."""

from collections.abc import Callable
from enum import StrEnum
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from urllib.parse import quote

from babel import Locale, UnknownLocaleError
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ...model.values import shortened
from ..words import spoken, words_of
from .layout import SiteLayout


class Slot(StrEnum):
    """A gap in rendered HTML. Escaped text cannot hold one. assets/search.js fills some too."""

    ROOT = "<slot:root>"
    DATES = "<slot:dates>"
    DAY = "<slot:day>"
    OVER = "<slot:over>"
    UPDATED = "<slot:updated>"

    def __html__(self) -> str:
        return self.value


@cache
def language_name(code: str) -> str:
    """In that language itself."""
    try:
        name = Locale.parse(code, sep="-").get_display_name() or code
    except (UnknownLocaleError, ValueError):
        return code
    return name[0].upper() + name[1:]


def _bare_address(url: str) -> str:
    bare = url.partition("://")[2].removeprefix("www.").removesuffix("/")
    return shortened(bare, 60)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "bare_address": _bare_address,
        "language_name": language_name,
        "mailbox": partial(quote, safe="@+"),
        "shortened": shortened,
    }
    return environment


class SiteTemplates:
    """For one language of one site."""

    def __init__(self, layout: SiteLayout, language: str) -> None:
        self.layout, self.language = layout, language
        self._shared = {
            "site": layout,
            "language": language,
            "language_of_words": spoken(language),
            "words": SimpleNamespace(**words_of(language)),
            "Slot": Slot,
        }
        self.macros: Any = _environment().get_template("macros.html").make_module(self._shared)

    def page(self, template: str, name_in: Callable[[str], str], **values: object) -> str:
        """`name_in` gives the page's name in each language."""
        names = {language: name_in(language) for language in self.layout.languages}
        root = self.layout.root_of(names[self.language])
        frame = {"names": names, "root": root, "macros": self.macros}
        return _environment().get_template(template).render(self._shared | frame | values)
