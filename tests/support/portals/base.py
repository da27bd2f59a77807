"""What every stand-in does: record requests, take its time, and fail on demand."""

import asyncio
import json
import re
import unicodedata
from datetime import UTC, datetime
from typing import NamedTuple

from aiohttp import web
from multidict import CIMultiDictProxy, MultiDictProxy


class Request(NamedTuple):
    method: str
    path: str
    query: MultiDictProxy
    headers: CIMultiDictProxy


class Refusal(Exception):
    def __init__(self, status, body):
        self.status, self.body = status, body


class Portal:
    def __init__(self):
        self.requests = []
        self.writes = []
        self.delay = 0
        self.most_at_once = 0
        # A function of the request. It gives None, "lost" (done, but never answered),
        # "down" (neither done nor answered), or a response to send instead.
        self.mishap = None
        self.bad_pictures = set()
        self.refused_titles = set()
        self.now = lambda: datetime.now(UTC)
        self._at_once = 0

    def answer(self, request, body):
        """Do the work and give a response, or raise Refusal."""
        raise NotImplementedError

    def is_write(self, request):
        return request.method != "GET"

    async def handle(self, request):
        seen = Request(request.method, request.path, request.query, request.headers)
        self.requests.append(seen)
        if self.is_write(seen):
            self.writes.append(seen)
        self._at_once += 1
        self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            body = await request.content.read()
            await asyncio.sleep(self.delay)
            return self._meet(request, body, self.mishap(seen) if self.mishap else None)
        finally:
            self._at_once -= 1

    def _meet(self, request, body, mishap):
        if isinstance(mishap, web.StreamResponse):
            return mishap
        assert mishap in (None, "lost", "down"), mishap
        try:
            response = web.Response() if mishap == "down" else self.answer(request, body)
        except Refusal as refusal:
            response = web.json_response(refusal.body, status=refusal.status)
        if mishap and request.transport:
            request.transport.abort()
        return response


def json_object(request, body):
    """The body, if it is a JSON object and is declared as one; otherwise None."""
    try:
        data = json.loads(body)
    except ValueError:
        return None
    return data if request.content_type == "application/json" and isinstance(data, dict) else None


def folded(text):
    """Without case and accents."""
    letters = unicodedata.normalize("NFKD", text.lower())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def slug_of(text):
    plain = re.sub(r"[^a-z0-9 _-]", "", re.sub(r"[./\s]", "-", folded(text)))
    return re.sub(r"-+", "-", plain)[:200].strip("-")


def is_link(value):
    return isinstance(value, str) and bool(re.fullmatch(r"https?://[^\s/]+\S*", value))


def only(data, fields):
    """The named fields of an answer; a dot reaches into an object."""
    kept = {}
    for field, value in data.items():
        inner = [name.partition(".")[2] for name in fields if name.startswith(f"{field}.")]
        if field in fields:
            kept[field] = value
        elif inner and isinstance(value, dict):
            kept[field] = only(value, inner)
    return kept
