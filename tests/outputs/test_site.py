"""What the site's pages say, with no script."""

import icalendar
import pytest
from lxml import etree

from plurio_async.errors import ConfigError
from plurio_async.outputs.event_pages import slug
from plurio_async.outputs.html import sitemap
from plurio_async.outputs.words import LANGUAGES, words_of
from plurio_async.pipes.ages import implied_ages
from tests.support.agenda import crawl, event_titles, page_of, parsed, words
from tests.support.sheet import GARE, HAUS, sheet

TICKETS = "https://example.org/buy"


def publish(site, *rows, now=None, fields=None, **settings):
    sheet(site, *rows, fields=fields)
    site.settings["outputs"] = {"html": {"path": "out/agenda.html"} | settings}
    site.run(**({"now": now} if now else {})).raise_for_status()
    return site.folder / "out/agenda.html"


def dates(page):
    return [words(one) for one in page.xpath("(//ul[@class='dates'])[last()]/li")]


def links(page):
    return [link.get("href") for link in page.xpath("//main//a")]


def test_an_events_page(site):
    row = {"place_address": HAUS, "price": "8", "ticket_url": TICKETS, "description": "Knead it."}
    row |= {"email": "a+b@example.org", "phone": "+352 20 00 00 01", "ages": "6-8"}
    row |= {"pictures": "https://example.org/a.jpg", "picture_credit": "A. Muster"}
    publish(site, row, url="https://example.org/what/agenda.html")
    page = page_of(site)
    assert links(page) == [
        "../../../agenda.html",
        TICKETS,
        "../../en/events/museum-event-1.ics",
        "https://www.openstreetmap.org/search?query=25+rue+M%C3%BCnster%2C+2160+Luxembourg",
        "mailto:a+b@example.org",
        "tel:+35220000001",
    ]
    assert words(page.find(".//figcaption")) == "Picture: A. Muster"
    tags = {tag.get("property"): tag.get("content") for tag in page.xpath("//meta[@property]")}
    assert tags["og:url"] == "https://example.org/what/agenda/en/events/museum-event-1.html"
    assert tags["og:description"] == "Sat 10 May 2031 · 14:00 · Haus · Knead it."
    assert (tags["og:title"], tags["og:image"]) == ("Clay", row["pictures"])
    assert "Updated: 1 Jan 2031, 04:00" in words(page)
    assert page.xpath("//footer//a/@href")[0] == "webcal://example.org/what/agenda/en/calendar.ics"
    for name in ("en/events/museum-event-1.ics", "en/calendar.ics"):
        [entry] = icalendar.Calendar.from_ical(site.public()[f"agenda/{name}"]).events
        assert (entry["SUMMARY"], entry.start.isoformat()) == ("Clay", "2031-05-10T14:00:00+02:00")


@pytest.mark.parametrize(
    ("row", "shown"),
    [
        ({"start": "2031-05-10"}, "Sat 10 May 2031"),
        ({"start": "2031-05-10 22:00-02:00"}, "Sat 10 May 2031 22:00–02:00 next day"),
        ({"start": "2031-05-10 20:00-24:00"}, "Sat 10 May 2031 20:00–24:00"),
        (
            {"start": "2031-05-09 17:00", "end": "2031-05-11 12:00"},
            "Fri 9 May 2031, 17:00 – Sun 11 May 2031, 12:00",
        ),
        (
            {"start": "2031-05-09", "end": "2031-05-11", "hours": "10-17 Uhr"},
            "Fri 9 May 2031 – Sun 11 May 2031 daily 10:00–17:00",
        ),
        (
            {
                "start": "2030-12-03",
                "end": "2031-06-01",
                "hours": "Tu-Fr 10:00-18:00; Sa 21:00-01:00; 2030-12-25 off; 2031-05-01 off",
            },
            "Until Sat 31 May 2031 Tue–Fri 10:00–18:00 Sat 21:00–01:00 next day except 1 May 2031",
        ),
    ],
)
def test_dates_in_words(site, row, shown):
    front = publish(site, row)
    assert dates(page_of(site)) == dates(parsed(front)) == [shown]


def test_a_date_that_is_off_says_so_and_has_no_tickets(site):
    statuses = {10: "", 17: "abgesagt", 24: "complet", 31: ""}
    rows = [
        {"start": f"2031-05-{day}", "status": status, "ticket_url": f"{TICKETS}/{day}"}
        for day, status in statuses.items()
    ]
    publish(site, *rows, {"id": 2, "title": "Off", "status": "postponed", "ticket_url": TICKETS})
    assert dates(page_of(site)) == [
        "Sat 10 May 2031 Tickets",
        "Sat 17 May 2031 Cancelled",
        "Sat 24 May 2031 Sold out",
        "Sat 31 May 2031 Tickets",
    ]
    assert [url for url in links(page_of(site)) if TICKETS in url] == [
        f"{TICKETS}/10",
        f"{TICKETS}/31",
    ]
    assert page_of(site, 2).findtext(".//title") == "Postponed: Off · Musée"
    assert links(page_of(site, 2)) == ["../../../agenda.html"]


def test_a_day_with_other_hours_is_not_called_closed(site):
    hours = "Täglich 10 bis 22 Uhr, 24. Dezember 10 bis 16 Uhr, 25. Dezember geschlossen"
    publish(site, {"start": "2031-12-01", "end": "2031-12-30", "hours": hours})
    period, day = dates(page_of(site))
    assert period.endswith("10:00–22:00 except 25 Dec 2031 other hours on 24 Dec 2031")
    assert day == "Wed 24 Dec 2031 10:00–16:00"
    assert (
        page_of(site)
        .xpath("//meta[@name='description']")[0]
        .get("content")
        .endswith("22:00 · More dates")
    )


def test_an_exhibition_stands_in_each_month_in_which_it_is_open(site):
    closed = "; ".join(f"2031-02-{day:02} off" for day in (1, 8, 15, 22))
    publish(
        site, {"start": "2030-11-01", "end": "2031-04-05", "hours": f"Sa 10:00-18:00; {closed}"}
    )
    months = sorted(file.stem for file in (site.folder / "out/agenda/en").glob("*.html"))
    assert months == ["2031-01", "2031-03", "2031-04"]


def test_each_language_is_a_whole_site(site):
    fields = {"title": {"en": "EN", "fr": "FR"}, "description": {"fr": "FR", "ja": "JA"}}
    rows = {"EN": "Clay", "FR": "Argile", "JA": "粘土"}, {"id": 2, "EN": "Only English"}
    front = publish(site, *rows, fields=fields, languages=["fr", "de", "en"])
    assert (parsed(front).get("lang"), crawl(front)[1]) == ("fr", set())
    german = page_of(site, language="de")
    assert [(a.get("hreflang"), a.text) for a in german.xpath("//nav//a")] == [
        ("fr", "Français"),
        ("de", "Deutsch"),
        ("en", "English"),
    ]
    assert (
        german.xpath("//link[@rel='alternate']/@href")[2] == "../../en/events/museum-event-1.html"
    )
    assert (dates(german), german.find(".//h1").get("lang")) == (["Sa., 10. Mai 2031 14:00"], "fr")
    assert words(german.find(".//details")) == "日本語粘土"
    assert page_of(site).findtext(".//h1") == "Clay"
    assert page_of(site, 2, "fr").findtext(".//h1") == "Only English"
    assert b"SUMMARY:Argile" in site.public()["agenda/fr/calendar.ics"]


def test_by_default_the_site_has_each_language_with_columns_of_its_own(site):
    publish(site, {"FR": "Argile", "PT": "Barro"}, fields={"title": {"fr": "FR", "pt-BR": "PT"}})
    assert [a.text for a in page_of(site).xpath("//nav//a")] == [
        "English",
        "Français",
        "Português (Brasil)",
    ]


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_has_all_words(language):
    assert words_of(language).keys() == words_of("en").keys()
    assert all(words_of(language).values())


def test_two_places_with_one_name_are_told_apart(site):
    addresses = [HAUS, GARE.replace("Gare,", "Haus,", 1), HAUS, GARE]
    rows = ({"id": n, "title": n + 10, "place_address": one} for n, one in enumerate(addresses))
    options = parsed(publish(site, *rows)).xpath("//select[@id='place']/option/text()")
    assert options == [
        "All",
        "Gare",
        "Haus, 1, rue de la Gare, L-7520 Mersch",
        "Haus, 25, rue Münster, L-2160 Luxembourg",
    ]


def test_every_id_gets_an_address_of_its_own():
    ids = [
        "a-1",
        "A-1",
        "a 1",
        "a/1",
        "../a",
        "a_1",
        "é",
        "ü",
        "x" * 300,
        "x" * 301,
        "a#1",
        ".",
        "a--1",
        "a-1-",
    ]
    slugs = [slug(one) for one in ids]
    assert len({one.lower() for one in slugs}) == len(ids)
    assert all(one.replace("-", "_").isidentifier() and len(one) <= 80 for one in slugs)
    assert slugs[:2] == ["a-1", "a-1_549bdeb34164"]


def test_the_front_page_stays_small_and_links_lead_to_every_event(site):
    def row(n):
        long = f"{n} " + "<ü>&" * 60
        texts = {"title": long, "subtitle": long, "place": long, "categories": long}
        end = "2031-03-01" if n % 2 else ""
        start = "2030-12-01" if end else "2031-01-02"
        return texts | {"id": n, "start": start, "end": end, "price": long * 8}

    rules = [{"id": 900 + n, "title": n + 1, "recurrence": "FREQ=DAILY;COUNT=3000"} for n in (0, 1)]
    front = publish(site, *map(row, range(250)), *rules)
    assert front.stat().st_size < 300_000
    assert (len(event_titles(front)), crawl(front)[1]) == (252, set())
    assert len(dates(page_of(site, 900))) == 3000


@pytest.mark.parametrize("most", [100, 3])
def test_the_sitemap_has_every_page(site, most, monkeypatch):
    monkeypatch.setattr(sitemap, "MOST_ADDRESSES", most)
    url = "https://example.org/r&d/"
    front = publish(site, {}, {"id": "É 2", "title": "B"}, url=url, languages=["en", "fr"])

    def listed(address):
        root = etree.parse(front.parent / address.removeprefix(url)).getroot()
        found = [one.text for one in root.iter("{*}loc")]
        if root.tag.endswith("urlset"):
            assert len(found) <= most
            return found
        return [page for one in found for page in listed(one)]

    pages = [url + file.relative_to(front.parent).as_posix() for file in crawl(front)[0]]
    assert sorted(listed(f"{url}agenda/sitemap.xml")) == sorted(pages)
    assert len(pages) == 8


def test_a_stylesheet_a_logo_and_only_those_pictures_that_events_name(site):
    (site.folder / "photos").mkdir()
    for name in ("own.css", "Logo.PNG", "photos/été 1.jpg", "photos/unused.jpg", "secret.jpg"):
        (site.folder / name).write_text(name)
    names = ("%C3%A9t%C3%A9%201.jpg", "%2E%2E/secret.jpg", "missing.jpg")
    rows = [
        {"id": n, "title": name, "pictures": f"https://example.org/agenda/pictures/{name}"}
        for n, name in enumerate(names)
    ]
    own = {"stylesheet": "own.css", "logo": "Logo.PNG", "pictures": "photos"}
    front = publish(site, *rows, url="https://example.org", **own)
    files = site.public()
    assert (files["agenda/assets/own.css"], files["agenda/assets/logo.png"]) == (
        b"own.css",
        b"Logo.PNG",
    )
    assert [name for name in files if "pictures" in name] == ["agenda/pictures/été 1.jpg"]
    assert [file.name for file in crawl(front)[1]] == ["missing.jpg"]
    assert "photos/missing.jpg" in site.run().notes[-1].reason


@pytest.mark.parametrize(
    ("settings", "key"),
    [
        ({"url": "example.org"}, "url"),
        ({"url": "https://example.org:port/"}, "url"),
        ({"languages": ["fr", "fr"]}, "languages"),
        ({"pictures": "photos"}, "pictures"),
        ({"logo": "logo.pdf"}, "logo"),
        ({"path": "out/plurio.xml.html"}, "path, for its folder"),
    ],
)
def test_wrong_settings_are_refused(site, settings, key):
    site.settings["outputs"]["html"] = {"path": "out/agenda.html"} | settings
    with pytest.raises(ConfigError, match=f"outputs.html.{key}"):
        site.config()


@pytest.mark.parametrize(
    ("wording", "ages"),
    [
        ("Tout public", (0, None)),
        ("für alle", (0, None)),
        ("adultes", (18, None)),
        ("pour tous les enfants", None),
        ("not for adults", None),
        ("cycle 2", None),
    ],
)
def test_words_that_imply_ages(wording, ages):
    assert implied_ages(wording) == ages
