"""WordPress 6.8 with The Events Calendar 6.17, as observed or as read in the plugin's source."""

import base64
from datetime import timedelta

from aiohttp import web

from tests.support.portals.base import Portal, json_object, slug_of
from tests.support.portals.wordpress_core import Core
from tests.support.portals.wordpress_events import Events
from tests.support.portals.wordpress_site import (
    USERS,
    Call,
    Event,
    Linked,
    Site,
    error,
    is_text,
    no_route,
    settle,
)


class WordPress(Portal, Site):
    USER = "author"
    EDITOR = "editor"
    CONTRIBUTOR = "contributor"
    PASSWORD = "abcd EFGH 1234 ijkl MNOP 5678"  # The same for all three.

    def __init__(self):
        Portal.__init__(self)
        Site.__init__(self)
        self.not_pictures = set()  # URLs that answer with something else; silently skipped.
        self._core = Core(self)
        events = Events(self)
        self._plugin = {"events": events, "venues": events.venues, "organizers": events.organizers}

    def add_foreign(self, title):
        day = self.now().date() + timedelta(days=30)
        event = Event(next(self.ids), USERS[self.EDITOR], title=title)
        event.start, event.end = f"{day} 14:00:00", f"{day} 15:00:00"
        return self._publish(event, self.events)

    def add_foreign_venue(self, name, address):
        venue = Linked(next(self.ids), USERS[self.EDITOR], name, address=address)
        return self._publish(venue, self.venues)

    def editor_deletes(self, number):
        settle(self.events[number], self.events, "trash")

    def editor_purges(self, number):
        del self.events[number]

    def editor_unpublishes(self, number):
        settle(self.events[number], self.events, "draft")

    def answer(self, request, body):
        path = route_of(request)
        if path is None:
            return web.Response(status=404, text="<h1>Not found</h1>", content_type="text/html")
        call = Call(self._user(request), f"http://{request.host}", parameters(request, body))
        match path:
            case ["tribe", "events", "v1", name, *rest] if name in self._plugin:
                return self._plugin[name].answer(call, request.method, rest)
            case ["tribe", "events", "v1", "categories"] if request.method == "POST":
                return self._create_category(call)
            case ["wp", "v2", "media"] if request.method == "POST":
                return self._core.upload(call, request.headers, body)
            case ["wp", "v2", *rest]:
                return self._core.answer(call, request.method, rest)
            case ["tec", "v1", *_]:
                raise error(400, "missing_experimental_endpoint_acknowledgement", "Experimental.")
        raise no_route()

    def _publish(self, post, posts):
        settle(post, posts, "publish")
        posts[post.id] = post
        return post.id

    def _user(self, request):
        scheme, _, credentials = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "basic":
            return None
        user, _, password = base64.b64decode(credentials).decode(errors="replace").partition(":")
        if user not in USERS:
            raise error(401, "invalid_username", "There is no such user.")
        if password.replace(" ", "") != self.PASSWORD.replace(" ", ""):
            raise error(401, "incorrect_password", "That is not an application password.")
        return user

    def _create_category(self, call):
        call.check({"name": is_text}, required=["name"])
        call.demand(call.user in (self.USER, self.EDITOR))
        name = call.given["name"]
        if known := self.terms["categories"].get(name):
            raise error(400, "term_exists", "The name is taken.", term_id=known)
        body = {"id": self.term_id("categories", name), "name": name, "slug": slug_of(name)}
        return web.json_response(body, status=201)


def route_of(request):
    if request.path.startswith("/wp-json/"):
        return request.path.strip("/").split("/")[1:]
    if request.path in ("/", "/index.php") and "rest_route" in request.query:
        return request.query["rest_route"].strip("/").split("/")
    return None


def parameters(request, body):
    """As in PHP, a repeated name keeps only its last value, unless it ends in []."""
    given = {
        name.removesuffix("[]"): request.query.getall(name) if name.endswith("[]") else value
        for name, value in request.query.items()
        if name != "rest_route"
    }
    if body and request.content_type == "application/json":
        data = json_object(request, body)
        if data is None:
            raise error(400, "rest_invalid_json", "The body is not a JSON object.")
        given |= data
    return {name: value for name, value in given.items() if value is not None}
