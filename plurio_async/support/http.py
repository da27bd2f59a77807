"""HTTP for one run: one session, bounded retries, size limits, and no address in any message."""

import logging
import zlib
from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import aclosing
from datetime import UTC, datetime
from io import BytesIO
from typing import IO, TYPE_CHECKING, Any, NamedTuple

import anyio
import anyio.lowlevel

from .. import __version__
from ..errors import PlurioError
from .threads import Threads
from .unzipping import Unzipper

if TYPE_CHECKING:
    import aiohttp

log = logging.getLogger(__name__)

LARGEST_ANSWER = 64 * 2**20
LONGEST_WAIT = 120
_PASSING = {408, 429, 500, 502, 503, 504}


class HttpError(PlurioError):
    """The server gave no usable answer."""


class Answer(NamedTuple):
    status: int
    headers: Mapping[str, str]
    cookies: dict[str, str]
    body: bytes


class Http:
    def __init__(self, session: "aiohttp.ClientSession | None" = None, contact: str = "") -> None:
        self._session, self._ours = session, session is None
        contact = contact if contact.isascii() and contact.isprintable() else ""
        self._agent = f"plurio-async/{__version__}" + (f" ({contact})" if contact else "")

    async def aclose(self) -> None:
        if self._session and self._ours:
            with anyio.CancelScope(shield=True):
                await self._session.close()

    async def request(
        self,
        method: str,
        url: str,
        *,
        timeout: float,
        retries: int = 2,
        into: IO[bytes] | None = None,
        largest: int = LARGEST_ANSWER,
        busy: Callable[[Answer], bool] = lambda _: False,
        **options: Any,
    ) -> Answer:
        """Retries what may pass. Any other status is the caller's to judge."""
        if self._session is None:
            with Threads() as loader:  # the import would hold the event loop for 150 ms
                await loader.run(__import__, "aiohttp")
        import aiohttp

        attempt = 0
        while True:
            wait = 0.2 * 2**attempt
            try:
                answer = await self._once(method, url, timeout, into, largest, options)
            except TimeoutError:
                problem = f"no complete answer within {timeout:g} s"
                attempt = max(attempt, retries - 1)  # a server that slow gets one more try
            except (aiohttp.ClientSSLError, aiohttp.InvalidURL, ValueError) as error:
                raise HttpError(_described(error)) from None
            except (aiohttp.ClientError, OSError) as error:
                problem = _described(error)
            except zlib.error:
                problem = "the compressed answer is cut short or damaged"
            else:
                if answer.status not in _PASSING and not busy(answer):
                    return answer
                problem = f"HTTP {answer.status}" if answer.status != 200 else "the server lags"
                wait = max(wait, _retry_after(answer.headers.get("Retry-After", "")))
                if wait > LONGEST_WAIT:
                    raise HttpError(f"{problem}, and it asks to wait {wait:.0f} s")
            if (attempt := attempt + 1) > retries:
                raise HttpError(problem)
            log.debug("%s; trying again in %.1f s", problem, wait)
            await anyio.sleep(min(wait, LONGEST_WAIT))

    async def _once(
        self,
        method: str,
        url: str,
        timeout: float,
        into: IO[bytes] | None,
        largest: int,
        options: dict[str, Any],
    ) -> Answer:
        import aiohttp

        if self._session is None:
            self._session = aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar())
        sink = into or BytesIO()
        sink.seek(0)
        sink.truncate()
        async with self._session.request(
            method,
            url,
            headers={"User-Agent": self._agent, "Accept-Encoding": "gzip"},
            auto_decompress=False,
            timeout=aiohttp.ClientTimeout(total=timeout),
            raise_for_status=False,
            **options,
        ) as response:
            too_large = HttpError(f"the answer is larger than the limit of {largest >> 20} MB")
            if method != "HEAD" and (response.content_length or 0) > largest:
                raise too_large
            async with aclosing(_chunks(response)) as chunks:
                async for chunk in chunks:
                    sink.write(chunk)
                    if sink.tell() > largest:
                        raise too_large
            cookies = {name: morsel.value for name, morsel in response.cookies.items()}
            body = sink.getvalue() if isinstance(sink, BytesIO) else b""
            return Answer(response.status, response.headers, cookies, body)


async def _chunks(response: "aiohttp.ClientResponse") -> AsyncGenerator[bytes, None]:
    coding = response.headers.get("Content-Encoding", "").lower()
    zipped = coding in ("gzip", "x-gzip", "deflate") and response.method != "HEAD"
    unzipper = Unzipper()
    async for chunk in response.content.iter_chunked(2**18):
        for piece in unzipper.feed(chunk) if zipped else [chunk]:
            yield piece
            await anyio.lowlevel.checkpoint()
    if zipped and response.status == 200:
        unzipper.finish()


def _described(error: Exception) -> str:
    """aiohttp's own messages can hold the whole URL, with its password or token."""
    import aiohttp

    if isinstance(error, aiohttp.ClientConnectorError):
        return str(error)
    if isinstance(error, ValueError):
        return "the address is not valid"
    return f"the connection broke ({type(error).__name__})"


def _retry_after(header: str) -> float:
    from email.utils import parsedate_to_datetime

    try:
        if header.isdigit():
            return int(header)
        return (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds()
    except (ValueError, TypeError):
        return 0
