"""The pages of a dump, streamed, each with its newest revision."""

import bz2
import gzip
import re
import zlib
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from lxml import etree

from ...errors import SourceError
from ...support import safe_xml

CATEGORY = 14
_CANONICAL = "Talk|User|User talk|Project|Project talk|File|File talk|MediaWiki|MediaWiki talk"
_CANONICAL += "|Template|Template talk|Help|Help talk|Category|Category talk"
_OPENERS: dict[str, Callable[..., Any]] = {"gz": gzip.open, "bz2": bz2.open}


class Page(NamedTuple):
    title: str
    namespace: int
    id: int | str
    timestamp: str
    text: str


@lru_cache(1024)
def normal_title(title: str) -> str:
    title = " ".join(title.replace("_", " ").split()).removeprefix(":")
    return title[:1].upper() + title[1:]


class Dump:
    def __init__(self, path: Path, suffix: str) -> None:
        self._path, self._open = path, _OPENERS.get(suffix, open)
        self.namespaces = {name: n for n, name in enumerate(_CANONICAL.split("|"), 1)}
        self.namespaces |= {"Image": 6, "Property": 102, "Form": 106, "Concept": 108}
        self.link_base = ""

    def pages(self) -> Iterator[Page]:
        count = 0
        try:
            with self._open(self._path, "rb") as file:
                for count, page in enumerate(self._parse(file), 1):  # noqa: B007
                    yield page
        except etree.XMLSyntaxError as error:
            raise SourceError(f"it is cut short or is not XML: {error.msg}") from None
        except (EOFError, zlib.error, OSError) as error:
            raise SourceError(f"it cannot be read after page {count}: {error}") from None
        if not count:
            raise SourceError("it has no <page> elements")

    def _parse(self, file: Any) -> Iterator[Page]:
        newest: dict[str, str] | None = None
        checked = False
        tags = ("{*}page", "{*}revision", "{*}siteinfo", "{*}logitem")
        options = {
            "huge_tree": True,
            "remove_comments": True,
            **safe_xml.OPTIONS,
        }
        for _, element in etree.iterparse(file, tag=tags, **options):
            if not checked:
                safe_xml.refuse_entities(element)
                checked = True
            name = _local_name(element.tag)
            if name == "revision":
                revision = _texts(element)
                if newest is None or revision.get("timestamp", "") >= newest.get("timestamp", ""):
                    newest = revision
                element.clear()
                continue
            if name == "siteinfo":
                self._learn(element)
            elif name == "page":
                page = _texts(element)
                if not (newest or "text" in page):  # other XML may keep it further down
                    page["text"] = element.findtext(".//{*}text") or ""
                yield self._page(page, newest)
                newest = None
            safe_xml.release(element)

    def _learn(self, siteinfo: etree._Element) -> None:
        for space in siteinfo.iter("{*}namespace"):
            self.namespaces[space.text or ""] = int(space.get("key") or 0)
        if base := re.fullmatch(r"(https?://.*[/=])[^/=]*", siteinfo.findtext("{*}base") or ""):
            self.link_base = base[1]

    def _page(self, page: dict[str, str], revision: dict[str, str] | None) -> Page:
        title, number, key = (page.get(name, "").strip() for name in ("title", "ns", "id"))
        prefix = title.partition(":")[0] if ":" in title else ""
        namespace = int(number) if number.isdecimal() else self.namespaces.get(prefix, 0)
        content = revision or page
        page_id = int(key) if key.isdecimal() else key or title
        return Page(
            title, namespace, page_id, content.get("timestamp", ""), content.get("text", "")
        )


@lru_cache(256)
def _local_name(tag: object) -> str:
    return str(tag).rpartition("}")[2]


def _texts(element: Any) -> dict[str, str]:
    return {_local_name(child.tag): child.text or "" for child in element}
