"""The site's venues and organisers.

To create one under a name that exists overwrites that one, whoever made it. So we look first.
"""

import html

import anyio

from ...model.values import fold
from ...store.postings import PortalEntry
from ..portals.contract import Json, Refused
from ..portals.entries import PortalEntries
from .posts import as_title
from .site import PLUGIN, WordPressSite

_ADDRESS = ("address", "zip", "city")


class Directory:
    def __init__(self, site: WordPressSite, entries: PortalEntries) -> None:
        self._site, self._entries = site, entries
        self._listed: dict[str, list[Json]] = {}
        self._in_use: set[str] | None = None
        self._one_at_a_time = anyio.Lock()

    async def venue(self, key: str, fields: Json) -> int:
        async def send(known: PortalEntry | None) -> tuple[int, bool]:
            async with self._one_at_a_time:
                return await self._venue(fields, known)

        return await self._entries.id_of(f"venue {key}", fields, send)

    async def organiser(self, name: str) -> int:
        async def send(_: PortalEntry | None) -> tuple[int, bool]:
            async with self._one_at_a_time:
                namesakes = await self._named("organizer", name)
                if namesakes:
                    return int(namesakes[0]["id"]), False
                return await self._write("organizer", {"organizer": name}), True

        return await self._entries.id_of(f"organizer {name}", {}, send)

    async def forget(self, kind: str, key: str, remote: int) -> None:
        """When the site no longer has it."""
        self._listed.pop(kind, None)
        await self._entries.forget(f"{kind} {key}", remote)

    async def _venue(self, fields: Json, known: PortalEntry | None) -> tuple[int, bool]:
        """One with our name and our address is used as it is. Another of that name is passed by."""
        ours = known.remote if known and known.ours else None
        address = ", ".join(filter(None, (fields.get(name) for name in _ADDRESS)))
        qualifiers = filter(None, (fields.get("city"), address))
        for name in (fields["venue"], *(f"{fields['venue']} ({one})" for one in qualifiers)):
            namesakes = await self._named("venue", name)
            for one in namesakes:
                if _agrees(one, fields) and (one["id"] != ours or _agrees(fields, one)):
                    return int(one["id"]), one["id"] == ours
            if ours is None and await self._takes_over(namesakes, fields):
                ours = namesakes[0]["id"]
            is_free = all(one["id"] == ours for one in namesakes)
            if is_free:
                # The plugin also compares descriptions, so ours spares any that we cannot see.
                described = fields | {"venue": name, "description": address}
                return await self._write("venue", described, ours if namesakes else None), True
        raise Refused(f'other venues have the name "{name}"', 409, {})

    async def _takes_over(self, namesakes: list[Json], fields: Json) -> bool:
        """A place's key changes with its address, so a corrected place looks like a new one.

        It gets our venue of that name, unless that may be in another town or is still in use.
        """
        if len(namesakes) != 1:
            return False
        (venue,) = namesakes
        town = _plain(venue.get("city"))
        is_in_that_town = bool(town) and town == _plain(fields.get("city"))
        if not is_in_that_town and any(venue.get(name) for name in _ADDRESS):
            return False
        if self._in_use is None:
            self._in_use = {f"venue {key}" for key in await self._entries.in_use("venue.key")}
        return await self._entries.release(venue["id"], self._in_use)

    async def _named(self, kind: str, name: str) -> list[Json]:
        if kind not in self._listed:
            self._listed[kind] = [
                one async for one in self._site.every(f"{PLUGIN}/{kind}s", {}, f"{kind}s")
            ]
        return [one for one in self._listed[kind] if _plain(one.get(kind)) == _plain(name)]

    async def _write(self, kind: str, fields: Json, own: int | None = None) -> int:
        route = f"{PLUGIN}/{kind}s" + (f"/{own}" if own else "")
        body = {
            name: as_title(value)
            for name, value in fields.items()
            if value or (own and name in _ADDRESS)
        }
        listed = self._listed.pop(kind)  # if no answer comes, it is read again
        written = await self._site.call("POST", route, body, repeatable=bool(own))
        self._listed[kind] = [*(one for one in listed if one["id"] != written["id"]), written]
        return int(written["id"])


def _plain(text: object) -> str:
    plain = html.unescape(str(text or ""))
    return fold(plain) or plain.strip()


def _agrees(there: Json, wanted: Json) -> bool:
    """Whether it has each word of the wanted address, in any order and in any field."""

    def words(venue: Json) -> set[str]:
        return {word for name in _ADDRESS for word in _plain(venue.get(name)).split()}

    return words(wanted) <= words(there)
