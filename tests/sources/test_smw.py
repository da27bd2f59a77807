import asyncio
import gc
import json
from collections import Counter
from datetime import date, time

import pytest
from aiohttp import web

from plurio_async.model import causes
from tests.support.servers import serving
from tests.support.wiki import Wiki

TOO_LARGE = {
    "warnings": {"result": {"warnings": "This result was truncated."}},
    "query-continue-offset": 500,
}


@pytest.fixture
def wiki(site):
    wiki = Wiki(bulk=103)
    fields = {
        "start": "StartDate",
        "end": "EndDate",
        "place": "Has location",
        "people": "Has speaker",
        "pictures": "Has picture",
    }
    with serving(wiki.handle) as address:
        site.source = {
            "type": "smw",
            "api": f"{address}/w/api.php",
            "page_size": 50,
            "events": {"query": "[[Category:Event]]", "series": "Part of series", "fields": fields},
            "places": {"fields": {"street": "Has address", "city": "Has city"}},
        }
        site.settings["sources"] = {"wiki": site.source}
        yield wiki


def bulk_titles(site):
    return sorted(e.title for e in site.events().values() if e.title.startswith("Bulk"))


ALL_BULK = [f"Bulk event {n:06}" for n in range(103)]


def test_pages_subobjects_and_pictures(site, wiki):
    site.run()
    events = site.events()
    assert bulk_titles(site) == ALL_BULK
    assert (events["1728"].title, events["1728"].place.name) == (
        "Arcade & Pinball Night",
        "Al Millen",
    )
    assert events["1771#Opening talk"].title == "Security Weekend: Opening talk"
    assert [one.first.day for one in events["1776"].schedule] == [7, 14, 28, 4]
    assert (events["1724"].place.name, events["1724"].pictures) == ("Secret Rooftop", ())
    assert events["1677"].pictures == (
        "http://wiki.example.org/w/images/5/5e/Soldering_poster.png",
    )
    assert events["1677"].place.id == "wiki-place-1632"


def test_requests_are_few_polite_and_free_of_chains(site, wiki):
    agents = set()
    wiki.meddle = lambda _, request: agents.add(request.headers["User-Agent"])
    site.run()
    queries = [request["query"] for request in wiki.requests if "query" in request]
    lookups = Counter(
        title for q in queries if q.startswith("[[:") for title in q[2 : q.index("]]")].split("||")
    )
    assert (len(lookups), set(lookups.values())) == (15, {1})
    assert len(wiki.requests) < 40
    assert 1 < wiki.peak <= 6
    assert not [q for q in queries if "." in q.partition("|?")[2]]
    assert all(request["maxlag"] == "5" for request in wiki.requests)
    assert agents == {"plurio-async/0.1.0 (info@example.org)"}


def test_a_wiki_with_little_room_in_a_query(site, wiki):
    wiki.query_size = 5
    assert site.run().problems() == []
    assert site.events()["1677"].place.address.postcode == "8018"


def test_a_renamed_page_keeps_its_id(site, wiki):
    site.run()
    wiki.move("1984", "Nineteen")
    report = site.run()
    assert (report.new.count, site.events()["1783"].title) == (0, "Nineteen")


@pytest.mark.parametrize(("bound", "page_size"), [(4, 2), (30, 7), (50, 50), (0, 500)])
def test_results_beyond_the_offset_bound(site, wiki, bound, page_size):
    wiki.offset_bound = bound
    site.source["page_size"] = page_size
    assert site.run().problems() == []
    assert bulk_titles(site) == ALL_BULK


def test_sort_keys_unlike_the_titles(site, wiki):
    wiki.offset_bound = 20
    for n, title in enumerate(ALL_BULK):
        wiki.page(title).update(
            sortkey=f"2031-{999 - n}", pageprops={"defaultsort": f"2031-{999 - n}"}
        )
    wiki.reload()
    site.source["page_size"] = 10
    assert site.run().problems() == []
    assert bulk_titles(site) == ALL_BULK


def test_a_range_that_cannot_be_split_is_incomplete(site, wiki):
    wiki.offset_bound = 20
    for title in ALL_BULK:
        wiki.page(title).update(sortkey="Same", pageprops={"defaultsort": "Same"})
    wiki.reload()
    assert site.run().sources[0].error.startswith("incomplete: the wiki ignores the offset")


def later_page(parameters):
    return "|?" in parameters.get("query", "") and not parameters["query"].endswith("offset=0")


@pytest.mark.parametrize("rows_left", [0, 5])
def test_a_wiki_that_sends_too_few_rows_at_an_offset(site, wiki, rows_left):
    def meddle(parameters, _):
        if later_page(parameters):
            body = json.loads(wiki.answer(parameters).text)
            body.pop("query-continue-offset", None)
            body["query"]["results"] = dict(
                list(dict(body["query"]["results"]).items())[:rows_left]
            )
            return web.json_response(body)
        return None

    wiki.meddle = meddle
    assert site.run().sources[0].error.startswith("incomplete")
    assert not site.xml.exists()


def test_an_edit_between_two_pages_is_noticed(site, wiki):
    def meddle(parameters, _):
        if later_page(parameters) and wiki.page(ALL_BULK[0]).pop("values", None):
            wiki.reload()

    wiki.meddle = meddle
    assert "shifted" in site.run().sources[0].error


@pytest.mark.parametrize("redirect", [True, False])
@pytest.mark.parametrize("swapped", [False, True])
def test_a_page_renamed_into_a_range_already_read_is_not_withdrawn(site, wiki, redirect, swapped):
    def meddle(parameters, _):
        query = parameters.get("query", "")
        if "|?" in query and "[[≥" in query and "[[<<" not in query and ALL_BULK[-1] in wiki.pages:
            wiki.move(ALL_BULK[-1], "Bulk event 000000 renamed", redirect)
            if swapped:
                wiki.move(ALL_BULK[1], "Zine", redirect)

    wiki.offset_bound = 80
    site.source |= {"concurrency": 1}
    site.run()
    wiki.meddle = meddle
    report = site.run()
    assert report.sources[0].error.startswith("incomplete")
    assert bulk_titles(site) == ALL_BULK


def test_a_page_renamed_before_its_id_is_known_is_not_withdrawn(site, wiki):
    def meddle(parameters, _):
        if ALL_BULK[7] in parameters.get("titles", ""):
            wiki.move(ALL_BULK[7], "Renamed", redirect=False)

    site.run()
    wiki.meddle = meddle
    assert f'"{ALL_BULK[7]}" was renamed or deleted' in site.run().sources[0].error
    assert bulk_titles(site) == ALL_BULK


def test_a_series_renamed_after_its_dates_were_read_keeps_them(site, wiki):
    def meddle(parameters, _):
        query = parameters.get("query", "")
        if "Category:Event" in query and "limit=50" in query and "Open evening" not in wiki.pages:
            wiki.move("Open Tuesday", "Open evening")

    wiki.page("Open Tuesday")["text"] = "{{Weekly}}"
    wiki.meddle = meddle
    site.run()
    assert (site.events()["1776"].title, len(site.events()["1776"].schedule)) == ("Open evening", 4)


def test_texts_past_the_size_of_one_answer_are_fetched_in_further_ones(site, wiki):
    wiki.largest_answer = 1500
    site.run()
    assert site.events()["1710"].schedule[0].start == time(19)
    wiki.largest_answer = 100
    assert "does not send the text" in site.run().sources[0].error


def test_a_refused_second_page_deletes_nothing(site, wiki):
    site.run()
    before = site.xml.read_bytes()
    wiki.meddle = lambda parameters, _: web.Response(status=403) if later_page(parameters) else None
    report = site.run()
    assert (report.exit_code, report.sources[0].error[-8:]) == (1, "HTTP 403")
    assert site.xml.read_bytes() == before


def test_an_answer_above_the_size_limit_is_fetched_in_halves(site, wiki):
    wiki.meddle = lambda parameters, _: (
        web.json_response(TOO_LARGE) if len(wiki.answer(parameters).text) > 12_000 else None
    )
    assert site.run().problems() == []
    assert bulk_titles(site) == ALL_BULK


def test_retries_heed_retry_after_and_are_bounded(site, wiki, monkeypatch):
    waits = []

    async def sleep(seconds):
        waits.append(seconds)
        await asyncio.sleep(0)

    monkeypatch.setattr("anyio.sleep", sleep)
    lag = {"error": {"code": "maxlag", "info": "Waiting for a database server."}}
    answers = [
        web.Response(status=429, headers={"Retry-After": "7"}),
        web.json_response(lag, headers={"Retry-After": "5"}),
    ]
    wiki.meddle = lambda *_: answers.pop() if answers else None
    assert site.run().exit_code == 0
    assert {5, 7} <= set(waits)
    wiki.meddle, wiki.requests = lambda *_: web.Response(status=503, text="<!DOCTYPE html>"), []
    assert "HTTP 503" in site.run().sources[0].error
    assert max(Counter(map(str, wiki.requests)).values()) == 6


def test_no_hits_and_a_bad_query(site, wiki):
    site.source["events"]["query"] = "[[Category:Nothing]]"
    report = site.run()
    assert (report.exit_code, report.exported) == (0, 0)
    wiki.meddle = lambda *_: web.json_response({"error": {"query": ["Not closed."]}})
    assert site.run().sources[0].error == 'the wiki answers "Not closed."'


def test_property_names_in_any_case_and_unused_ones(site, wiki):
    site.source["events"]["fields"] |= {
        "price": "HAS COST",
        "start": "startdate",
        "ages": "Has agez",
    }
    wiki.put("Property:StartDate", "[[Has type::Date]]")
    report = site.run()
    assert site.events()["1677"].prices[0].amount == 15
    assert [n.reason for n in report.notes if n.cause == causes.UNUSED_PROPERTY] == [
        'No page has the property "Has agez".'
    ]


def test_text_in_a_value_never_becomes_a_query(site, wiki):
    names = ["A]] OR [[Category:Event", "B|?Secret", "~*", "the_Space"]
    for title, name in zip(ALL_BULK, names, strict=False):
        wiki.page(title)["values"]["Has subtitle"] = [name]
    wiki.reload()
    site.source["events"]["fields"]["place"] = "Has subtitle"
    assert site.run().problems() == []
    places = {event.title: event.place and event.place.name for event in site.events().values()}
    assert [places[title] for title in ALL_BULK[:4]] == [*names[:3], "Hackerspace"]


@pytest.mark.parametrize("lost_at", [(12,), (18,), (21,), (24,), (27,), (14, 30)])
def test_login_and_a_lost_session(site, wiki, lost_at):
    def meddle(parameters, _):
        if len(wiki.requests) >= min(waiting, default=999) and "assert" in parameters:
            waiting.pop(0)
            wiki.drop_sessions()

    wiki.meddle, waiting = meddle, list(lost_at)
    wiki.private = ("Reader@harvest", "right")
    site.source |= {"user": "Reader@harvest", "password": "right", "page_size": 10}
    assert site.run().problems() == []
    assert bulk_titles(site) == ALL_BULK
    assert [request["action"] for request in wiki.requests].count("login") == 1 + len(lost_at)
    site.source["password"] = "wrong"
    assert "Incorrect username or password" in site.run().sources[0].error
    del site.source["user"], site.source["password"]
    assert "bot password" in site.run().sources[0].error


def test_a_date_keeps_its_precision_and_its_zone(site, wiki):
    starts = {
        "Day": "1/2031/3/8",
        "Midnight": "1/2031/10/26/0/0/0/0",
        "Named zone": "1/2031/6/10/19/0/0/18",
        "No zone": "1/2031/6/10/19/0/0/0",
        "Month": "1/2031/10",
        "Year": "1/2031",
    }
    for title, start in starts.items():
        wiki.put(title, values={"Category": ["Dated"], "StartDate": [start]})
    site.source["events"]["query"] = "[[Category:Dated]]"
    report = site.run()
    dates = {event.title: event.schedule[0] for event in site.events().values()}
    assert {title: (one.first, one.start) for title, one in dates.items()} == {
        "Day": (date(2031, 3, 8), None),
        "Midnight": (date(2031, 10, 26), time(0)),
        "Named zone": (date(2031, 6, 10), time(21)),
        "No zone": (date(2031, 6, 10), time(19)),
    }
    assert {one.title: one.reason for one in report.omitted} == {
        "Month": 'The start "2031-10" is not a full date.',
        "Year": 'The start "2031" is not a full date.',
    }


def test_a_quantity_and_a_text_in_several_languages(site, wiki):
    wiki.page("L'été du Libre")["values"]["Has area"] = [{"value": 120.5, "unit": "m²"}]
    wiki.reload()
    site.source["events"]["fields"] |= {
        "subtitle": "Has area",
        "description": {"de": "Has local title"},
    }
    site.run()
    event = site.events()["1690"]
    assert (event.subtitle, event.descriptions) == ("120.5 m²", {"de": "Freier Sommer"})


def test_a_page_titled_zero_makes_a_list_of_the_results(site, wiki):
    wiki.put("0", values={"Category": ["Alone"], "StartDate": ["1/2031/3/8"]})
    site.source["events"]["query"] = "[[Category:Alone]]"
    assert site.run().problems() == []
    assert [event.title for event in site.events().values()] == ["0"]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("[[Category:Event", 'Some use of "[[" in your query was not closed'),
        ("".join(f"[[Has cost::{n}]]" for n in range(9)), "size or depth: [[Has cost::0]]"),
    ],
)
def test_a_refused_query_is_quoted_without_markup(site, wiki, query, message):
    site.source["events"]["query"] = query
    assert message in site.run().sources[0].error


def test_an_error_of_mediawiki_itself(site, wiki):
    error = {"code": "badvalue", "info": "Unrecognized value."}
    wiki.meddle = lambda *_: web.json_response({"error": error})
    assert site.run().sources[0].error == 'the wiki answers "Unrecognized value."'


def test_one_row_above_the_size_limit_is_incomplete(site, wiki):
    wiki.meddle = lambda parameters, _: (
        web.json_response(TOO_LARGE) if parameters["action"] == "ask" else None
    )
    assert site.run().sources[0].error.startswith("incomplete")


@pytest.mark.parametrize("answers", range(3))
def test_a_wiki_that_dies_during_lookups_leaves_the_host_nothing_to_print(
    site, wiki, answers, caplog
):
    lookups = []

    def die(parameters, request):
        if "[[:" in parameters.get("query", "") or parameters.get("prop") == "imageinfo":
            lookups.append(parameters)
        if len(lookups) > answers:
            return web.Response(status=500)
        return None

    wiki.meddle, site.source["retries"] = die, 0
    site.source["people"] = {"fields": {"email": "Has email"}}
    assert "HTTP 500" in site.run().sources[0].error
    gc.collect()
    assert [record.getMessage() for record in caplog.records if record.name == "asyncio"] == []
