"""Serving a file that a run may replace at any moment."""

import os
import re
from contextlib import suppress
from hashlib import file_digest
from pathlib import Path

from aiohttp import web
from xxhash import xxh3_128

from .threads import Threads


async def send_file(
    path: Path, content_type: str, tags: dict[object, str], request: web.Request
) -> web.StreamResponse:
    """Tag and body come from one open file. `tags` remembers the last one's ETag."""
    with Threads() as thread:
        try:
            file = await thread.run(lambda: path.open("rb"))
        except FileNotFoundError:
            raise web.HTTPNotFound(text="Not published yet.") from None
        with file:
            stat = os.fstat(file.fileno())
            identity = stat.st_ino, stat.st_mtime_ns, stat.st_size
            if identity not in tags:  # by content, so that a night without changes keeps the tag
                content = (await thread.run(file_digest, file, xxh3_128)).hexdigest()
                tags.clear()
                tags[identity] = content
                file.seek(0)
            tag = tags[identity]
            headers = {"ETag": f'W/"{tag}"', "Vary": "Accept-Encoding", "Cache-Control": "no-cache"}
            if any(known.value in (tag, "*") for known in request.if_none_match or ()):
                return web.Response(status=304, headers=headers)
            headers |= {"Content-Type": content_type, "X-Content-Type-Options": "nosniff"}
            response = web.StreamResponse(headers=headers)
            if not compress(request, response):
                response.content_length = stat.st_size
            await response.prepare(request)
            with suppress(ConnectionError):
                while request.method != "HEAD" and (chunk := await thread.run(file.read, 2**18)):
                    await response.write(chunk)
            return response


def compress(request: web.Request, response: web.StreamResponse) -> bool:
    """If the client takes gzip. Not for HEAD, after which aiohttp would send gzip's framing."""
    accepted = request.headers.get("Accept-Encoding", "")
    wanted = re.search(r"gzip(?!\s*;\s*q=0(\.0*)?\s*(,|$))", accepted, re.I)
    if not wanted or request.method == "HEAD":
        return False
    response.enable_compression(web.ContentCoding.gzip)
    return True
