"""The plugin's events."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from tests.support.portals.base import folded, is_link, slug_of
from tests.support.portals.wordpress_linked import LinkedPosts, is_website
from tests.support.portals.wordpress_plugin import Collection
from tests.support.portals.wordpress_site import (
    STATUSES,
    USERS,
    Event,
    is_text,
    key_of,
    link,
    settle,
)
from tests.support.portals.wordpress_text import (
    local_time,
    paragraphs,
    shown_cost,
    typographic,
    unslashed,
)

TEXTS = {"title": "title", "description": "content", "excerpt": "excerpt"}


def readable_by(read):
    def test(value):
        try:
            read(value)
        except (TypeError, ValueError, KeyError, OSError):
            return False
        return True

    return test


def is_true(value):
    return str(value).lower() in ("true", "1", "yes")


def as_list(value):
    if not value:
        return []
    if isinstance(value, str):
        return [part.strip() for part in value.split(",")]
    return value if isinstance(value, list) else [value]


def are_in(linked):
    def is_entry(entry):
        if isinstance(entry, dict):
            return is_text(entry.get(linked.kind))
        return str(entry).isdigit() and int(entry) in linked.posts

    return lambda value: all(map(is_entry, as_list(value)))


def ids_in(linked, call):
    """The ids of the event's venues or organizers; one that is spelled out is created."""
    return [
        linked.create(call._replace(given=entry)).id if isinstance(entry, dict) else int(entry)
        for entry in as_list(call.given.get(linked.kind))
    ]


class Events(Collection):
    def __init__(self, site):
        super().__init__(site, "event", site.events)
        self.venues = LinkedPosts(site, "venue", site.venues)
        self.organizers = LinkedPosts(site, "organizer", site.organizers)

    def check(self, call, creating):
        tests = {
            "title": lambda title: is_text(title) and title not in self.site.refused_titles,
            "description": is_text,
            "slug": is_text,
            "excerpt": is_text,
            "status": STATUSES.__contains__,
            "timezone": lambda zone: zone == "" or readable_by(ZoneInfo)(zone),
            "start_date": readable_by(datetime.fromisoformat),
            "end_date": readable_by(datetime.fromisoformat),
            "image": self.is_picture,
            "website": is_website,
            "venue": are_in(self.venues),
            "organizer": are_in(self.organizers),
        }
        call.check(tests, required=["title", "start_date", "end_date"] if creating else [])

    def is_picture(self, value):
        if is_link(value):
            return value not in self.site.bad_pictures
        return key_of(self.site.media, value) is not None

    def create(self, call):
        event = Event(next(self.site.ids), USERS[call.user])
        self.write(call, event)
        if str(call.given.get("cost")) == "0":
            event.cost = ""
        self.posts[event.id] = event
        return event

    def update(self, call, event):
        self.write(call, event)
        event.updated = True

    def write(self, call, event):
        given = call.given
        for name, attribute in TEXTS.items():
            if name in given:
                setattr(event, attribute, unslashed(given[name]))
        settle(event, self.posts, call.status(), given.get("slug"))
        if call.user == "contributor" and event.status == "pending":
            event.slug = ""
        self.write_dates(given, event)
        for taxonomy in self.site.terms:
            if taxonomy in given:
                names = (self.term(taxonomy, term) for term in as_list(given[taxonomy]))
                setattr(event, taxonomy, list(dict.fromkeys(filter(None, names))))
        event.venue = next(iter(ids_in(self.venues, call)), event.venue)
        # The rest is wiped unless it is sent again.
        event.organizers = ids_in(self.organizers, call)
        event.image = self.picture(given.get("image"))
        event.cost = shown_cost(unslashed(str(given.get("cost", ""))))
        event.website = given.get("website", "")
        event.show_map = is_true(given.get("show_map"))
        event.featured = is_true(given.get("featured"))

    def write_dates(self, given, event):
        event.timezone = given.get("timezone") or event.timezone
        event.all_day = is_true(given.get("all_day"))
        start = local_time(given.get("start_date", event.start), event.timezone)
        end = local_time(given.get("end_date", event.end), event.timezone)
        if event.all_day:
            start, end = f"{start[:10]} 00:00:00", f"{end[:10]} 23:59:59"
        event.start, event.end = start, max(start, end)
        event.listed = start <= end

    def picture(self, value):
        if not is_link(value):
            return key_of(self.site.media, value)
        if value in self.site.not_pictures:
            return None
        self.site.media_id(value)
        return value

    def term(self, taxonomy, term):
        terms = self.site.terms[taxonomy]
        if str(term).isdigit():
            return key_of(terms, term)
        name = next((name for name in terms if folded(name) == folded(term)), term)
        if taxonomy == "tags" and name in terms:
            name = str(terms[name])  # The id of a known tag is taken for the name of a new one.
        if name:
            self.site.term_id(taxonomy, name)
        return name

    def shown(self, call, event):
        site = self.site
        same = ("id", "status", "slug", "all_day", "timezone", "cost", "show_map", "featured")
        website = event.website.replace("&", "&amp;")
        venue = site.venues.get(event.venue)
        body = {name: getattr(event, name) for name in same} | {
            "author": str(event.author),
            "url": link(call, event),
            "title": typographic(event.title),
            "description": paragraphs(event.content),
            "excerpt": paragraphs(event.excerpt),
            "start_date": event.start,
            "end_date": event.end,
            "website": website if website or event.updated else link(call, event),
            "image": {"id": site.media_id(event.image), "url": event.image}
            if event.image
            else False,
            "venue": self.venues.shown(call, venue) if venue else [],
            "organizer": [
                self.organizers.shown(call, site.organizers[number]) for number in event.organizers
            ],
        }
        for taxonomy in site.terms:
            body[taxonomy] = [
                {"id": site.term_id(taxonomy, name), "name": name, "slug": slug_of(name)}
                for name in getattr(event, taxonomy)
            ]
        return body

    def matching(self, call):
        today = self.site.now().date()
        first = call.given.get("start_date", str(today))[:10]
        last = call.given.get("end_date", str(today + timedelta(days=731)))[:10]
        search = folded(call.given.get("search", ""))
        return [
            event
            for event in sorted(self.posts.values(), key=lambda event: event.start)
            if event.listed and first <= event.end[:10] and event.start[:10] <= last
            if search in folded(f"{event.title} {event.content}")
        ]
