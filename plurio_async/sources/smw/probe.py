"""A sample of the properties of each category that may hold events, places or people."""

import re
from collections.abc import Callable
from contextlib import suppress

from ...model.values import Value
from ..samples import Table, sampled
from ..wikipages.site import CATEGORY, PROPERTY
from .api import Api, Json, WikiError, chunks, for_each
from .ask import ask
from .values import StoredDate, StoredSpan, native, plain

# A wiki need not let us list its categories and properties, so the usual names are tried too.
_CATEGORIES = (
    "Event|Events|Veranstaltung|Termin|Événement|Évènement|Location|Locations|Venue|Place|Ort|Lieu"
)
_PROPERTIES = (
    "StartDate|EndDate|Start date|End date|Has start date|Has end date|Has date|Start|End|Beginn"
    "|Ende|Datum|Début|Fin|Has subtitle|Has description|Description|Beschreibung|Has location"
    "|Location|Has venue|Ort|Lieu|Has organizer|Has organiser|Veranstalter|Has speaker|Has cost"
    "|Has price|Preis|Prix|Is Event of Type|Has type of event|Has picture|Has image|Url"
    "|Has ticket url|Do Announce|Has address|Has street|Adresse|Has city|Ville|Stadt"
    "|Has postal code|PLZ|Has country|Part of series|Is part of|Has series"
)
_SLOTS, _MODIFIED = "-Has subobject", "Modification date"
_Printouts = dict[str, list[Json]]


async def sample_categories(api: Api, promising: Callable[[str], bool]) -> list[Table]:
    own = list(filter(promising, await api.titles(CATEGORY)))
    declared = [name for name in await api.titles(PROPERTY) if not re.search(r"[.|=\[\]#]", name)]
    names = list(dict.fromkeys([*declared[:400], *_PROPERTIES.split("|")]))

    async def sample(category: str) -> Table:
        query = f"[[Category:{category}]]"
        pages, parts = await _subjects(api, query, names), {}
        with suppress(WikiError):  # the pages are worth having without their subobjects
            parts = await _subjects(api, f"[[{_SLOTS}::<q>{query}</q>]]", names) if pages else {}
        series, dated = _series(pages, parts)
        subjects = [*pages.values(), *(parts[title] for title in dated)]
        header = [n for n in names if n not in series and any(n in one for one in subjects)]
        rows = ([_cell(subject.get(name, [])) for name in header] for subject in subjects)
        table = sampled(category, {"query": query}, header, rows)
        table.event_keys = {"series": series} if series else {}
        return table

    tables = await for_each(sample, list(dict.fromkeys([*_CATEGORIES.split("|"), *own[:20]])))
    return [table for table in tables if table.columns]


async def _subjects(api: Api, query: str, names: list[str]) -> dict[str, _Printouts]:
    """The filled properties of the first pages or subobjects that it finds, by their titles."""
    subjects: dict[str, _Printouts] = {}
    for chunk in chunks(names, 50):
        if not (rows := (await ask(api, query, chunk, 100)).rows):
            break
        for row in rows:
            values = {name: row["printouts"][f"p{n}"] for n, name in enumerate(chunk)}
            own = subjects.setdefault(row["fulltext"], {})
            own |= {name: found for name, found in values.items() if found}
    return subjects


def _cell(values: list[Json]) -> Value:
    return tuple(plain(native(one)) for one in values)


def _series(
    pages: dict[str, _Printouts], parts: dict[str, _Printouts]
) -> tuple[list[str], list[str]]:
    """What `series` must name, and the subobjects that it then brings.

    A date of a series names its own page. A slot does not, and its page has no date.
    """
    series: dict[str, None] = {}
    brought = []
    for title, printouts in parts.items():
        page = title.partition("#")[0]
        links = [
            name
            for name, values in printouts.items()
            if any(isinstance(one, dict) and one.get("fulltext") == page for one in values)
        ]
        is_a_slot = page in pages and not _has_a_date(pages[page])
        if _has_a_date(printouts) and (links or is_a_slot):
            series |= dict.fromkeys(links[:1] or [_SLOTS])
            brought.append(title)
    return list(series), brought


def _has_a_date(printouts: _Printouts) -> bool:
    values = (one for name, found in printouts.items() if name != _MODIFIED for one in found)
    return any(isinstance(native(one), StoredDate | StoredSpan) for one in values)
