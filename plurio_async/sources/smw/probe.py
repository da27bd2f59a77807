"""A sample of the properties of each category that may hold events, places or people."""

import re
from collections.abc import Callable

from ..samples import Table
from ..wikipages.site import CATEGORY, PROPERTY
from .api import Api, chunks, for_each
from .ask import ask
from .values import native, plain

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
    "|Has postal code|PLZ|Has country"
)


async def sample_categories(api: Api, promising: Callable[[str], bool]) -> list[Table]:
    own = list(filter(promising, await api.titles(CATEGORY)))
    declared = [name for name in await api.titles(PROPERTY) if not re.search(r"[.|=\[\]#]", name)]
    names = list(dict.fromkeys([*declared[:400], *_PROPERTIES.split("|")]))

    async def sample(category: str) -> Table:
        table = Table(category, {"query": f"[[Category:{category}]]"}, {})
        for chunk in chunks(names, 50):
            if not (rows := (await ask(api, table.locator["query"], chunk, 50)).rows):
                break
            for number, name in enumerate(chunk):
                found = (one for row in rows for one in row["printouts"][f"p{number}"])
                if values := [plain(native(one)) for one in found]:
                    table.columns[name] = values
        return table

    tables = await for_each(sample, list(dict.fromkeys([*_CATEGORIES.split("|"), *own[:20]])))
    return [table for table in tables if table.columns]
