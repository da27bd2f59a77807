"""The plurio output's listings and schema: from files, or from URLs with a last good copy."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

import anyio
import msgspec

from .. import causes
from ..config.secrets import Location
from ..config.settings import PlurioOutput
from ..errors import PlurioError, StoreError, describe
from ..http import LARGEST_ANSWER, Http, HttpError
from ..model import Note
from ..outputs.plurio.listings import ListingError, read_categories, read_localisations
from ..outputs.plurio.schema import OWN_SCHEMA, Listings, compile_schema, imports
from ..store import exports
from ..threads import Threads
from .store_thread import StoreThread

Files = dict[str, bytes]
"""A document under the name "", and those that it imports under theirs."""

_READERS: dict[str, Callable[[Files], Any]] = {
    "localisations": lambda files: read_localisations(files[""]),
    "categories": lambda files: read_categories(files[""]),
    "schema": lambda files: compile_schema(files[""], files),
}


class ListingLoader:
    def __init__(
        self, settings: PlurioOutput, http: Http, store: StoreThread, now: datetime, fetch: bool
    ):
        self._settings, self._http, self._store = settings, http, store
        self._now, self._fetch = now, fetch
        self.notes: list[Note] = []

    async def load(self) -> Listings | ListingError:
        """The error is returned, since it costs the plurio output alone."""
        loaded: dict[str, Any] = {}

        async def load_one(name: str, location: Location | None) -> None:
            try:
                loaded[name] = location and await self._one(name, location, threads)
            except ListingError as error:
                loaded[name] = error

        with Threads() as threads:
            async with anyio.create_task_group() as group:
                for name in _READERS:
                    default = Location(OWN_SCHEMA) if name == "schema" else None
                    group.start_soon(load_one, name, getattr(self._settings, name) or default)
        errors = (loaded[name] for name in _READERS if isinstance(loaded[name], ListingError))
        return next(errors, None) or Listings(**loaded)

    async def _one(self, name: str, location: Location, threads: Threads) -> Any:
        address, problem = f"{name} {self._settings.region} {location}", "it is not fetched offline"
        try:
            if self._fetch or not location.is_url:
                files = {"": await self._get(name, location, threads)}
                for other in await threads.run(imports, files[""]) if name == "schema" else ():
                    beside = (
                        urljoin(location, other)
                        if location.is_url
                        else Path(location).with_name(other)
                    )
                    files[other] = await self._get(name, Location(beside), threads)
                listing = await threads.run(_READERS[name], files)
                if location.is_url:
                    await self._store.run(
                        exports.keep_listing, address, msgspec.msgpack.encode(files), self._now
                    )
                return listing
        except StoreError:
            raise
        except (PlurioError, OSError) as error:
            problem = describe(error)
        if not (kept := await self._store.run(exports.kept_listing, address)):
            raise ListingError(f"{name} ({location.shown}): {problem}")
        if self._fetch:
            reason = f"{name} ({location.shown}): {problem}. The copy of {kept[0]} is used."
            self.notes.append(Note(causes.OLD_LISTING, reason))
        return await threads.run(_READERS[name], msgspec.msgpack.decode(kept[1]))

    async def _get(self, name: str, location: Location, threads: Threads) -> bytes:
        if not location.is_url:
            return await threads.run(_read_file, Path(location))
        request: dict[str, Any] = {}
        # The portal's two PHP listings take their filter by POST. Anything else is a plain file.
        if (
            name != "schema"
            and location.partition("?")[0].endswith(".php")
            and "XML.php" not in location
        ):
            wanted = self._settings.region if name == "localisations" else "agenda"
            request["data"] = {
                "filterView": wanted,
                "type": wanted,
                "lang": "de",
                "xml": "get_as_xml",
            }
        method = "POST" if request else "GET"
        answer = await self._http.request(method, str(location), timeout=30, retries=1, **request)
        if answer.status != 200:
            raise HttpError(f"HTTP {answer.status}")
        return answer.body


def _read_file(path: Path) -> bytes:
    if path.stat().st_size > LARGEST_ANSWER:
        raise ListingError(f"it is larger than the limit of {LARGEST_ANSWER >> 20} MB")
    return path.read_bytes()
