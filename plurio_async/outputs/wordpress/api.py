"""Our posts in The Events Calendar. It has no upsert, so each is looked up before it is written."""

import html
from collections.abc import AsyncIterator, Mapping, Sequence
from datetime import datetime
from itertools import islice

from ...model import Note, Reason
from ...model.values import excerpt
from ...store.db import on_the_wall
from ...store.postings import Posted
from ..portals.contract import Json, Portal, PortalError, Posting, Refused, Remote, Surveyed
from ..portals.entries import PortalEntries
from .directory import Directory
from .site import CORE, PLUGIN, WordPressSite, refused_fields

_POSTS, _EVENTS = f"{CORE}/tribe_events", f"{PLUGIN}/events"
_KEYS_IN_AN_ADDRESS = 20
"""Web servers refuse one of more than 8 kB."""
_IN_THE_BIN = "__trashed"
_STATUS, _REASON = "_tribe_events_status", "_tribe_events_status_reason"
_WITHDRAWN = "Withdrawn by plurio"
"""As the reason of a post in the bin, it tells our own withdrawal from an editor's."""
_EDITORS_CHOICES = ("featured", "sticky", "hide_from_listings", "show_map", "show_map_link")
"""An update that does not repeat these wipes them."""
_CANNOT_PUBLISH = "this user may not publish events. Make it an author"


class EventsCalendar(Portal):
    def __init__(self, site: WordPressSite, mark: str, entries: PortalEntries) -> None:
        self._site, self._prefix = site, f"{mark}-"
        self._directory = Directory(site, entries)
        self._author: int | None = None

    async def connect(self) -> None:
        account = await self._site.account()
        self._author = account.get("id")
        if account.get("roles") in (["contributor"], ["subscriber"]):
            raise PortalError(_CANNOT_PUBLISH)

    def _ours(self, **query: object) -> AsyncIterator[Json]:
        fields = "id,slug,status,link,title.raw,meta"
        query |= {"status": "any,trash", "context": "edit", "_fields": fields}
        query |= {"orderby": "id", "order": "asc"}
        if self._author and "include" not in query:
            query["author"] = self._author
        return self._site.every(_POSTS, query)

    def _key(self, post: Json) -> str:
        return str(post["slug"]).removesuffix(_IN_THE_BIN).removeprefix(self._prefix)

    async def survey(self) -> AsyncIterator[Surveyed]:
        async for post in self._ours():
            if post["slug"].startswith(self._prefix):
                title = excerpt(html.unescape(post.get("title", {}).get("raw", "")))
                yield Surveyed(self._key(post), _remote(post), title, None)

    async def end_of(self, remote: Remote) -> int:
        event = await self._site.call("GET", f"{_EVENTS}/{remote.id}")
        return on_the_wall(datetime.fromisoformat(event["end_date"]))

    async def find(self, keys: Sequence[str], known: Mapping[str, Posted]) -> dict[str, Remote]:
        """By its id where we have that, since an editor may have changed its slug."""
        found = {}
        if by_id := {one.remote: key for key, one in known.items() if one.remote}:
            async for post in self._ours(include=",".join(map(str, by_id))):
                if post["id"] in by_id:
                    found[by_id[post["id"]]] = _remote(post)
        rest = (key for key in keys if key not in found)
        while some := list(islice(rest, _KEYS_IN_AN_ADDRESS)):
            slugs = (self._prefix + key + ending for key in some for ending in ("", _IN_THE_BIN))
            async for post in self._ours(slug=",".join(slugs)):
                found.setdefault(self._key(post), _remote(post))
        return found

    async def put(self, posting: Posting, remote: Remote | None, notes: list[Note]) -> Remote:
        """Every field is sent each time, since an update wipes those that are not."""
        content = posting.content
        body: Json = content["event"] | {
            "status": "publish",
            "show_map": True,
            "show_map_link": True,
        }
        if not remote or remote.state == "withdrawn":
            body["slug"] = self._prefix + posting.key
        else:
            before = await self._site.call("GET", f"{_EVENTS}/{remote.id}")
            body |= {name: before[name] for name in _EDITORS_CHOICES if name in before}
        event = await self._write(remote and remote.id, body, content, notes)
        if event.get("status") != "publish":
            raise PortalError(_CANNOT_PUBLISH)
        if event.get("venue") and not content["venue"]:  # a post's venue can only be replaced
            nowhere = {"key": content["nowhere"], "fields": {"venue": content["nowhere"]}}
            await self._write(event["id"], body, content | {"venue": nowhere}, [])
        if changes := _left_to_the_core(content, event, remote):
            await self._site.call("POST", f"{_POSTS}/{event['id']}", changes)
        return Remote(int(event["id"]), "live", str(event.get("url", "")), {})

    async def _write(self, post: int | None, body: Json, content: Json, notes: list[Note]) -> Json:
        route = f"{_EVENTS}/{post}" if post else _EVENTS
        may_have_lost_entries = True
        while True:
            links = await self._links(content)
            try:
                event: Json = await self._site.call(
                    "POST", route, body | links, repeatable=bool(post)
                )
            except Refused as refusal:
                fields = refused_fields(refusal.answer)
                if "image" in fields and "image" in body:
                    notes.append(Reason.PICTURE_REFUSED(name=excerpt(body.pop("image"))))
                elif may_have_lost_entries and not links.keys().isdisjoint(fields):
                    may_have_lost_entries = False
                    await self._forget(content, links)
                else:
                    raise
            else:
                if "image" in body and not event.get("image"):
                    notes.append(Reason.PICTURE_REFUSED(name=excerpt(body["image"])))
                return event

    async def _links(self, content: Json) -> Json:
        organisers = [await self._directory.organiser(name) for name in content["organisers"]]
        links: Json = {"organizer": organisers}
        if venue := content["venue"]:
            links["venue"] = await self._directory.venue(venue["key"], venue["fields"])
        return links

    async def _forget(self, content: Json, links: Json) -> None:
        for name, remote in zip(content["organisers"], links["organizer"], strict=True):
            await self._directory.forget("organizer", name, remote)
        if venue := content["venue"]:
            await self._directory.forget("venue", venue["key"], links["venue"])

    async def withdraw(self, key: str, remote: Remote) -> None:
        await self._site.call("POST", f"{_POSTS}/{remote.id}", {"meta": {_REASON: _WITHDRAWN}})
        try:
            await self._site.call("DELETE", f"{_EVENTS}/{remote.id}")
        except Refused as refusal:
            if refusal.status not in (404, 410):
                raise


def _remote(post: Json) -> Remote:
    meta, link = post.get("meta") or {}, str(post.get("link", ""))
    if post["status"] == "trash":
        return Remote(
            post["id"], "withdrawn" if meta.get(_REASON) == _WITHDRAWN else "removed", link, meta
        )
    return Remote(post["id"], "live" if post["status"] == "publish" else "hidden", link, meta)


def _left_to_the_core(content: Json, event: Json, remote: Remote | None) -> Json:
    """The plugin's API can neither cancel an event nor empty a text."""
    before = remote.details if remote else {}
    changes: Json = {}
    if (before.get(_STATUS) or "") != content["status"] or before.get(_REASON) == _WITHDRAWN:
        changes["meta"] = {_STATUS: content["status"], _REASON: ""}
    for name, in_the_core in (("description", "content"), ("excerpt", "excerpt")):
        if remote and event.get(name) and name not in content["event"]:
            changes[in_the_core] = ""
    return changes
