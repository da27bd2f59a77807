"""The page around the cards. Cards wait in a spool, because they are written by date."""

import shutil
from base64 import b64encode
from collections.abc import Iterable
from contextlib import closing
from datetime import date
from hashlib import sha256
from html import escape
from itertools import groupby, islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from babel import Locale

from ...store.spool import Spool
from ...threads import checkpoint
from ...values import Row, fold
from ..base import Agenda, title_of
from ..jsonld import Graph
from ..words import spoken, word
from .cards import Cards, Choices, day_text

_STYLE, _SCRIPT = (
    Path(__file__).with_name(name).read_text(encoding="utf-8") for name in ("page.css", "page.js")
)


def write(agenda: Agenda, file: IO[bytes]) -> None:
    cards, count = Cards(agenda.now, agenda.language), 0
    with closing(Spool()) as spool, TemporaryFile() as json:
        graph, events = Graph(json), iter(agenda)
        while batch := list(islice(events, 200)):
            rows: list[tuple[str, Row]] = []
            for count, event in enumerate(batch, count + 1):  # noqa: B020
                graph.add(event, agenda)
                rows += ((f"{d} {t or ''}", (card,)) for d, t, card in cards.of(event, count))
            spool.add(rows)
        graph.close()
        file.write(_top(agenda, cards, count).encode())
        for month, group in groupby(spool.in_order(), key=lambda pair: pair[0][:7]):
            name = day_text(date.fromisoformat(f"{month}-01"), "LLLL y", agenda.language)
            file.write(f'<section class="month"><h2>{name}</h2>\n'.encode())
            for _, (card,) in group:
                checkpoint()
                file.write(card.encode())
            file.write(b"</section>\n")
        file.write(_bottom(agenda, count).encode())
        json.seek(0)
        shutil.copyfileobj(json, file)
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


def _filter(name: str, language: str, choices: Choices) -> str:
    options = sorted(choices.values(), key=lambda option: fold(option[1]))
    return _select(name, language, [("", word("all", language)), *options]) if options else ""


def _top(agenda: Agenda, cards: Cards, count: int) -> str:
    language, title = agenda.language, escape(title_of(agenda, agenda.config.outputs.html))
    names = Locale(spoken(language)).languages
    codes = sorted(cards.languages, key=lambda code: (code != language, code))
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
{_filter("category", language, cards.categories)}
{_filter("place", language, cards.places)}
{languages if codes[1:] else ""}
</form>
<p id="count" role="status" data-one="{word("event", language)}"
data-many="{word("events", language)}"
>{count} {word("event" if count == 1 else "events", language)}</p>
"""


def _bottom(agenda: Agenda, count: int) -> str:
    publisher, language = agenda.config.publisher, agenda.language
    lines = (publisher.name, publisher.email, publisher.phone, publisher.website)
    return f"""<p id="none"{" hidden" * bool(count)}>{word("none", language)}</p>
<button id="more" type="button" hidden>{word("more", language)}</button>
</main>
<footer>{" · ".join(map(escape, filter(None, lines)))}</footer>
<script type="application/ld+json">"""
