"""An aiohttp service that harvests on a timer and on request.

    python service.py config.toml [PORT]

POST /harvest starts a run, GET /harvest shows its progress or its result, DELETE /harvest cancels.
"""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import suppress

from aiohttp import ClientSession, web

import plurio_async


class Harvester:
    def __init__(self, config: plurio_async.Config, every: float) -> None:
        self.config, self.every = config, every
        self.run: plurio_async.Run | None = None
        self.state: dict[str, object] = {"status": "idle"}
        self.wanted = asyncio.Event()

    async def lifetime(self, _: web.Application) -> AsyncIterator[None]:
        async with ClientSession() as session:
            timer = asyncio.create_task(self.keep_harvesting(session))
            yield
            timer.cancel()
            await asyncio.wait([timer])

    async def keep_harvesting(self, session: ClientSession) -> None:
        while True:
            await self.harvest(session)
            self.wanted.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self.wanted.wait(), self.every)

    async def harvest(self, session: ClientSession) -> None:
        progress: dict[str, int] = {}
        self.state = {"status": "running", "progress": progress}
        try:
            async with plurio_async.start(self.config, session=session) as self.run:
                async for event in self.run.progress():
                    progress[f"{event.name} {event.stage}"] = event.count
                report = await self.run.join()
        except plurio_async.Cancelled:
            self.state |= {"status": "cancelled"}
        except plurio_async.PlurioError as error:
            self.state |= {"status": "failed", "problems": [str(error)]}
        else:
            self.state |= {
                "status": report.outcome,
                "exported": report.exported,
                "problems": report.problems(),
            }

    async def show(self, _: web.Request) -> web.Response:
        return web.json_response(self.state)

    async def start(self, _: web.Request) -> web.Response:
        if self.state["status"] == "running":
            return web.json_response(self.state, status=409)
        self.state = {"status": "running", "progress": {}}
        self.wanted.set()
        return web.json_response(self.state, status=202)

    async def cancel(self, _: web.Request) -> web.Response:
        if self.run:
            await self.run.cancel()
        return web.Response(status=204)


def make_app(config: plurio_async.Config, every: float = 24 * 3600) -> web.Application:
    harvester, app = Harvester(config, every), web.Application()
    app.cleanup_ctx.append(harvester.lifetime)
    app.router.add_get("/harvest", harvester.show)
    app.router.add_post("/harvest", harvester.start)
    app.router.add_delete("/harvest", harvester.cancel)
    return app


if __name__ == "__main__":
    port = int(sys.argv[2]) if sys.argv[2:] else 8081
    web.run_app(make_app(plurio_async.load_config(sys.argv[1])), host="127.0.0.1", port=port)
