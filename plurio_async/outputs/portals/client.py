"""Polite requests to a portal: few at a time, all waiting when it asks, and never redirected."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urljoin

import anyio
import msgspec

from ...model.values import printable, shortened
from ...support.http import LONGEST_WAIT, PASSING, REDIRECTS, Answer, Http, HttpError, retry_after
from ...support.routes import origin
from ...support.secrets import scrub
from .contract import Json, PortalError, Refused, Unanswered

AT_ONCE = 4
FIRST_WAIT = 0.2
_TRIES = 3
_PAUSES = 6
_TOO_MANY = 429


class Reply(NamedTuple):
    content: Any
    headers: Mapping[str, str]


class PortalClient:
    def __init__(self, http: Http, timeout: float, words_in: Callable[[Json], str]) -> None:
        """`words_in` gives what the body of a refusal says."""
        self._http, self._timeout, self._words_in = http, timeout, words_in
        self._slots = anyio.Semaphore(AT_ONCE)
        self._resumes_at = 0.0
        self.headers: dict[str, str] = {}
        self.secrets: set[str] = set()
        """They are taken out of whatever the portal says."""

    async def call(
        self, method: str, url: str, body: Json | None = None, repeatable: bool = True
    ) -> Any:
        """The answer's JSON."""
        return (await self.exchange(method, url, body, repeatable)).content

    async def exchange(self, method: str, url: str, body: Json | None, repeatable: bool) -> Reply:
        """What is not `repeatable` is sent again only after a 429."""
        failures = pauses = 0
        while True:
            try:
                answer = await self._once(method, url, body)
            except HttpError as error:
                problem = scrub(str(error), self.secrets)
            else:
                if answer.status not in PASSING:
                    return Reply(self._understood(answer), answer.headers)
                problem = f"HTTP {answer.status}"
                self._pause_as_asked(answer, pauses)
                if answer.status == _TOO_MANY:
                    pauses += 1
                    continue
            failures += 1
            if failures == _TRIES or not repeatable:
                raise Unanswered(problem)
            await anyio.sleep(FIRST_WAIT * failures)

    async def _once(self, method: str, url: str, body: Json | None) -> Answer:
        async with self._slots:
            while self._resumes_at > anyio.current_time():  # noqa: ASYNC110 (a pause may grow)
                await anyio.sleep_until(self._resumes_at)
            typed = {} if body is None else {"Content-Type": "application/json"}
            return await self._http.request(
                method,
                url,
                timeout=self._timeout,
                retries=0,
                passing=(),
                may_follow=lambda _: False,
                headers=self.headers | typed | {"Accept": "application/json"},
                data=None if body is None else msgspec.json.encode(body),
            )

    def _pause_as_asked(self, answer: Answer, pauses: int) -> None:
        wait = retry_after(answer.headers.get("Retry-After", ""))
        if answer.status == _TOO_MANY and "Retry-After" not in answer.headers:
            wait = 2**pauses
        if wait > LONGEST_WAIT:
            raise PortalError(f"HTTP {answer.status}, and the portal asks to wait {wait:.0f} s")
        if pauses == _PAUSES:
            raise PortalError("the portal goes on saying that there are too many requests")
        self._resumes_at = max(self._resumes_at, anyio.current_time() + wait)

    def _understood(self, answer: Answer) -> Any:
        if answer.status in REDIRECTS:
            elsewhere = origin(urljoin(answer.url, answer.headers.get("Location", "")))
            raise PortalError(
                f"the portal redirects to {scrub(elsewhere, self.secrets)}, which a login does not "
                "follow. Set its exact address"
            )
        content = None
        with suppress(msgspec.DecodeError, UnicodeError):
            content = msgspec.json.decode(answer.body.decode("utf-8-sig"))
        if answer.status >= 500:
            raise Unanswered(f"HTTP {answer.status}")
        if answer.status >= 400:
            said = content if isinstance(content, dict) else {}
            words = scrub(self._words_in(said), self.secrets) or f"HTTP {answer.status}"
            raise Refused(shortened(printable(words)), answer.status, said)
        if content is None and answer.body.strip():
            raise Unanswered("its answer is not JSON")
        return content
