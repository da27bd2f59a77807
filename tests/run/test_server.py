import json
import re
import shutil
import socket
import subprocess
import threading

import pytest

from plurio_async.cli.server import make_app
from plurio_async.store import feed
from tests.support import ROOT
from tests.support.servers import get, serving

VALIDATOR = ROOT / ".ci" / "node_modules" / "@openactive" / "rpde-validator"


@pytest.fixture
def server(site):
    with serving(make_app(site.with_all_outputs().config())) as address:
        yield address


class Consumer:
    def __init__(self, server):
        self.url, self.names, self.last = f"{server}/rpde?limit=7", {}, 0

    def catch_up(self):
        """The ids that arrived."""
        arrived = []
        while True:
            page = json.loads(get(self.url)[2])
            for item in page["items"]:
                assert item["modified"] > self.last
                self.last = item["modified"]
                arrived.append(item["id"].rpartition("-")[2])
                self.names[item["id"]] = (
                    item["data"]["name"] if item["state"] == "updated" else None
                )
            if not page["items"] and page["next"] == self.url:
                return arrived
            self.url = page["next"]

    def events(self):
        return {key: name for key, name in self.names.items() if name}


def stored(site):
    return {event.id: event.title for event in site.events().values()}


def test_a_consumer_ends_equal_to_the_store(site, server, monkeypatch):
    site.add("places", id=2)
    site.add_many(30)
    site.add(id=31, place=2)
    site.run()
    consumer = Consumer(server)
    assert len(consumer.catch_up()) == 31
    site.run()
    assert consumer.catch_up() == []
    site.sql("UPDATE places SET name = 'Annexe' WHERE id = 2")
    site.sql("UPDATE events SET title = iif(id = 1, 'Edited', NULL) WHERE id IN (1, 2)")
    site.sql("DELETE FROM events WHERE id = 3")

    # Stop a run after it has written the feed's rows, and before it commits them.
    written, go_on, finish = threading.Event(), threading.Event(), feed.delete_items

    def pause(*arguments):
        finish(*arguments)
        written.set()
        go_on.wait(20)

    monkeypatch.setattr(feed, "delete_items", pause)
    (runner := threading.Thread(target=site.run)).start()
    assert written.wait(20)
    during = consumer.catch_up()
    go_on.set()
    runner.join()
    assert (during, sorted(consumer.catch_up())) == ([], ["1", "2", "3", "31"])
    assert consumer.events() == stored(site)

    assert site.cli("reset").returncode == 0
    consumer.catch_up()
    assert consumer.events() == stored(site) == {}
    site.run()
    consumer.catch_up()
    assert consumer.events() == stored(site) != {}
    assert site.cli("reset", "--hard", "--yes").returncode == 0
    site.run()
    assert len(consumer.catch_up()) == 29  # the counter went on, so the cursor still works


@pytest.mark.skipif(
    not (VALIDATOR.is_dir() and shutil.which("node")), reason="needs `npm install` in .ci"
)
def test_the_openactive_validator_finds_no_failure(site, server):
    site.add_many(1200)
    site.run()
    site.sql("DELETE FROM events WHERE id < 4")
    site.run()
    script = """require(process.argv[1]).RpdeValidator(process.argv[2], {pageLimit: 50})
        .then((log) => console.log(JSON.stringify(log.pages.map((page) => [page.url,
            page.errors.filter((e) => e.severity === "failure").map((e) => e.message)]))))"""
    result = subprocess.run(
        ["node", "-e", script, VALIDATOR, f"{server}/rpde"], capture_output=True, check=True
    )
    pages = json.loads(result.stdout)
    assert len(dict(pages)) >= 4
    assert [failures for _, failures in pages if failures] == []


@pytest.mark.parametrize(
    "query",
    ["afterChangeNumber=x", "afterChangeNumber=-1", "limit=0", "afterId=3", "limit=1&limit=2"],
)
def test_a_wrong_parameter_is_named(server, query):
    status, _, body = get(f"{server}/rpde?{query}")
    assert (status, json.loads(body)["error"].split()[0]) == (400, query.partition("=")[0])


def test_files_with_etag_and_gzip(site, server):
    assert (
        get(f"{server}/plurio.xml")[0],
        get(f"{server}/health")[0],
        get(f"{server}/rpde")[0],
    ) == (404, 503, 503)
    site.add_many(20)
    site.run()
    _, headers, body = get(f"{server}/plurio.xml")
    assert body == site.xml.read_bytes()
    assert len(get(f"{server}/plurio.xml", **{"Accept-Encoding": "gzip"})[2]) < len(body) / 4
    site.run()
    assert get(f"{server}/plurio.xml", **{"If-None-Match": headers["ETag"]})[0] == 304
    site.add(id=21)
    site.run()
    assert get(f"{server}/plurio.xml", **{"If-None-Match": headers["ETag"]})[0] == 200
    assert get(f"{server}/")[2].startswith(b"<!doctype html>")
    assert 0 <= json.loads(get(f"{server}/health")[2])["age_seconds"] < 60


def test_nothing_else_is_served(site, server):
    site.run()
    (site.folder / "out" / "other.txt").write_text("no")
    paths = ("other.txt", "plurio.db", "../store/plurio.db", "%2e%2e/museum.db", "out/plurio.xml")
    assert {get(f"{server}/{path}")[0] for path in paths} == {404}


def test_a_french_and_a_german_calendar_and_two_feeds(site):
    site.source["events"]["fields"]["description"] = {"fr": "description", "de": "subtitle"}
    del site.source["events"]["fields"]["subtitle"]
    site.add(id=1, description="Bonjour", subtitle="Hallo")
    site.settings["outputs"] = {
        "fr": {"type": "ical", "language": "fr", "path": "out/fr/agenda.ics"},
        "de": {"type": "ical", "language": "de", "path": "out/de/agenda.ics"},
        "rpde": {"language": "fr", "license": "https://example.org/licence"},
        "feed-de": {"type": "rpde", "language": "de", "license": "https://example.org/licence"},
    }
    site.run()
    greetings = {
        "agenda.ics": b"Bonjour",
        "de/agenda.ics": b"Hallo",
        "rpde": b"Bonjour",
        "feed-de": b"Hallo",
    }
    with serving(make_app(site.config())) as server:
        for path, greeting in greetings.items():
            assert re.findall(b"Bonjour|Hallo", get(f"{server}/{path}")[2]) == [greeting]


@pytest.mark.parametrize("path", ["/plurio.xml", "/rpde", "/health"])
def test_head_gets_no_body_even_with_gzip(site, server, path):
    site.add(id=1)
    site.run()
    with socket.create_connection(("127.0.0.1", int(server.rpartition(":")[2]))) as client:
        headers = "Host: here\r\nAccept-Encoding: gzip\r\nConnection: close\r\n"
        client.sendall(f"HEAD {path} HTTP/1.1\r\n{headers}\r\n".encode())
        head, _, body = client.makefile("rb").read().partition(b"\r\n\r\n")
    assert (head.split()[1], body) == (b"200", b"")
