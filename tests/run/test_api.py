import asyncio
import gc
import logging
import signal
import subprocess
import sys
import threading
from datetime import UTC, datetime

import aiohttp
import psutil
import pytest
from aiohttp import web

import plurio_async
from tests.support.servers import serving
from tests.support.site import ENDLESS, NOW, Site
from tests.support.wiki import Wiki


class Rows:
    def __init__(self, *rows, before=None):
        self.rows, self.before = list(rows), before

    async def batches(self):
        if self.before:
            await self.before()
        yield self.rows


async def test_own_source_pipe_and_output(tmp_path):
    class Collector:
        def write(self, events):
            self.events = list(events)

    row = {
        "id": 1,
        "title": "Talk",
        "start": datetime(2031, 5, 10, 17, tzinfo=UTC),
        "categories": ["a", "b"],
        "description_fr": "Salut",
    }
    report = await plurio_async.harvest(
        plurio_async.parse_config({}, tmp_path),
        now=NOW,
        sources={"mine": Rows(row)},
        pipes=[lambda event: setattr(event, "subtitle", "Piped")],
        outputs={"mine": (output := Collector())},
    )
    (event,) = output.events
    assert (report.exported, event.subtitle, event.categories) == (1, "Piped", ("a", "b"))
    assert (event.schedule[0].start.hour, event.descriptions) == (19, {"fr": "Salut"})


async def test_failures_are_reported_or_are_our_own_exceptions(site):
    async def fail():
        async with asyncio.TaskGroup() as group:
            group.create_task(asyncio.to_thread(int, "x"))

    async def cancelled():
        raise asyncio.CancelledError

    report = await site.harvest(sources={"mine": Rows(before=fail), "typo": Rows({"titel": "x"})})
    assert report.exit_code == 3
    assert report.sources[1].error.startswith("ValueError: invalid literal")
    assert 'Did you mean "title"?' in report.sources[2].error
    assert (await site.harvest(sources={"mine": Rows(before=cancelled)})).exit_code == 3
    for options in ({"only": ["nope"]}, {"dryrun": True}, {"pipes": [fail]}):
        with pytest.raises(plurio_async.ConfigError):
            await site.harvest(**options)


async def test_a_database_and_a_wiki_are_harvested_at_the_same_time(site):
    """Each source can only finish once the other has got under way."""
    wiki, wiki_asked, database_read = Wiki(), threading.Event(), threading.Event()

    async def handle(request):
        wiki_asked.set()
        assert await asyncio.to_thread(database_read.wait, 20)
        return await wiki.handle(request)

    def pipe(event):
        if event.source == "museum":
            assert wiki_asked.wait(20)
            database_read.set()

    site.add(id=1)
    with serving(handle) as address:
        events = {"query": "[[Category:Event]]", "fields": {"start": "StartDate"}}
        site.settings["sources"]["wiki"] = {
            "type": "smw",
            "api": address,
            "events": events,
            "retries": 0,
        }
        report = await site.harvest(pipes=[pipe])
    assert (report.exit_code, [source.upcoming > 0 for source in report.sources]) == (
        0,
        [True, True],
    )


async def test_the_callers_session_is_used_and_left_open(site):
    async def handle(request):
        return web.Response(text=f"t,s\n{request.headers['X-Mine']},2031-05-10")

    with serving(handle) as address:
        site.settings["sources"] = {
            "s": {
                "type": "table",
                "path": address,
                "events": {"fields": {"title": "t", "start": "s"}},
            }
        }
        async with aiohttp.ClientSession(headers={"X-Mine": "Talk"}) as session:
            assert (await site.harvest(session=session)).new.examples[0].title == "Talk"
            assert not session.closed


async def test_only_keeps_the_events_of_a_source_that_is_not_passed(site):
    await site.harvest(sources={"mine": Rows({"id": 1, "title": "Talk", "start": "2031-05-10"})})
    assert [(await site.harvest(only=only)).exported for only in (["museum"], [])] == [1, 0]


async def test_the_handle(site):
    site.add_many(5)
    go = asyncio.Event()
    run = plurio_async.start(site.config(), now=NOW, sources={"slow": Rows(before=go.wait)})
    with pytest.raises(TimeoutError):
        await run.join(timeout=0.3)
    go.set()
    events = [event async for event in run.progress()]
    assert plurio_async.Progress("normalise", "museum", 5, "done") in events
    assert events[-1] == plurio_async.Progress("write", "plurio", 5, "done")
    assert (run.done, (await run.join()).exported) == (True, 5)


def process_state():
    return (
        set(threading.enumerate()),
        asyncio.all_tasks(),
        psutil.Process().children(),
        signal.getsignal(signal.SIGTERM),
        logging.getLogger("plurio_async").handlers[:],
        sys.getswitchinterval(),
    )


@pytest.mark.parametrize("ending", ["finish", "cancel", "timeout"])
async def test_nothing_is_left_behind_or_printed(site, capfd, ending):
    site.with_all_outputs().add_many(50)
    query, before = site.source["events"]["query"], process_state()
    if ending != "finish":
        site.source["events"]["query"] = ENDLESS
    if ending == "cancel":
        run = plurio_async.start(site.config())
        await asyncio.sleep(0.3)
        await run.cancel()
        with pytest.raises(plurio_async.Cancelled):
            await run.join()
    elif ending == "timeout":
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(site.harvest(), 0.3)
    site.source["events"]["query"] = query
    assert (await site.harvest()).exported == 50
    assert process_state() == before
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("stage", ["normalise", "write"])
async def test_a_cancelled_run_keeps_no_lock_and_no_process(site, stage, at_once_in_workers):
    site.add_many(20_000)
    gc.disable()  # which would close what the run had left open
    try:
        async with plurio_async.start(site.config(), now=NOW) as run:
            async for progress in run.progress():
                if progress.stage == stage and progress.count > 3000:
                    children = psutil.Process().children()
                    break
        assert len(psutil.Process().children()) == len(children) - 2
        site.sql("DELETE FROM events WHERE id > 10")
        assert (await site.harvest(force=True)).exported == 10
    finally:
        gc.enable()


async def test_several_harvests_in_one_loop(tmp_path):
    sites = [Site(tmp_path / str(n)) for n in range(3)]
    for count, site in enumerate(sites, 1):
        site.add_many(count * 100)
    results = await asyncio.gather(
        *(site.harvest() for site in (*sites, sites[0])), return_exceptions=True
    )
    assert sorted(r.exported for r in results if isinstance(r, plurio_async.Report)) == [
        100,
        200,
        300,
    ]
    assert sum(isinstance(result, plurio_async.StoreBusy) for result in results) == 1


def test_a_small_run_loads_only_what_it_needs(site):
    site.add(id=1)
    site.write_config()
    code = (
        "import asyncio, sys, plurio_async as p; "
        "asyncio.run(p.harvest(p.load_config())); print(*sys.modules)"
    )
    loaded = subprocess.check_output(
        [sys.executable, "-c", code], cwd=site.folder, text=True
    ).split()
    assert "lxml" in loaded
    assert not {
        "aiohttp",
        "pyodbc",
        "icalendar",
        "babel",
        "rich",
        "phonenumbers",
        "aiosmtplib",
    } & set(loaded)


async def test_a_source_that_cannot_open_another_store_fails_alone(site):
    async def fail():
        raise plurio_async.StoreError("There is no store.")

    site.add(id=1)
    report = await site.harvest(sources={"mine": Rows(before=fail)})
    assert (report.exit_code, report.exported) == (3, 1)


async def test_equal_values_of_different_types_name_different_entries(site):
    rows = [{"id": n, "people": value, "place": value} for n, value in enumerate((1.0, True))]
    source = Rows(*({"title": "Talk", "start": "2031-05-10"} | row for row in rows))
    await site.harvest(sources={"mine": source})
    events = [event async for event in plurio_async.events(site.config(), now=NOW)]
    assert [(e.people[0].name, e.place.name) for e in events] == [("1", "1"), ("true", "true")]
