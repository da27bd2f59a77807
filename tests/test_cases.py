"""Small files in the forms that people really have. Their events and people are made up."""

import asyncio
import json
import tomllib
from pathlib import Path

import pytest

import plurio_async
from tests.support.site import NOW

CASES = Path(__file__).with_name("cases")
RIGHT = tomllib.loads((CASES / "right.toml").read_text(encoding="utf-8"))


def address_text(address):
    if isinstance(address, str):
        return address
    parts = ("streetAddress", "postalCode", "addressLocality", "addressCountry")
    return "/".join(address[key] for key in parts if key in address)


def summary(node):
    """All that the JSON-LD file says of one date, in one line."""
    place = node.get("location", {})
    days = node.get("eventSchedule", [node])[0]
    hours = (
        f"{one['byDay'][0].rpartition('/')[2]} {one['startTime']} {one['endTime']}"
        for one in node.get("eventSchedule", ())
    )
    offers = (
        str(offer[key])
        for offer in node.get("offers", ())
        for key in ("price", "lowPrice", "highPrice", "name", "url", "description", "availability")
        if key in offer
    )
    parts = [
        node["name"],
        f"{days['startDate'][:16]} {days.get('endDate', '')[5:16]}".strip(),
        node["eventStatus"].rpartition("/Event")[2].replace("Scheduled", ""),
        *(node.get(key) for key in ("alternateName", "description")),
        *(place.get("name") or place.get("@type"), place.get("url")),
        address_text(place.get("address", "")),
        *hours,
        *offers,
    ]
    return " | ".join(filter(None, parts))


def outcome(case, folder):
    settings = tomllib.loads((CASES / case / "config.toml").read_text(encoding="utf-8"))
    file = folder / "events.jsonld"
    settings |= {"store": str(folder / "store.db"), "outputs": {"jsonld": {"path": str(file)}}}
    config = plurio_async.parse_config(settings, CASES / case)
    report = asyncio.run(plurio_async.harvest(config, now=NOW))
    report.raise_for_status()
    found = {
        "dates": sorted(map(summary, json.loads(file.read_bytes())["@graph"])),
        "omitted": sorted(one.cause for one in report.omitted),
        "notes": sorted(one.cause for one in report.notes),
    }
    return {key: value for key, value in found.items() if value}


@pytest.mark.parametrize(
    "case", sorted(folder.name for folder in CASES.iterdir() if folder.is_dir())
)
def test_case(case, tmp_path):
    assert outcome(case, tmp_path) == RIGHT[case]
