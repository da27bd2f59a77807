import asyncio
import gc
import json
from collections import Counter

import pytest
from aiohttp import web

from plurio_async import SourceError
from plurio_async.model import causes
from plurio_async.sources.smw.api import Api
from plurio_async.sources.smw.ask import ask, rows_of
from plurio_async.sources.smw.reader import plain_value
from plurio_async.sources.smw.source import WikiSource
from plurio_async.support.http import Http
from plurio_async.support.secrets import Location
from tests.support import SHARED, needs_shared
from tests.support.servers import Wiki, serving, standin

pytestmark = needs_shared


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
    assert (len(lookups), set(lookups.values())) == (14, {1})
    assert len(wiki.requests) < 40
    assert 1 < wiki.peak <= 6
    assert not [q for q in queries if "." in q.partition("|?")[2]]
    assert all(request["maxlag"] == "5" for request in wiki.requests)
    assert agents == {"plurio-async/0.1.0 (info@example.org)"}


def test_a_wiki_with_little_room_in_a_query(site, wiki, monkeypatch):
    monkeypatch.setattr(standin(), "MAX_SIZE", 5)
    assert site.run().problems() == []
    assert site.events()["1677"].place.address.postcode == "8018"


def test_a_renamed_page_keeps_its_id(site, wiki):
    site.run()
    wiki.page("1984").update(title="Nineteen", sortkey="Nineteen")
    wiki.reload()
    report = site.run()
    assert (report.new.count, site.events()["1783"].title) == (0, "Nineteen")


@pytest.mark.parametrize(("bound", "page_size"), [(4, 2), (30, 7), (50, 50), (0, 500)])
def test_results_beyond_the_offset_bound(site, wiki, monkeypatch, bound, page_size):
    monkeypatch.setattr(standin(), "MAX_OFFSET", bound)
    site.source["page_size"] = page_size
    assert site.run().problems() == []
    assert bulk_titles(site) == ALL_BULK


def test_sort_keys_unlike_the_titles(site, wiki, monkeypatch):
    monkeypatch.setattr(standin(), "MAX_OFFSET", 20)
    for n, title in enumerate(ALL_BULK):
        wiki.page(title).update(
            sortkey=f"2031-{999 - n}", pageprops={"defaultsort": f"2031-{999 - n}"}
        )
    wiki.reload()
    site.source["page_size"] = 10
    assert site.run().problems() == []
    assert bulk_titles(site) == ALL_BULK


def test_a_range_that_cannot_be_split_is_incomplete(site, wiki, monkeypatch):
    monkeypatch.setattr(standin(), "MAX_OFFSET", 20)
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


def test_a_refused_second_page_deletes_nothing(site, wiki):
    site.run()
    before = site.xml.read_bytes()
    wiki.meddle = lambda parameters, _: web.Response(status=403) if later_page(parameters) else None
    report = site.run()
    assert (report.exit_code, report.sources[0].error[-8:]) == (1, "HTTP 403")
    assert site.xml.read_bytes() == before


def test_an_answer_above_the_size_limit_is_fetched_in_halves(site, wiki):
    too_large = capture("result-too-large")[0]["body"]
    wiki.meddle = lambda parameters, _: (
        web.json_response(too_large) if len(wiki.answer(parameters).text) > 12_000 else None
    )
    assert site.run().problems() == []
    assert bulk_titles(site) == ALL_BULK


def test_retries_heed_retry_after_and_are_bounded(site, wiki, monkeypatch):
    waits = []

    async def sleep(seconds):
        waits.append(seconds)
        await asyncio.sleep(0)

    monkeypatch.setattr("anyio.sleep", sleep)
    lag = capture("maxlag")[1]
    answers = [
        web.Response(status=429, headers={"Retry-After": "7"}),
        web.json_response(lag["body"], headers={"Retry-After": "5"}),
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
    listing = web.json_response({"query": {"allpages": [{"title": "Property:StartDate"}]}})
    wiki.meddle = lambda parameters, _: listing if "list" in parameters else None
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


def test_login_and_a_lost_session(site, wiki):
    token, failed, _, success, _, lost = (exchange["body"] for exchange in capture("private-login"))
    sessions = []

    def meddle(parameters, request):
        if parameters.get("meta") == "tokens":
            return web.json_response(token, headers={"Set-Cookie": "wiki_session=s"})
        if parameters["action"] == "login":
            right = (request.method, request.cookies["wiki_session"], parameters["lgpassword"]) == (
                "POST",
                "s",
                "right",
            )
            sessions.append(str(len(wiki.requests)))
            return web.json_response(
                success if right else failed, headers={"Set-Cookie": f"bp={sessions[-1]}"}
            )
        if len(wiki.requests) >= 15 and len(sessions) == 1:
            sessions.append("expired")
        if parameters.pop("assert", None) is None:
            return web.json_response(capture("private-denied")[0]["body"])
        return None if request.cookies.get("bp") == sessions[-1] else web.json_response(lost)

    wiki.meddle = meddle
    site.source |= {"user": "Reader@harvest", "password": "right"}
    assert site.run().problems() == []
    assert len(sessions) == 3
    site.source["password"] = "wrong"
    assert "Incorrect username or password" in site.run().sources[0].error
    del site.source["user"], site.source["password"]
    assert "bot password" in site.run().sources[0].error


def capture(name):
    return json.loads((SHARED / "wiki" / "captures" / f"{name}.json").read_text(encoding="utf-8"))[
        "exchanges"
    ]


def printouts(name):
    rows = rows_of(capture(name)[0]["body"]["query"]["results"])
    return {
        row["fulltext"]: {k: list(map(plain_value, v)) for k, v in row["printouts"].items()}
        for row in rows
    }


def test_captured_values():
    dates = {
        title: row["StartDate"] + row["EndDate"] for title, row in printouts("type-date").items()
    }
    assert dates["Remote Keynote"] == ["2031-06-10T17:00", "2031-06-10T19:00Z"]
    assert dates["Midnight Hack"] == ["2031-10-26T00:00", "2031-10-26T02:30"]
    assert [dates[t] for t in ("Hacker Camp", "Autumn Fair", "Repair Café")] == [
        ["2031"],
        ["2031-10"],
        ["2031-03-08"],
    ]
    assert printouts("type-other")["Hackerspace"]["Has area"] == ["120.5 m²"]
    assert "Fräie Summer@lb" in str(printouts("type-monolingual"))


async def replay(exchange):
    async def handle(_):
        return web.json_response(exchange["body"])

    http = Http()
    with serving(handle) as address:
        try:
            return await ask(Api(WikiSource(api=Location(address)), http), "[[A]]", (), 1)
        finally:
            await http.aclose()


async def test_captured_shapes_and_errors():
    assert (await replay(capture("empty-result")[0])).rows == []
    assert [row["fulltext"] for row in (await replay(capture("results-shape")[0])).rows] == ["0"]
    for name in ("error-syntax", "error-core", "error-too-big", "private-denied"):
        refusal = next(e for e in capture(name) if "error" in e.get("body", {}))
        with pytest.raises(SourceError, match=r'the wiki answers "\w'):
            await replay(refusal)
    with pytest.raises(SourceError, match="incomplete"):
        await replay(capture("result-too-large")[0])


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
