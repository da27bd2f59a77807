"""The language, the country, the time zone and the order of day and month that the data shows."""

import re
from typing import NamedTuple

from babel.core import get_global
from babel.numbers import get_territory_currencies

from ...pipes.addresses.countries import PREFIXES, country_after_town, read_country
from ...pipes.languages import language_code
from .columns import MOST
from .dates import WITH_OFFSET, date_orders
from .evidence import BARE_NUMBER
from .layout import SourceLayout
from .names import has_idea, rank, without_language
from .proposal import Proposal, prevailing
from .texts import language_of
from .zones import find_zone

_POSTCODES = {"GB": r"\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b", "US": r", [A-Z]{2},? \d{5}\b"}
_DECLARED_LANGUAGE = re.compile(r"""(?:<html\b[^>]*\blang=["']?|<language>)([a-zA-Z]{2})\b""")
_FIVE_DIGITS = {"fr": "FR", "de": "DE"}
"""The only country of each language that has such postcodes."""


class Region(NamedTuple):
    timezone: Proposal
    language: Proposal
    country: Proposal
    month_first: Proposal | None
    times_are_utc: bool
    """Although they do not say so themselves."""


def find_region(layout: SourceLayout, beginning: str = "") -> Region:
    """The `beginning` of a file may name a time zone outside of its events."""
    language = _language(layout, beginning)
    country = _country(layout, str(language.value) if language.is_sure else "")
    starts = layout.mapped("start")
    in_utc = any(has_idea(c.words, "utc") and not c.matching(WITH_OFFSET) for c in starts)
    zone = find_zone(layout, country, beginning, language)
    return Region(zone, language, country, _month_first(layout, country), in_utc)


def _language(layout: SourceLayout, beginning: str) -> Proposal:
    """Texts that name no language go out as in this one, so they decide first."""
    unnamed = filter(None, map(layout.events.column, ("title", "subtitle", "description")))
    abroad = layout.mapped("place", "address", "street", "city", "people", "organisers")
    worded = (column for column in layout.events.columns if column not in abroad)
    others = [text for column in worded for text in column.texts if " " in text]
    own = [text for column in unnamed for text in column.texts]
    # A few titles in English say little of a whole agenda.
    if code := language_of(own, least=10) or (language_of(own) and language_of(others)):
        return Proposal(code, True, "of the texts")
    for name, (column, *_) in layout.events.lines.items():
        if name.startswith("title.") and not without_language(column.words)[1]:
            return Proposal(name.removeprefix("title."), True, "of the column that names none")
    titles = {n[6:]: c[0].filled for n, c in layout.events.lines.items() if n.startswith("title.")}
    fullest = sorted(titles, key=titles.__getitem__, reverse=True)
    if len(titles) == 1 or (titles and titles[fullest[0]] > titles[fullest[1]]):
        return Proposal(fullest[0], True, "of the titles")
    if titles or layout.mapped("language"):
        return Proposal(next(iter(fullest), "en"), False, "the one to show first")
    texts = [text for c in layout.mapped("title", "subtitle", "description") for text in c.texts]
    if code := language_of(texts, least=10) or language_of([*others, *layout.events.table.columns]):
        return Proposal(code, True, "of the texts")
    if (declared := _DECLARED_LANGUAGE.search(beginning)) and language_code(declared[1]):
        return Proposal(declared[1].lower(), True, "as the file says")
    return Proposal("en", False, "of your texts")


def _country(layout: SourceLayout, language: str) -> Proposal:
    named = [read_country(text) for column in layout.mapped("country") for text in column.texts]
    lines = [t for column in layout.mapped("postcode", "address", "place") for t in column.texts]
    shown = named or [_country_in(line, language) for line in lines]
    if (code := prevailing(shown)) and shown.count(code) >= len(shown) / 5:
        return Proposal(code, True, "of the addresses")
    texts = " ".join(text[:2000] for column in layout.columns() for text in column.texts)
    if len(re.findall(r"£ ?\d", texts)) >= 3 and not re.search("[€$]", texts):
        return Proposal("GB", True, "since the prices are in pounds")
    links = (text for column in layout.mapped("url") for text in column.texts)
    endings = (re.match(r"\w+://[^/]+\.(\w+)(/|$)", link) for link in links)
    ending = prevailing(found[1].upper() for found in endings if found).replace("UK", "GB")
    if ending in (*PREFIXES.values(), "GB", "IE"):
        return Proposal(ending, False, "going by the links")
    return Proposal("LU", False, "of your addresses and phone numbers")


def _country_in(line: str, language: str) -> str:
    for code, pattern in _POSTCODES.items():
        if re.search(pattern, line):
            return code
    if (prefixed := re.search(r"\b([A-Z]{1,2})-\d{4,5}\b", line)) and prefixed[1] in PREFIXES:
        return PREFIXES[prefixed[1]]
    last = line.rpartition(",")[2].strip() if "," in line else ""
    if len(last) > 2 and (code := country_after_town(last)):
        return code
    if postcode := re.search(r"^\d{4,5}$|\b\d{4,5}(?= [^\W\d])", line):
        return _FIVE_DIGITS.get(language, "") if len(postcode[0]) == 5 else ""
    return ""


def _month_first(layout: SourceLayout, country: Proposal) -> Proposal | None:
    orders = date_orders(layout.mapped("start", "end"))
    known = [match.month_first for match in layout.matches() if match.month_first is not None]
    if not orders or (orders["day"] and not orders["month"]):
        return None
    if known:
        return Proposal(known[0], True, "as the dates with a day above 12 show")
    if country.is_sure:
        return Proposal(True, True, "as in the US") if country.value == "US" else None
    return Proposal(True, False, "for 03/04 as 4 March", "Set `month_first` if 03/04 is 4 March.")


def doubt_other_currencies(layout: SourceLayout, region: Region) -> None:
    """A bare number would go out as euros."""
    named = (c for c in layout.columns() if rank(c.words, "currency") is not None)
    currencies = {text.upper() for column in named for text in column.texts}
    code = get_global("zone_territories").get(str(region.timezone.value), "LU")
    code = region.country.value if region.country.is_sure else code
    abroad = "EUR" not in get_territory_currencies(str(code))
    abroad |= region.month_first is not None and region.month_first[:2] == (True, True)
    if not (currencies - {"EUR", "€", "EURO"} if currencies else abroad):
        return
    for match in layout.matches():
        price = match.column("price")
        if price and price.matching(BARE_NUMBER) > 1 - MOST and price.keys != {"0"}:
            if match.lines.keys() <= {"price", "price_label"}:
                match.is_a_guess = True
                match.questions.append(f"The amounts in {match.table.name} would go out as euros.")
            else:
                match.doubt("price", "these would go out as euros")
