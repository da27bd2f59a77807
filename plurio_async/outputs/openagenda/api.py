"""OpenAgenda's v2 API. It creates or replaces by our own ids, so any write may be repeated."""

from collections.abc import AsyncIterator, Mapping, Sequence
from datetime import datetime
from typing import Any
from urllib.parse import quote, urlencode

import anyio

from ...model import Note, Reason
from ...model.values import excerpt
from ...store.db import on_the_wall
from ...store.postings import PortalEntry, Posted
from ..contract import Setup
from ..portals.client import PortalClient
from ..portals.contract import Json, Portal, PortalError, Posting, Refused, Remote, Surveyed
from ..portals.entries import PortalEntries
from ..portals.texts import fitted
from ..words import labelled
from .events import OPTIONAL, STATUSES
from .texts import LONGEST_TITLE, TEXT_FIELDS

_PUBLISHED, _REJECTED = 2, -1
_UPCOMING = [("detailed", 1), ("size", 300), ("relative[]", "current"), ("relative[]", "upcoming")]
_IN_ANY_STATE = [("state[]", state) for state in (-1, 0, 1, 2)]


class OpenAgenda(Portal):
    def __init__(
        self,
        agenda: str,
        tokens: str,
        secret: str,
        timeout: float,
        setup: Setup,
        mark: str,
        entries: PortalEntries,
    ) -> None:
        """`agenda` and `tokens` are addresses."""
        self._agenda, self._tokens, self._secret = agenda, tokens, str(secret)
        self._zone, self._mark, self._entries = setup.zone, mark, entries
        self._client = PortalClient(setup.http.for_a_source(None), timeout, _words_in)
        self._client.secrets.add(self._secret)
        self._signing_in = anyio.Lock()
        self._agendas_slug = ""

    async def connect(self) -> None:
        await self._sign_in(expired=None)
        self._agendas_slug = str((await self._call("GET", "?detailed=1")).get("slug", ""))

    async def _sign_in(self, expired: str | None) -> None:
        async with self._signing_in:
            if self._client.headers.get("access-token") != expired:
                return
            try:
                answer = await self._client.call("POST", self._tokens, {"code": self._secret})
            except Refused as refusal:
                raise PortalError(f'the portal refuses the secret: "{refusal}"') from None
            self._client.secrets.add(token := str(answer["access_token"]))
            self._client.headers["access-token"] = token

    async def _call(self, method: str, path: str, body: Json | None = None) -> Any:
        """A token that has expired is renewed."""
        for _ in range(3):
            token = self._client.headers["access-token"]
            try:
                return await self._client.call(method, self._agenda + path, body)
            except Refused as refusal:
                if refusal.status != 401:
                    raise
                words = str(refusal)
            await self._sign_in(expired=token)
        raise PortalError(f'the portal refuses its own token: "{words}"')

    def _path(self, kind: str, key: str) -> str:
        return f"/{kind}/ext/{self._mark}/{key}"

    def _remote(self, event: Json) -> Remote:
        parts = (self._agendas_slug, "events", str(event.get("slug", event["uid"])))
        link = "https://openagenda.com/" + "/".join(map(quote, parts))
        state = event.get("state", _PUBLISHED)
        if state == _REJECTED:
            return Remote(int(event["uid"]), "hidden", link, event)
        return Remote(int(event["uid"]), "live" if state == _PUBLISHED else "awaiting", link, event)

    async def survey(self) -> AsyncIterator[Surveyed]:
        query = [*_UPCOMING, *_IN_ANY_STATE]
        try:
            page = await self._call("GET", f"/events?{urlencode(query)}")
        except Refused:  # only a moderator sees what is not published
            query = [*_UPCOMING]
            page = await self._call("GET", f"/events?{urlencode(query)}")
        while page["events"]:
            for event in page["events"]:
                for own in (one for one in event.get("extIds") or () if one["key"] == self._mark):
                    title = excerpt(next(iter(event["title"].values())))
                    yield Surveyed(own["value"], self._remote(event), title, self._end(event))
            if not page.get("after"):
                return
            following = [*query, *(("after[]", value) for value in page["after"])]
            page = await self._call("GET", f"/events?{urlencode(following)}")

    def _end(self, event: Json) -> int:
        last = max(datetime.fromisoformat(timing["end"]) for timing in event["timings"])
        return on_the_wall(last.astimezone(self._zone))

    async def find(self, keys: Sequence[str], known: Mapping[str, Posted]) -> dict[str, Remote]:
        found = {}

        async def read(key: str) -> None:
            try:
                answer = await self._call("GET", self._path("events", key))
            except Refused as refusal:
                if refusal.status == 403:  # a contributor may not see what is not published
                    found[key] = Remote(known[key].remote or 0, "awaiting", known[key].link, {})
                elif refusal.status != 404:
                    raise
            else:
                found[key] = self._remote(answer["event"])

        async with anyio.create_task_group() as group:
            for key in known:
                group.start_soon(read, key)
        return found

    async def put(self, posting: Posting, remote: Remote | None, notes: list[Note]) -> Remote:
        event, place = dict(posting.content["event"]), posting.content["place"]
        if place:
            event["locationUid"] = await self._location(place)
        before, status = remote.details if remote else {}, posting.content["status"]
        # An agenda may not take a status at all, so the usual one is sent only to undo another.
        if status != "scheduled" or _status_of(before) != STATUSES["scheduled"]:
            event["status"] = STATUSES[status]
        may_have_lost_the_place = bool(place)
        while True:
            try:
                body = _emptied(before) | event
                answer = await self._call("PUT", self._path("events", posting.key), body)
                return self._remote(answer["event"])
            except Refused as refusal:
                errors = _errors(refusal.answer)
                if may_have_lost_the_place and any(
                    "location" in str(one.get("field")) for one in errors
                ):
                    may_have_lost_the_place = False
                    await self._entries.forget(place["key"], event["locationUid"])
                    event["locationUid"] = await self._location(place)
                elif note := _give_up_a_part(event, status, refusal):
                    notes.append(note)
                else:
                    raise

    async def _location(self, place: Json) -> int:
        async def send(_: PortalEntry | None) -> tuple[int, bool]:
            answer = await self._call("PUT", self._path("locations", place["key"]), place["fields"])
            return int(answer["location"]["uid"]), True

        return await self._entries.id_of(place["key"], place["fields"], send)

    async def withdraw(self, key: str, remote: Remote) -> None:
        try:
            await self._call("DELETE", self._path("events", key))
        except Refused as refusal:
            if refusal.status != 404:
                raise


def _status_of(event: Json) -> object:
    status = event.get("status") or STATUSES["scheduled"]
    return status.get("id") if isinstance(status, dict) else status


def _emptied(before: Json) -> Json:
    """The makers do not say whether a field that is not sent keeps its value."""
    clearable = (*TEXT_FIELDS, *OPTIONAL)
    return {name: None for name in clearable if _has_a_value(before.get(name))}


def _has_a_value(value: object) -> bool:
    return any(map(_has_a_value, value.values())) if isinstance(value, dict) else bool(value)


def _give_up_a_part(event: Json, status: str, refusal: Refused) -> Note | None:
    """Take out of the event what the portal refuses, if it can do without. Says what that was."""
    errors = _errors(refusal.answer)
    fields = {one.get("field") for one in errors}
    languages = {str(one["lang"]) for one in errors if "lang" in one} & event["title"].keys()
    if "status" in fields and "status" in event:
        del event["status"]
        if status != "scheduled":
            marked = {code: labelled(status, code, title) for code, title in event["title"].items()}
            event["title"] = {code: fitted(title, LONGEST_TITLE) for code, title in marked.items()}
        return Reason.STATUS_REFUSED()
    if languages and len(languages) < len(event["title"]):
        for name in event.keys() & set(TEXT_FIELDS):
            event[name] = {
                code: text for code, text in event[name].items() if code not in languages
            }
        return Reason.LANGUAGE_REFUSED(codes=", ".join(sorted(languages)))
    if "image" in event and ("image" in fields or not fields):
        event.pop("imageCredits", None)
        return Reason.PICTURE_REFUSED(name=excerpt(event.pop("image")["url"]))
    return None


def _errors(answer: Json) -> list[Json]:
    errors = answer.get("errors")
    return [one for one in errors if isinstance(one, dict)] if isinstance(errors, list) else []


def _words_in(answer: Json) -> str:
    each = (
        f"{one.get('field')}: {one.get('message') or one.get('code')}" for one in _errors(answer)
    )
    return "; ".join(dict.fromkeys(each)) or str(answer.get("message") or answer.get("error") or "")
