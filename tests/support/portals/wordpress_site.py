"""What a WordPress site holds, and the rules that both of its APIs share."""

import itertools
from dataclasses import dataclass, field
from typing import NamedTuple

from tests.support.portals.base import Refusal, slug_of

STATUSES = ("publish", "future", "draft", "pending", "private", "trash")
USERS = {"editor": 2, "author": 3, "contributor": 4}  # Each is named after their role.


@dataclass
class Event:
    id: int
    author: int
    slug: str = ""
    status: str = "publish"
    title: str = ""
    content: str = ""
    excerpt: str = ""
    start: str = ""  # Local, as 2027-06-05 14:00:00.
    end: str = ""
    timezone: str = "Europe/Luxembourg"
    all_day: bool = False
    cost: str = ""  # As a visitor sees it.
    website: str = ""
    image: str | None = None
    venue: int | None = None
    organizers: list[int] = field(default_factory=list)
    categories: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    show_map: bool = False
    featured: bool = False
    event_status: str = ""
    event_status_reason: str = ""
    updated: bool = False
    listed: bool = True  # An event sent with its end before its start is in no list of either API.


@dataclass
class Linked:
    """A venue or an organizer."""

    id: int
    author: int
    name: str = ""
    slug: str = ""
    status: str = "publish"
    content: str = ""
    address: str = ""
    city: str = ""
    zip: str = ""
    country: str = ""
    phone: str = ""
    email: str = ""
    website: str = ""

    @property
    def title(self):
        return self.name


class Call(NamedTuple):
    user: str | None
    origin: str
    given: dict  # The query and the body together, without nulls.

    def may_edit(self, post):
        if self.user == "contributor" and post.status == "publish":
            return False
        return self.user == "editor" or post.author == USERS.get(self.user)

    def demand(self, allowed, code="rest_forbidden"):
        if not allowed:
            raise error(403 if self.user else 401, code, "This user may not do that.")

    def status(self):
        """The status that the plugin gives a post, whatever it was before."""
        wanted = self.given.get("status")
        if self.user != "contributor":
            return wanted or "publish"
        return "pending" if wanted in ("publish", "future") else wanted or "draft"

    def listed(self, name, default=()):
        value = self.given.get(name) or default
        return value.replace(",", " ").split() if isinstance(value, str) else list(value)

    def check(self, tests, required=()):
        if missing := [name for name in required if name not in self.given]:
            message = f"Missing parameter(s): {', '.join(missing)}"
            raise error(400, "rest_missing_callback_param", message, params=missing)
        given = self.given
        if wrong := [name for name in tests if name in given and not tests[name](given[name])]:
            raise invalid(*wrong)


class Site:
    def __init__(self):
        self.events = {}
        self.venues = {}
        self.organizers = {}
        self.media = {}  # URL: id.
        self.terms = {"categories": {}, "tags": {}}  # Name: id.
        self.ids = itertools.count(101)

    def term_id(self, taxonomy, name):
        return id_in(self.terms[taxonomy], name, self.ids)

    def media_id(self, url):
        return id_in(self.media, url, self.ids)


def id_in(table, key, ids):
    if key not in table:
        table[key] = next(ids)
    return table[key]


def key_of(table, number):
    return next((key for key, value in table.items() if str(value) == str(number)), None)


def error(status, code, message, **data):
    return Refusal(status, {"code": code, "message": message, "data": {"status": status, **data}})


def invalid(*names):
    params = dict.fromkeys(names, "Invalid parameter.")
    message = f"Invalid parameter(s): {', '.join(names)}"
    return error(400, "rest_invalid_param", message, params=params, details=[])


def no_route():
    return error(404, "rest_no_route", "There is no such route.")


def is_text(value):
    return isinstance(value, str) and value != ""


def is_count(value):
    return str(value).isdigit() and int(value) > 0


def settle(post, posts, status, slug=None):
    """Give a post its status, and the slug that follows from it."""
    slug = slug_of(slug) if slug else post.slug
    if post.status == "trash" and status != "trash":
        slug = post.slug.partition("__trashed")[0]
    elif post.status != "trash" and status == "trash":
        slug += "__trashed"
    if status not in ("draft", "pending"):
        slug = slug or slug_of(post.title) or str(post.id)
        taken = {other.slug for other in list(posts.values()) if other is not post}
        numbered = (f"{slug}-{number}" for number in itertools.count(2))
        slug = next(free for free in itertools.chain([slug], numbered) if free not in taken)
    post.status, post.slug = status, slug


def link(call, post, kind="event"):
    if post.status == "publish":
        return f"{call.origin}/{kind}/{post.slug}/"
    post_type = "tribe_events" if kind == "event" else f"tribe_{kind}"
    return f"{call.origin}/?post_type={post_type}&p={post.id}"
