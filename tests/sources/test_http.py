"""What every source that is a URL gets: copies, cookies, headers, a name and a proxy."""

import pytest
from aiohttp import web

from plurio_async.support.routes import proxy_for
from tests.support.servers import serving

CSV = "id,title,start\n1,Concert,2031-05-10\n"


def at(site, url, **settings):
    fields = {"id": "id", "title": "title", "start": "start"}
    source = {"type": "table", "path": url, "events": {"fields": fields}} | settings
    site.settings["sources"] = {"web": source}


class Server:
    def __init__(self, respond=None):
        self.requests, self.statuses = [], []
        self.respond = respond or (lambda _: web.Response(text=CSV))

    async def handle(self, request):
        self.requests.append(request)
        response = self.respond(request)
        self.statuses.append(response.status)
        return response


def redirect(target, **headers):
    return web.Response(status=302, headers={"Location": target} | headers)


@pytest.mark.parametrize(
    ("validator", "condition"), [("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since")]
)
def test_an_unchanged_answer_costs_no_download(site, validator, condition, monkeypatch):
    state = {"text": CSV, "mark": "Mon, 01 Jan 2024 10:00:00 GMT"}

    def respond(request):
        if request.headers.get(condition) == state["mark"]:
            return web.Response(status=304)
        return web.Response(text=state["text"], headers={validator: state["mark"]})

    with serving((server := Server(respond)).handle) as address:
        at(site, f"{address}/a.csv")
        site.run(dry_run=True)
        assert [site.run().exported for _ in range(2)] == [1, 1]
        site.settings["sources"]["web"]["events"]["fields"]["subtitle"] = "title"
        site.run()
        assert site.events()["1"].subtitle == "Concert"
        state |= {"text": CSV + "2,Film,2031-05-11\n", "mark": "Tue, 02 Jan 2024 10:00:00 GMT"}
        assert site.run().exported == 2
        monkeypatch.setattr("plurio_async.sources.downloads._TRUSTED_FOR", 0)
        site.run()
    assert server.statuses == [200, 200, 304, 304, 200, 200]
    copies = site.folder / "store" / "plurio.db-downloads"
    assert (copies.stat().st_mode & 0o077, len(list(copies.glob("*/*")))) == (0, 2)
    assert site.cli("reset", "--hard", "--yes").returncode == 0
    assert list(copies.iterdir()) == []


def test_an_answer_that_could_not_be_read_is_not_kept(site):
    texts = [CSV, "<html>Log in</html>"]
    server = Server(lambda _: web.Response(text=texts.pop(), headers={"ETag": "same"}))
    with serving(server.handle) as address:
        at(site, f"{address}/a.csv")
        assert [site.run().exit_code for _ in range(2)] == [1, 0]
    assert "If-None-Match" not in server.requests[1].headers


def test_cookies_are_kept_across_a_redirect(site):
    def respond(request):
        if request.headers.get("Cookie") == "seen=a=b/c":
            return web.Response(text=CSV)
        return redirect("/b.csv", **{"Set-Cookie": "seen=a=b/c; Path=/"})

    with serving((server := Server(respond)).handle) as address:
        at(site, f"{address}/a.csv")
        assert site.run().exported == 1
    assert server.statuses == [302, 200]


def test_a_key_and_a_login_stay_with_their_origin(site):
    with serving((other := Server()).handle) as elsewhere:
        own = Server(lambda r: redirect(f"{address}/b" if r.path == "/a" else f"{elsewhere}/c"))
        with serving(own.handle) as address:
            at(site, address.replace("//", "//ann:hush@") + "/a", headers={"X-Key": "k3y"})
            assert site.run().exported == 1
    names = ("X-Key", "Authorization")
    seen = [
        [name in request.headers for name in names] for request in own.requests + other.requests
    ]
    assert seen == [[True, True], [True, True], [False, False]]


@pytest.mark.parametrize("header", ["Bearer s3cret-key", "s3cret-key\n"])
def test_a_key_is_in_no_message(site, header):
    with serving(
        Server(lambda _: web.Response(text="id,title,s3cret-key\n1,2,3\n")).handle
    ) as address:
        at(site, f"{address}/a.csv", headers={"Authorization": header})
        result = site.cli("run", "--debug")
    assert result.returncode in (1, 2)
    assert "s3cret" not in result.stdout + result.stderr


def test_endless_redirects(site):
    with serving(Server(lambda _: redirect("/a.csv")).handle) as address:
        at(site, f"{address}/a.csv")
        assert "redirects more than 10 times" in site.run().sources[0].error


def test_the_user_agent(site):
    with serving((server := Server()).handle) as address:
        at(site, f"{address}/a.csv")
        site.settings["user_agent"] = "All/1"
        site.run()
        site.settings["sources"]["web"]["user_agent"] = "Own/2"
        site.run()
    assert [request.headers["User-Agent"] for request in server.requests] == ["All/1", "Own/2"]


@pytest.fixture
def proxy(monkeypatch):
    for name in ("http_proxy", "https_proxy", "no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    server = Server()
    with serving(server.handle) as server.address:
        monkeypatch.setenv("HTTP_PROXY", server.address)
        monkeypatch.setenv("HTTPS_PROXY", server.address.removeprefix("http://"))
        yield server


def test_a_proxy_takes_all_but_loopback(site, proxy):
    with serving(
        (own := Server(lambda _: redirect("http://town.invalid/b.csv"))).handle
    ) as address:
        at(site, f"{address}/a.csv")
        assert site.run().exported == 1
    assert (len(own.requests), [str(one.url) for one in proxy.requests]) == (
        1,
        ["http://town.invalid/b.csv"],
    )


def test_https_asks_the_proxy_for_a_tunnel(site, proxy):
    at(site, "https://town.invalid/a.csv")
    assert "the proxy answers HTTP 404" in site.run().sources[0].error


def test_no_proxy(proxy, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "town.invalid, .intern.invalid")
    hosts = (
        "town.invalid",
        "a.intern.invalid:8443",
        "localhost",
        "[::1]",
        "127.0.0.2",
        "b.invalid",
    )
    assert [proxy_for(f"https://u:p@{host}/") for host in hosts] == [None] * 5 + [proxy.address]
