"""The JSON-LD file."""

import json
import re

import pytest

from tests.support.agenda import linked_data, page_of
from tests.support.sheet import HAUS, graph, sheet

MARKUP = "</script></h3><img src=x onerror=window.ran=1><script>window.ran=1</script><!--"


def test_json_ld_has_what_search_engines_ask_for(site):
    site.with_all_outputs().add(
        "people", id=1, first_name="Anne", last_name="Muster", identifier="staff-17"
    )
    site.one(
        start="2031-03-23 19:00-21:00",
        recurrence="FREQ=WEEKLY;COUNT=2",
        price="Adults 7,50 €",
        description=MARKUP,
        ticket_url="example.org/t",
        organisers="Club",
        people=1,
        pictures="https://example.org/a.png",
        cancelled=1,
    )
    text = (site.folder / "out/events.jsonld").read_text()
    assert not {"<", ">", "&"} & set(text)
    assert "staff-17" not in text
    first, second = json.loads(text)["@graph"]
    assert (first["startDate"], second["endDate"]) == (
        "2031-03-23T19:00:00+01:00",
        "2031-03-30T21:00:00+02:00",
    )
    assert first["@id"] != second["@id"]
    assert first["location"]["address"] == {
        "@type": "PostalAddress",
        "streetAddress": "25, rue Münster",
        "postalCode": "2160",
        "addressLocality": "Luxembourg",
    }
    assert first["offers"] == [
        {
            "@type": "Offer",
            "price": 7.5,
            "priceCurrency": "EUR",
            "name": "Adults",
        }
    ]
    assert (first["organizer"][0]["name"], first["performer"][0]["name"]) == ("Club", "Anne Muster")
    assert (first["image"], first["description"]) == (["https://example.org/a.png"], MARKUP)
    assert first["eventStatus"] == "https://schema.org/EventCancelled"


def node(site, **row):
    sheet(site, row)
    site.run().raise_for_status()
    return graph(site)[0]


@pytest.mark.parametrize(
    ("typed", "amounts"),
    [
        ("de 5 à 12 €", [("AggregateOffer", None, 5, 12)]),
        ("0-10 €", [("AggregateOffer", None, 0, 10)]),
        ("from 15 €", [("AggregateOffer", None, 15, None)]),
        ("bis 10 €", [("AggregateOffer", None, None, 10)]),
        ("20 € (booking fee 2 €)", [("Offer", 20, None, None)]),
        ("5 € / 8 €", [("Offer", 5, None, None), ("Offer", 8, None, None)]),
        (
            "Adults 8-12 €, children 4 €",
            [("AggregateOffer", None, 8, 12), ("Offer", 4, None, None)],
        ),
    ],
)
def test_a_range_of_prices_is_no_list_of_prices(site, typed, amounts):
    offers = node(site, price=typed)["offers"]
    keys = ("@type", "price", "lowPrice", "highPrice")
    assert [tuple(map(offer.get, keys)) for offer in offers] == amounts


@pytest.mark.parametrize(
    ("status", "availability"),
    [("", "InStock"), ("sold out", "SoldOut"), ("cancelled", ""), ("postponed", "")],
)
def test_tickets_are_offered_only_where_they_can_be_had(site, status, availability):
    [offer] = node(site, status=status, price="5", ticket_url="https://example.org/buy")["offers"]
    assert offer.get("availability", "").rpartition("/")[2] == availability
    files = (content for name, content in site.public().items() if name != "plurio.xml")
    assert any(b"example.org/buy" in content for content in files) == (not status)


@pytest.mark.parametrize("hours", ["10:00-18:00", "Tu-Su 10:00-18:00"])
def test_a_schedule_has_no_start_beside_it_and_search_engines_still_get_one(site, hours):
    found = node(site, start="2031-05-01", end="2031-05-31", hours=hours, place_address=HAUS)
    assert "eventSchedule" in found and not {"startDate", "endDate"} & found.keys()
    assert found["eventAttendanceMode"] == "https://schema.org/OfflineEventAttendanceMode"
    whole = linked_data(page_of(site))
    assert (whole["startDate"], whole["endDate"]) == ("2031-05-01", "2031-05-31")
    assert "eventSchedule" not in whole
    assert whole["subEvent"]["eventSchedule"] == found["eventSchedule"]


def test_no_two_publishers_share_an_id(site):
    publishers = [
        {"name": "One"},
        {"name": "Other"},
        {"website": "https://www.example.org/"},
        {"website": "https://example.org/clubs/one"},
        {"website": "https://example.org/clubs/other"},
    ]
    events, places, uids = [], [], []
    for publisher in publishers:
        site.settings["publisher"] = publisher
        found = node(site, place_address=HAUS)
        events.append(found["@id"])
        places.append(found["location"]["@id"])
        uids += re.findall(rb"UID:(.*)\r", site.public()["agenda.ics"])
    assert [len(set(ids)) for ids in (events, places, uids)] == [5, 5, 5]
    assert (events[2], uids[2]) == (
        "https://example.org/#museum-event-1",
        b"museum-event-1@example.org",
    )


def test_an_event_links_to_its_page_if_the_site_has_one(site):
    own = {"url": "https://example.org/own"}
    sheet(site, own | {"categories": "talk"}, own | {"id": 2, "title": "Other"})
    site.settings["outputs"]["jsonld"]["language"] = "fr"
    site.settings["outputs"]["html"] |= {
        "url": "https://example.org/a",
        "languages": ["de", "fr"],
        "only_categories": ["Talk"],
    }
    site.run()
    page = "https://example.org/a/agenda/{}/events/museum-event-1.html".format
    assert [(one["url"], one.get("sameAs")) for one in graph(site)] == [
        (page("fr"), own["url"]),
        (own["url"], None),
    ]
    assert json.loads(site.feed()[0][2])["url"] == page("de")
    assert linked_data(page_of(site, language="fr"))["url"] == page("fr")


def test_no_link_leads_to_a_copy_that_the_site_passes_over(site):
    for name in ("museum", "club"):
        sheet(site, {"place_address": HAUS}, name=name)
    site.settings["outputs"]["html"]["url"] = "https://example.org/"
    site.settings["outputs"]["jsonld"]["only_sources"] = ["club"]
    site.run()
    assert [(one["identifier"], one.get("url")) for one in graph(site)] == [("club-event-1", None)]
