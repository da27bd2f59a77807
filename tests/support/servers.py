"""Loopback servers that the tests start."""

import asyncio
import importlib.util
import json
import socket
import sys
import threading
from contextlib import contextmanager
from functools import cache

from aiohttp import web

from tests.support import SHARED


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(app):
    """Serve an application, or a single handler, in a thread; yield its address."""
    if not isinstance(app, web.Application):
        handler, app = app, web.Application()
        app.router.add_route("*", "/{path:.*}", handler)
    loop, runner = asyncio.new_event_loop(), web.AppRunner(app, shutdown_timeout=0.1)
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        asyncio.run_coroutine_threadsafe(runner.setup(), loop).result()
        asyncio.run_coroutine_threadsafe(web.TCPSite(runner, "127.0.0.1", 0).start(), loop).result()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


@cache
def standin():
    spec = importlib.util.spec_from_file_location("standin", SHARED / "wiki" / "standin.py")
    sys.modules["standin"] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class Wiki:
    """The stand-in wiki. `meddle(parameters)` may answer a request in its place."""

    def __init__(self, bulk=0):
        self.data = json.loads((SHARED / "wiki" / "pages.json").read_text(encoding="utf-8"))
        standin().add_bulk(self.data, bulk, 1)
        self.requests, self.open, self.peak = [], 0, 0
        self.meddle = lambda parameters, request: None
        self.reload()

    def reload(self):
        self._wiki = standin().Wiki(self.data)

    def page(self, title):
        return next(page for page in self.data["pages"] if page["title"] == title)

    def answer(self, parameters):
        return standin().answer(self._wiki, dict(parameters), "http://wiki.example.org")

    async def handle(self, request):
        parameters = {**request.query, **await request.post()}
        self.requests.append(parameters)
        self.open += 1
        self.peak = max(self.peak, self.open)
        await asyncio.sleep(0.002)
        self.open -= 1
        own = self.meddle(parameters, request)
        return self.answer(parameters) if own is None else own
