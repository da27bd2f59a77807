"""The routes that the plugin's events, venues and organizers have in common."""

import math
from urllib.parse import urlencode

from aiohttp import web

from tests.support.portals.wordpress_site import (
    STATUSES,
    error,
    invalid,
    is_count,
    is_text,
    no_route,
    settle,
)


class Collection:
    """A subclass gives `check`, `create`, `update`, `shown` and `matching`."""

    def __init__(self, site, kind, posts):
        self.site, self.kind, self.posts = site, kind, posts

    def answer(self, call, method, path):
        if not path and method == "GET":
            return self.page(call)
        if not path and method == "POST":
            self.check(call, creating=True)
            call.demand(call.user)
            return web.json_response(self.shown(call, self.create(call)), status=201)
        post = self.find(method, path)
        if method == "GET":
            if post.status == "trash" and self.kind == "event":
                raise error(403, "event-no-longer-available", "The event is in the bin.")
            if post.status != "publish" and not call.may_edit(post):
                raise error(403, f"{self.kind}-not-accessible", "This user may not read it.")
        elif method == "DELETE":
            call.demand(call.may_edit(post))
            if post.status == "trash":
                raise error(410, f"{self.kind}-is-in-trash", "It is in the bin already.")
            settle(post, self.posts, "trash")
        else:
            self.check(call, creating=False)
            call.demand(call.may_edit(post))
            self.update(call, post)
        return web.json_response(self.shown(call, post))

    def find(self, method, path):
        match path:
            case [number] if number.isdigit():
                name, post = "id", self.posts.get(int(number))
            case ["by-slug", slug]:
                same = (post for post in self.posts.values() if post.slug == slug)
                name, post = "slug", next(same, None)
            case _:
                raise no_route()
        if post:
            return post
        if self.kind != "event" or (method, name) == ("GET", "slug"):
            raise invalid(name)
        raise error(404, "rest-event-not-found", "There is no such event.")

    def page(self, call):
        allowed = set(STATUSES if call.user else ["publish"])
        call.check({"page": is_count, "per_page": is_count, "search": is_text})
        if not set(call.listed("status")) <= allowed:
            raise invalid("status")
        statuses = call.listed("status", allowed - {"trash"})
        found = [post for post in self.matching(call) if post.status in statuses]
        number, size = int(call.given.get("page", 1)), min(int(call.given.get("per_page", 10)), 50)
        pages = math.ceil(len(found) / size)
        if number > max(pages, 1):
            raise error(404, f"{self.kind}-archive-page-not-found", "There is no such page.")
        posts = found[(number - 1) * size : number * size]
        body = {f"{self.kind}s": [self.shown(call, post) for post in posts]}
        body |= {"total": len(found), "total_pages": pages}
        if number < pages:
            query = urlencode(call.given | {"page": number + 1})
            body["next_rest_url"] = f"{call.origin}/wp-json/tribe/events/v1/{self.kind}s/?{query}"
        headers = {"X-TEC-Total": str(len(found)), "X-TEC-TotalPages": str(pages)}
        return web.json_response(body, headers=headers)
