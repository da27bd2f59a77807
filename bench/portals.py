"""Delivery to the stand-in of each live portal, which takes 50 ms to answer."""

from pathlib import Path

from tests.support.portals.fronts import FRONTS, delivering_to
from tests.support.site import Site

from .measure import PLURIO, heading, measure, row

EVENTS = 2_000
LATENCY = 0.05
REQUESTS_AT_ONCE = 4


def portals(folder: Path) -> None:
    heading("Portal", "Night", "Requests", "Of them, writes", "Time", "Least possible")
    for name in FRONTS:
        (folder / name).mkdir()
        site = Site(folder / name)
        site.add_many(EVENTS, start="2099-05-10 19:00")
        with delivering_to(name, site) as portal:
            portal.delay = LATENCY
            site.write_config()
            for night in ("first", "next"):
                portal.requests.clear()
                portal.writes.clear()
                seconds = measure(PLURIO, "run", "-c", site.folder / "config.toml").seconds
                assert len(portal.public()) == EVENTS
                requests = len(portal.requests)
                least = requests * LATENCY / REQUESTS_AT_ONCE
                row(name, night, requests, len(portal.writes), f"{seconds:.1f} s", f"{least:.1f} s")
                site.sql("UPDATE events SET title = title || ' (new)' WHERE id % 100 = 0")
