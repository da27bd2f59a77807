"""The pages of a dump, streamed, each with its newest revision."""

import bz2
import gzip
import re
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from lxml import etree

from ... import safe_xml
from ...errors import SourceError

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
        newest: tuple[str, str] | None = None
        checked = False
        tags = ("{*}page", "{*}revision", "{*}siteinfo", "{*}logitem")
        for _, element in etree.iterparse(file, tag=tags, huge_tree=True, **safe_xml.OPTIONS):
            if not checked:
                safe_xml.refuse_entities(element)
                checked = True
            children = {child.tag.rpartition("}")[2]: child for child in element.iterchildren("*")}
            name = element.tag.rpartition("}")[2]
            if name == "revision":
                revision = _text(children.get("timestamp")), _text(children.get("text"))
                if newest is None or revision[0] >= newest[0]:
                    newest = revision
                element.getparent().remove(element)
                continue
            if name == "siteinfo":
                self._learn(element)
            elif name == "page":
                yield self._page(children, newest or ("", _text(element.find(".//{*}text"))))
                newest = None
            safe_xml.release(element)

    def _learn(self, siteinfo: etree._Element) -> None:
        for space in siteinfo.iter("{*}namespace"):
            self.namespaces[space.text or ""] = int(space.get("key") or 0)
        if base := re.fullmatch(r"(https?://.*[/=])[^/=]*", siteinfo.findtext("{*}base") or ""):
            self.link_base = base[1]

    def _page(self, children: dict[str, Any], revision: tuple[str, str]) -> Page:
        title, number, key = (_text(children.get(name)).strip() for name in ("title", "ns", "id"))
        prefix = title.partition(":")[0] if ":" in title else ""
        namespace = int(number) if number.isdecimal() else self.namespaces.get(prefix, 0)
        return Page(title, namespace, int(key) if key.isdecimal() else key or title, *revision)


def _text(element: Any) -> str:
    if element is None:
        return ""
    return "".join(element.itertext()) if len(element) else element.text or ""
