"""Reading every result of an ask query, or failing as incomplete.

A wiki silently treats an offset above its bound as 0. So a result is split by sort key into ranges
that end below the bound, and each range is read by offset in the wiki's one total order, `sort=#`.
"""

import re
from collections.abc import Callable, Coroutine, Sequence
from functools import partial
from typing import Any, NamedTuple

import anyio
from anyio.abc import TaskGroup

from ...errors import Incomplete
from .api import Api, Json, WikiError, chunks, for_each

_USUAL_BOUND = 5000
_TITLES_PER_QUERY = 16  # all that a query has room for, unless the wiki is set to less
_TITLE = re.compile(
    r"(?!.*(?:::|%[0-9a-f]{2}|&#?\w+;))[^\[\]<>{}|\x00-\x1f]{0,254}[^\[\]<>{}|:+]", re.I
)
# A pivot must mean the same to both comparators, so it stops before anything that is syntax.
_PIVOTS = (r"[^\W_](?:[^\W_]| )*", r"[^\W_](?:[^\W_]|[ ,.'()/-]|:(?!:))*")


class ResultPage(NamedTuple):
    rows: list[Json]
    more: bool
    wrapped: bool
    types: list[str]
    """Of the printouts. An unknown property has that of pages, "_wpg"."""


def rows_of(results: Any) -> list[Json]:
    """PHP sends an object, or a list where it is empty or its one page is titled "0"."""
    rows = list(results.values() if isinstance(results, dict) else results)
    for row in rows:
        row["fulltext"] = str(row["fulltext"])
    return rows


async def ask(
    api: Api,
    conditions: str,
    printouts: Sequence[str],
    limit: int,
    offset: int = 0,
    order: str = "",
) -> ResultPage:
    """One page. The labels of the printouts are p0, p1 and so on."""
    labelled = "".join(f"|?{name}=p{n}" for n, name in enumerate(printouts))
    query = f"{conditions}{labelled}|sort=#{order}|limit={limit}|offset={offset}"
    body = await api.call(action="ask", query=query)
    if "query" not in body:  # above the API's size limit; its continuation would skip the page
        if limit == 1:
            raise Incomplete("the wiki sends no result for even one page")
        first = await ask(api, conditions, printouts, limit // 2, offset)
        if not first.more or first.wrapped:
            return first
        count = len(first.rows)
        rest = await ask(api, conditions, printouts, limit - count, offset + count)
        return rest._replace(rows=first.rows + rest.rows)
    answer = body["query"]
    return ResultPage(
        rows_of(answer["results"]),
        bool(body.get("query-continue-offset")),
        int(answer.get("meta", {}).get("offset", offset)) != offset,
        [request.get("typeid") for request in answer.get("printrequests", [])[1:]],
    )


def is_a_title(text: str) -> bool:
    """Whether it can stand in a query as a page, and as nothing else."""
    return bool(_TITLE.fullmatch(text))


async def by_titles(api: Api, titles: Sequence[str], printouts: Sequence[str]) -> list[Json]:
    async def fetch(chunk: Sequence[str]) -> list[Json]:
        # Without the colon, a title that starts with ! or ~ would be a comparator.
        conditions = f"[[{'||'.join(f':{title}' for title in chunk)}]]"
        try:
            return (await ask(api, conditions, printouts, len(chunk))).rows
        except WikiError as error:
            if error.code or len(chunk) < 2:  # a query's own errors have no code
                raise
        return [*await fetch(chunk[::2]), *await fetch(chunk[1::2])]

    answers = await for_each(fetch, chunks(titles, _TITLES_PER_QUERY))
    return [result for answer in answers for result in answer]


class _ReadRange(NamedTuple):
    conditions: str
    size: int
    last: list[str]
    """The title of its last row, if it has any."""
    has_several_pages: bool


class Results:
    def __init__(
        self,
        api: Api,
        query: str,
        printouts: Sequence[str],
        deliver: Callable[[list[Json]], Coroutine[Any, Any, None]],
    ) -> None:
        self._api, self._printouts, self._deliver = api, printouts, deliver
        self._query = f"<q>{query}</q>" if re.search(r"\]\]\s*(OR\b|\|\|)", query) else query
        self._bound = _USUAL_BOUND
        self._readers = anyio.Semaphore(3)  # ranges at once, which bounds the pages in memory
        self._room = anyio.Semaphore(2 * api.settings.concurrency)
        self._ranges: list[_ReadRange] = []

    @property
    def count(self) -> int:
        return sum(one.size for one in self._ranges)

    async def read(self) -> None:
        async with anyio.create_task_group() as self._deliveries:
            async with anyio.create_task_group() as group:
                await self._range("", "", group)
            if self._ranges[1:] or self._ranges[0].has_several_pages:
                await for_each(self._check_unchanged, self._ranges)

    async def _check_unchanged(self, read: _ReadRange) -> None:
        """A page may have been renamed into it, or the wiki may have ended it too early."""
        end = await ask(self._api, read.conditions, (), 2, max(read.size - 1, 0))
        if not end.wrapped and [row["fulltext"] for row in end.rows] != read.last:
            raise Incomplete(
                "the results changed while they were read; the wiki may be being edited"
            )

    def _conditions(self, low: str, high: str) -> str:
        return self._query + (low and f"[[≥{low}]]") + (high and f"[[<<{high}]]")

    async def _range(self, low: str, high: str, group: TaskGroup) -> None:
        conditions = self._conditions(low, high)
        if await self._passes_the_bound(conditions) and (pivot := await self._pivot(low, high)):
            group.start_soon(self._range, low, pivot, group)
            group.start_soon(self._range, pivot, high, group)
        else:
            async with self._readers:
                await self._read_by_offset(conditions)

    async def _passes_the_bound(self, conditions: str) -> bool:
        while (probe := await ask(self._api, conditions, (), 1, bound := self._bound)).wrapped:
            if not probe.more:
                return False  # one row at most
            self._bound = min(self._bound, bound // 2)
        return bool(probe.rows) and (bound > 0 or probe.more)

    async def _pivot(self, low: str, high: str) -> str | None:
        """A sort key with rows on both sides of it."""
        conditions = self._conditions(low, high)
        tried = {"", low, high}
        for offset in (self._bound * 9 // 10, self._bound, self._bound // 2):
            rows = (await ask(self._api, conditions, (), 3, offset)).rows
            keys = await self._sort_keys(rows)
            prefixes = (re.match(pattern, str(key)) for pattern in _PIVOTS for key in keys)
            for pivot in (found[0][:60].strip() for found in prefixes if found):
                if pivot not in tried and low < pivot and (not high or pivot < high):
                    tried.add(pivot)
                    sides = [self._conditions(low, pivot), self._conditions(pivot, high)]
                    pages = await for_each(lambda side: ask(self._api, side, (), 1), sides)
                    if all(page.rows for page in pages):
                        return pivot
        return None

    async def _sort_keys(self, rows: list[Json]) -> list[str]:
        """DEFAULTSORT, else the display title, else the title without its namespace."""
        titles = [row["fulltext"].partition("#")[0] for row in rows]
        pages = await self._api.pages(titles, prop="pageprops", ppprop="defaultsort")
        return [
            pages[title].get("pageprops", {}).get("defaultsort")
            or row.get("displaytitle")
            or (title.partition(":")[2] if row.get("namespace") else title)
            for title, row in zip(titles, rows, strict=True)
        ]

    async def _read_by_offset(self, conditions: str) -> None:
        """Pages overlap by a row, which shows any edit that shifts the rows between requests."""
        fetch = partial(ask, self._api, conditions, self._printouts)
        page = await fetch(self._api.settings.page_size, 0)
        size = len(page.rows)  # the wiki may allow fewer than we ask for
        overlap = int(size > 1)
        offset, fresh = 0, [page.rows]
        while page.more:
            if not size:
                raise Incomplete("the wiki promises more results, but sends none")
            step = size - overlap
            ahead = [offset + step * n for n in range(1, self._api.settings.concurrency + 1)]
            offsets = [n for n in ahead if n <= self._bound] or ahead[:1]
            for rows in fresh:
                await self._hand_over(rows)
            pages = await for_each(partial(fetch, size), offsets)
            fresh = []
            for offset, following in zip(offsets, pages, strict=True):
                _check_join(page, following, offset, overlap)
                page = following
                fresh.append(page.rows[overlap:])
                if not page.more:
                    break
        last = [row["fulltext"] for row in page.rows[-1:]]
        self._ranges.append(_ReadRange(conditions, offset + len(page.rows), last, offset > 0))
        for rows in fresh:
            await self._hand_over(rows)

    async def _hand_over(self, rows: list[Json]) -> None:
        """Waits while too many pages are being worked on."""

        async def deliver() -> None:
            try:
                await self._deliver(rows)
            finally:
                self._room.release()

        await self._room.acquire()
        self._deliveries.start_soon(deliver)


def _check_join(page: ResultPage, following: ResultPage, offset: int, overlap: int) -> None:
    if following.wrapped:
        raise Incomplete(
            f"the wiki ignores the offset {offset}, and too many pages share one sort key to "
            "split the query. Narrow the query, or raise $smwgQUpperbound."
        )
    if len(following.rows) <= overlap:
        raise Incomplete(f"the wiki promises more results, but sends none at the offset {offset}")
    if overlap and following.rows[0]["fulltext"] != page.rows[-1]["fulltext"]:
        raise Incomplete("the results shifted between two requests; the wiki may be being edited")
