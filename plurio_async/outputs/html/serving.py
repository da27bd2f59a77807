"""The site's folder, for `plurio serve`."""

from pathlib import Path

from aiohttp import web

from ...support.serving import send_file
from ...support.threads import Threads
from ..contract import WITHIN_FOLDER
from ..vcalendar.document import CONTENT_TYPE
from .layout import PICTURE_TYPES
from .manifest import is_listed

_TYPES = PICTURE_TYPES | {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".ics": CONTENT_TYPE,
    ".js": "text/javascript; charset=utf-8",
    ".xml": "application/xml",
}


async def send_listed_file(folder: Path, request: web.Request) -> web.StreamResponse:
    name = request[WITHIN_FOLDER]
    content_type = _TYPES.get(Path(name).suffix.lower())
    with Threads() as thread:
        is_ours = await thread.run(is_listed, folder, name)
    if not (is_ours and content_type):
        raise web.HTTPNotFound
    return await send_file(folder / name, content_type, {}, request)
