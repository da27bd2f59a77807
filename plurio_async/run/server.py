"""Serving the configured outputs, and nothing else."""

import os
import re
from contextlib import closing, suppress
from datetime import UTC, datetime
from functools import partial
from hashlib import file_digest
from pathlib import Path
from typing import Any

import msgspec
from aiohttp import web
from anyio.to_thread import run_sync
from xxhash import xxh3_128

from ..config import Config
from ..config.settings import FeedOutput, FileOutput
from ..errors import StoreError
from ..store import feed, views
from ..store.db import open_for_reading, store_errors

PAGE_SIZE = 500
_TYPES = {
    "plurio": "application/xml",
    "ical": "text/calendar; charset=utf-8",
    "jsonld": "application/ld+json",
    "html": "text/html; charset=utf-8",
}


def make_app(config: Config) -> web.Application:
    app = web.Application()
    paths = ["/health"]
    app.router.add_get("/health", partial(_health, config))
    if config.outputs.rpde:
        paths.append("/rpde")
        app.router.add_get("/rpde", partial(_feed, config, config.outputs.rpde))
    files = {
        f"/{output.path.name}": partial(_file, output.path, _TYPES[name], {})
        for name, output in reversed(config.outputs.configured().items())
        if isinstance(output, FileOutput)
    }
    if config.outputs.html:
        files["/"] = partial(_file, config.outputs.html.path, _TYPES["html"], {})

    async def by_name(request: web.Request) -> web.StreamResponse:
        if handler := files.get(request.path):
            return await handler(request)
        if request.path == "/":
            return web.json_response(sorted([*paths, *files]))
        raise web.HTTPNotFound

    app.router.add_get("/{name:.*}", by_name)
    return app


async def _file(
    path: Path, content_type: str, tags: dict[object, str], request: web.Request
) -> web.StreamResponse:
    """Tag and body come from one open file, so a run may replace it at any moment."""
    try:
        file = await run_sync(path.open, "rb")
    except FileNotFoundError:
        raise web.HTTPNotFound(text="Not published yet.") from None
    with file:
        stat = os.fstat(file.fileno())
        identity = stat.st_ino, stat.st_mtime_ns, stat.st_size
        if identity not in tags:  # by content, so that a night without changes keeps the tag
            content = (await run_sync(file_digest, file, xxh3_128)).hexdigest()
            tags.clear()
            tags[identity] = content
            file.seek(0)
        tag = tags[identity]
        headers = {"ETag": f'W/"{tag}"', "Vary": "Accept-Encoding", "Cache-Control": "no-cache"}
        if any(known.value in (tag, "*") for known in request.if_none_match or ()):
            return web.Response(status=304, headers=headers)
        headers |= {"Content-Type": content_type, "X-Content-Type-Options": "nosniff"}
        response = web.StreamResponse(headers=headers)
        if _takes_gzip(request):
            response.enable_compression(web.ContentCoding.gzip)
        else:
            response.content_length = stat.st_size
        await response.prepare(request)
        with suppress(ConnectionError):
            while request.method != "HEAD" and (chunk := await run_sync(file.read, 2**18)):
                await response.write(chunk)
        return response


def _takes_gzip(request: web.Request) -> bool:
    accepted = request.headers.get("Accept-Encoding", "")
    return bool(re.search(r"gzip(?!\s*;\s*q=0(\.0*)?\s*(,|$))", accepted, re.I))


async def _from_store(config: Config, read: Any, *arguments: object) -> Any:
    def work() -> Any:
        with store_errors(config.store), closing(open_for_reading(config.store)) as db:
            return read(db, *arguments)

    return await run_sync(work)


async def _health(config: Config, _: web.Request) -> web.Response:
    """503 until a run has published everything."""
    try:
        finished = await _from_store(config, views.last_good_run)
    except StoreError:
        finished = None
    age = finished and int((datetime.now(UTC) - datetime.fromisoformat(finished)).total_seconds())
    return web.json_response(
        {"last_good_run": finished, "age_seconds": age},
        status=200 if finished else 503,
        headers={"Cache-Control": "no-store"},
    )


def _number(request: web.Request, name: str, least: int, default: int) -> int:
    values = request.query.getall(name, [str(default)])
    if len(values) > 1 or not re.fullmatch("[0-9]{1,18}", values[0]) or int(values[0]) < least:
        raise _bad(f"{name} must be one whole number, {least} or more.")
    return int(values[0])


def _bad(message: str) -> web.HTTPBadRequest:
    text = msgspec.json.encode({"error": message}).decode()
    return web.HTTPBadRequest(text=text, content_type="application/json")


async def _feed(config: Config, settings: FeedOutput, request: web.Request) -> web.Response:
    for name in request.query.keys() - {"afterChangeNumber", "limit"}:
        raise _bad(f"{name} is not a parameter of this feed; afterChangeNumber and limit are.")
    after, limit = (
        _number(request, "afterChangeNumber", 0, 0),
        _number(request, "limit", 1, PAGE_SIZE),
    )
    try:
        rows = await _from_store(config, feed.page, after, min(limit, 10 * PAGE_SIZE))
    except StoreError:
        raise web.HTTPServiceUnavailable(text="Not published yet.") from None
    items = [
        {"state": "updated" if data else "deleted", "kind": "Event", "id": key, "modified": change}
        | ({"data": msgspec.Raw(data)} if data else {})
        for change, key, data in rows
    ]
    query = request.rel_url.raw_query_string  # the last page points to itself
    if rows:
        query = f"afterChangeNumber={rows[-1][0]}" + f"&limit={limit}" * ("limit" in request.query)
    address = settings.url or f"{request.scheme}://{request.host}{request.path}"
    page = {
        "next": f"{address}?{query}" if query else address,
        "items": items,
        "license": settings.license,
    }
    response = web.Response(
        body=msgspec.json.encode(page),
        content_type="application/json",
        headers={
            "Cache-Control": f"public, max-age={3600 if rows else 8}",
            "Vary": "Accept-Encoding",
        },
    )
    if _takes_gzip(request):
        response.enable_compression(web.ContentCoding.gzip)
    return response
