"""A WordPress site's two APIs, the core's and the plugin's, under one login."""

from base64 import b64encode
from collections.abc import AsyncIterator
from itertools import count
from typing import Any
from urllib.parse import urlencode

from ...support.http import Http
from ...support.markup import as_seen
from ..portals.client import PortalClient, Reply
from ..portals.contract import Json, PortalError, Refused

CORE, PLUGIN = "/wp/v2", "/tribe/events/v1"


class WordPressSite:
    def __init__(self, url: str, user: str, password: str, http: Http, timeout: float) -> None:
        self._url, self._has_pretty_links = url, True
        login = b64encode(f"{user}:{password}".encode()).decode()
        self._client = PortalClient(http.for_a_source(None), timeout, _words_in)
        self._client.headers["Authorization"] = f"Basic {login}"
        self._client.secrets |= {str(password), password.replace(" ", ""), login}

    async def account(self) -> Json:
        """Ours. It is empty on a site that hides its users."""
        try:
            return dict(
                (await self._exchange("GET", f"{CORE}/users/me", {"context": "edit"})).content
            )
        except Refused as refusal:
            if refusal.answer.get("code"):
                return {}
            if not self._has_pretty_links:
                raise
        self._has_pretty_links = False  # the web server itself has answered
        return await self.account()

    async def call(
        self, method: str, route: str, body: Json | None = None, repeatable: bool = True
    ) -> Any:
        return (await self._exchange(method, route, {}, body, repeatable)).content

    async def every(self, route: str, query: Json, within: str = "") -> AsyncIterator[Json]:
        """The items of all pages. The plugin has them `within` an object.

        A page may be short, or empty, although more follow: the core drops others' posts from it.
        """
        for page in count(1):
            paging = {"per_page": 50 if within else 100, "page": page}
            content, headers = await self._exchange("GET", route, query | paging)
            for item in content[within] if within else content:
                yield item
            pages = content.get("total_pages") if within else headers.get("X-WP-TotalPages")
            if page >= int(pages or 0):
                return

    async def _exchange(
        self,
        method: str,
        route: str,
        query: Json,
        body: Json | None = None,
        repeatable: bool = True,
    ) -> Reply:
        url = f"{self._url}/wp-json{route}"
        if not self._has_pretty_links:
            url, query = f"{self._url}/", {"rest_route": route} | query
        url += f"?{urlencode(query)}" if query else ""
        try:
            return await self._client.exchange(method, url, body, repeatable)
        except Refused as refusal:
            if refusal.status == 401:
                raise PortalError(
                    f'the site refuses the login: "{refusal}". It needs an application password'
                ) from None
            raise


def refused_fields(answer: Json) -> list[str]:
    data = answer.get("data")
    return list(map(str, data.get("params") or ())) if isinstance(data, dict) else []


def _words_in(answer: Json) -> str:
    return as_seen(str(answer.get("message") or ""))
