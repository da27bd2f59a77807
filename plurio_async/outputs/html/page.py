"""The page around the cards. Cards wait in a spool, because they are written by date."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import date
from functools import partial
from hashlib import sha256
from html import escape
from itertools import chain, groupby, islice
from pathlib import Path
from typing import IO

from babel import Locale
from msgspec import msgpack

from ...model.values import fold, name_key
from ...support.spool import Spool
from ...support.stopping import checkpoint
from ..contract import Destination, FileDestination, Handler, Publisher, Setup, TitledOutput
from ..edition import Edition
from ..schema_org import graph
from ..words import spoken, word
from .cards import Cards, EventCards
from .when import day_text

_STYLE, _SCRIPT = (
    Path(__file__).with_name(name).read_text(encoding="utf-8") for name in ("page.css", "page.js")
)


class PageOutput(TitledOutput, kw_only=True, frozen=True):
    content_type = "text/html; charset=utf-8"

    async def open(self, setup: Setup) -> Destination:
        write = partial(_write, self.heading(setup), setup)
        return FileDestination(Cards(setup.zone, setup.language), self.path, write)

    def routes(self, name: str, store: Path) -> dict[str, Handler]:
        routes = super().routes(name, store)
        return routes | {"/": routes[f"/{self.path.name}"]}


class _FilterOptions(dict[str, tuple[int, str]]):
    """Those of a filter. Cards refer to them by number."""

    def number(self, name: str) -> int:
        return self.setdefault(name_key(name), (len(self), name))[0]


class _Contents:
    """What the cards so far hold."""

    def __init__(self) -> None:
        self.events = 0
        self.categories, self.places = _FilterOptions(), _FilterOptions()
        self.languages: set[str] = set()

    def add(self, event: EventCards) -> Iterator[tuple[str, str]]:
        """Each of the event's cards, with the key by which it is sorted."""
        self.events += 1
        self.languages.update(event.languages)
        categories = " ".join(str(self.categories.number(name)) for name in event.categories)
        place = "" if event.place is None else self.places.number(event.place)
        opening = (
            f'<article class="event{" cancelled" * event.cancelled}" data-event="{self.events}" '
            f'data-place="{place}" data-categories="{categories}">'
        )
        for card in event.cards:
            yield f"{card.day} {card.start or ''}", f"{opening}{card.html}</article>\n"


def _write(title: str, setup: Setup, edition: Edition, file: IO[bytes]) -> None:
    decode, language = msgpack.Decoder(EventCards).decode, setup.language
    contents = _Contents()
    with closing(Spool()) as spool:
        cards = chain.from_iterable(map(contents.add, map(decode, edition.bodies())))
        while batch := list(islice(cards, 200)):
            spool.add(batch)
        file.write(_top(title, language, contents).encode())
        for month, group in groupby(spool.in_order(), key=lambda pair: pair[0][:7]):
            name = day_text(date.fromisoformat(f"{month}-01"), "LLLL y", language)
            file.write(f'<section class="month"><h2>{name}</h2>\n'.encode())
            for _, card in group:
                checkpoint()
                file.write(card.encode())
            file.write(b"</section>\n")
    file.write(_bottom(setup.publisher, language, contents.events).encode())
    file.writelines(graph(decode(body).json_ld for body in edition.bodies()))
    file.write(b"</script>\n</body>\n</html>\n")


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


def _select(name: str, language: str, options: Iterable[tuple[object, str]]) -> str:
    listed = "".join(
        f'<option value="{escape(str(v))}">{escape(text)}</option>' for v, text in options
    )
    return (
        f'<div><label for="{name}">{word(name, language)}</label>'
        f'<select id="{name}">{listed}</select></div>'
    )


def _filter(name: str, language: str, choices: _FilterOptions) -> str:
    options = sorted(choices.values(), key=lambda option: fold(option[1]))
    return _select(name, language, [("", word("all", language)), *options]) if options else ""


def _top(title: str, language: str, contents: _Contents) -> str:
    title, count = escape(title), contents.events
    names = Locale(spoken(language)).languages
    codes = sorted(contents.languages, key=lambda code: (code != language, code))
    languages = _select("language", language, ((c, names.get(c, c)) for c in codes))
    policy = (
        f"default-src 'none'; img-src http: https: data:; "
        f"base-uri 'none'; style-src {_hash(_STYLE)}"
    )
    return f"""<!doctype html>
<html lang="{spoken(language)}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<meta http-equiv="Content-Security-Policy" content="{policy}; script-src {_hash(_SCRIPT)}">
<title>{title}</title>
<link rel="icon" href="data:,">
<style>{_STYLE}</style>
<script>{_SCRIPT}</script>
</head>
<body>
<header><p>{word("agenda", language)}</p><h1>{title}</h1></header>
<main>
<form role="search">
<div><label for="search">{word("search", language)}</label><input id="search" type="search"></div>
{_filter("category", language, contents.categories)}
{_filter("place", language, contents.places)}
{languages if codes[1:] else ""}
</form>
<p id="count" role="status" data-one="{word("event", language)}"
data-many="{word("events", language)}"
>{count} {word("event" if count == 1 else "events", language)}</p>
"""


def _bottom(publisher: Publisher, language: str, count: int) -> str:
    lines = (publisher.name, publisher.email, publisher.phone, publisher.website)
    return f"""<p id="none"{" hidden" * bool(count)}>{word("none", language)}</p>
<button id="more" type="button" hidden>{word("more", language)}</button>
</main>
<footer>{" · ".join(map(escape, filter(None, lines)))}</footer>
<script type="application/ld+json">"""
