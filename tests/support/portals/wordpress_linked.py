"""The plugin's venues and organizers."""

import re

from tests.support.portals.base import folded, is_link
from tests.support.portals.wordpress_plugin import Collection
from tests.support.portals.wordpress_site import STATUSES, USERS, Linked, is_text, link, settle
from tests.support.portals.wordpress_text import paragraphs, typographic, unslashed

DETAILS = {
    "venue": ("address", "city", "zip", "country", "phone", "website"),
    "organizer": ("phone", "email", "website"),
}


def is_website(value):
    return value == "" or (is_link(value) and value.isascii())


class LinkedPosts(Collection):
    def check(self, call, creating):
        tests = dict.fromkeys(DETAILS[self.kind], lambda value: isinstance(value, str))
        tests |= {self.kind: is_text, "website": is_website, "status": STATUSES.__contains__}
        call.check(tests, required=[self.kind] if creating else [])

    def create(self, call):
        """A post of the same name is taken over, whoever owns it. A `slug` is ignored."""
        name = unslashed(call.given[self.kind])
        content = unslashed(call.given.get("description", ""))
        post = self.namesake(name, content)
        if not post:
            post = Linked(next(self.site.ids), USERS[call.user], name, content=content)
            settle(post, self.posts, call.status(), name)
            self.posts[post.id] = post
        self.set_details(call, post)
        return post

    def namesake(self, name, content):
        # The database compares without case and accents; the address plays no part.
        name = folded(name)
        for post in self.posts.values():
            same_text = not content or folded(content) == folded(post.content)
            if post.status != "trash" and folded(post.name) == name and same_text:
                return post
        return None

    def update(self, call, post):
        post.name = unslashed(call.given.get(self.kind, "")) or post.name
        post.content = unslashed(call.given.get("description", "")) or post.content
        settle(post, self.posts, call.status())
        self.set_details(call, post)

    def set_details(self, call, post):
        for name in DETAILS[self.kind]:
            if name in call.given:
                setattr(post, name, " ".join(unslashed(call.given[name]).split()))

    def shown(self, call, post):
        body = {"id": post.id, "author": str(post.author), "status": post.status, "slug": post.slug}
        body |= {"url": link(call, post, self.kind), self.kind: typographic(post.name)}
        details = {name: getattr(post, name) for name in DETAILS[self.kind]}
        details["description"] = paragraphs(post.content)
        return body | {name: value for name, value in details.items() if value}

    def matching(self, call):
        posts = sorted(self.posts.values(), key=lambda post: folded(post.name))
        if "search" not in call.given:
            return posts
        # Only runs of ASCII count, so a name in another script finds nothing.
        parts = re.findall(r"[a-z0-9-]+", call.given["search"].lower())
        return [post for post in posts if parts and self.mentions(post, parts)]

    def mentions(self, post, parts):
        texts = [post.name, post.content, post.address, post.city, post.zip, post.phone]
        texts += [post.email, post.website] if self.kind == "organizer" else []
        return any(all(part in text for part in parts) for text in map(folded, texts))
