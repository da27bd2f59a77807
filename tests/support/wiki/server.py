"""The wiki behind HTTP."""

import asyncio
import json
import random
from collections import Counter

from aiohttp import web

from .ask import ask
from .bulk import add_bulk
from .content import Content
from .errors import Refusal, Unsupported, require
from .export import export
from .login import Sessions, Visit
from .query import query

ACTIONS = {"ask": ask, "query": query}


class Wiki(Content):
    """`meddle(parameters, request)` may answer a request in the wiki's place."""

    offset_bound = 5000
    query_size = 16
    largest_answer = 8 * 1024 * 1024
    """In characters of page text."""
    private = None
    """The user and the password without which nothing can be read."""

    def __init__(self, bulk=0, sample=True, language="en"):
        super().__init__(language)
        if sample:
            self.add_sample()
        if bulk:
            add_bulk(self, bulk)
        self.requests = []
        self.peak = 0
        self.meddle = lambda parameters, request: None
        self._open = 0
        self._sessions = Sessions()

    def dump(self):
        return export(self)

    def drop_sessions(self):
        self._sessions.drop()

    async def handle(self, request):
        parameters = await _parameters_of(request)
        self.requests.append(parameters)
        self._open += 1
        self.peak = max(self.peak, self._open)
        await asyncio.sleep(0.002)  # long enough for requests to overlap
        self._open -= 1
        meddled = self.meddle(parameters, request)
        return self.serve(parameters, request) if meddled is None else meddled

    def answer(self, parameters):
        """What someone who may read the wiki is told."""
        return _response(lambda: self._read(parameters))

    def serve(self, parameters, request):
        """What the sender of this request is told, given its cookies."""
        visit = Visit(self._sessions, request)
        response = _response(lambda: self._admit(parameters, visit))
        visit.set_cookies(response)
        return response

    def _admit(self, parameters, visit):
        visit.check_assertion(parameters)
        if parameters.get("meta") == "tokens":
            return visit.give_token(parameters)
        if parameters.get("action") == "login":
            return visit.log_in(parameters, self.private)
        if self.private:
            visit.check_permission()
        return self._read(parameters)

    def _read(self, parameters):
        unread = dict(parameters)
        unread.pop("assert", None)
        unread.pop("maxlag", None)
        require(unread.pop("format", "") == "json", "any format but json")
        require(unread.pop("formatversion", "") == "2", "any formatversion but 2")
        action = unread.pop("action", "")
        require(action in ACTIONS, f"action={action}")
        body = ACTIONS[action](self, unread)
        require(not unread, f"the parameters {sorted(unread)}")
        return body


async def _parameters_of(request):
    return {**request.query, **await request.post()}


def _response(make_body):
    status = 200
    try:
        body = make_body()
    except Refusal as refusal:
        body = {"error": refusal.error}
    except Unsupported as what:
        status = 501
        info = f"The stand-in does not imitate {what}."
        body = {"error": {"code": "standin-unsupported", "info": info}}
    code = body.get("error", {}).get("code")
    return web.json_response(
        text=json.dumps(body, ensure_ascii=False, separators=(",", ":")),
        status=status,
        headers={"MediaWiki-API-Error": code} if code else {},
    )


def make_app(wiki, latency_ms=0, workers=8, fail_rate=0):
    """The wiki on a slow or flaky server: its API at /w/api.php, and counters at /stats."""
    chance = random.Random(1)
    free_workers = asyncio.Semaphore(workers)
    stats = Counter(requests=0, open=0, peak_open=0)

    async def api(request):
        parameters = await _parameters_of(request)
        failure = chance.choice([503, 429, "dropped"]) if chance.random() < fail_rate else None
        stats.update(["requests", "open", f"action_{parameters.get('action')}"])
        stats["peak_open"] = max(stats["peak_open"], stats["open"])
        try:
            async with free_workers:
                await asyncio.sleep(latency_ms / 1000)
                response = _fail(request, failure) if failure else wiki.serve(parameters, request)
        finally:
            stats["open"] -= 1
        stats[f"status_{failure or response.status}"] += 1
        return response

    async def counters(_):
        return web.json_response(stats)

    app = web.Application()
    app.router.add_route("*", "/w/api.php", api)
    app.router.add_get("/stats", counters)
    return app


def _fail(request, failure):
    if failure == "dropped" and request.transport:
        request.transport.abort()
    status = 429 if failure == 429 else 503
    return web.Response(status=status, text="Try again later.", headers={"Retry-After": "1"})
