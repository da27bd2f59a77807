"""The pages of a wiki, and the edits that a test can make."""

import json
import tomllib
from pathlib import Path

from .index import Index
from .properties import PAGE_TYPES, stored_name
from .titles import CATEGORY, MAIN, Titles, page_of

SAMPLE = Path(__file__).with_name("sample.toml")


class Content:
    """A page is a dict of `title`, `pageid`, `text` and `values`; a subobject has no page id.

    It may also have `displaytitle`, `pageprops`, `sortkey` and `redirect`. The text is never
    parsed: what a query finds is in `values` alone.
    """

    def __init__(self, language):
        self.language = language
        self.titles = Titles(language)
        self.types = {}
        self.pages = {}
        self._last_id = 0
        self._index = None

    def add_sample(self):
        sample = tomllib.loads(SAMPLE.read_text(encoding="utf-8"))
        self.types |= sample["types"]
        for title, entry in sample["pages"].items():
            values = {
                name: value if isinstance(value, list) else [value]
                for name, value in entry.get("values", {}).items()
            }
            self.put(title, **entry | {"values": values})

    def index(self):
        if self._index is None or self._index.types != self.types:
            self._index = Index(self.pages.values(), self.types, self.titles)
        return self._index

    def page(self, title):
        """Changes to it take effect with `reload`."""
        return self.pages[self.titles.normal(title)]

    def reload(self):
        self.pages = {page["title"]: page for page in self.pages.values()}
        self._index = None

    def put(self, title, text="", values=None, **others):
        """Add or replace a page, whose subobjects stay, or the subobject "Page#name"."""
        title = self.titles.normal(title)
        page = {"title": title, "text": text, "values": {}} | others
        for name, stored in (values or {}).items():
            page["values"][stored_name(name, self.titles)] = list(stored)
        if "redirect" in page:
            page["redirect"] = self.titles.normal(page["redirect"])
            page["text"] = text or f"#REDIRECT [[{page['redirect']}]]"
        if "#" not in title:
            page.setdefault("pageid", self._last_id + 1)
            self._last_id = max(self._last_id, page["pageid"])
        elif page_of(title) not in self.pages:
            self.put(page_of(title))
        self.pages[title] = page
        self._index = None

    def refuse(self, title, name, *message):
        """Record that a value of that property was refused, with a message's key and arguments."""
        error = f"{page_of(title)}# ERR{len(self.pages)}"
        values = {
            "Has improper value for": [f"Property:{name}"],
            "Has processing error text": [json.dumps([2, *message])],
        }
        self.put(error, values=values)
        self.page(title)["values"].setdefault("Has processing error", []).append(error)

    def move(self, old, new, redirect=True):
        """The page keeps its id. Its subobjects, and the values that name it, follow."""
        old = self.page(old)["title"]
        new = self.titles.normal(new)

        def moved(text, usual_namespace=MAIN):
            title = self.titles.normal(text, usual_namespace)
            return new + title.removeprefix(old) if page_of(title) == old else text

        self.pages.pop(new, None)
        for page in self.pages.values():
            page["title"] = moved(page["title"])
            if "redirect" in page:
                page["redirect"] = moved(page["redirect"])
            for name, values in page.get("values", {}).items():
                if self.types.get(name, "_wpg") in PAGE_TYPES:
                    namespace = CATEGORY if name == "Category" else MAIN
                    values[:] = [moved(value, namespace) for value in values]
        self.reload()
        if redirect:
            self.put(old, redirect=new)
