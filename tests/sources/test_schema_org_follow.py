"""Following the links of a site on loopback."""

import asyncio
import shutil
import time

import pytest
from aiohttp import web

from plurio_async import ConfigError
from plurio_async.cli.init.draft import draft
from plurio_async.model import causes
from plurio_async.sources.schema_org import crawl
from tests.sources.test_schema_org import HALL, event, page, starts
from tests.support.servers import serving
from tests.support.site import causes as causes_of


class Website:
    """A page is its HTML, a status, a redirect's target in a tuple, or None to keep silent."""

    def __init__(self):
        self.pages, self.requests = {}, []

    async def handle(self, request):
        self.requests.append((request.raw_path, request.headers, time.monotonic()))
        answer = self.pages.get(request.path_qs, 404)
        if answer is None:
            await asyncio.sleep(60)
        if isinstance(answer, int):
            return web.Response(status=answer)
        if isinstance(answer, tuple):
            return web.Response(status=302, headers={"Location": answer[0]})
        return web.Response(text=answer, content_type="text/html")

    def asked(self):
        return [path for path, _, _ in self.requests]


def links(*targets):
    return "".join(f'<a href="{target}">more</a>' for target in targets)


@pytest.fixture
def website(site):
    website = Website()
    with serving(website.handle) as website.address:
        site.source = {"type": "schema_org", "path": f"{website.address}/list", "follow": "/e/"}
        site.settings["sources"]["museum"] = site.source
        website.pages = {"/list": links("/e/a", "/e/b"), "/e/a": page(event("A"))}
        website.pages["/e/b"] = page(event("B"))
        yield website


def run(site):
    """The events by title, or the source's error."""
    site.report = site.run(force=True)
    return site.report.sources[0].error or {one.title: one for one in site.events().values()}


def noted(site):
    return causes_of(site.report.notes).count(causes.BAD_PAGE)


def test_only_what_is_under_the_prefix_is_fetched(site, website):
    tricks = ("/e/../x", "/e/%2e%2e/x", "/e/..%2fx", "/e/%252e%252e/x", "/e/..;/x", "/e/..\\x")
    others = ("/x", "mailto:a@example.org", "http://[", "/e/poster.pdf")
    website.pages |= {
        "/list": page({"@type": "ItemList", "itemListElement": {"url": "e/a"}})
        + links(*tricks, *others, "/e/2#top", "/e/out"),
        "/e/2": links("/e/a", "moved", "/e/2"),
        "/e/moved": ("/e/b",),
        "/e/out": ("/e/../x",),
    }
    site.run()
    assert run(site).keys() == {"A", "B"}
    once = ["/e/2", "/e/a", "/e/b", "/e/moved", "/e/out", "/list", "/robots.txt"]
    assert sorted(website.asked()) == sorted(once * 2)


def test_headers_and_the_login_stay_with_the_origin_of_path(site, website):
    site.source["headers"] = {"X-Key": "sesame"}
    site.source["path"] = site.source["path"].replace("//", "//me:sesame@")
    website.pages["/list"] += page(event("C", url="/e/c"))
    assert run(site)["C"].contact.urls == (f"{website.address}/e/c",)
    assert all(h["X-Key"] == "sesame" and h["Authorization"] for _, h, _ in website.requests)
    other = Website()
    with serving(other.handle) as address:
        other.pages["/e/d"] = page(event("D"))
        website.pages["/list"] += links(f"{address}/e/d")
        site.source["follow"] = address
        assert run(site).keys() == {"C", "D"}
    assert not any("X-Key" in h or "Authorization" in h for _, h, _ in other.requests)


def test_an_event_in_the_list_and_on_its_page_is_one(site, website):
    entries = [event("Play…", "2031-05-10", url="/e/a"), event("B", url="/e/b")]
    entries.append(event("B", "2031-06-01T18:00", url="/e/b", eventStatus="EventCancelled"))
    website.pages["/list"] = page(entries)
    website.pages["/e/a"] = page(event("Play in full", url="/e/a", identifier="7", location=HALL))
    website.pages["/e/b"] = page(event("B", description="In detail"))
    found = run(site)
    assert {title: starts(one) for title, one in found.items()} == {
        "Play in full": ["05-10 19:30"],
        "B": ["05-10 19:30", "06-01 18:00"],
    }
    assert (found["Play in full"].key, *found["B"].descriptions.values()) == ("7", "In detail")
    assert [one.takes_place for one in found["B"].dates] == [True, False]
    website.pages["/list"] = page(event("B", "2031-07-01T18:00", url="/e/b"))
    website.pages["/e/b"] = 403
    moved = run(site)["B"]
    assert (moved.id, starts(moved)) == (found["B"].id, ["07-01 18:00"])


def test_events_that_link_to_one_page_stay_apart(site, website):
    website.pages["/list"] = page([event(title, url="/e/a") for title in "XY"])
    assert run(site).keys() == {"A", "X", "Y"}


@pytest.mark.parametrize(
    "failure", [403, 501, ("/login",), "<form>Log in</form>", page('{"@type": "Event", "na')]
)
def test_a_page_that_fails_is_no_deletion(site, website, failure):
    before = run(site)
    website.pages["/e/b"] = failure
    for _ in range(2):
        assert (run(site), noted(site)) == (before, 1)


def test_a_silent_page_does_not_use_up_the_time(site, website):
    before = run(site)
    site.source["timeout"], website.pages["/e/a"] = 5, None
    assert (run(site), noted(site)) == (before, 1)


def test_a_list_that_loses_its_json_ld_fails_the_source(site, website):
    without = website.pages["/list"]
    website.pages["/list"] += page(event("Only listed"))
    assert len(run(site)) == 3
    website.pages["/list"] = without
    assert "no JSON-LD" in run(site)


@pytest.mark.parametrize("status", [404, 410])
def test_a_page_that_is_gone_takes_its_event_along(site, website, status):
    run(site)
    for answer in (status, 403):  # its copy does not bring it back
        website.pages["/e/b"] = answer
        assert (run(site).keys(), noted(site)) == ({"A"}, 1)


def test_a_broken_link_on_the_first_run_is_only_a_note(site, website):
    website.pages["/e/b"] = 403
    assert (run(site).keys(), noted(site)) == ({"A"}, 1)


def test_a_failure_with_no_copies_stops_one_run(site, website):
    run(site)
    shutil.rmtree(site.folder / "store" / "plurio.db-downloads")
    website.pages["/e/b"] = 403
    assert "/e/b: HTTP 403" in run(site)
    assert len(site.events()) == 2
    assert (run(site).keys(), noted(site)) == ({"A"}, 1)


def test_robots_txt_is_heeded(site, website):
    rules = (
        "User-agent: *\nDisallow: /\n\nUser-agent: plurio-async\nDisallow: /e/b\nCrawl-delay: 0.2"
    )
    website.pages |= {"/robots.txt": rules, "/list": links("/e/a", "/e/b", "/e/c"), "/e/c": ("b",)}
    site.run()
    website.pages["/robots.txt"] = 501
    assert run(site).keys() == {"A"}
    assert "/e/b" not in website.asked()
    times = {path: at for path, _, at in website.requests}
    assert times["/e/c"] - times["/robots.txt"] >= 0.39


def test_a_robots_txt_that_fails_forbids_everything(site, website):
    website.pages["/robots.txt"] = 501
    assert "robots.txt" in run(site)
    assert website.asked() == ["/list", "/robots.txt"]


def test_too_many_pages_fail_the_source(site, website, monkeypatch):
    monkeypatch.setattr(crawl, "MOST_PAGES", 2)
    assert len(run(site)) == 2
    website.pages["/e/b"] += links("/e/c")
    assert "more than 2 pages" in run(site)


def test_follow_must_be_an_address(site):
    site.settings["sources"]["museum"] = {"type": "schema_org", "path": "a.html", "follow": "/e/"}
    with pytest.raises(ConfigError, match="follow"):
        site.config()


def test_the_probe_proposes_what_to_follow(website):
    website.pages["/list.html"] = links("/news/1", "/news/2", "/news/3", "/e/a", "/e/b")
    website.pages["/own.html"] = page(event("Own")) + links("/e/a")
    proposed = []
    for name in ("list.html", "own.html"):
        drafted = asyncio.run(draft(f"{website.address}/{name}"))
        (source,) = drafted.settings()["sources"].values()
        proposed.append((source["type"], source.get("follow")))
    assert proposed == [("schema_org", f"{website.address}/e/"), ("schema_org", None)]
