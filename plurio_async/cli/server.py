"""Serving the configured outputs, and nothing else."""

from datetime import UTC, datetime
from functools import partial

from aiohttp import web

from ..config import Config
from ..errors import StoreError
from ..outputs.contract import WITHIN_FOLDER, Handler
from ..store import views
from ..store.access import opened


def make_app(config: Config) -> web.Application:
    routes: dict[str, Handler] = {"/health": partial(_health, config)}
    for name, output in config.outputs.items():
        own = output.routes(name, config.store)
        if not routes.keys().isdisjoint(own):
            # All of them, so that the links between them hold.
            routes |= {f"/{name}{path}": handler for path, handler in own.items()}
        routes = own | routes
    folders = sorted((path for path in routes if path.endswith("/*")), key=len, reverse=True)

    async def by_path(request: web.Request) -> web.StreamResponse:
        around = (path for path in folders if request.path.startswith(path.removesuffix("*")))
        if path := request.path if request.path in routes else next(around, None):
            request[WITHIN_FOLDER] = request.path.removeprefix(path.removesuffix("*"))
            response: web.StreamResponse = await routes[path](request)
            return response
        if request.path == "/":
            return web.json_response(sorted(routes))
        raise web.HTTPNotFound

    app = web.Application()
    app.router.add_get("/{path:.*}", by_path)
    return app


async def _health(config: Config, _: web.Request) -> web.Response:
    """503 until a run has published everything."""
    try:
        async with opened(config.store, writing=False) as store:
            finished = await store.run(views.last_good_run)
    except StoreError:
        finished = None
    age = finished and int((datetime.now(UTC) - datetime.fromisoformat(finished)).total_seconds())
    return web.json_response(
        {"last_good_run": finished, "age_seconds": age},
        status=200 if finished else 503,
        headers={"Cache-Control": "no-store"},
    )
