"""Real programmes in every output: dates with values of their own, weekly hours, wording."""

import json
from datetime import datetime

import icalendar
import pytest
import recurring_ical_events
from lxml import etree, html

from plurio_async.model import causes
from tests.support.agenda import page_of, words
from tests.support.sheet import GARE, HAUS, graph, sheet, statuses
from tests.support.site import causes as causes_of

TOUR = [
    {"start": "2031-05-10 14:00", "price": "8", "place_address": HAUS, "ages": "6+"},
    {
        "start": "2031-05-17 14:00",
        "price": "8",
        "place_address": HAUS,
        "ages": "6+",
        "status": "annulé",
    },
    {"start": "2031-05-24 14:00", "price": "5", "place_address": GARE, "ages": "8+"},
    {
        "start": "2031-05-31 14:00",
        "price": "9",
        "place_address": HAUS,
        "ages": "6+",
        "title": "Clay (complet)",
    },
]


def run(site, **options):
    report = site.run(**options)
    assert report.problems() == []
    return report


def calendar(site):
    parsed = icalendar.Calendar.from_ical(site.public()["agenda.ics"])
    return sorted(recurring_ical_events.of(parsed).between(2031, 2033), key=lambda e: str(e.start))


def page(site):
    return words(page_of(site).find(".//article"))


def test_each_date_keeps_its_status_price_ages_and_place(site):
    sheet(site, *TOUR)
    report = run(site)
    assert causes_of(report.notes) == [causes.CANCELLED]
    assert statuses(site) == ["Scheduled", "Cancelled", "Scheduled", "Scheduled"]
    (item,) = (json.loads(data) for _, _, data in site.feed())
    for nodes in (graph(site), item["subEvent"]):
        assert [
            (n["offers"][0]["price"], n["location"]["name"], n["typicalAgeRange"]) for n in nodes
        ] == [(8, "Haus", "6-"), (8, "Haus", "6-"), (5, "Gare", "8-"), (9, "Haus", "6-")]
        assert nodes[3]["offers"][0]["availability"].endswith("SoldOut")
    assert [
        (e["SUMMARY"], e["STATUS"], e["LOCATION"][:4], e["UID"].partition("@")[0])
        for e in calendar(site)
    ] == [
        ("Clay", "CONFIRMED", "Haus", "museum-event-1"),
        ("Clay", "CANCELLED", "Haus", "museum-event-1"),
        ("Clay", "CONFIRMED", "Gare", "museum-event-1"),
        ("Sold out: Clay", "CONFIRMED", "Haus", "museum-event-1"),
    ]
    assert all(text in page(site) for text in ("Cancelled", "Sold out", "€5", "Gare", "Ages 8+"))


def test_the_portal_gets_an_event_for_each_place_and_no_cancelled_date(site):
    sheet(site, *TOUR)
    run(site)
    (main_id, main), (other_id, other) = site.exported().items()
    assert (main_id, other_id[:2]) == ("1", "1~")
    excluded = [day.text for day in main.iter("dateDay")]
    assert (main.findtext("date/dateTo"), excluded) == ("2031-05-31", ["2031-05-17", "2031-05-24"])
    assert main.find("prices") is None
    assert "31.05.2031 14:00 · Status: Sold out · Price: €9" in main.findtext(".//longDescription")
    assert (other.findtext("date/dateFrom"), other.findtext(".//priceValue")) == (
        "2031-05-24",
        "5.00",
    )


def test_programs_still_find_only_dates_that_take_place_in_the_schedule(site):
    sheet(site, *TOUR)
    run(site)
    event = site.events()["1"]
    assert [one.first.day for one in event.schedule] == [10, 24, 31]
    assert [(event.on(one).status, event.on(one).place.name) for one in event.dates[1:3]] == [
        ("cancelled", "Haus"),
        ("scheduled", "Gare"),
    ]


def test_once_only_a_cancelled_date_is_to_come_the_portal_loses_the_event(site):
    sheet(site, *TOUR[:2])
    assert run(site).exported == 1
    assert (run(site, now=datetime(2031, 5, 12)).exported, statuses(site)) == (0, ["Cancelled"])


def test_a_mark_in_the_title_keeps_an_id_that_is_made_from_it(site):
    sheet(site, {}, id_from=["title", "start"])
    run(site)
    (before,) = graph(site)
    sheet(site, {"title": "VERSCHOBEN: Clay"}, id_from=["title", "start"])
    run(site)
    assert (graph(site)[0]["identifier"], statuses(site)) == (before["identifier"], ["Postponed"])
    assert [(e["SUMMARY"], e["STATUS"]) for e in calendar(site)] == [
        ("Postponed: Clay", "CANCELLED")
    ]


def test_a_calendars_cancelled_and_relocated_dates_stay_in_their_series(site):
    entries = [
        "DTSTART:20310510T140000\nRRULE:FREQ=WEEKLY;COUNT=3\nSUMMARY:Clay\nLOCATION:Haus",
        "RECURRENCE-ID:20310517T140000\nDTSTART:20310517T140000\nSUMMARY:Abgesagt: Clay",
        "RECURRENCE-ID:20310524T140000\nDTSTART:20310524T140000\nSUMMARY:Clay\nLOCATION:Gare",
    ]
    events = "".join(f"BEGIN:VEVENT\nUID:a\n{entry}\nEND:VEVENT\n" for entry in entries)
    (site.folder / "a.ics").write_text(f"BEGIN:VCALENDAR\n{events}END:VCALENDAR\n")
    site.with_all_outputs().settings["sources"] = {"club": {"type": "ical", "path": "a.ics"}}
    run(site)
    assert statuses(site) == ["Scheduled", "Cancelled", "Scheduled"]
    assert [(node["identifier"], node["location"]["name"]) for node in graph(site)] == [
        ("club-event-a", name) for name in ("Haus", "Haus", "Gare")
    ]


def test_weekly_hours_in_every_output(site):
    hours = "Mi-Fr 10-18 Uhr, Do bis 20 Uhr, 26.3. geschlossen, 2.4. 10-14 Uhr"
    sheet(site, {"start": "2031-03-17", "end": "2031-04-06", "hours": hours, "place_address": HAUS})
    assert run(site).notes == []
    assert [f"{e.start:%d %H}-{e.end:%H}" for e in calendar(site)] == [
        *("19 10-18", "20 10-20", "21 10-18", "27 10-20", "28 10-18", "02 10-14", "03 10-20"),
        "04 10-18",
    ]
    assert site.public()["agenda.ics"].count(b"BEGIN:VEVENT") == 3
    period, special = graph(site)
    assert [
        (s["endTime"], len(s["byDay"]), s.get("exceptDate")) for s in period["eventSchedule"]
    ] == [
        ("18:00:00", 2, ["2031-03-26", "2031-04-02"]),
        ("20:00:00", 1, None),
    ]
    assert special["endDate"] == "2031-04-02T14:00:00+02:00"
    event = site.exported()["1"]
    excluded = [one.text for one in event.find("date/dateExclusions")]
    assert excluded == ["2031-03-26", "mon", "tue", "sat", "sun"]
    exceptions = [
        (one[0].text, one.findtext(".//timingTo")) for one in event.iter("timingException")
    ]
    assert (event.findtext("timings/timing/timingTo"), exceptions) == (
        "18:00",
        [("thu", "20:00"), ("2031-04-02", "14:00")],
    )
    assert "Thu 10:00–20:00" in page(site)


def test_what_is_not_certain_reaches_every_output_as_typed(site):
    typed = {"hours": "selon <la> météo & vent", "price": "prix libre", "ages": "cycle 2"}
    typed |= {"accessibility": "rampe", "picture_credit": "© A. Muster"}
    address = "Lab, 100 E Main Dr, Tempe, AZ 85281"
    sheet(
        site,
        typed
        | {
            "end": "2031-05-20",
            "start": "2031-05-10",
            "place_address": address,
            "pictures": "https://example.org/a.jpg",
        },
    )
    run(site)
    (entry, *_) = calendar(site)
    portal = etree.tostring(site.exported()["1"], method="text", encoding="unicode")
    texts = {
        "plurio": html.fromstring(portal).text_content(),
        "ical": f"{entry['DESCRIPTION']} {entry['LOCATION']}",
        "jsonld": json.dumps(graph(site), ensure_ascii=False),
        "rpde": str(json.loads(site.feed()[0][2])),
        "html": page(site),
    }
    wanted = [*typed.values(), "100 E Main Dr, Tempe, AZ 85281"]
    assert [(name, one) for name, text in texts.items() for one in wanted if one not in text] == []
    assert "eventSchedule" not in graph(site)[0]


def test_titles_in_any_language(site):
    titles = {"pt-BR": "PT", "fr": "FR", "gsw": "CH"}
    rows = [{"PT": "Barro", "FR": "Argile", "CH": "Lehm"}, {"id": 2, "PT": "Dança"}]
    sheet(site, *rows, fields={"title": titles, "subtitle": titles})
    site.settings["language"] = "fr"
    site.settings["outputs"]["ical"]["language"] = "gsw"
    run(site)
    assert [(node["name"], node["alternateName"]) for node in graph(site)] == [
        ("Argile", "Argile"),
        ("Dança", "Dança"),
    ]
    assert sorted(entry["SUMMARY"] for entry in calendar(site)) == ["Dança", "Lehm"]
    event = site.events()["1"]
    assert (event.title, event.titles["pt-BR"]) == ("Argile", "Barro")


@pytest.mark.parametrize(
    ("row", "mode", "cause"),
    [
        ({"place": "Online"}, "Online", causes.ONLINE),
        ({"online_url": "https://meet.example.org/a"}, "Online", causes.ONLINE),
        ({"online_url": "https://meet.example.org/a", "place": "Haus"}, "Mixed", causes.NO_PLACE),
        ({"online_url": "https://meet.example.org/a", "place_address": HAUS}, "Mixed", None),
    ],
)
def test_an_online_event_is_never_at_the_common_place(site, row, mode, cause):
    sheet(site, row)
    assert causes_of(run(site).omitted) == [cause] * bool(cause)
    assert graph(site)[0]["eventAttendanceMode"].endswith(f"/{mode}EventAttendanceMode")
    assert b"<id>1001</id>" not in site.public()["plurio.xml"]


def test_coordinates(site):
    sheet(site, {"place_address": HAUS, "place_coordinates": "49.61, 6.13"})
    run(site)
    assert graph(site)[0]["location"]["geo"]["longitude"] == 6.13
    assert calendar(site)[0]["GEO"].latitude == 49.61
    assert b"mlat=49.61&amp;mlon=6.13" in site.public()["agenda/en/events/museum-event-1.html"]


CLASS = {"start": "2031-05-07", "end": "2031-05-21", "hours": "mercredi 14h-16h"}


@pytest.mark.parametrize(
    "series",
    [
        CLASS,
        {"start": "7, 14 et 21 mai 2031, 14h-16h"},
        {"start": "2031-05-07 14:00-16:00", "recurrence": "FREQ=WEEKLY;COUNT=3"},
    ],
)
@pytest.mark.parametrize("start", ["2031-05-14", "2031-05-14 14:00", "2031-05-14 14:00-16:00"])
@pytest.mark.parametrize("word", ["status", "published", "another source"])
def test_a_row_calls_off_one_date_of_a_series(site, series, start, word):
    usual = {"published": 1, "place_address": HAUS}
    off = (
        usual
        | {"start": start}
        | ({"published": 0} if word == "published" else {"status": "annulé"})
    )
    sheet(site, usual | series, *[off] * (word != "another source"))
    if word == "another source":
        sheet(site, off, name="club")
    run(site)
    confirmed = [entry.start.day for entry in calendar(site) if entry["STATUS"] == "CONFIRMED"]
    cancelled = {
        entry.start.strftime("%d") for entry in calendar(site) if entry["STATUS"] != "CONFIRMED"
    }
    assert (confirmed, cancelled) == ([7, 21], set() if word == "published" else {"14"})
    assert [day.text for day in site.exported()["1"].iter("dateDay")] == ["2031-05-14"]


def test_a_cancelled_morning_leaves_the_afternoon(site):
    sheet(
        site,
        CLASS | {"hours": "Mi 10-12, 14-16"},
        {"start": "2031-05-14 10:00", "status": "abgesagt"},
    )
    run(site)
    on_that_day = [(e.start.hour, e["STATUS"]) for e in calendar(site) if e.start.day == 14]
    assert (on_that_day, len(calendar(site))) == ([(10, "CANCELLED"), (14, "CONFIRMED")], 6)


def test_one_dates_online_link_stays_its_own(site):
    sheet(site, {"place": "Haus"}, {"start": "2031-05-17", "online_url": "https://example.org/a"})
    run(site)
    assert [node["location"]["@type"] for node in graph(site)] == ["Place", "VirtualLocation"]


def test_a_pipe_that_empties_a_link_does_so_for_every_date(site):
    def no_tickets(event):
        event.ticket_url = ""

    sheet(
        site,
        *({"start": f"2031-05-1{n}", "ticket_url": f"https://example.org/{n}"} for n in (1, 2)),
    )
    run(site, pipes=[no_tickets])
    assert ["offers" in node for node in graph(site)] == [False, False]


def test_moving_online_is_no_loss_of_place(site):
    for place in ("Haus", "Online"):
        sheet(site, *({"id": n, "place": place} for n in range(8)))
        assert site.run().sources[0].status == "published"
