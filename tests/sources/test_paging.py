"""A list on several pages is read whole, or its source fails."""

from contextlib import ExitStack

import pytest
from aiohttp import web

from plurio_async import ConfigError
from tests.support.feeds import BASIC, event, read, read_file
from tests.support.servers import serving

EVENTS = [event(number, link=f"/e/{number}") for number in range(7)]
ALL = {str(number) for number in range(7)}


class Api:
    """Three events to a page, by `page`, `offset` or `after`. `change` may alter its answer."""

    def __init__(self):
        self.requests = []
        self.change = lambda number, body, headers: None

    async def handle(self, request):
        self.requests.append(request)
        asked = request.query
        first = int(asked.get("offset") or asked.get("after") or 3 * int(asked.get("page", 0)))
        more = first + 3 < len(EVENTS)
        body = {
            "events": EVENTS[first : first + 3],
            "total": len(EVENTS),
            "next": f"?offset={first + 3}" if more else None,
            "cursor": first + 3,
        }
        headers = {}
        return self.change(first // 3, body, headers) or web.json_response(body, headers=headers)


@pytest.fixture
def api(site):
    api = Api()
    with ExitStack() as stack:
        api.address = stack.enter_context(serving(api.handle))
        api.read = lambda query="", **source: read(
            site,
            f"{api.address}/list{query}",
            fields=BASIC | {"url": "link"},
            records="events",
            source=source,
        )
        yield api


@pytest.mark.parametrize(
    ("query", "settings", "requests"),
    [
        ("", {"next": "next"}, 3),
        ("?q=a%20b", {"offset_parameter": "offset"}, 4),
        ("", {"offset_parameter": "offset", "total": "total"}, 3),
        ("?page=0", {"page_parameter": "page"}, 4),
        ("", {"next": "cursor", "page_parameter": "after"}, 4),
    ],
)
def test_each_way_to_the_next_page(api, query, settings, requests):
    found = api.read(query, headers={"X-Key": "k3y"}, **settings)
    assert (found.keys(), len(api.requests)) == (ALL, requests)
    assert {(one.headers["X-Key"], one.query.get("q")) for one in api.requests} == {
        ("k3y", "a b" if "q=" in query else None)
    }
    assert found["6"]["url"] == f"{api.address}/e/6"


def test_the_headers_link_and_total_need_no_setting(api):
    def change(number, body, headers):
        headers |= {"X-Total-Count": "7", "ETag": "same"}
        if body["next"] and number < last:
            headers["Link"] = f'</wp>; rel="https://api.w.org/", <{body["next"]}>; rel="next"'

    api.change, last = change, 9
    assert [api.read().keys(), api.read().keys()] == [ALL, ALL]
    assert not any("If-None-Match" in one.headers for one in api.requests)
    last = 0
    assert "incomplete: it gives 3 of a total of 7 records" in api.read()


@pytest.mark.parametrize(
    ("settings", "page", "change", "message"),
    [
        ({"next": "next"}, 2, {"next": "?offset=3"}, "leads back"),
        ({"next": "next"}, 1, {"events": EVENTS[:3]}, "only repeats"),
        ({"next": "next"}, 1, {"next": "http://127.0.0.2:9/?offset=6"}, "another origin"),
        ({"next": "next"}, 1, {"next": "abc123"}, "For a cursor"),
        ({"next": "next"}, 1, 404, "page 2 gives HTTP 404"),
        ({"offset_parameter": "offset"}, 1, 404, "page 2 gives HTTP 404"),
        ({"offset_parameter": "skip"}, 9, {}, "only repeats"),
        ({"next": "next", "total": "total"}, 1, {"next": None}, "6 of a total of 7"),
        ({"next": "next", "total": "total"}, 1, {"total": 8}, "changed from 7 to 8"),
        ({"next": "next", "total": "total"}, 1, {"events": EVENTS[2:5]}, "6 of a total of 7"),
        ({"next": "next", "total": "count"}, 9, {}, "gives no number"),
    ],
)
def test_a_list_that_is_not_whole_deletes_nothing(site, api, settings, page, change, message):
    def changed(number, body, _):
        if number == page:
            return web.Response(status=change) if isinstance(change, int) else body.update(change)
        return None

    api.read(next="next")
    api.change = changed
    error = api.read(**settings)
    assert (error.partition(":")[0], message in error) == ("incomplete", True)
    assert site.events().keys() == ALL


@pytest.mark.parametrize("refuses", [True, False])
def test_after_a_short_page_a_refusal_or_a_repetition_is_the_end(api, refuses):
    def change(number, body, _):
        if number > 2:
            return web.Response(status=400) if refuses else body.update(events=EVENTS[6:])
        return None

    api.change = change
    assert api.read("?page=0", page_parameter="page").keys() == ALL


def test_a_place_on_a_later_page(site, api):
    api.change = lambda number, body, _: body.update(venues=[{"id": 2 - number, "name": "Hall"}])
    source = {
        "next": "next",
        "places": {"records": "venues", "fields": {"id": "id", "name": "name"}},
    }
    found = read(site, api.address, fields=BASIC | {"place": "id"}, records="events", source=source)
    assert [found[key].get("place") for key in "012"] == ["Hall"] * 3


def test_xml_pages(site):
    async def handle(request):
        number = int(request.query.get("p", 1))
        link = f'<link rel="next" href="?p={number + 1}"/>' * (number < 3)
        entry = f"<entry><id>{number}</id><title>A</title><start>2031-05-10</start></entry>"
        return web.Response(text=f'<feed xmlns="urn:atom">{link}{entry}</feed>')

    with serving(handle) as address:
        found = read(
            site, address, "xml", records="entry", source={"next": "link[@rel='next']/@href"}
        )
    assert found.keys() == {"1", "2", "3"}


def test_a_saved_page_that_names_a_next_one(site):
    content = {"events": EVENTS, "next": "https://example.org/2"}
    assert "names a next page" in read_file(
        site, content, records="events", source={"next": "next"}
    )


def test_the_first_page_number_is_never_guessed(api):
    with pytest.raises(ConfigError, match="name its first page"):
        api.read(page_parameter="page")
