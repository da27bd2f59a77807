"""One page or file of schema.org events. All of them are made up."""

import json
from datetime import date

import pytest

from plurio_async.model import Price, causes
from tests.support.site import causes as causes_of

START = "2031-05-10T19:30:00+02:00"
HALL = {"@type": "Place", "name": "Hall", "address": "25, rue Münster, L-2160 Luxembourg"}


def event(name="Talk", start=START, **more):
    return {"@type": "Event", "name": name, "startDate": start} | more


def page(*blocks, head=""):
    texts = (b if isinstance(b, str) else json.dumps(b, ensure_ascii=False) for b in blocks)
    scripts = "".join(f'<script type="application/ld+json">{text}</script>' for text in texts)
    return f"<html><head>{head}{scripts}</head><body>Agenda</body></html>"


def read(site, *blocks, content=None, **settings):
    """The events by title, or the source's error."""
    head = '<link rel="canonical" href="https://example.org/agenda/">'
    (site.folder / "page").write_bytes(content or page(*blocks, head=head).encode())
    site.settings["sources"]["museum"] = {"type": "schema_org", "path": "page"} | settings
    site.report = site.run(force=True)
    found = site.report.sources[0].error or site.events()
    return found if isinstance(found, str) else sorted(found.values(), key=lambda e: e.title)


def starts(one):
    sessions = (session for period in one.dates for session in period.sessions())
    return [f"{s.first:%m-%d} {s.start or ''}"[:11].strip() for s in sessions]


def test_events_are_found_wherever_they_stand(site):
    listed = {"@type": "ItemList", "itemListElement": [{"@type": "ListItem", "item": event("B")}]}
    graph = [
        event("A", location={"@id": "#hall"}, organizer="#us") | {"@type": ["Thing", "Festival"]},
        {"@type": "Organization", "@id": "#us", "name": "Club", "event": {"@id": "#e"}},
        event("E") | {"@id": "#e"},
        {"@type": "http://other.example.org/Event", "name": "No", "startDate": START},
    ]
    full = {"@type": "http://schema.org/MusicEvent", "schema:name": "D", "startDate": START}
    venue = HALL | {"@id": "https://example.org/agenda/#hall", "event": [event("C")]}
    found = read(site, {"@graph": graph}, listed, venue, [full])
    assert [(e.title, e.place and e.place.name, len(e.organisers)) for e in found] == [
        ("A", "Hall", 1),
        ("B", None, 0),
        ("C", "Hall", 0),
        ("D", None, 0),
        ("E", None, 1),
    ]


def test_texts_links_and_people_as_sites_have_them(site):
    [one] = read(
        site,
        event(
            "Tea &amp;amp; cake &#8211; 1 < 2",
            description="&lt;p&gt;Bring a &lt;b&gt;cup&lt;/b&gt;.&lt;/p&gt;\\n",
            url="../tea?a=1&#038;copy=2",
            image=["//example.org/a.jpg", {"contentUrl": "b.jpg", "creditText": "A. Muster"}],
            performer=["Organization", {"givenName": "Anne", "familyName": "Muster"}],
            keywords="tea, cake",
            typicalAgeRange="7-",
        ),
    )
    assert (one.title, *one.descriptions.values()) == ("Tea & cake – 1 < 2", "Bring a cup.")
    assert one.contact.urls == ("https://example.org/tea?a=1&copy=2",)
    assert one.pictures == ("https://example.org/a.jpg", "https://example.org/agenda/b.jpg")
    assert (one.picture_credit, [p.name for p in one.people]) == ("A. Muster", ["Anne Muster"])
    assert (one.categories, one.ages) == (("tea", "cake"), (7, None))


def test_languages(site):
    names = [{"@value": "Visite", "@language": "fr-LU"}, {"@value": "Tour", "@language": "en"}]
    [one] = read(site, event(names, description={"de": "Gut", "fr": "Bien"}))
    assert (one.title, one.titles) == ("Tour", {"fr": "Visite", "en": "Tour"})
    assert one.descriptions == {"de": "Gut", "fr": "Bien"}


@pytest.mark.parametrize(
    ("head", "encoding"),
    [("", "utf-8"), ("", "utf-16"), ('<meta charset="ISO-8859-1">', "cp1252")],
)
def test_the_page_has_its_own_encoding(site, head, encoding):
    [one] = read(site, content=page(event("Café à 5 €"), head=head).encode(encoding))
    assert one.title == "Café à 5 €"


def offer(price, currency="EUR", **more):
    return {"price": price, "priceCurrency": currency} | more


def test_prices(site):
    cases = {
        "a": ([offer("7.50", name="Adults"), offer(3)], (Price(7.5, "Adults"), Price(3)), ""),
        "b": ([offer(7, "GBP"), offer(0, "GBP")], (), "7 GBP\n0"),
        "c": (offer("7", "PLN", name="Tickets"), (), "Tickets: 7 PLN"),
        "d": (offer(0, "USD"), (Price(0),), ""),
        "e": ({"price": 7}, (), "7 ¤"),
        "f": (offer(None, lowPrice=5, highPrice="12"), (Price(5), Price(12)), "5 – 12 €"),
        "g": (offer(None, "SEK", lowPrice=5, offers=[{"price": 5}]), (), "5 SEK"),
        "h": (offer(None, lowPrice=0), (), "from 0 €"),
        "i": (offer("1.250"), (), "1.250"),
        "j": (offer(None, "CZK", description="Tickets 50"), (), "Tickets 50 ¤"),
        "k": (offer("7 €", "USD"), (), "7 € USD"),
    }
    found = read(site, [event(name, offers=case[0]) for name, case in cases.items()])
    assert {e.title: (e.prices, e.price_text) for e in found} == {
        name: case[1:] for name, case in cases.items()
    }


def test_an_unnamed_currency_is_that_of_the_country(site):
    abroad = {"name": "Hall", "address": {"addressLocality": "Bern", "addressCountry": "CH"}}
    priced = [event("A", offers={"price": 7}), event("B", offers={"price": 7}, location=abroad)]
    unknown = event("C", offers=offer(0), isAccessibleForFree=False)
    found = read(site, priced, unknown, country="LU")
    assert [one.prices for one in found] == [(Price(7),), (), ()]


def test_status_and_attendance(site):
    link = {"@type": "VirtualLocation", "url": "https://example.org/live"}
    gone = offer(5, availability="https://schema.org/SoldOut")
    found = read(
        site,
        event("A", eventStatus={"@id": "schema:EventCancelled"}),
        event("B", offers=[gone]),
        event("C", offers=[gone, offer(9)], location=[link, HALL]),
        event("D", eventStatus="https://schema.org/EventMovedOnline", location=HALL),
        event("E", eventAttendanceMode="MixedEventAttendanceMode", location=HALL),
    )
    assert [(e.status, e.place and e.place.name, e.online, e.online_url) for e in found] == [
        ("cancelled", None, False, ""),
        ("sold_out", None, False, ""),
        ("scheduled", "Hall", True, link["url"]),
        ("scheduled", None, True, ""),
        ("scheduled", "Hall", True, ""),
    ]


def test_whole_days_and_durations(site):
    whole, zoned, timed = read(
        site,
        event("A", "2031-05-10T00:00:00+00:00", endDate="2031-05-11T23:59:59+00:00"),
        event("B", "2031-05-10+02:00"),
        event("C", duration="PT1H30M"),
    )
    assert (starts(whole), whole.dates[0].last) == (["05-10"], date(2031, 5, 11))
    assert (starts(zoned), str(timed.dates[0].end)) == (["05-10"], "21:00:00")


MAY = {"startDate": "2031-05-01", "endDate": "2031-05-31", "startTime": "19:00"}
SCHEDULES = [
    (
        {"byDay": "https://schema.org/Tuesday", "exceptDate": "2031-05-13"},
        ["05-06 19:00", "05-20 19:00", "05-27 19:00"],
    ),
    (
        {"repeatFrequency": "P2W", "byDay": ["Friday"]},
        ["05-02 19:00", "05-16 19:00", "05-30 19:00"],
    ),
    ({"repeatFrequency": "P1D", "repeatCount": 2, "endDate": None}, ["05-01 19:00", "05-02 19:00"]),
    ({"repeatFrequency": "P1M", "byDay": "Monday", "byMonthWeek": 2}, ["05-12 19:00"]),
    ({"repeatFrequency": "P1M", "byMonthDay": [3, 17]}, ["05-03 19:00", "05-17 19:00"]),
    ({"endDate": "2031-05-01"}, ["05-01 19:00"]),
    (  # America's clocks change on 9 March, and ours three weeks later
        {"startDate": "2031-03-01", "endDate": "2031-03-10", "startTime": "12:00"}
        | {"byDay": "MO", "scheduleTimezone": "America/New_York"},
        ["03-03 18:00", "03-10 17:00"],
    ),
]


def test_schedules(site):
    given = (event(str(n), None, eventSchedule=MAY | one) for n, (one, _) in enumerate(SCHEDULES))
    assert list(map(starts, read(site, *given))) == [expected for _, expected in SCHEDULES]


def test_a_schedule_that_is_not_understood_costs_its_event(site):
    flaws = [
        {"byDay": "PublicHolidays"},
        {"repeatFrequency": "PT2H"},
        {"scheduleTimezone": "Mars/Base"},
        {"exceptDate": "05/06/2031"},
        {"byMonth": 2, "byMonthDay": 30},
        {"byMonthDay": "first"},
    ]
    given = (event(f"Bad {n}", eventSchedule=MAY | flaw) for n, flaw in enumerate(flaws))
    assert [one.title for one in read(site, event(), *given)] == ["Talk"]
    assert causes_of(site.report.omitted) == [causes.BAD_ROW] * len(flaws)


def test_a_series_gives_way_to_its_dates_and_a_festival_stays(site):
    days = {"startDate": "2031-05-10", "endDate": "2031-05-12", "location": HALL}
    dates = [{"startDate": START}, event("Play", "2031-05-12T15:00", eventStatus="EventCancelled")]
    series = event("Play", url="/play", offers=offer(9), **days)
    festival = event("Festival", offers=offer(50), **days) | {"@id": "#f"}
    concert = event("Concert", superEvent={"@id": "#f"})
    concert, festival, play = read(site, series | {"subEvent": dates}, series, festival, concert)
    assert (festival.prices, festival.dates[0].last.day) == ((Price(50),), 12)
    assert (concert.title, concert.place.name, concert.prices) == ("Concert", "Hall", ())
    assert (starts(play), play.prices) == (["05-10 19:30", "05-12 15:00"], (Price(9),))
    assert [one.status for one in play.dates] == ["scheduled", "cancelled"]


def test_a_part_cancels_one_date_of_a_schedule(site):
    parts = [
        event(start="2031-05-06T19:00"),
        event(start="2031-05-13T19:00", eventStatus="EventCancelled"),
    ]
    weekly = MAY | {"byDay": "Tuesday", "endDate": "2031-05-20"}
    [one] = read(site, event(start=None, eventSchedule=weekly, subEvent=parts))
    assert [(d.first.day, d.takes_place) for d in one.dates] == [(6, True), (13, False), (20, True)]


def test_circles_of_references_lose_nothing(site):
    ring = [
        event(f"E{n}", subEvent={"@id": f"#{(n + 1) % 300}"}) | {"@id": f"#{n}"} for n in range(300)
    ]
    assert len(read(site, ring, event(superEvent={"@id": "#me"}) | {"@id": "#me"})) == 301


@pytest.mark.parametrize("name", ["identifier", "url", "@id"])
def test_a_name_joins_dates_and_outlasts_changes(site, name):
    own = {name: "https://example.org/events/7"}
    [before] = read(site, event() | own, event(start="2031-05-11") | own)
    [after] = read(site, event("Renamed", "2031-06-01") | own)
    assert (starts(before), after.id) == (["05-10 19:30", "05-11"], before.id)


@pytest.mark.parametrize(
    "names",
    [
        lambda n: {},
        lambda n: {"url": "https://example.org/"},
        lambda n: {"url": "/agenda/", "@id": "#event"},
        lambda n: {"@id": f"#event-{n}"},
    ],
)
def test_names_of_the_page_or_of_positions_are_not_ids(site, names):
    before = read(site, [event(title) | names(n) for n, title in enumerate("AAB")])
    [after] = read(site, event("B") | names(0))
    assert ([one.title for one in before], after.id) == (["A", "B"], before[1].id)


def test_different_events_stay_apart(site):
    shared = [event(title, identifier="site", url=f"/{title}") for title in "AB"]
    namesakes = [event("C", f"2031-05-1{n}", description=f"Band {n}") for n in range(2)]
    found = read(site, shared, namesakes)
    assert [one.title for one in found] == ["A", "B", "C", "C"]
    assert not any("~" in one.key for one in found)


def test_what_templates_leave_around_the_json_is_passed_over(site):
    sloppy = f'//<![CDATA[\n{json.dumps(event("a;b //c,]"))[:-1]}, "description": "x\ny",}};\n//]]>'
    [one] = read(site, sloppy, '{"@type": "WebSite", "name": "The "best" site"}', "")
    assert one.title == "a;b //c,]"
    [one] = read(site, json.dumps(event("It's")).replace("'", r"\'"))
    assert one.title == "It's"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (page(event(), '{"@type": "MusicEvent", "name": "A "B""}'), "broken"),
        (page(event(), '{"@graph": [{"@type": "WebSite"}, {"@ty'), "broken"),
        (page("[" * 100_000), "broken"),
        ("<html><form>Log in</form></html>", "no JSON-LD"),
        ('{"error": "unknown key"}', "no JSON-LD"),
        (" ", "no JSON-LD"),
    ],
    ids=range(6),
)
def test_what_may_hide_events_fails_the_source(site, content, message):
    assert message in read(site, content=content.encode())


def test_json_ld_without_events_is_noted(site):
    assert read(site, {"@type": "WebSite"}) == []
    assert causes.NO_MARKUP in causes_of(site.report.notes)
