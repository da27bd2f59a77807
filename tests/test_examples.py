import asyncio
import json
import os
import shutil
import sqlite3
from contextlib import closing

import pytest
from aiohttp.test_utils import TestClient, TestServer

from examples import service
from tests.support import ROOT, plurio
from tests.support.servers import serving
from tests.support.site import ENDLESS
from tests.support.wiki import Wiki


def run_example(tmp_path, config, **variables):
    for folder in ("examples", "plurio_async/demo"):
        shutil.copytree(
            ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("out", "theatre.db")
        )
    shutil.copy(ROOT / "config.toml", tmp_path)
    with closing(sqlite3.connect(tmp_path / "examples/normalised/theatre.db")) as db:
        db.executescript((ROOT / "examples/normalised/theatre.sql").read_text(encoding="utf-8"))
    result = plurio(
        "run", "-c", tmp_path / config, "--json", "--now", "2027-01-02", env=os.environ | variables
    )
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize(
    ("config", "exported", "omitted"),
    [
        ("config.toml", 5, 1),
        ("examples/sql/config.toml", 3, 2),
        ("examples/normalised/config.toml", 3, 0),
        ("examples/spreadsheet/config.toml", 3, 0),
        ("examples/calendar/config.toml", 2, 0),
        ("examples/json/config.toml", 2, 0),
        ("examples/xml/config.toml", 2, 0),
        ("examples/webpage/config.toml", 2, 0),
        ("examples/wikidump/config.toml", 2, 0),
    ],
)
def test_configurations(tmp_path, config, exported, omitted):
    report = run_example(tmp_path, config)
    assert (report["exported"], len(report["omitted"])) == (exported, omitted)


def test_the_wiki_configuration(tmp_path):
    with serving(Wiki().handle) as address:
        assert (
            run_example(tmp_path, "examples/wiki/config.toml", WIKI_API=address)["exported"] == 21
        )


async def reaches(client, status):
    async with asyncio.timeout(20):
        while (state := await (await client.get("/harvest")).json())["status"] != status:
            await asyncio.sleep(0.02)
    return state


async def test_the_service_harvests_on_request_and_cancels(site):
    site.add_many(2, start="2099-01-01")
    site.sql("CREATE VIEW shown AS SELECT * FROM events")
    site.source["events"]["query"] = "SELECT * FROM shown"
    async with TestClient(TestServer(service.make_app(site.config()))) as client:
        state = await reaches(client, "published")
        assert (state["exported"], state["progress"]["museum fetch"]) == (2, 2)
        site.sql("DROP VIEW shown")
        site.sql(f"CREATE VIEW shown AS {ENDLESS}")
        assert [(await client.post("/harvest")).status for _ in range(2)] == [202, 409]
        await client.delete("/harvest")
        await reaches(client, "cancelled")


async def test_the_service_harvests_on_a_timer(site):
    async with TestClient(TestServer(service.make_app(site.config(), every=0.1))) as client:
        await reaches(client, "published")
        site.add(id=1, start="2099-01-01")
        async with asyncio.timeout(20):
            while (await reaches(client, "published"))["exported"] != 1:
                await asyncio.sleep(0.02)
    assert list(site.exported()) == ["1"]
