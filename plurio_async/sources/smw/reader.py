"""Ask results as rows. Related pages are fetched apart, because chain printouts lose values."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

from ...errors import SourceError
from ...model import Kind, Reason
from ...model.values import Row, Value
from ...pipes.fieldmap import FieldMap, column_key, is_supplied
from ..contract import Context, Reader, Send
from ..wikipages import looked_up, page_row, with_series
from .api import Api, Json, WikiError, chunks, for_each
from .ask import Results, ask
from .settings import WikiSettings

_TITLES_PER_QUERY = 16  # all that a query has room for, unless the wiki is set to less
_TITLE = re.compile(
    r"(?!.*(?:::|%[0-9a-f]{2}|&#?\w+;))[^\[\]<>{}|\x00-\x1f]{0,254}[^\[\]<>{}|:+]", re.I
)


def plain_value(value: Any, keep_title: bool = False) -> Value:
    """One value of a printout as text or a number. A date keeps its precision and its zone."""
    if not isinstance(value, dict):
        return value
    if "fulltext" in value:
        return str(value["fulltext"]) if keep_title else shown_title(value)
    if "raw" in value:
        parts = [int(float(part)) for part in value["raw"].split("/")[1:]]
        day = "-".join(f"{part:02}" for part in parts[:3])
        if len(parts) < 5:
            return day
        return f"{day}T{parts[3]:02}:{parts[4]:02}{'Z' if any(parts[6:]) else ''}"
    if "lat" in value:
        return f"{value['lat']}, {value['lon']}"
    if "unit" in value:
        return f"{value['value']} {value['unit']}"
    fields = [field.get("item", []) for field in value.values() if isinstance(field, dict)]
    if "Language code" in value:
        return "@".join(str(item) for items in fields for item in items)
    return " ".join(str(plain_value(item)) for items in fields for item in items)


def shown_title(page: Json) -> str:
    title = str(page["fulltext"])
    return str(
        page.get("displaytitle") or (title.partition(":")[2] if page["namespace"] else title)
    )


class WikiReader(Reader):
    settings: WikiSettings

    def __init__(self, settings: WikiSettings, context: Context) -> None:
        super().__init__(settings, context)
        self._api = Api(settings, context.http)
        address = re.sub(r"(?<=//)[^/]*@|\?.*", "", settings.api)
        self._link_base = address.rpartition("/")[0] + "/index.php?title="
        self._spelling: dict[str, str] = {}
        self._filled: set[str] = set()

    def _properties(self, table: FieldMap) -> list[str]:
        return [column for column in table.columns if not is_supplied(column)]

    def _printouts(self, table: FieldMap) -> list[str]:
        return [self._spelling[name] for name in self._properties(table)]

    async def read(self, send: Send) -> None:
        settings, table = self.settings.events, self.context.maps["events"]
        await self._find_spellings()
        printouts = self._printouts(table)
        series = settings.series and self._spelling[settings.series]

        async def keep_dates(results: list[Json]) -> None:
            pairs = [
                (str(parent["fulltext"]), row)
                for result, row in zip(results, self._rows(table, results, {}), strict=True)
                for parent in result["printouts"][f"p{len(printouts)}"]
                if "#" in result["fulltext"] and isinstance(parent, dict)
            ]
            await self.context.thread.run(self.spool.add, pairs)

        async def send_events(results: list[Json]) -> None:
            if series:  # a date in a series is not an event of its own
                results = [
                    r
                    for r in results
                    if not ("#" in r["fulltext"] and r["printouts"][f"p{len(printouts)}"])
                ]
            rows = self._rows(table, results, await self._page_ids(results))
            titles = [result["fulltext"] for result in results]
            dates = await self.context.thread.run(self.spool.get, titles)
            await send(
                [
                    row
                    for title, page in zip(titles, rows, strict=True)
                    for row in with_series(table, page, dates.get(title, ()))
                ]
            )

        wanted = [*printouts, series] if series else printouts
        if series:
            await Results(self._api, f"[[{series}::+]]", wanted, keep_dates).read()
        await Results(self._api, settings.query, wanted, send_events).read()
        for name in sorted(self._typed - self._filled):
            if not await self._in_use(name):
                self.context.notes.append(Reason.UNUSED_PROPERTY(name=name))

    async def _find_spellings(self) -> None:
        """The wiki takes a misspelt property for one that no page has, and heeds letter case."""
        tables = self.context.maps.values()
        names = [name for table in tables for name in self._properties(table)]
        names = list(dict.fromkeys([*names, *filter(None, [self.settings.events.series])]))
        for name in names:
            if re.search(r"[.|=\[\]#]", name):
                raise SourceError(
                    f'"{name}" is no plain property. Map related pages in their own section.'
                )
        self._spelling = {name: name for name in names}
        types = (await ask(self._api, self.settings.events.query, names, 1)).types
        doubtful = [
            name
            for name, kind in zip(names, types, strict=False)
            if kind == "_wpg" and column_key(name) not in ("category", "categories")
        ]
        self._typed = {name for name, kind in zip(names, types, strict=False) if kind != "_wpg"}
        in_use = await for_each(self._in_use, doubtful)
        unused = [name for name, used in zip(doubtful, in_use, strict=True) if not used]
        declared = {column_key(n): n for n in await self._api.titles(102)} if unused else {}
        for name in unused:
            guesses = [declared.get(column_key(name)), name.capitalize(), name.title()]
            for guess in dict.fromkeys(guess for guess in guesses if guess and guess != name):
                if await self._in_use(guess):
                    self._spelling[name] = guess
                    break
            else:
                self.context.notes.append(Reason.UNUSED_PROPERTY(name=name))

    async def _in_use(self, name: str) -> bool:
        return bool((await ask(self._api, f"[[{name}::+]]", (), 1)).rows)

    async def _page_ids(self, results: list[Json]) -> dict[str, int]:
        titles = [
            result["fulltext"].partition("#")[0] for result in results if result.get("exists")
        ]
        pages = await self._api.pages(titles)
        return {title: page["pageid"] for title, page in pages.items() if "pageid" in page}

    def _rows(self, table: FieldMap, results: list[Json], ids: dict[str, int]) -> list[Row]:
        labels = {name: f"p{n}" for n, name in enumerate(self._properties(table))}
        references = looked_up(table, self.context.maps)

        def value(printouts: Json, column: str) -> Value:
            values = printouts.get(labels.get(column, ""), ())
            if not values:
                return None
            self._filled.add(column)
            plain = tuple([plain_value(one, column in references) for one in values])
            return plain[0] if len(plain) == 1 else plain

        return [
            page_row(
                table,
                ids.get(result["fulltext"].partition("#")[0]),
                shown_title(result | {"displaytitle": ""}),
                str(result.get("displaytitle") or ""),
                self._link_base,
                partial(value, result["printouts"] or {}),
            )
            for result in results
        ]

    async def look_up(self, kind: Kind, keys: Sequence[str]) -> dict[str, list[Row]]:
        if kind == "pictures":
            return await self._files(keys)
        table = self.context.maps[kind]
        titles = [key for key in keys if _TITLE.fullmatch(key)]

        async def fetch(chunk: Sequence[str]) -> list[Json]:
            # Without the colon, a title that starts with ! or ~ would be a comparator.
            conditions = f"[[{'||'.join(f':{title}' for title in chunk)}]]"
            try:
                return (await ask(self._api, conditions, self._printouts(table), len(chunk))).rows
            except WikiError as error:
                if error.code or len(chunk) < 2:  # a query's own errors have no code
                    raise
            return [*await fetch(chunk[::2]), *await fetch(chunk[1::2])]

        answers = await for_each(fetch, chunks(titles, _TITLES_PER_QUERY))
        results = [result for answer in answers for result in answer if result.get("exists")]
        pages = await self._api.pages([title.partition("#")[0] for title in titles])
        ids = {page["title"]: page["pageid"] for page in pages.values() if "pageid" in page}
        rows = dict(
            zip((r["fulltext"] for r in results), self._rows(table, results, ids), strict=True)
        )
        # A text value may name its page in another spelling, or by a redirect.
        targets = {t: t if "#" in t else pages[t].get("title", t) for t in titles}
        return {title: [rows[target]] for title, target in targets.items() if target in rows}

    async def _files(self, keys: Sequence[str]) -> dict[str, list[Row]]:
        by_base = self.settings.pictures is not None
        titles = {
            key: key if ":" in key else f"File:{key}"
            for key in keys
            if "//" not in key and _TITLE.fullmatch(key) and (":" in key or not by_base)
        }
        pages = await self._api.pages(list(titles.values()), prop="imageinfo", iiprop="url")
        found = await super().look_up("pictures", [key for key in keys if key not in titles])
        for key, title in titles.items():
            info = pages[title].get("imageinfo")
            found[key] = [(info[0]["url"], None) if info else (None, Reason.NOT_ON_THE_WIKI())]
        return found
