"""Sources that are CSV files whose columns are named as our fields."""

import csv
import json

from tests.support.site import ALL_OUTPUTS

HAUS = "Haus, 25 rue Münster, L-2160 Luxembourg"
GARE = "Gare, 1 rue de la Gare, L-7520 Mersch"


def sheet(site, *rows, name="museum", fields=None, **events):
    """Each row has an id, a title and a start unless it says otherwise."""
    rows = [{"id": 1, "title": "Clay", "start": "2031-05-10 14:00"} | row for row in rows]
    columns = list(dict.fromkeys(column for row in rows for column in row))
    with (site.folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        writer.writerows(rows)
    mapped = {column: column for column in columns if column.islower()} | (fields or {})
    source = {"type": "table", "path": f"{name}.csv", "events": {"fields": mapped} | events}
    site.settings["sources"][name] = source
    site.settings["outputs"] |= {key: dict(own) for key, own in ALL_OUTPUTS.items()}
    return source


def graph(site):
    return json.loads(site.public()["events.jsonld"])["@graph"]


def statuses(site):
    return [node["eventStatus"].rpartition("/Event")[2] for node in graph(site)]
