"""The store, as tasks use it: every statement runs in one thread, off the event loop."""

from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar, TypeVarTuple

from ..errors import StoreError
from ..support.sqlite import Db
from ..support.threads import Threads
from .db import locked, open_for_reading, open_for_writing, store_errors
from .kept_listings import copy_listings

T = TypeVar("T")
Args = TypeVarTuple("Args")


class StoreThread:
    def __init__(self, path: Path, db: Db, thread: Threads) -> None:
        self._path, self._db, self._thread = path, db, thread

    async def run(self, function: Callable[[Db, *Args], T], *args: *Args) -> T:
        """Short work. It is never interrupted, since other sources share the connection."""
        with store_errors(self._path):
            return await self._thread.run(function, self._db, *args)

    async def run_alone(self, function: Callable[[Db, *Args], T], *args: *Args) -> T:
        """Long work, while no other task uses the store. Cancelling interrupts it."""
        with store_errors(self._path):
            return await self._thread.run(function, self._db, *args, interrupt=self._db.interrupt)


@asynccontextmanager
async def opened(
    path: Path, writing: bool = True, scratch: bool = False, dry_run: bool = False
) -> AsyncIterator[StoreThread]:
    """A scratch store is a temporary one that starts with the real one's listings."""
    stack = ExitStack()

    def connect() -> Db:
        if scratch:
            folder = stack.enter_context(TemporaryDirectory(prefix="plurio-"))
            db = stack.enter_context(closing(open_for_writing(Path(folder, "plurio.db"))))
            with suppress(StoreError), closing(open_for_reading(path)) as real:
                copy_listings(real, db)
            return db
        if not writing:
            return stack.enter_context(closing(open_for_reading(path)))
        stack.enter_context(locked(path))
        return stack.enter_context(closing(open_for_writing(path, dry_run)))

    with Threads() as thread:
        try:
            yield StoreThread(path, await thread.run(connect), thread)
        finally:
            await thread.close_with(stack.close)
