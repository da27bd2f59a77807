"""HTTP for one run: one session, bounded retries, size receiving, and no address in any message."""

import logging
import zlib
from collections.abc import AsyncGenerator, Callable, Collection, Mapping
from contextlib import aclosing
from datetime import UTC, datetime
from io import BytesIO
from typing import IO, TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urljoin

import anyio
import anyio.lowlevel

from .. import __version__
from ..errors import PlurioError
from .routes import origin, proxy_for, with_the_login_of
from .threads import Threads
from .unzipping import Unzipper

if TYPE_CHECKING:
    import aiohttp

log = logging.getLogger(__name__)

LARGEST_ANSWER = 64 * 2**20
LONGEST_WAIT = 120
REDIRECTS = {301, 302, 303, 307, 308}
_MOST_REDIRECTS = 10
PASSING = frozenset({408, 429, 500, 502, 503, 504})


class HttpError(PlurioError):
    """The server gave no usable answer."""


class Answer(NamedTuple):
    status: int
    headers: Mapping[str, str]
    cookies: dict[str, str]
    body: bytes
    url: str
    """Where it came from, after any redirects."""


class _Hop(NamedTuple):
    """One request. A redirect leads to the next."""

    method: str
    url: str
    headers: Mapping[str, str]
    options: dict[str, Any]

    def redirected(self, answer: Answer) -> "_Hop":
        url = urljoin(answer.url, answer.headers["Location"])
        keeps_its_body = answer.status in (307, 308)
        method = self.method if keeps_its_body or self.method == "HEAD" else "GET"
        options = {"data": self.options.get("data") if keeps_its_body else None}
        if "cookies" in self.options:
            options["cookies"] = {}
        if origin(url) != origin(self.url):
            return _Hop(method, url, {}, options)
        return _Hop(method, with_the_login_of(self.url, url), self.headers, options)


class _Receiving(NamedTuple):
    into: IO[bytes] | None
    largest: int
    may_follow: Callable[[str], bool]


class _Connections:
    """What all the clients of one run share."""

    def __init__(self, session: "aiohttp.ClientSession | None") -> None:
        self.session, self.are_ours = session, session is None


class Http:
    def __init__(
        self, session: "aiohttp.ClientSession | None" = None, contact: str = "", agent: str = ""
    ) -> None:
        self._connections = _Connections(session)
        contact = contact if contact.isascii() and contact.isprintable() else ""
        self.agent = agent or f"plurio-async/{__version__}" + (f" ({contact})" if contact else "")
        self._jar: aiohttp.CookieJar | None = None

    def for_a_source(self, agent: str | None) -> "Http":
        """On the same connections, with cookies of its own."""
        other = Http(agent=agent or self.agent)
        other._connections = self._connections
        return other

    async def aclose(self) -> None:
        if self._connections.session and self._connections.are_ours:
            with anyio.CancelScope(shield=True):
                await self._connections.session.close()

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
        passing: Collection[int] = PASSING,
        headers: Mapping[str, str] | None = None,
        may_follow: Callable[[str], bool] = lambda _: True,
        **options: Any,
    ) -> Answer:
        """Retries what may pass. Any other status is the caller's to judge.

        `headers` go to the origin of `url` alone. A redirect that it may not follow is the answer.
        With the option `cookies`, the caller keeps them itself.
        """
        if self._connections.session is None:
            with Threads() as loader:  # the import would hold the event loop for 150 ms
                await loader.run(__import__, "aiohttp")
        import aiohttp

        first = _Hop(method, url, headers or {}, options)
        receiving = _Receiving(into, largest, may_follow)
        attempt = 0
        while True:
            wait = 0.2 * 2**attempt
            try:
                with anyio.fail_after(timeout):
                    answer = await self._followed(first, receiving)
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
                if answer.status not in passing and not busy(answer):
                    return answer
                problem = f"HTTP {answer.status}" if answer.status != 200 else "the server lags"
                wait = max(wait, retry_after(answer.headers.get("Retry-After", "")))
                if wait > LONGEST_WAIT:
                    raise HttpError(f"{problem}, and it asks to wait {wait:.0f} s")
            if (attempt := attempt + 1) > retries:
                raise HttpError(problem)
            log.debug("%s; trying again in %.1f s", problem, wait)
            await anyio.sleep(min(wait, LONGEST_WAIT))

    async def _followed(self, hop: _Hop, receiving: _Receiving) -> Answer:
        """Redirects are followed here, since each hop has its own proxy, cookies and headers."""
        for _ in range(_MOST_REDIRECTS + 1):
            answer = await self._once(hop, receiving.into, receiving.largest)
            if answer.status not in REDIRECTS or "Location" not in answer.headers:
                return answer
            hop = hop.redirected(answer)
            if not receiving.may_follow(hop.url):
                return answer
        raise HttpError(f"it redirects more than {_MOST_REDIRECTS} times")

    async def _once(self, hop: _Hop, into: IO[bytes] | None, largest: int) -> Answer:
        import aiohttp
        from yarl import URL

        connections, method = self._connections, hop.method
        if connections.session is None:
            connections.session = aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar())
        if self._jar is None:
            self._jar = aiohttp.CookieJar(unsafe=True, quote_cookie=False)  # also those of IP hosts
        sink = into or BytesIO()
        sink.seek(0)
        sink.truncate()
        headers = {"User-Agent": self.agent} | {k.title(): str(v) for k, v in hop.headers.items()}
        if "cookies" not in hop.options and (kept := self._jar.filter_cookies(URL(hop.url))):
            # As they were set: aiohttp would put quotes around some.
            headers.setdefault("Cookie", "; ".join(f"{k}={v.coded_value}" for k, v in kept.items()))
        async with connections.session.request(
            method,
            str(hop.url),
            headers=headers | {"Accept-Encoding": "gzip"},
            allow_redirects=False,
            auto_decompress=False,
            proxy=proxy_for(hop.url) if connections.are_ours else None,
            timeout=aiohttp.ClientTimeout(),
            raise_for_status=False,
            **hop.options,
        ) as response:
            self._jar.update_cookies(response.cookies, response.url)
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
            return Answer(response.status, response.headers, cookies, body, hop.url)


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

    if isinstance(error, aiohttp.ClientHttpProxyError):
        return f"the proxy answers HTTP {error.status}"
    if isinstance(error, aiohttp.ClientConnectorError):
        return str(error)
    if isinstance(error, ValueError):
        return "the address is not valid"
    return f"the connection broke ({type(error).__name__})"


def retry_after(header: str) -> float:
    from email.utils import parsedate_to_datetime

    try:
        if header.isdigit():
            return int(header)
        return (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds()
    except (ValueError, TypeError):
        return 0
