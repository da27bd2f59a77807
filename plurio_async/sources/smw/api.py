"""MediaWiki's API: a polite client that knows the errors which arrive as HTTP 200."""

import html
import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlencode

import anyio
import msgspec

from ...errors import SourceError
from ...support.http import REDIRECTS, Answer, Http, HttpError
from ...support.secrets import Location
from ..wikipages.site import WikiSite
from .settings import WikiSettings

Json = dict[str, Any]
Cookies = dict[str, str]
T = TypeVar("T")
R = TypeVar("R")

TITLES = 50
"""As many as one request may name."""
_MOST_LOGINS = 3
"""For one request."""


class WikiError(SourceError):
    """The wiki refused a request."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


async def for_each(function: Callable[[T], Awaitable[R]], items: Sequence[T]) -> list[R]:
    """Concurrently, with the results in the order of the items."""
    results: dict[int, R] = {}

    async def one(position: int) -> None:
        results[position] = await function(items[position])

    async with anyio.create_task_group() as group:
        for position in range(len(items)):
            group.start_soon(one, position)
    return [results[position] for position in range(len(items))]


def chunks(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


class Api:
    def __init__(self, settings: WikiSettings, http: Http) -> None:
        self.settings, self._http = settings, http
        self._slots = anyio.Semaphore(settings.concurrency)
        self._session: Cookies | None = None if settings.user else {}
        self._logging_in = anyio.Lock()

    async def call(self, **parameters: str) -> Json:
        if not self.settings.user:
            return await self._request(parameters, await self._session_after(None))
        lost: Cookies | None = None
        logins = 0
        while True:
            session = await self._session_after(lost)
            try:
                return await self._request(parameters | {"assert": "user"}, session)
            except WikiError as error:
                logins += 1
                if error.code not in ("assertuserfailed", "readapidenied") or logins > _MOST_LOGINS:
                    raise
                lost = session

    async def _session_after(self, lost: Cookies | None) -> Cookies:
        """Each has its own cookies, since the wiki answers a lost one by setting new ones."""
        if self._session is not None and self._session is not lost:
            return self._session
        async with self._logging_in:
            if self._session is None or self._session is lost:
                self._session = await self._log_in()
            return self._session

    async def _log_in(self) -> Cookies:
        session: Cookies = {}
        tokens = await self._request(
            {"action": "query", "meta": "tokens", "type": "login"}, session
        )
        credentials = {
            "action": "login",
            "lgname": self.settings.user or "",
            "lgpassword": str(self.settings.password),
            "lgtoken": tokens["query"]["tokens"]["logintoken"],
        }
        login = (await self._request(credentials, session)).get("login", {})
        if login.get("result") != "Success":
            raise SourceError(f"the login failed: {login.get('reason') or login.get('result')}")
        return session

    async def _request(self, parameters: dict[str, str], session: Cookies) -> Json:
        parameters = parameters | {"format": "json", "formatversion": "2", "maxlag": "5"}
        by_post = "lgpassword" in parameters or len(urlencode(parameters)) > 2000
        try:
            async with self._slots:  # taken first, so that waiting does not count as a timeout
                answer = await self._http.request(
                    "POST" if by_post else "GET",
                    str(self.settings.api),
                    timeout=self.settings.timeout,
                    retries=self.settings.retries,
                    busy=_lags,
                    cookies=session,
                    # A redirect would empty a POST, or carry the session to another host.
                    may_follow=lambda _: not (by_post or self.settings.user),
                    data=parameters if by_post else None,
                    params=None if by_post else parameters,
                )
        except HttpError as error:
            raise SourceError(f"{self.settings.api.shown}: {error}") from None
        session.update(answer.cookies)
        return self._content(answer)

    def _content(self, answer: Answer) -> Json:
        where = self.settings.api.shown
        if answer.status in REDIRECTS:
            target = Location(answer.headers.get("Location", "")).shown.partition("?")[0]
            raise SourceError(f"{where} redirects to {target}. Set `api` to the new address.")
        if answer.status != 200:
            raise WikiError("http", f"{where}: HTTP {answer.status}")
        try:
            body = msgspec.json.decode(answer.body.removeprefix(b"\xef\xbb\xbf"), type=Json)
        except msgspec.DecodeError:
            raise SourceError(f"{where} does not answer with JSON. Is it api.php?") from None
        if error := body.get("error"):
            code = error.get("code", "")
            text = error.get("info") or " ".join(map(str, error.get("query", [error])))
            text = html.unescape(re.sub("</?(code|nowiki)>", "", text))
            hint = " Set `user` and `password` to a bot password." * (code == "readapidenied")
            raise WikiError(code, f'the wiki answers "{text}"{hint}')
        return body

    async def site(self) -> WikiSite:
        body = await self.call(action="query", meta="siteinfo", siprop="general|namespaces")
        answer = body.get("query", {})
        language = answer.get("general", {}).get("lang", "en").partition("-")[0]
        namespaces = answer.get("namespaces", {}).values()
        return WikiSite(language, {one["name"]: one["id"] for one in namespaces})

    async def titles(self, namespace: int) -> list[str]:
        """Without their prefix. They only help with guessing, so a refusal gives none."""
        names: list[str] = []
        more: Json | None = {}
        with suppress(WikiError):
            while more is not None and len(names) < 5000:
                body = await self.call(
                    action="query",
                    list="allpages",
                    apnamespace=str(namespace),
                    aplimit="500",
                    **more,
                )
                pages = body.get("query", {}).get("allpages", ())
                names += (page["title"].partition(":")[2] for page in pages)
                more = body.get("continue") if pages else None
        return names

    async def pages(self, titles: Sequence[str], **parameters: str) -> dict[str, Json]:
        """What `action=query` says of each title, after normalising and redirects."""

        async def fetch(chunk: Sequence[str]) -> dict[str, Json]:
            body = await self.call(
                action="query", titles="|".join(chunk), redirects="1", **parameters
            )
            if "query" not in body:
                raise SourceError("incomplete: the wiki did not answer a request for pages")
            query = body["query"]
            pages = {page.get("title"): page for page in query.get("pages", ())}
            hops = {
                hop["from"]: hop["to"]
                for kind in ("normalized", "redirects")
                for hop in query.get(kind, ())
            }
            found = {}
            for title in chunk:
                target = title
                for _ in range(4):
                    target = hops.get(target, target)
                found[title] = pages.get(target, {})
            return found

        answers = await for_each(fetch, chunks(list(dict.fromkeys(titles)), TITLES))
        return {title: page for answer in answers for title, page in answer.items()}


def _lags(answer: Answer) -> bool:
    return bool(re.match(rb'\s*\{\s*"error":\s*\{\s*"code":\s*"maxlag"', answer.body))
