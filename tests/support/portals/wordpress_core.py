"""The core's API, /wp/v2."""

import math
import re

from aiohttp import web

from tests.support.portals.base import folded, only, slug_of
from tests.support.portals.wordpress_site import (
    STATUSES,
    USERS,
    error,
    invalid,
    is_count,
    key_of,
    link,
    no_route,
    settle,
)
from tests.support.portals.wordpress_text import paragraphs, typographic

KINDS = {"tribe_events": "event", "tribe_venue": "venue", "tribe_organizer": "organizer"}
META = {
    "_tribe_events_status": "event_status",
    "_tribe_events_status_reason": "event_status_reason",
}
TERMS = {"tags": "tags", "tribe_events_cat": "categories"}
ORDERS = {"date": "id", "id": "id", "slug": "slug", "title": "title", "author": "author"}
RIGHTS = {"contributor": ["edit", "delete"]}
RIGHTS["author"] = [*RIGHTS["contributor"], "publish", "edit_published", "delete_published"]
RIGHTS["editor"] = [*RIGHTS["author"], "edit_others", "delete_others"]


class Core:
    def __init__(self, site):
        self.site = site

    def answer(self, call, method, path):
        match method, *path:
            case "GET", "users", "me":
                return web.json_response(trimmed(call, me(call)))
            case "GET", post_type if post_type in KINDS:
                return self.page(call, KINDS[post_type])
            case "GET", post_type, number if post_type in KINDS:
                post = self.find(KINDS[post_type], number)
                code = "rest_forbidden_context" if is_editing(call) else "rest_forbidden"
                call.demand(may_see(call, post), code)
                return web.json_response(self.shown(call, KINDS[post_type], post))
            case "POST" | "PUT" | "PATCH", "tribe_events", number:
                event = self.find("event", number)
                self.update(call, event)
                editing = call._replace(given=call.given | {"context": "edit"})
                return web.json_response(self.shown(editing, "event", event))
        raise no_route()

    def upload(self, call, headers, body):
        call.demand(call.user in ("author", "editor"), "rest_cannot_create")
        name = re.search(r'filename="?([^";]+)', headers.get("Content-Disposition", ""))
        if not body:
            raise error(400, "rest_upload_no_data", "The file is empty.")
        if not name:
            raise error(400, "rest_upload_no_content_disposition", "The file has no name.")
        url = f"{call.origin}/wp-content/uploads/{len(self.site.media)}/{name[1]}"
        return web.json_response({"id": self.site.media_id(url), "source_url": url}, status=201)

    def posts(self, kind):
        return getattr(self.site, f"{kind}s")

    def find(self, kind, number):
        if not number.isdigit():
            raise no_route()
        if post := self.posts(kind).get(int(number)):
            return post
        raise error(404, "rest_post_invalid_id", "There is no such post.")

    def update(self, call, event):
        given = call.given
        tests = dict.fromkeys(("title", "content", "excerpt", "slug"), lambda v: isinstance(v, str))
        tests["status"] = lambda status: status in (*STATUSES[:-1], event.status)
        tests["meta"] = lambda meta: isinstance(meta, dict)
        call.check(tests)
        call.demand(call.may_edit(event), "rest_cannot_edit")
        if given.get("status") == "publish":
            call.demand(call.user != "contributor", "rest_cannot_publish")
        for name in given.keys() & {"title", "content", "excerpt"}:
            setattr(event, name, given[name])
        settle(event, self.site.events, given.get("status", event.status), given.get("slug"))
        for key in given.get("meta", {}).keys() & META.keys():
            setattr(event, META[key], given["meta"][key] or "")
        for name in given.keys() & TERMS.keys():
            names = (key_of(self.site.terms[TERMS[name]], number) for number in given[name])
            setattr(event, TERMS[name], list(filter(None, names)))
        if "featured_media" in given:
            event.image = key_of(self.site.media, given["featured_media"])

    def page(self, call, kind):
        check_listing(call)
        found = matching(call, list(self.posts(kind).values()))
        number, size = int(call.given.get("page", 1)), int(call.given.get("per_page", 10))
        pages = math.ceil(len(found) / size)
        if found and number > pages:
            raise error(400, "rest_post_invalid_page_number", "There is no such page.")
        # Others' posts are dropped after paging: a page in the middle can be short or empty.
        posts = [post for post in found[(number - 1) * size : number * size] if may_see(call, post)]
        headers = {"X-WP-Total": str(len(found)), "X-WP-TotalPages": str(pages)}
        return web.json_response([self.shown(call, kind, post) for post in posts], headers=headers)

    def shown(self, call, kind, post):
        def text(raw, render):
            return {"rendered": render(raw)} | ({"raw": raw} if is_editing(call) else {})

        body = {"id": post.id, "slug": post.slug, "status": post.status, "author": post.author}
        body["link"] = link(call, post, kind)
        body["title"] = text(post.title, typographic)
        body["content"] = text(post.content, paragraphs)
        if kind == "event":
            body["excerpt"] = text(post.excerpt, paragraphs)
            body["featured_media"] = self.site.media_id(post.image) if post.image else 0
            body["meta"] = {key: getattr(post, attribute) for key, attribute in META.items()}
            for name, taxonomy in TERMS.items():
                body[name] = [self.site.term_id(taxonomy, term) for term in getattr(post, taxonomy)]
        return trimmed(call, body)


def is_editing(call):
    return call.given.get("context") == "edit"


def may_see(call, post):
    return call.may_edit(post) or (post.status == "publish" and not is_editing(call))


def trimmed(call, body):
    return only(body, call.listed("_fields", body))


def me(call):
    call.demand(call.user, "rest_not_logged_in")
    body = {"id": USERS[call.user], "name": call.user, "slug": call.user}
    if is_editing(call):
        types = ("posts", "tribe_events", "tribe_venues", "tribe_organizers")
        rights = [f"{right}_{posts}" for right in RIGHTS[call.user] for posts in types]
        rights += ["read"] if call.user == "contributor" else ["read", "upload_files"]
        body |= {"roles": [call.user], "capabilities": dict.fromkeys(rights, True)}
    return body


def check_listing(call):
    call.check(
        {
            "page": is_count,
            "per_page": lambda size: is_count(size) and int(size) <= 100,
            "context": ("view", "embed", "edit").__contains__,
            "order": ("asc", "desc").__contains__,
            "orderby": ORDERS.__contains__,
        }
    )
    for name in ("include", "author"):
        if not all(number.isdigit() for number in call.listed(name)):
            raise invalid(name)
    if not set(call.listed("status")) <= set((*STATUSES, "any") if call.user else ["publish"]):
        raise invalid("status")
    call.demand(call.user or not is_editing(call), "rest_forbidden_context")


def matching(call, posts):
    posts = [post for post in posts if getattr(post, "listed", True)]
    statuses = set(call.listed("status", ["publish"]))
    if "any" in statuses:
        statuses |= set(STATUSES) - {"trash"}
    wanted = {
        "status": statuses,
        "slug": set(map(slug_of, call.listed("slug"))),
        "id": set(map(int, call.listed("include"))),
        "author": set(map(int, call.listed("author"))),
    }
    for attribute, values in wanted.items():
        posts = [post for post in posts if not values or getattr(post, attribute) in values]
    for word in folded(call.given.get("search", "")).split():
        posts = [post for post in posts if word in searched_text(post)]
    order = ORDERS[call.given.get("orderby", "date")]
    descending = call.given.get("order", "desc") == "desc"
    return sorted(posts, key=lambda post: getattr(post, order), reverse=descending)


def searched_text(post):
    return folded(f"{post.title} {post.content} {getattr(post, 'excerpt', '')}")
