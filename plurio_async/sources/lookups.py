"""Per-run caches of what events refer to."""

from collections.abc import Awaitable, Callable, Hashable, Iterable, Sequence
from typing import Generic, TypeVar

import anyio
import anyio.lowlevel
from async_lru import alru_cache

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Lookup(Generic[K, V]):
    """Loads each key once, however many tasks ask for it, and loads misses in batches.

    The async-LRU cache is keyed by the batch in which a key was first missed. Callers that meet a
    batch in flight share its one fetch. An entry per key would cost a task per key.
    """

    def __init__(self, load: Callable[[Sequence[K]], Awaitable[dict[K, V]]], size: int = 1000):
        self._size = size
        self._batch_of: dict[K, int] = {}
        self._batches: list[list[K]] = []
        self._loading: set[anyio.CancelScope] = set()
        self._closed = False

        async def load_batch(number: int) -> dict[K, V]:
            with anyio.CancelScope() as scope:
                self._loading.add(scope)
                try:
                    if not self._closed:
                        return await load(self._batches[number])
                finally:
                    self._loading.discard(scope)
            return {}

        # Wrapped here, not as a method, whose cache would outlive the run.
        self._load = alru_cache(maxsize=None)(load_batch)

    async def get(self, keys: Iterable[K]) -> dict[K, V]:
        wanted = dict.fromkeys(keys)
        missed = [key for key in wanted if key not in self._batch_of]
        for start in range(0, len(missed), self._size):
            batch = missed[start : start + self._size]
            self._batch_of.update(dict.fromkeys(batch, len(self._batches)))
            self._batches.append(batch)
        numbers = sorted(set(map(self._batch_of.__getitem__, wanted)))
        loaded = {number: await self._load(number) for number in numbers}
        return {key: loaded[self._batch_of[key]][key] for key in wanted}

    async def aclose(self) -> None:
        """The cache runs each load as a task of its own, which must not outlive the run."""
        self._closed = True
        with anyio.CancelScope(shield=True):
            for scope in self._loading:
                scope.cancel()
            await anyio.lowlevel.checkpoint()
            while self._loading:  # noqa: ASYNC110
                await anyio.sleep(0.005)
            await self._load.cache_close(wait=True)
        del self._load  # it points back here, and all that was loaded would wait for the collector
