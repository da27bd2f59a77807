"""The store, as tasks use it: every statement runs in one thread, off the event loop."""

from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, closing, suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar, TypeVarTuple

from ..errors import StoreError
from ..support.sqlite import Db
from ..support.threads import Threads
from . import undo
from .db import (
    check_unchanged,
    locked,
    open_for_reading,
    open_for_writing,
    store_errors,
    temporary_copy,
)
from .kept_listings import copy_listings

T = TypeVar("T")
Args = TypeVarTuple("Args")


class StoreThread:
    def __init__(self, path: Path, db: Db, thread: Threads) -> None:
        self._path, self._db, self._thread = path, db, thread

    async def run(self, function: Callable[[Db, *Args], T], *args: *Args) -> T:
        """Short work. It is never interrupted, since other sources share the connection."""
        with store_errors(self._path):
            result = await self._thread.run(function, self._db, *args)
        check_unchanged(self._db)
        return result

    async def run_alone(self, function: Callable[[Db, *Args], T], *args: *Args) -> T:
        """Long work, while no other task uses the store. Cancelling interrupts it."""
        with store_errors(self._path):
            result = await self._thread.run(function, self._db, *args, interrupt=self._db.interrupt)
        check_unchanged(self._db)
        return result


@asynccontextmanager
async def opened(
    path: Path, writing: bool = True, scratch: bool = False, rehearsed_at: datetime | None = None
) -> AsyncIterator[StoreThread]:
    """A scratch store is a temporary one that starts with the real one's listings.

    `rehearsed_at` is the time of a dry run.
    """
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
        db = stack.enter_context(closing(open_for_writing(path, dry_run=bool(rehearsed_at))))
        if rehearsed_at and undo.is_due(db, rehearsed_at):
            return stack.enter_context(closing(temporary_copy(db)))
        return db

    with Threads() as thread:
        try:
            yield StoreThread(path, await thread.run(connect), thread)
        finally:
            await thread.close_with(stack.close)
