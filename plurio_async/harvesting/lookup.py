"""A run's cache of places, of people, of organisations or of pictures."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Generic, TypeVar

import anyio
from async_lru import alru_cache

V = TypeVar("V")


class Lookup(Generic[V]):
    """An async-LRU cache with one item for each key, whose misses are loaded in batches."""

    def __init__(self, load: Callable[[Sequence[str]], Awaitable[dict[str, V]]], size: int = 1000):
        self._load, self._size = load, size
        self._loading = anyio.Lock()
        self._loaded = loaded = dict[str, V]()

        async def take(key: str) -> V:
            return loaded.pop(key)

        # Wrapped here, not as a method, whose cache would outlive the run.
        self._cached = alru_cache(maxsize=None)(take)
        self.cache_info = self._cached.cache_info

    async def get(self, keys: Iterable[str]) -> dict[str, V]:
        """Each distinct key counts as one hit or one miss."""
        cached, found, absent = self._cached, {}, []
        for key in dict.fromkeys(keys):
            if cached.cache_contains(key):
                found[key] = await cached(key)
            else:
                absent.append(key)
        if absent:
            async with self._loading:
                found |= await self._load_absent(absent)
        return found

    async def _load_absent(self, keys: list[str]) -> dict[str, V]:
        cached = self._cached
        # Those that another task was loading have arrived by now.
        found = {key: await cached(key) for key in keys if cached.cache_contains(key)}
        missed = [key for key in keys if key not in found]
        for start in range(0, len(missed), self._size):
            batch = missed[start : start + self._size]
            self._loaded.update(await self._load(batch))
            found.update(zip(batch, await asyncio.gather(*map(cached, batch)), strict=True))
        return found

    async def aclose(self) -> None:
        """The cache fills each item in a task of its own, which must not outlive the run."""
        with anyio.CancelScope(shield=True):
            await self._cached.cache_close()
        self._cached.cache_clear()
