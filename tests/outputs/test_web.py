"""The JSON-LD file, and the agenda page in a browser."""

import json

import pytest

from tests.support import needs_chromium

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
            "url": "https://example.org/t",
        }
    ]
    assert (first["organizer"][0]["name"], first["performer"][0]["name"]) == ("Club", "Anne Muster")
    assert (first["image"], first["description"]) == (["https://example.org/a.png"], MARKUP)
    assert first["eventStatus"] == "https://schema.org/EventCancelled"


def open_page(site, browser):
    assert site.with_all_outputs().cli("run", "--now", "2031-01-01").returncode == 0
    browser.goto((site.folder / "out/agenda.html").as_uri())
    return lambda: browser.locator(".event:visible h3").all_inner_texts()


@needs_chromium
@pytest.mark.parametrize("form", ["text", "html"])
def test_markup_appears_as_text_and_runs_nothing(site, browser, form):
    site.source["events"]["description_format"] = form
    site.settings["publisher"]["name"] = MARKUP
    site.add("places", id=2, name=MARKUP)
    site.add(
        id=1,
        place=2,
        **dict.fromkeys(("title", "subtitle", "description", "categories", "organisers"), MARKUP),
    )
    assert open_page(site, browser)() == [MARKUP]
    browser.click("summary")
    assert browser.evaluate(
        "[window.ran, document.scripts.length, document.querySelectorAll('[onerror]').length]"
    ) == [None, 2, 0]
    assert form == "html" or browser.inner_text(".text") == MARKUP
    assert json.loads(browser.text_content("script[type]"))["@graph"][0]["name"] == MARKUP


@needs_chromium
def test_months_search_filters_and_languages(site, browser):
    site.source["events"]["fields"]["description"] = {"en": "description", "fr": "subtitle"}
    site.add("places", id=2, name="Gare")
    site.add(
        "events",
        {
            "id": 1,
            "title": "Été",
            "start": "2031-07-01",
            "categories": "Talk",
            "description": "Summer",
            "subtitle": "Soleil",
        },
        {"id": 2, "title": "Nuit", "start": "2031-02-01", "categories": "Tour", "place": 2},
    )
    titles = open_page(site, browser)
    assert browser.locator("h2").all_inner_texts() == ["February 2031", "July 2031"]
    browser.get_by_label("Place").select_option(label="Gare")
    assert titles() == ["Nuit"]
    browser.get_by_label("Category").select_option(label="Talk")
    assert (titles(), browser.is_visible("#none")) == ([], True)
    browser.reload()
    browser.get_by_label("Search").fill("ETE summ")
    assert (titles(), browser.inner_text("#count")) == (["Été"], "1 event")
    browser.click("summary:visible")
    browser.get_by_label("Language").select_option(label="French")
    assert browser.locator(".text:visible").all_inner_texts() == ["Soleil"]


@needs_chromium
def test_a_long_agenda_on_a_phone(site, browser):
    site.add_many(250, subtitle="W" * 200)
    browser.set_viewport_size({"width": 340, "height": 700})
    titles = open_page(site, browser)
    assert (len(titles()), browser.inner_text("#count")) == (100, "250 events")
    assert browser.evaluate("document.documentElement.scrollWidth") <= 340
    browser.get_by_role("button", name="Show more").click()
    assert len(titles()) == 200
    browser.get_by_label("Search").fill("event 249")
    assert titles() == ["Event 249"]
