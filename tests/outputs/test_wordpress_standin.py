"""The WordPress stand-in answers as a real site did.

Not compared: the captures in SKIPPED; the wording of messages; fields outside FIELDS; rendered
HTML of the core's API; anything but the id of an upload; and the order within lists, which the
real site left to chance among equal dates. Of a list with several pages only totals and length
are compared.
"""

import base64
import json
import re
import urllib.request
from datetime import UTC, datetime
from urllib.error import HTTPError

from tests.support import SHARED, needs_shared
from tests.support.portals import WordPress
from tests.support.servers import serving

SKIPPED = {"public page after cancel", "route schema"}
FIELDS = (
    *("id", "slug", "status", "author", "url", "link", "title", "description", "content"),
    *("excerpt", "start_date", "end_date", "timezone", "all_day", "cost", "website", "image"),
    *("venue", "organizer", "categories", "tags", "tribe_events_cat", "featured_media"),
    *("featured", "address", "city", "zip", "country", "name", "meta", "total", "total_pages"),
)
TOTALS = ("X-WP-Total", "X-WP-TotalPages", "X-TEC-Total", "X-TEC-TotalPages")
ID_FIELDS = ("id", "venue", "organizer", "image", "featured_media")
TERM_FIELDS = ("categories", "tags", "tribe_events_cat")


class Replay:
    """Sends captures, and translates the real site's ids to those of the stand-in."""

    def __init__(self, address):
        self.address = address
        self.ids = {}  # Posts and terms had no number in common.

    def ours(self, value):
        if isinstance(value, list):
            return [self.ours(part) for part in value]
        return self.ids.get(value, value) if type(value) is int else value

    def with_our_ids(self, text, before):
        return re.sub(rf"(?<={before})\d+", lambda found: str(self.ours(int(found[0]))), text)

    def send(self, capture):
        path = self.with_our_ids(capture["path"], "events/")
        url = self.address + (path if path.startswith("/?") else f"/wp-json{path}")
        headers, body = dict(capture.get("request_headers") or {}), capture["request"]
        if isinstance(body, dict):
            headers["Content-Type"] = "application/json"
            body = {name: self.ours(value) for name, value in body.items()}
            if "image" in body:
                body["image"] = self.with_our_ids(body["image"], "^")
            body = json.dumps(body)
        login = capture["user"] and f"{capture['user']}:{WordPress.PASSWORD}"
        if capture["note"].startswith("login password"):
            login = "editor:wrong"
        if login:
            headers["Authorization"] = f"Basic {base64.b64encode(login.encode()).decode()}"
        data = body.encode() if body else None
        request = urllib.request.Request(url, data, headers, method=capture["method"])
        try:
            response = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
        except HTTPError as error:
            response = error
        with response:
            return response.status, response.headers, json.load(response)

    def compare(self, real, ours, name=""):
        if isinstance(real, list):
            assert len(ours) == len(real), name
            for real_part, our_part in zip(real, ours, strict=True):
                self.compare(real_part, our_part, name)
        elif isinstance(real, dict):
            assert isinstance(ours, dict), name
            for field in compared_fields(real, name):
                self.compare(real[field], ours.get(field), field)
        elif type(real) is int and real and name in ID_FIELDS + TERM_FIELDS:
            assert ours == self.ids.setdefault(real, ours), name
            assert len(set(self.ids.values())) == len(self.ids), "two things became one"
        elif name == "name" and real.isdigit():
            assert ours == str(self.ours(int(real))), "a tag named after another's id"
        elif isinstance(real, str):
            real = real.replace("http://127.0.0.1:18480", self.address)
            assert ours == self.with_our_ids(real, "&p="), name
        else:
            assert ours == real, name

    def check(self, capture):
        status, headers, ours = self.send(capture)
        real = capture["answer"]
        assert status == capture["status"], ours
        for name in TOTALS:
            assert headers.get(name) == capture["headers"].get(name), name
        if status >= 400:
            assert ours["code"] == real["code"]
            assert list(ours["data"].get("params", ())) == list(real["data"].get("params", ()))
        elif capture["path"].endswith("/media"):
            self.compare(real["id"], ours["id"], "id")
        elif isinstance(real, list):
            self.compare_lists(real, ours, headers["X-WP-TotalPages"] == "1")
        else:
            self.compare(real, ours)
            if "events" in real:
                assert ("next_rest_url" in ours) == ("next_rest_url" in real)
                self.compare_lists(real["events"], ours["events"], real["total_pages"] == 1)

    def compare_lists(self, real, ours, complete):
        assert len(ours) == len(real)
        if complete:
            real = sorted(real, key=lambda post: self.ours(post["id"]))
            self.compare(real, sorted(ours, key=lambda post: post["id"]))


def compared_fields(real, name):
    if "raw" in real:
        return ["raw", "rendered"] if name == "title" else ["raw"]
    if name == "meta":
        return ["_tribe_events_status", "_tribe_events_status_reason"]
    if name == "image":
        return ["id"]
    if "taxonomy" in real:
        return ["id", "name"]
    return [field for field in FIELDS if field in real]


@needs_shared
def test_the_captures_are_answered_alike():
    captures = json.loads((SHARED / "portals" / "wordpress-captures.json").read_text("utf-8"))
    portal = WordPress()
    portal.now = lambda: datetime(2027, 1, 2, tzinfo=UTC)
    portal.bad_pictures.add("http://127.0.0.1:18481/gone.jpg")
    portal.not_pictures.add("http://127.0.0.1:18481/no.jpg")
    with serving(portal.handle) as address:
        replay = Replay(address)
        for capture in captures:
            if capture["note"] not in SKIPPED:
                try:
                    replay.check(capture)
                except AssertionError as error:
                    error.add_note(f"In the capture: {capture['note']}")
                    raise
    assert len(portal.requests) == len(captures) - len(SKIPPED)
