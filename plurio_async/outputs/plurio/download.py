"""The plurio output's listings and schema: from files, or from URLs with a last good copy."""

from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

import anyio
import msgspec

from ...errors import PlurioError, StoreError, describe
from ...model import Reason
from ...store import kept_listings
from ...support.http import LARGEST_ANSWER, HttpError
from ...support.secrets import Location
from ...support.threads import Threads
from ..contract import Setup
from .listings import ListingError, read_categories, read_localisations
from .schema import Listings, compile_schema, imports

Files = dict[str, bytes]
"""A document under the name "", and those that it imports under theirs."""

_TIMEOUT = 30
_READERS: dict[str, Callable[[Files], Any]] = {
    "localisations": lambda files: read_localisations(files[""]),
    "categories": lambda files: read_categories(files[""]),
    "schema": lambda files: compile_schema(files[""], files),
}


class ListingLoader:
    def __init__(self, region: str, setup: Setup) -> None:
        self._region, self._setup = region, setup
        self._fetch = not setup.offline

    async def load(self, locations: dict[str, Location]) -> Listings:
        """Raises ListingError."""
        loaded: dict[str, Any] = dict.fromkeys(_READERS)

        async def load_one(name: str, location: Location) -> None:
            try:
                loaded[name] = await self._one(name, location, threads)
            except ListingError as error:  # the others still refresh their last good copies
                loaded[name] = error

        with Threads() as threads:
            async with anyio.create_task_group() as group:
                for name, location in locations.items():
                    group.start_soon(load_one, name, location)
        for listing in loaded.values():
            if isinstance(listing, ListingError):
                raise listing
        return Listings(**loaded)

    async def _one(self, name: str, location: Location, threads: Threads) -> Any:
        address, problem = f"{name} {self._region} {location}", "it is not fetched offline"
        try:
            if self._fetch or not location.is_url:
                files = {"": await self._get(name, location)}
                for other in await threads.run(imports, files[""]) if name == "schema" else ():
                    beside = (
                        urljoin(location, other)
                        if location.is_url
                        else Path(location).with_name(other)
                    )
                    files[other] = await self._get(name, Location(beside))
                listing = await threads.run(_READERS[name], files)
                if location.is_url:
                    await self._setup.store.run(
                        kept_listings.keep_listing,
                        address,
                        msgspec.msgpack.encode(files),
                        self._setup.now,
                    )
                return listing
        except StoreError:
            raise
        except (PlurioError, OSError) as error:
            problem = describe(error)
        if not (kept := await self._setup.store.run(kept_listings.kept_listing, address)):
            raise ListingError(f"{name} ({location.shown}): {problem}")
        fetched_at, copy = kept
        if self._fetch:
            note = Reason.OLD_LISTING(
                listing=name, address=location.shown, error=problem, date=fetched_at
            )
            self._setup.notes.append(note)
        return await threads.run(_READERS[name], msgspec.msgpack.decode(copy))

    async def _get(self, name: str, location: Location) -> bytes:
        if not location.is_url:
            with anyio.move_on_after(_TIMEOUT), Threads() as own:  # it may be left behind
                return await own.run(_read_file, Path(location))
            raise ListingError(f"it cannot be read within {_TIMEOUT} s")
        request: dict[str, Any] = {}
        # The portal's two PHP listings take their filter by POST. Anything else is a plain file.
        if (
            name != "schema"
            and location.partition("?")[0].endswith(".php")
            and "XML.php" not in location
        ):
            wanted = self._region if name == "localisations" else "agenda"
            request["data"] = {
                "filterView": wanted,
                "type": wanted,
                "lang": "de",
                "xml": "get_as_xml",
            }
        method = "POST" if request else "GET"
        answer = await self._setup.http.request(
            method, str(location), timeout=_TIMEOUT, retries=1, **request
        )
        if answer.status != 200:
            raise HttpError(f"HTTP {answer.status}")
        return answer.body


def _read_file(path: Path) -> bytes:
    if path.stat().st_size > LARGEST_ANSWER:
        raise ListingError(f"it is larger than the limit of {LARGEST_ANSWER >> 20} MB")
    return path.read_bytes()
