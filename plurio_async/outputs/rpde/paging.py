"""Serving the feed, a page at a time."""

import re
from pathlib import Path

import msgspec
from aiohttp import web

from ...errors import StoreError
from ...store import feed
from ...store.access import opened
from ...support.serving import compress

PAGE_SIZE = 500


def _number(request: web.Request, name: str, least: int, default: int) -> int:
    values = request.query.getall(name, [str(default)])
    if len(values) > 1 or not re.fullmatch("[0-9]{1,18}", values[0]) or int(values[0]) < least:
        raise _bad(f"{name} must be one whole number, {least} or more.")
    return int(values[0])


def _bad(message: str) -> web.HTTPBadRequest:
    text = msgspec.json.encode({"error": message}).decode()
    return web.HTTPBadRequest(text=text, content_type="application/json")


async def send_page(
    path: Path, output: str, license: str, url: str | None, request: web.Request
) -> web.Response:
    """`path` is the store's, and `url` the feed's public address if the configuration gives it."""
    for name in request.query.keys() - {"afterChangeNumber", "limit"}:
        raise _bad(f"{name} is not a parameter of this feed; afterChangeNumber and limit are.")
    after, limit = (
        _number(request, "afterChangeNumber", 0, 0),
        _number(request, "limit", 1, PAGE_SIZE),
    )
    try:
        async with opened(path, writing=False) as store:
            rows = await store.run(feed.page, output, after, min(limit, 10 * PAGE_SIZE))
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
    address = url or f"{request.scheme}://{request.host}{request.path}"
    page = {
        "next": f"{address}?{query}" if query else address,
        "items": items,
        "license": license,
    }
    response = web.Response(
        body=msgspec.json.encode(page),
        content_type="application/json",
        headers={
            "Cache-Control": f"public, max-age={3600 if rows else 8}",
            "Vary": "Accept-Encoding",
        },
    )
    compress(request, response)
    return response
