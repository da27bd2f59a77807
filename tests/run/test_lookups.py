"""The async-LRU caches of places, people and organisations."""

import asyncio
import logging

import pytest

from plurio_async.harvesting.lookup import Lookup

KEYS = [str(number) for number in range(200)]


async def test_concurrent_callers_share_batched_loads():
    loads = []

    async def load(keys):
        loads.append(len(keys))
        await asyncio.sleep(0.01)
        return {key: key * 2 for key in keys}

    lookup = Lookup(load, size=150)
    results = await asyncio.gather(*(lookup.get(KEYS) for _ in range(50)))
    assert results == [{key: key * 2 for key in KEYS}] * 50
    assert await lookup.get(["7", "7", "x"]) == {"7": "77", "x": "xx"}
    assert loads == [150, 50, 1]
    info = lookup.cache_info()
    assert (info.hits, info.misses, info.currsize) == (49 * 200 + 1, 201, 201)
    await lookup.aclose()


async def test_a_load_that_fails_is_not_cached():
    answers = [ConnectionError(), {"a": 1}]

    async def load(keys):
        if isinstance(answer := answers.pop(0), Exception):
            raise answer
        return answer

    lookup = Lookup(load)
    with pytest.raises(ConnectionError):
        await lookup.get(["a"])
    assert await lookup.get(["a"]) == {"a": 1}
    await lookup.aclose()


def test_a_runs_cache_has_one_item_for_each_entry(site, caplog):
    site.add("places", *({"id": n} for n in range(2, 701)))
    site.add("events", *({"id": n, "place": n % 700 + 1} for n in range(2100)))
    caplog.set_level(logging.DEBUG, "plurio_async")
    for _ in range(2):  # also on a night without changes
        caplog.clear()
        site.run()
        (line,) = (line for line in caplog.messages if line.startswith("places of museum"))
        assert line.endswith("misses=700, maxsize=None, currsize=700)")
