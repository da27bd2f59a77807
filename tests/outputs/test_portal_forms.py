"""What an event becomes on each portal, within that portal's limits."""

from datetime import datetime

import pytest

from plurio_async.model import causes
from tests.support.portals.fronts import delivering_to, seen
from tests.support.sheet import GARE, HAUS, sheet
from tests.support.site import causes as causes_of


@pytest.fixture
def agenda(site):
    with delivering_to("openagenda", site) as portal:
        yield portal


@pytest.fixture
def blog(site):
    with delivering_to("wordpress", site) as portal:
        yield portal


def deliver(site, portal, *rows, fields=None, **options):
    outputs = dict(site.settings["outputs"])
    sheet(site, *({"place_address": HAUS} | row for row in rows), fields=fields)
    site.settings["outputs"] = outputs
    site.report = site.run(**options)
    assert site.report.problems() == []
    return list(portal.events.values())


def test_openagenda_gets_every_field(site, agenda):
    row = {"FR": "Argile", "DE": "Ton", "TEXT": "Pétrir. " * 40, "price": "7,50", "ages": "6+"}
    row |= {
        "pictures": "https://example.org/a.jpg",
        "picture_credit": "A. Muster",
        "categories": "Atelier",
    }
    row |= {"ticket_url": "https://example.org/t", "phone": "+352 20 00 00 01", "status": "complet"}
    fields = {"title": {"fr": "FR", "de": "DE"}, "description": {"fr": "TEXT"}}
    agenda.extra_fields["theme"], agenda.output["extra"] = True, {"theme": [61]}
    (event,) = deliver(site, agenda, row, fields=fields)
    assert (event["title"], event["conditions"]) == (
        {"fr": "Argile", "de": "Ton"},
        {"fr": "7,50 €", "de": "7,50 €"},
    )
    assert event["description"]["fr"].endswith("Pétrir.…") and event["keywords"]["fr"] == [
        "Atelier"
    ]
    assert (event["age"], event["status"], event["imageCredits"]) == (
        {"min": 6, "max": 120},
        5,
        "A. Muster",
    )
    assert [one["value"] for one in event["registration"]] == ["+35220000001"]
    assert event["location"]["address"] == "25, rue Münster, 2160 Luxembourg"
    (event,) = deliver(site, agenda, {"ticket_url": "https://example.org/t"})
    assert (event["image"], event.get("age"), event["status"]) == (None, None, 1)
    assert event["registration"][0]["value"] == "https://example.org/t"


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ({}, ["05-10T14:00 05-10T15:00"]),
        ({"start": "2031-10-26"}, ["10-26T00:00 10-26T23:00"]),  # a day of 25 hours
        ({"start": "2031-05-10 22:00-02:00"}, ["05-10T22:00 05-11T02:00"]),
        (
            {"start": "2031-05-09 17:00", "end": "2031-05-11 12:00"},
            ["05-09T17:00 05-09T23:59", "05-10T00:00 05-10T23:59", "05-11T00:00 05-11T12:00"],
        ),
        (
            {"start": "2031-05-10", "end": "2031-05-13", "hours": "Tu-Su 10:00-18:00"},
            [f"05-{day}T10:00 05-{day}T18:00" for day in (10, 11, 13)],
        ),
    ],
)
def test_openagendas_timings(site, agenda, row, expected):
    (event,) = deliver(site, agenda, row)
    assert [f"{one['begin'][5:16]} {one['end'][5:16]}" for one in event["timings"]] == expected


def test_openagendas_timings_do_not_overlap(site, agenda):
    rows = [{"start": "2031-05-10 14:00-16:00"}, {"start": "2031-05-10 15:00-17:00"}]
    (event,) = deliver(site, agenda, *rows)
    hours = [(one["begin"][11:16], one["end"][11:16]) for one in event["timings"]]
    assert hours == [("14:00", "15:00"), ("15:00", "17:00")]


def test_what_is_too_long_for_openagenda_is_cut(site, agenda):
    row = {"title": "🎉" * 200, "description": "<&> 🎉\n" * 9000, "price": "ask us " * 200}
    row |= {"start": "2020-01-01", "end": "2040-01-01", "hours": "10-18 Uhr", "place": "é" * 200}
    (event,) = deliver(site, agenda, row, now=datetime(2031, 3, 20))
    assert (len(event["timings"]), event["timings"][0]["begin"][:10]) == (800, "2031-03-01")
    assert "ask us" in event["longDescription"]["en"] and site.report.omitted == []


def test_an_openagenda_event_has_one_place_and_no_cancelled_timing(site, agenda):
    rows = [
        {},
        {"start": "2031-05-17 14:00", "status": "annulé"},
        {"start": "2031-05-24 14:00", "place_address": GARE},
    ]
    first, second = sorted(deliver(site, agenda, *rows), key=lambda one: one["timings"][0]["begin"])
    assert [one.start[:10] for one in seen(agenda)] == ["2031-05-10", "2031-05-24"]
    assert (first["location"]["name"], second["location"]["name"]) == ("Haus", "Gare")
    assert "17.05.2031 14:00 · Status: Cancelled" in first["longDescription"]["en"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"place": "Wood"}, causes.NO_PLACE),
        ({}, causes.NO_PLACE),
        ({"place": "Online"}, causes.NO_LINK),
        ({"online_url": "https://example.org/live"}, None),
    ],
)
def test_what_openagenda_cannot_take_is_left_out(site, agenda, row, cause):
    events = deliver(site, agenda, row | {"place_address": ""})
    assert (len(events), causes_of(site.report.omitted)) == ((0, [cause]) if cause else (1, []))


def test_an_agenda_that_takes_no_status_and_few_languages(site, agenda):
    agenda.takes_status, agenda.languages, agenda.token_seconds = False, {"fr"}, 3600
    agenda.mishap = lambda _: agenda.expire_tokens() if len(agenda.requests) == 4 else None
    row = {"FR": "Argile", "LB": "Leem", "status": "annulé"}
    (event,) = deliver(site, agenda, row, fields={"title": {"fr": "FR", "lb": "LB"}})
    assert event["title"] == {"fr": "Annulé : Argile"}
    assert causes_of(site.report.notes) == [causes.PORTAL_LACKS] * 2


@pytest.mark.parametrize(
    ("price", "cost", "in_the_text"),
    [
        ("7,50 €", "€7.50", False),
        ("0", "Free", False),
        ("5 € / 8 €", "", True),
        ("from 5 €", "", True),
    ],
)
def test_wordpress_shows_no_price_in_dollars(site, blog, price, cost, in_the_text):
    (post,) = deliver(site, blog, {"price": price})
    assert (post.cost, "Price" in post.content) == (cost, in_the_text)


def test_a_wordpress_post_for_each_date_but_one_for_an_exhibition(site, blog):
    period = {"start": "2031-05-01", "end": "2031-05-22"}
    rows = [
        period | {"hours": "mittwochs 14-16 Uhr"},
        period | {"id": 2, "hours": "Tu-Su 10:00-18:00"},
    ]
    *classes, show = sorted(deliver(site, blog, *rows), key=lambda post: (post.all_day, post.start))
    assert [post.start for post in classes] == [f"2031-05-{day:02} 14:00:00" for day in (7, 14, 21)]
    assert (show.end[:10], show.content) == ("2031-05-22", "<p>Hours: Tue–Sun 10:00–18:00</p>")


def test_an_update_wipes_what_is_gone_and_nothing_else(site, blog):
    kept = {
        "url": "https://example.org/é",
        "pictures": "https://example.org/a.jpg",
        "organisers": "Club",
    }
    (post,) = deliver(site, blog, kept | {"description": "Text", "subtitle": "Sub"})
    post.featured = True
    (post,) = deliver(site, blog, kept | {"title": "New", "place_address": ""})
    assert (post.featured, post.website, post.image) == (
        True,
        "https://example.org/%C3%A9",
        kept["pictures"],
    )
    assert (post.content, post.excerpt, len(post.organizers)) == ("", "", 1)
    assert blog.venues[post.venue].name == "–"


def test_a_venue_of_the_same_name_is_used_or_passed_by_but_never_overwritten(site, blog):
    same = blog.add_foreign_venue("GARE", "1 rue de la Gare, 7520 Mersch")
    other = blog.add_foreign_venue("Haus", "9 Hauptstraße")
    before = repr([blog.venues[same], blog.venues[other]])
    posts = deliver(site, blog, {}, {"id": 2, "place_address": GARE})
    assert sorted(blog.venues[post.venue].name for post in posts) == ["GARE", "Haus (Luxembourg)"]
    assert repr([blog.venues[same], blog.venues[other]]) == before


def test_a_corrected_address_corrects_our_venue_unless_that_is_in_use(site, blog):
    def venues(*addresses):
        rows = ({"id": n, "place_address": f"Hall, {one}"} for n, one in enumerate(addresses))
        posts = sorted(deliver(site, blog, *rows), key=lambda post: post.slug)
        return [(blog.venues[post.venue].name, blog.venues[post.venue].address) for post in posts]

    for number in (2, 4, 2):
        assert venues(f"{number} rue Haute, 7520 Mersch") == [("Hall", f"{number}, rue Haute")]
    assert len(blog.venues) == 1
    assert venues("2 rue Haute, 7520 Mersch", "9 rue Basse, 7520 Mersch") == [
        ("Hall", "2, rue Haute"),
        ("Hall (Mersch)", "9, rue Basse"),
    ]
    assert venues("1 Grand-Rue, 9240 Diekirch", "9 rue Basse, 7520 Mersch")[0] == (
        "Hall (Diekirch)",
        "1, Grand-Rue",
    )


def test_a_cancelled_post_says_so_in_any_theme(site, blog):
    (post,) = deliver(site, blog, {"status": "annulé", "description": "Text"})
    assert post.event_status == "canceled"
    assert post.content.startswith("<p>Status: Cancelled</p>")


def test_a_venue_that_the_editor_has_deleted_is_made_again(site, blog):
    deliver(site, blog, {})
    blog.venues.clear()
    (post,) = deliver(site, blog, {"title": "New"})
    assert (post.title, blog.venues[post.venue].name) == ("New", "Haus")


def test_a_contributor_is_refused_before_anything_is_written(site, blog):
    site.add(id=1)
    blog.output["user"] = blog.CONTRIBUTOR
    assert "may not publish" in site.run().outputs[0].error and blog.writes == []
