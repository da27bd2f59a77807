"""The site as visitors use it: from a folder, and from `plurio serve`."""

import shutil
from datetime import datetime
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from plurio_async.cli.server import make_app
from tests.support import ROOT, needs_chromium, plurio
from tests.support.servers import serving
from tests.support.sheet import GARE, HAUS, sheet
from tests.support.site import Site

pytestmark = needs_chromium

AXE = ROOT / ".ci/node_modules/axe-core/axe.min.js"
MARKUP = "</script></h3><img src=x onerror=window.ran=1><slot:dates>$&<!--"
EXHIBITION = {"start": "2031-04-01", "end": "2031-06-29"}
ROWS = {
    "Cœur d’été": {"start": "2031-05-07 09:00-10:00", "ages": "6-8", "price": "free"},
    "Straßenfest Müller": {"start": "2031-05-07 19:00", "ages": "tout public", "price": "5"},
    "Route 7": {"start": "2031-05-10 22:00-02:00", "ages": "12+", "categories": "Musik"},
    "Saint-Exupéry 17": {"start": "2031-05-17; 2031-05-24", "description": "Eine Stadtführung"},
    "Beetles": EXHIBITION | {"hours": "Tu-Su 10:00-18:00; 2031-05-09 off", "place_address": GARE},
    "Party": {
        "start": "2031-06-01",
        "subtitle": "ΚΟΣΜΟΣ مَرْحَبًا",
        "online_url": "https://example.org/",
        "price": "gratuit pour les membres",
        "ages": "adultes",
    },
}


def at(moment):
    return datetime.fromisoformat(moment).replace(tzinfo=ZoneInfo("Europe/Luxembourg"))


def publish(site, *rows, **options):
    sheet(site, *rows, **options)
    site.settings["outputs"] = {"html": {"path": "out/agenda.html", "languages": ["en", "fr"]}}
    site.cli("run", "--now", "2031-05-07T04:00", check=True)
    return (site.folder / "out/agenda.html").as_uri()


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("agenda"))
    rows = (
        {"id": n, "title": title, "FR": f"Le {title}", "place_address": HAUS} | row
        for n, (title, row) in enumerate(ROWS.items())
    )
    site.front = publish(site, *rows, fields={"title": {"en": "title", "fr": "FR"}})
    return site


@pytest.fixture
def page(browser):
    """It is Wednesday morning, 7 May 2031."""
    errors = []
    browser.on("pageerror", lambda error: errors.append(error))
    browser.clock.set_fixed_time(at("2031-05-07 08:00"))
    yield browser
    assert errors == []


def shows(page, *titles):
    expect(page.locator("#count")).not_to_have_text("Searching…")
    expect(page.locator(".card:visible h3")).to_have_text(list(titles))


HEART, STREET, ROUTE, SAINT, BEETLES, PARTY = ROWS
EVERYTHING = BEETLES, HEART, STREET, ROUTE, SAINT, PARTY


def test_finding_by_text(built, page):
    page.goto(built.front)
    sought = {
        HEART: ["coeur", "CŒUR d'ete", "dete", "d’Été,"],
        STREET: ["strassenfest", "mueller", "MULLER", "fest müller"],
        ROUTE: ["7", "musik"],
        SAINT: ["saint exupery", "saintexupery", "führung", "fuehrung", "17"],
        BEETLES: ["mersch"],
        PARTY: ["ΚΟΣ", "κοσμοσ", "مرحبا", "online"],
        None: ["2031", "art", "25", "(.*zz"],
    }
    for title, queries in sought.items():
        for query in queries:
            page.get_by_label("Search").fill(query)
            shows(page, *filter(None, [title]))
    expect(page.get_by_role("status")).to_have_text("No events found.")


def test_finding_by_day_age_price_category_and_place(built, page):
    found = {
        "when=today": [HEART, STREET, BEETLES],
        "when=tomorrow": [BEETLES],
        "when=weekend": [ROUTE, BEETLES],
        "when=week": [HEART, STREET, BEETLES, ROUTE],
        "day=2031-05-09": [],
        "day=2031-05-11": [BEETLES],
        "day=2031-05-12": [],
        "day=2031-06-29": [BEETLES],
        "day=2031-05-06": [],
        "day=2031-05-20&until=2031-06-01": [BEETLES, SAINT, PARTY],
        "age=7": [HEART, STREET],
        "age=30": [STREET, ROUTE, PARTY],
        "free=1": [HEART],
        "category=musik": [ROUTE],
        "category=gone": [],
        "when=never&age=x&day=soon": EVERYTHING,
    }
    for query, titles in found.items():
        page.goto(f"{built.front}?{query}")
        shows(page, *titles)
    page.get_by_label("Place").select_option(label="Gare")
    shows(page, BEETLES)
    page.goto(f"{built.front}?day=2031-05-24&q=saint")
    expect(page.locator(".card:visible .dates")).to_have_text("Sat 24 May 2031")


@pytest.mark.parametrize("served", [False, True])
def test_sharing_language_back_and_reload(built, page, served):
    with serving(make_app(built.config())) as server:
        page.goto(server if served else built.front)
        page.get_by_label("Today").check()
        page.get_by_label("Search").press_sequentially("coeur")
        assert urlsplit(page.url).query == "q=coeur&when=today"
        page.reload()
        shows(page, HEART)
        page.get_by_role("link", name="Français").click()
        shows(page, f"Le {HEART}")
        expect(page.get_by_label("Aujourd’hui")).to_be_checked()
        page.get_by_role("link", name=HEART).click()
        expect(page.locator(".dates")).to_have_text("mer. 7 mai 2031 09:00–10:00")
        page.go_back()
        shows(page, f"Le {HEART}")
        page.go_back()
        shows(page, HEART)
        page.go_back()
        shows(page, HEART, STREET, BEETLES)
        expect(page.get_by_label("Search")).to_have_value("")
        page.go_back()
        shows(page, *EVERYTHING)
        expect(page.get_by_label("Any day")).to_be_checked()


def test_what_has_ended_is_hidden_on_the_agendas_own_clock(built, page):
    page.context.new_cdp_session(page).send(
        "Emulation.setTimezoneOverride", {"timezoneId": "Asia/Tokyo"}
    )
    visits = [
        ("2031-05-07 09:59", "", EVERYTHING),
        ("2031-05-07 10:00", "", [BEETLES, STREET, ROUTE, SAINT, PARTY]),
        ("2031-05-07 18:30", "?when=today", [STREET]),
        ("2031-05-11 01:00", "?when=today", [ROUTE, BEETLES]),
        ("2031-05-20 12:00", "", [BEETLES, SAINT, PARTY]),
    ]
    for moment, query, titles in visits:
        page.clock.set_fixed_time(at(moment))
        page.goto(built.front + query)
        shows(page, *titles)
    page.get_by_role("link", name="May 2031").click()
    expect(page.locator(".card:visible .dates li:visible").first).to_have_text("Sat 24 May 2031")
    page.goto(built.front.replace(".html", "/en/events/museum-event-0.html"))
    expect(page.get_by_text("This event has ended.")).to_be_visible()
    expect(page.get_by_text("Add to calendar")).to_be_hidden()


def test_tickets_go_with_the_last_date_that_has_any(site, page):
    rows = {"ticket_url": "https://example.org/buy"}, {"start": "2031-05-17", "status": "sold out"}
    address = publish(site, *rows).replace(".html", "/en/events/museum-event-1.html")
    for moment, offered in (("2031-05-10 08:00", 1), ("2031-05-11 08:00", 0)):
        page.clock.set_fixed_time(at(moment))
        page.goto(address)
        expect(page.get_by_role("link", name="Tickets")).to_have_count(offered)


def test_without_scripts_and_with_nothing_from_elsewhere(built, page):
    plain = page.context.browser.new_page(java_script_enabled=False)
    asked = []
    for each in (page, plain):
        each.on("request", lambda request: asked.append(urlsplit(request.url).scheme))
        each.goto(built.front)
    shows(plain, *EVERYTHING)
    expect(plain.get_by_role("search")).to_be_hidden()
    assert set(asked) == {"file"}


@pytest.mark.parametrize("form", ["text", "html"])
def test_markup_appears_as_text_and_runs_nothing(site, page, form):
    site.settings["publisher"]["name"] = MARKUP
    fields = ("title", "subtitle", "description", "categories", "organisers", "place", "hours")
    front = publish(site, dict.fromkeys((*fields, "price"), MARKUP), description_format=form)
    for address in (
        front,
        f"{front}?q=onerror",
        f"{front}?category={MARKUP.lower().split('$')[0]}",
    ):
        page.goto(address)
        shows(page, *[MARKUP] * ("category" not in address))
        assert page.evaluate("[window.ran, document.querySelector('[onerror]')]") == [None, None]
    page.goto(front)
    page.click(".card a")
    expect(page.locator("h1")).to_have_text(MARKUP)
    assert page.evaluate("[window.ran, document.querySelector('[onerror]')]") == [None, None]
    assert form == "html" or page.inner_text(".description") == MARKUP


def test_a_long_agenda_on_a_phone_and_on_paper(site, page):
    rows = (
        {"id": n, "title": f"Event {n}", "place": f"Hall {n}", "subtitle": "W" * 200}
        for n in range(450)
    )
    page.set_viewport_size({"width": 320, "height": 700})
    page.goto(publish(site, *rows) + "?q=event")
    cards = page.locator(".card:visible")
    expect(page.get_by_role("status")).to_have_text("450 events")
    expect(page.locator("#place option")).to_have_count(451)
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    page.get_by_role("button", name="Show more").click()
    expect(cards).to_have_count(120)
    expect(cards.nth(60).get_by_role("link")).to_be_focused()
    cards.nth(100).click()
    page.go_back()
    expect(cards.nth(100)).to_be_in_viewport()
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(cards).to_have_count(450)


def test_a_search_that_cannot_load_says_so(built, page, tmp_path):
    shutil.copytree(built.folder / "out", tmp_path / "out")
    (tmp_path / "out/agenda/en/index.js").unlink()
    page.goto((tmp_path / "out/agenda.html").as_uri() + "?q=route")
    expect(page.get_by_role("status")).to_contain_text("could not be loaded")
    shows(page)


@pytest.mark.skipif(not AXE.exists(), reason="needs axe-core")
def test_axe_finds_no_violation_in_the_demo(page, tmp_path):
    plurio("init", tmp_path, check=True)
    plurio("run", "--now", "2031-05-07", cwd=tmp_path, check=True)
    pages = ["agenda.html", "agenda.html?age=7", "agenda.html?q=nothing", "agenda/fr/2032-02.html"]
    pages += ["agenda/en/events/museum-event-1.html", "agenda/fr/events/museum-event-6.html"]
    broken_pictures = "[...document.images].filter((one) => one.hidden).length"
    for width, scheme in ((1200, "light"), (360, "dark")):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=scheme)
        for name in pages:
            page.goto(f"{tmp_path.as_uri()}/out/{name}")
            expect(page.get_by_text("Searching…")).to_have_count(0)
            page.evaluate(AXE.read_text(encoding="utf-8"))
            found = page.evaluate("axe.run({ preload: false })")["violations"]
            assert [(name, one["id"]) for one in found] == []
            assert page.evaluate(broken_pictures) == 0
