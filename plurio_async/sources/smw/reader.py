"""Ask results as rows. Related pages are fetched apart, because chain printouts lose values."""

import re
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import groupby, islice
from operator import itemgetter

import anyio

from ...model import Kind, Reason
from ...model.values import Row
from ...pipes.fieldmap import FieldMap, column_key
from ...pipes.fields import FIELDS
from ...support.settings import as_list
from ..contract import Context, Reader, Send
from ..wikipages.columns import FREE_TEXT
from ..wikipages.dates import WikiDates
from ..wikipages.form import Form
from ..wikipages.rows import as_row, columns_of
from .api import TITLES, Api, Json, chunks, for_each
from .ask import Results, by_titles, is_a_title
from .events import Gathered, PageEvents, PagePart, own_cells, page_title
from .explaining import Explainer
from .properties import Properties
from .refusals import Refusals
from .settings import WikiSettings
from .subjects import PageSource, Printout, ResultReader
from .wikitexts import Templates, WikiPage, as_page, fetch_pages, renamed

_LINKED, _WAITING = "linked ", "waiting "
"""In the spool: what `series` links to a page id, and results that wait for their page."""
_SLOTS = "-has subobject"


class WikiReader(Reader):
    settings: WikiSettings

    def __init__(self, settings: WikiSettings, context: Context) -> None:
        super().__init__(settings, context)
        self._api = Api(settings, context.http)
        address = re.sub(r"(?<=//)[^/]*@|\?.*", "", settings.api)
        self._link_base = address.rpartition("/")[0] + "/index.php?title="
        self._series = as_list(settings.events.series or [])
        # Few enough that lookups, which the pipes wait for, do not queue behind them.
        self._texts_at_once = anyio.Semaphore(settings.concurrency)
        self._titles_seen: dict[int, int] = {}
        """The hash of each page's title, by its id."""

    async def read(self, send: Send) -> None:
        await self._prepare()
        self._pages_are_whole = anyio.Event()
        query, printouts = self.settings.events.query, self._printouts("events")
        links = [self._properties.spelling[name] for name in self._series]
        refusals = Refusals(self._api)
        table, subjects = self.context.maps["events"], self._subjects["events"]
        self._events = PageEvents(
            table, subjects, self._explainer, refusals.by_title, self._link_base
        )
        results = Results(self._api, query, [*printouts, *links], partial(self._take, send))
        async with anyio.create_task_group() as group:
            group.start_soon(self._read_what_belongs_to_pages, refusals, links)
            await results.read()
        await self._send_waiting(send)
        if not results.count:
            await self._properties.note_unknown(query)
        await self._properties.note_unused(
            set().union(*(s.filled for s in self._subjects.values()))
        )

    async def _read_what_belongs_to_pages(self, refusals: Refusals, links: list[str]) -> None:
        async with anyio.create_task_group() as group:
            if dates := self._date_properties():
                group.start_soon(refusals.read, dates)
            for link in links:
                printouts = [*self._printouts("events"), link]
                keep = partial(self._keep_linked, link)
                group.start_soon(Results(self._api, f"[[{link}::+]]", printouts, keep).read)
        self._pages_are_whole.set()

    async def _prepare(self) -> None:
        site = await self._api.site()
        dates = WikiDates(site, self.context.zone, self.settings.month_first)
        forms = {kind: Form(table, dates) for kind, table in self.context.maps.items()}
        names = [name for form in forms.values() for name in form.properties]
        self._properties = Properties(self._api, site, self.context.notes)
        await self._properties.find(list(dict.fromkeys([*names, *self._series])))
        self._explainer = Explainer(dates)
        self._templates = Templates(self._api, site)
        self._subjects = {
            kind: self._subjects_of(table, forms[kind]) for kind, table in self.context.maps.items()
        }

    def _subjects_of(self, table: FieldMap, form: Form) -> ResultReader:
        # Of a page that is not looked up, only the name is wanted.
        kinds = {*self.context.maps, "pictures"}
        referring = [name for name, one in FIELDS[table.kind].items() if one.refers_to in kinds]
        looked_up = columns_of(table, *referring)
        printouts = [
            Printout(name, f"p{number}", self._properties.types.get(name, ""), name in looked_up)
            for number, name in enumerate(form.properties)
        ]
        return ResultReader(table, form, printouts, self._explainer)

    def _printouts(self, kind: Kind) -> list[str]:
        return [self._properties.spelling[name] for name in self._subjects[kind].form.properties]

    def _date_properties(self) -> dict[str, str]:
        form, properties = self._subjects["events"].form, self._properties
        columns = (one for one in (*form.starts, *form.ends) if properties.types.get(one) == "_dat")
        return {properties.spelling[column]: column for column in columns}

    def _linked_pages(self, result: Json) -> list[Json]:
        """What a subobject is linked to. Those printouts come after the fields'."""
        first = len(self._subjects["events"].form.properties)
        printouts = result["printouts"] if "#" in result["fulltext"] else {}
        labels = (f"p{first + number}" for number in range(len(self._series)))
        values = (value for label in labels for value in (printouts or {}).get(label, ()))
        return [value for value in values if isinstance(value, dict) and "fulltext" in value]

    async def _keep_linked(self, link: str, results: list[Json]) -> None:
        """By the page's id, which stays if it is renamed before its turn comes."""
        is_a_slot = column_key(link) == _SLOTS
        pairs = [(page, result) for result in results for page in self._linked_pages(result)]
        pages = await self._pages((page for page, _ in pairs), with_text=False)
        keyed = [
            (f"{_LINKED}{pages[page_title(page)].id}", PagePart(result, is_a_slot))
            for page, result in pairs
        ]
        await self.context.thread.run(self.spool.add, keyed)

    async def _take(self, send: Send, results: list[Json]) -> None:
        """A subobject waits for the others of its page. So does a page that may have some."""
        await self._pages_are_whole.wait()
        ready, waiting = [], []
        for result in results:
            if "#" not in result["fulltext"] and self._subjects["events"].has_start(result):
                ready.append(Gathered(result))
            else:
                waiting.append((_WAITING + page_title(result), result))
        if waiting:
            await self.context.thread.run(self.spool.add, waiting)
        await self._send(ready, send)

    async def _send_waiting(self, send: Send) -> None:
        by_page = groupby(self.spool.in_order(_WAITING), key=itemgetter(0))
        groups = ([result for _, result in group] for _, group in by_page)
        size = TITLES * self.settings.concurrency
        while batch := await self.context.thread.run(list, islice(groups, size)):
            await self._send(await self._with_their_pages(batch), send)

    async def _with_their_pages(self, groups: list[list[Json]]) -> list[Gathered]:
        """Each group has the results that are one page or its subobjects."""
        results = [result for group in groups for result in group]
        found = {result["fulltext"]: result for result in results if "#" not in result["fulltext"]}
        slots = [one for one in results if "#" in one["fulltext"] and not self._is_a_date(one)]
        titles = sorted(set(map(page_title, slots)) - found.keys())
        others = await by_titles(self._api, titles, self._printouts("events"))
        gathered = {one["fulltext"]: Gathered(one, is_an_event=False) for one in others}
        gathered |= {title: Gathered(result) for title, result in found.items()}
        for slot in slots:
            if page_title(slot) not in gathered:
                raise renamed(page_title(slot))
            gathered[page_title(slot)].parts.append(PagePart(slot, is_a_slot=True))
        return list(gathered.values())

    def _is_a_date(self, subobject: Json) -> bool:
        """One that `series` links to a page comes with that page."""
        return bool(self._linked_pages(subobject))

    async def _send(self, gathered: list[Gathered], send: Send) -> None:
        batches = await for_each(self._rows, chunks(gathered, TITLES))
        if rows := [row for batch in batches for row in batch]:
            await send(rows)

    async def _rows(self, gathered: Sequence[Gathered]) -> list[Row]:
        async with self._texts_at_once:
            pages = await self._pages((one.result for one in gathered), with_text=True)
        for one in gathered:
            self._see(one.result["fulltext"], pages[one.result["fulltext"]])
        if self._series:
            await self.context.thread.run(self._add_linked, gathered, pages)
        parts = (part.result for one in gathered for part in one.parts)
        pages |= await self._pages((one for one in parts if page_title(one) not in pages), True)
        await self._templates.fetch_for(page.text for page in pages.values())
        templates = dict(self._templates.by_name)  # which may grow meanwhile
        return await self.context.thread.run(self._events.rows, gathered, pages, templates)

    def _see(self, title: str, page: WikiPage) -> None:
        if page.id and self._titles_seen.setdefault(page.id, hash(title)) != hash(title):
            raise renamed(title)

    def _add_linked(self, gathered: Sequence[Gathered], pages: dict[str, WikiPage]) -> None:
        keys = [f"{_LINKED}{pages[one.result['fulltext']].id}" for one in gathered]
        linked = self.spool.get(keys)
        for one, key in zip(gathered, keys, strict=True):
            # Of a subobject that is linked both ways, the link by a property counts.
            parts = sorted(
                map(PagePart._make, linked.get(key, ())), key=lambda part: not part.is_a_slot
            )
            distinct = {part.result["fulltext"]: part for part in parts}
            if one.is_an_event:
                one.parts += filter(self._events.has_a_date, distinct.values())

    async def _pages(self, results: Iterable[Json], with_text: bool) -> dict[str, WikiPage]:
        existed = {page_title(result): bool(result.get("exists")) for result in results}
        pages = await fetch_pages(self._api, existed, with_text)
        for title, page in pages.items():
            if existed[title] and "pageid" not in page:
                raise renamed(title)
        return {title: as_page(page) for title, page in pages.items()}

    async def look_up(self, kind: Kind, keys: Sequence[str]) -> dict[str, list[Row]]:
        if kind == "pictures":
            return await self._files(keys)
        table = self.context.maps[kind]
        titles = list(filter(is_a_title, keys))
        answers = await by_titles(self._api, titles, self._printouts(kind))
        results = [result for result in answers if result.get("exists")]
        with_text = FREE_TEXT in table.columns or "QINU" in str(results)
        pages = await fetch_pages(self._api, (t.partition("#")[0] for t in titles), with_text)
        by_title = {page.get("title"): as_page(page) for page in pages.values()}
        rows = {}
        for result in results:
            found = by_title.get(page_title(result)) or WikiPage(None, "")
            page = PageSource(found, found.text, self._explainer)
            cells = self._subjects[kind].read(result, page).cells
            rows[result["fulltext"]] = as_row(
                table, own_cells(result, page, self._link_base) | cells
            )
        # A text value may name its page in another spelling, or by a redirect.
        targets = {t: t if "#" in t else pages[t].get("title", t) for t in titles}
        return {title: [rows[target]] for title, target in targets.items() if target in rows}

    async def _files(self, keys: Sequence[str]) -> dict[str, list[Row]]:
        by_base = self.settings.pictures is not None
        titles = {
            key: key if ":" in key else f"File:{key}"
            for key in keys
            if "//" not in key and is_a_title(key) and (":" in key or not by_base)
        }
        pages = await self._api.pages(list(titles.values()), prop="imageinfo", iiprop="url")
        found = await super().look_up("pictures", [key for key in keys if key not in titles])
        for key, title in titles.items():
            info = pages[title].get("imageinfo")
            found[key] = [(info[0]["url"], None) if info else (None, Reason.NOT_ON_THE_WIKI())]
        return found
