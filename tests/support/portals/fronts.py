"""Each stand-in behind one face: the settings that reach it, and what its visitors see."""

import html
from contextlib import contextmanager
from typing import NamedTuple

from tests.support.portals.openagenda import OpenAgenda
from tests.support.portals.wordpress import WordPress
from tests.support.servers import serving


class Seen(NamedTuple):
    title: str
    start: str
    cancelled: bool = False


class OpenAgendaFront(OpenAgenda):
    @property
    def credential(self):
        return self.SECRET

    def settings(self, address, credential=None):
        return {"api": f"{address}/v2", "agenda": self.AGENDA, "secret": credential or self.SECRET}

    def public(self):
        """By the portal's id: each date."""
        return {
            uid: [
                Seen(next(iter(one["title"].values())), timing["begin"][:16], one["status"] == 6)
                for timing in one["timings"]
            ]
            for uid, one in self.events.items()
            if one["state"] == 2
        }

    def places(self):
        return self.locations

    def has_a_picture(self, uid):
        return uid in self.pictures


class WordPressFront(WordPress):
    @property
    def credential(self):
        return self.PASSWORD

    def settings(self, address, credential=None):
        return {"url": address, "user": self.USER, "password": credential or self.PASSWORD}

    def public(self):
        return {
            key: [
                Seen(
                    html.unescape(one.title),
                    one.start[:16].replace(" ", "T"),
                    one.event_status == "canceled",
                )
            ]
            for key, one in self.events.items()
            if one.status == "publish"
        }

    def places(self):
        return self.venues

    def has_a_picture(self, key):
        return bool(self.events[key].image)


FRONTS = {"openagenda": OpenAgendaFront, "wordpress": WordPressFront}


def seen(portal):
    return sorted(one for dates in portal.public().values() for one in dates)


def titles(portal):
    return [one.title for one in seen(portal)]


def id_of(portal, title):
    (found,) = (key for key, dates in portal.public().items() if dates[0].title == title)
    return found


@contextmanager
def delivering_to(name, site):
    """The site's only output is that portal."""
    portal = FRONTS[name]()
    with serving(portal.handle) as portal.address:
        site.settings["outputs"] = {name: portal.settings(portal.address)}
        portal.output = site.settings["outputs"][name]
        yield portal
