"""Opening the store: its lock, its format version, and transactions."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from ..errors import StoreBusy, StoreError, describe
from ..model import wall_seconds
from ..support.files import PRIVATE
from ..support.sqlite import Db, scalar
from .migrations import conversions

MIGRATIONS = sorted(Path(__file__).with_name("migrations").glob("*.sql"), key=lambda p: int(p.stem))
_APPLICATION_ID = 0x706C7572  # "plur"

UPCOMING = "r.deleted_at IS NULL AND r.state IN ('live', 'cancelled') AND r.ends > :now"
"""Whether outputs get the record `r` at `:now`."""


def standing(row: str) -> str:
    """SQL for what a record or a version amounts to at `:now`: its state, or 'ended'."""
    return f"""CASE
        WHEN {row}.state = 'unpublished' THEN 'unpublished'
        WHEN {row}.ends <= :now THEN iif({row}.sure, 'ended', 'omitted')
        ELSE {row}.state END"""


def on_the_wall(now: datetime) -> int:
    """The value of `:now`."""
    return wall_seconds(now.date(), now.time())


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold the store for one writer. The system frees the lock if the process dies."""
    from filelock import FileLock, Timeout

    lock = FileLock(f"{path.resolve()}.lock", timeout=0, mode=PRIVATE, thread_local=False)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise StoreBusy(f"Another run is using the store {path}.") from None
    except OSError as error:
        raise StoreError(f"The store cannot be opened: {describe(error)}") from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def store_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise StoreError(f"The store {path} cannot be used: {error}.") from error


def open_for_writing(path: Path, dry_run: bool = False) -> Db:
    """Creates or migrates the store; a dry run migrates only a copy. The caller holds the lock."""
    with store_errors(path), ExitStack() as unless_returned:
        if not path.exists():
            path.touch(PRIVATE)  # SQLite gives its other files the same mode
        # Few statements are cached, since some are large.
        db = unless_returned.enter_context(closing(Db(path, cached_statements=16)))
        version = _format(db, path)
        if dry_run and 0 < version < len(MIGRATIONS):
            return _migrated_copy(db, version)
        db.executescript("""
            PRAGMA page_size = 16384;
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = NORMAL;
            PRAGMA secure_delete = FAST;
            PRAGMA cache_size = -4000;
            PRAGMA journal_size_limit = 67108864;
        """)
        _migrate(db, version)
        unless_returned.pop_all()
    return db


def open_for_reading(path: Path) -> Db:
    """A connection that sees one published state, whatever a run does meanwhile."""
    missing = StoreError(f"There is no store at {path} yet. `plurio run` makes it.")
    if not path.is_file():
        raise missing
    with store_errors(path), ExitStack() as unless_returned:
        db = unless_returned.enter_context(closing(_read_only(path)))
        db.execute("BEGIN")
        if not (version := _format(db, path)):
            raise missing
        if version < len(MIGRATIONS):
            return _migrated_copy(db, version)
        unless_returned.pop_all()
    return db


class _Unshared(Db):
    """Reads the store's main file alone, and takes no part in SQLite's locking."""

    def __init__(self, path: Path) -> None:
        self.path, self.written = path, path.stat().st_mtime_ns
        super().__init__(f"{path.as_uri()}?immutable=1", uri=True)


def _read_only(path: Path) -> Db:
    """SQLite's readers share two more files with the writer, which exist only while it is open.

    A user who may only read must not make them: either that fails, or it locks the writer out.
    """
    path = path.resolve()
    may_write = os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)
    return Db.read_only(path) if may_write or Path(f"{path}-wal").exists() else _Unshared(path)


def check_unchanged(db: Db) -> None:
    """After reading. Raises StoreError if that may have given a mix of two states."""
    if isinstance(db, _Unshared) and db.path.stat().st_mtime_ns != db.written:
        raise StoreError("A run changed the store while it was being read. Try again.")


def _migrate(db: Db, version: int) -> None:
    conversions.register(db)
    for number, script in enumerate(MIGRATIONS[version:], version + 1):
        db.executescript(f"""
            BEGIN; {script.read_text(encoding="utf-8")}
            PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {number};
            COMMIT;
        """)


def temporary_copy(db: Db) -> Db:
    with ExitStack() as unless_returned:
        copy = unless_returned.enter_context(closing(Db("")))
        db.backup(copy)
        unless_returned.pop_all()
    return copy


def _migrated_copy(db: Db, version: int) -> Db:
    """So that the release which wrote the store can still open it."""
    with ExitStack() as unless_returned:
        copy = unless_returned.enter_context(closing(temporary_copy(db)))
        _migrate(copy, version)
        unless_returned.pop_all()
    return copy


def begin_dry_run(db: Db) -> None:
    """From here on nothing is committed: closing the store undoes it all."""
    db.execute("BEGIN")


def require_dry_run(db: Db) -> None:
    """A full disk ends the transaction, after which every statement would be committed."""
    if not db.in_transaction:
        raise StoreError("The dry run was stopped, since the store could not hold its work.")


def check_format(path: Path) -> None:
    """Raises StoreError if a run could not use the file that is there."""
    if path.is_file():
        with store_errors(path), closing(_read_only(path)) as db:
            _format(db, path)


def _format(db: Db, path: Path) -> int:
    version: int = scalar(db, "PRAGMA user_version")
    foreign = scalar(db, "PRAGMA application_id") != _APPLICATION_ID
    if foreign and scalar(db, "SELECT count(*) FROM sqlite_schema"):
        raise StoreError(f"{path} is another program's database. Set `store` to a new file.")
    if version > len(MIGRATIONS):
        raise StoreError(
            f"The store {path} has the newer format {version}; this release reads up to "
            f"{len(MIGRATIONS)}. Upgrade plurio-async."
        )
    return version


@contextmanager
def transaction(db: Db) -> Iterator[None]:
    """All or nothing. Transactions nest."""
    db.execute("SAVEPOINT work")
    kept = False
    try:
        yield
        db.execute("RELEASE work")
        kept = True
    finally:
        if not kept and db.in_transaction:  # a full disk has rolled back already
            db.execute("ROLLBACK TO work")
            db.execute("RELEASE work")


def stamp(when: datetime) -> str:
    return when.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def take_change_numbers(db: Db, count: int) -> None:
    """Those that follow `last_change`."""
    db.execute("UPDATE counter SET change = change + ?", (count,))


def last_change(db: Db) -> int:
    """It keeps up with the clock's microseconds, so even a new store goes on from there."""
    db.execute("UPDATE counter SET change = max(change, ?)", (time.time_ns() // 1000,))
    return int(scalar(db, "SELECT change FROM counter"))
