"""What Semantic MediaWiki knows of the pages at one moment, arranged for queries."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import product

from .properties import BUILT_IN_TYPES, PAGE_TYPES, comparable
from .titles import CATEGORY, MAIN, page_of

MODIFIED = "1/2027/1/2/10/0/0/0"


@dataclass(eq=False)
class Subject:
    """A page, a subobject or a red link."""

    title: str
    namespace: int
    sortkey: str
    displaytitle: str
    exists: bool
    values: dict = field(default_factory=lambda: defaultdict(list))
    """By property, inverse ones included. A value that is a page is its Subject."""


class Index:
    def __init__(self, pages, types, titles):
        self.types = dict(types)
        self.titles = titles
        self.subjects = {}
        self._redirects = {page["title"]: page["redirect"] for page in pages if "redirect" in page}
        self._linked = cache(self._linked)
        self.matches = lru_cache(32)(self.matches)
        self.ordered = lru_cache(16)(self.ordered)
        pages = [page for page in pages if "redirect" not in page]
        for page in pages:
            self._add(page, exists=True)
        for page in pages:
            self._store_values(page)

    def type(self, name):
        return BUILT_IN_TYPES.get(name) or self.types.get(name, "_wpg")

    def holds_pages(self, name):
        return self.type(name) in PAGE_TYPES

    def find(self, title):
        return self.subjects.get(self._redirects.get(title, title))

    def matches(self, condition):
        return condition.select(self)

    def ordered(self, sort, flip_ties):
        """Sorting by a property drops a subject that lacks it, and repeats one with two values."""
        subjects = sorted(self.subjects.values(), key=_total_order, reverse=flip_ties)
        rows = [
            (subject, keys)
            for subject in subjects
            for keys in product(*(self._sort_keys(subject, name) for name, _ in sort))
        ]
        for column, (_, descending) in reversed(list(enumerate(sort))):
            rows.sort(key=lambda row: row[1][column], reverse=descending)
        return [subject for subject, _ in rows]

    def _sort_keys(self, subject, name):
        if name == "#":
            return [_total_order(subject)]
        if not name:
            return [subject.sortkey]
        values = subject.values.get(name, ())
        if self.holds_pages(name):
            return [value.sortkey for value in values]
        return [comparable(value, self.type(name)) for value in values]

    def _add(self, page, exists):
        title = page["title"]
        namespace, name = self.titles.split(title)
        shown = page.get("displaytitle", "")
        defaultsort = page.get("pageprops", {}).get("defaultsort")
        sortkey = page.get("sortkey") or defaultsort or shown or name
        self.subjects[title] = Subject(title, namespace, sortkey, shown, exists)
        return self.subjects[title]

    def _store_values(self, page):
        subject = self.subjects[page["title"]]
        for name, values in page.get("values", {}).items():
            if self.holds_pages(name):
                namespace = CATEGORY if name == "Category" else MAIN
                for value in values:
                    _link(subject, name, self._linked(value, namespace))
            else:
                subject.values[name] = list(values)
        if "#" in subject.title:
            _link(self._linked(page_of(subject.title), MAIN), "Has subobject", subject)
        else:
            subject.values.setdefault("Modification date", [MODIFIED])

    def _linked(self, value, usual_namespace):
        """A redirect stands for its target, and an unknown title becomes a red link."""
        title = self.titles.normal(value, usual_namespace)
        return self.find(title) or self._add(
            {"title": self._redirects.get(title, title)}, exists=False
        )


def _link(subject, name, target):
    if target not in subject.values[name]:
        subject.values[name].append(target)
        target.values[f"-{name}"].append(subject)


def _total_order(subject):
    return subject.sortkey, subject.title
