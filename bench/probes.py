"""Small programs that the benchmarks run as processes of their own."""

import asyncio
import sys
import time


def bare_dump(path: str) -> None:
    """The yardstick for dumps: one iterparse pass, and the wikitext library on the event pages."""
    import mwparserfromhell
    from lxml import etree

    for _, page in etree.iterparse(path, tag="{*}page"):
        text = page.findtext("{*}revision/{*}text") or ""
        if text.startswith("{{Event"):
            mwparserfromhell.parse(text)
        page.clear()


async def harvest(path: str) -> None:
    import plurio_async

    (await plurio_async.harvest(plurio_async.load_config(path))).raise_for_status()


async def iterate(path: str) -> None:
    import plurio_async

    assert sum([1 async for _ in plurio_async.events(plurio_async.load_config(path))])


async def embedded(path: str) -> None:
    """Prints the longest wait for `cancel`, and the longest that the event loop was held."""
    from plurio_async import load_config, start

    config, held, waits = load_config(path), 0.0, []

    async def tick() -> None:
        nonlocal held
        while True:
            before = time.perf_counter()
            await asyncio.sleep(0.005)
            held = max(held, time.perf_counter() - before - 0.005)

    ticker = asyncio.create_task(tick())
    for stage, count in (("normalise", 10_000), ("write", 0), ("write", 30_000)):
        run = start(config)
        async for progress in run.progress():
            if progress.stage == stage and progress.count >= count:
                break
        assert not run.done
        before = time.perf_counter()
        await run.cancel()
        waits.append(time.perf_counter() - before)
    config.store.unlink()
    (await start(config).join()).raise_for_status()
    ticker.cancel()
    print(max(waits), held)


if __name__ == "__main__":
    result = globals()[sys.argv[1]](sys.argv[2])
    if result is not None:
        asyncio.run(result)
