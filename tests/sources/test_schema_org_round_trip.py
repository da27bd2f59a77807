"""Our own JSON-LD file reads back as the events that it was made of."""

import csv

from tests.support.site import Site

HALL = {"place": "Hall", "place_address": "25, rue Münster, L-2160 Luxembourg"}
HALL["place_coordinates"] = "49.61, 6.13"
MAY = {"start": "2031-05-01", "end": "2031-05-31"}
ROWS = [
    {"id": "rich", "start": "2031-05-10 19:30", "end": "2031-05-10 21:00", **HALL}
    | {"subtitle": "Second part", "description": "1 < 2 & so on\n\nMore", "ages": "6-8"}
    | {"price": "Adults 8,50 €, children 4 €"}
    | {"organisers": "Club;Town", "people": "Anne Muster", "categories": "tea;cake"}
    | {"url": "https://example.org/all", "ticket_url": "https://example.org/t?a=1&copy=2"}
    | {"pictures": "https://example.org/a.jpg", "picture_credit": "A. Muster"},
    {"id": "dates", "start": "2031-05-10 19:30", "price": "5", **HALL},
    {"id": "dates", "start": "2031-05-11 19:30", "price": "5", "status": "cancelled", **HALL},
    {"id": "dates", "start": "2031-05-12 19:30", "price": "7", "status": "sold out", **HALL},
    {"id": "dates", "start": "2031-05-13", "price": "7", "status": "postponed", "place": "Park"},
    {"id": "twin", "title": "dates", "start": "2031-05-10 19:30", "url": "https://example.org/all"},
    {"id": "weekly", "hours": "Tu-Su 10:00-18:00; Th 10:00-12:00, 14:00-20:00; 2031-05-09 off"}
    | MAY,
    {"id": "special day", "hours": "Mi-Fr 10-18 Uhr, 9. Mai 10-14 Uhr"} | MAY,
    {"id": "weekdays", "hours": "mittwochs und freitags"} | MAY,
    {"id": "daily", "hours": "10:00-17:00", "price": "free", "ages": "12+"} | MAY,
    {"id": "nights", "hours": "22:00-02:00", "price": "from 15 €", "ages": "for toddlers"} | MAY,
    {"id": "period", "price": "sur demande", "ages": "under 12"} | MAY,
    {"id": "span", "start": "2031-05-09 17:00", "end": "2031-05-11 12:00", "price": "£5"},
    {"id": "rule", "start": "2031-03-25 19:00", "recurrence": "FREQ=WEEKLY;COUNT=3"},
    {"id": "online", "start": "2031-05-10", "online_url": "https://example.org/live"},
    {"id": "no link", "start": "2031-05-10", "place": "Online", "status": "cancelled"},
    {"id": "hybrid", "start": "2031-05-10", "online_url": "https://example.org/live", **HALL},
    {"id": "hybrid, no link", "start": "2031-05-10", **HALL, "place": "Hall und online"},
    {
        "id": "gate",
        "start": "2031-05-10",
        "place_address": "Werk, Hauptstr. 5, Tor 2, D-54290 Trier",
    },
    {
        "id": "unsplit",
        "start": "2031-05-10",
        "place": "Pub",
        "place_address": "1 High St, Ely CB7 4LJ",
    },
]
SAME = (
    *("title", "subtitle", "descriptions", "categories", "pictures", "picture_credit", "contact"),
    *("prices", "price_text", "ages", "ages_text", "ticket_url", "online", "online_url", "status"),
    "hours_text",
)


def facts(event):
    """For each date."""
    found = []
    for one in event.dates:
        on = event.on(one)
        place = on.place and (on.place.name, on.place.address, on.place.latitude)
        when = one.first, one.last, one.start, one.end, one.unbroken, one.week, one.closed
        names = [party.name for party in on.organisers], [party.name for party in on.people]
        own = {"when": when, "place": place, "names": names}
        found.append(own | {name: getattr(on, name) for name in SAME})
    return found


def test_the_output_reads_back(site, tmp_path):
    rows = [{"title": row["id"], "German": f"Das {row['id']}"} | row for row in ROWS]
    columns = list(dict.fromkeys(name for row in rows for name in row))
    with (site.folder / "events.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        writer.writerows(rows)
    fields = {name: name for name in columns if name != "German"}
    events = {"separator": ";", "fields": fields | {"title": {"en": "title", "de": "German"}}}
    site.settings["sources"]["museum"] = {"type": "table", "path": "events.csv", "events": events}
    site.settings["outputs"] = {"jsonld": {"path": "out/events.jsonld"}}
    site.run()
    other = Site(tmp_path / "other")
    path = str(site.folder / "out" / "events.jsonld")
    other.settings["sources"]["museum"] = {"type": "schema_org", "path": path}
    other.run()
    originals, copies = site.events().values(), other.events()
    assert len(originals) == len(copies) == len({row["id"] for row in ROWS})
    for original in originals:
        assert facts(copies[original.id]) == facts(original), original.id
        assert original.titles["de"] not in copies[original.id].titles.values()
