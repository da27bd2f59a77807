"""Which sightings are of one event, and its id. That depends on the pages alone."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from ...model.values import Value, as_text, name_key
from ...pipes.identity import derived_key
from .scope import page_address
from .sightings import Identity, Sighting, Whence

_HOME_PAGE = re.compile(r"(?:https?://|www\.)[^/?#]+/?", re.I)


def by_event(sightings: list[Sighting]) -> dict[str, list[Sighting]]:
    _match_with_own_pages(sightings)
    _match_the_nameless(sightings)
    titles: dict[str, set[str]] = defaultdict(set)
    for one in sightings:
        for name in _names(one.identity):
            titles[name].update(filter(None, [one.identity.title]))
    events: dict[str, list[Sighting]] = defaultdict(list)
    nameless: dict[tuple[str, str], list[Sighting]] = defaultdict(list)
    for one in sightings:
        own = (name for name in _names(one.identity) if len(titles[name]) <= 1)
        if name := next(own, ""):
            # An address is long, and may hold a token.
            events[name if name == one.identity.identifier else derived_key(name)].append(one)
        else:
            nameless[one.identity.title, one.identity.place].append(one)
    for (title, place), alike in nameless.items():
        are_different = _descriptions_differ(alike)
        for one in alike:
            events[derived_key(title, place, one.start if are_different else None)].append(one)
    return events


def _names(identity: Identity) -> Iterator[str]:
    """The best first. An `@id` comes last, since a series often has one for each date."""
    url = identity.url.partition("://")[2].removeprefix("www.").removesuffix("/") or identity.url
    if _HOME_PAGE.fullmatch(identity.url):
        url = ""
    return filter(None, (identity.identifier, url, identity.node_id))


def _descriptions_differ(sightings: Iterable[Sighting]) -> bool:
    """On one page, and between dates: a list may shorten what the event's own page says."""
    texts: dict[Whence, dict[Value, str]] = defaultdict(dict)
    for one in sightings:
        if text := as_text(one.details.get("description") or one.details.get("descriptions")):
            texts[one.page].setdefault(one.start, name_key(text))
    return any(len(set(by_start.values())) > 1 for by_start in texts.values())


def _subjects(sightings: list[Sighting]) -> dict[str, dict[str, list[Sighting]]]:
    """For each address, the events that its page is about, by title. It may list others too."""
    pages: dict[Whence, list[Sighting]] = defaultdict(list)
    for one in sightings:
        pages[one.page].append(one)
    found: dict[str, dict[str, list[Sighting]]] = {}
    for page, listed in pages.items():
        about = [one for one in listed if page_address(one.identity.url) in ("", *page.addresses)]
        if not about and len({one.identity.title for one in listed}) == 1:
            about = listed  # under its canonical address
        by_title: dict[str, list[Sighting]] = defaultdict(list)
        for one in about:
            by_title[one.identity.title].append(one)
        found |= dict.fromkeys(page.addresses, by_title)
    return found


def _match_with_own_pages(sightings: list[Sighting]) -> None:
    """An entry that links to a page about it is the event that stands there."""
    subjects = _subjects(sightings)
    titles: dict[tuple[Whence, str], set[str]] = defaultdict(set)
    for one in sightings:
        titles[one.page, one.identity.url].add(one.identity.title)
    for entry in sightings:
        title, url = entry.identity.title, entry.identity.url
        about = subjects.get(page_address(url), {}) if url else {}
        own = about.get(title)
        if not own and len(about) == 1 == len(titles[entry.page, url]):
            [other] = about.values()  # a list may word the title in its own way
            day = entry.extent and entry.extent.first
            own = other if day in (None, other[0].extent and other[0].extent.first) else None
        if not own or own[0].page.is_the_first:
            continue
        if not own[0].is_on_its_own_page:
            for one in own:
                one.is_on_its_own_page = True
                one.identity = one.identity._replace(url=one.identity.url or url)
        if entry.page != own[0].page:
            identifier = entry.identity.identifier or own[0].identity.identifier
            if own[0].identity.identifier != identifier and not own[0].identity.identifier:
                for one in own:
                    one.identity = one.identity._replace(identifier=identifier)
            entry.identity = own[0].identity


def _match_the_nameless(sightings: list[Sighting]) -> None:
    """One with no name is the event with its title and start, unless that is elsewhere."""
    known: dict[tuple[str, Value, str], Identity] = {}

    def says_most_first(one: Sighting) -> tuple[bool, bool]:
        return not any(_names(one.identity)), not one.identity.place

    for one in sorted(sightings, key=says_most_first):
        title, place = one.identity.title, one.identity.place
        if not any(_names(one.identity)):
            one.identity = known.get((title, one.start, place), one.identity)
        for where in (place, ""):
            known.setdefault((title, one.start, where), one.identity)
