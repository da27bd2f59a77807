"""The pages of a dump, streamed, each with its newest revision."""

import bz2
import gzip
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import lru_cache
from typing import IO, Any, NamedTuple

from lxml import etree

from ...errors import SourceError
from ...support import safe_xml
from ...support.stopping import checkpoint
from ..files import SourceFile
from ..wikipages.site import WikiSite

LARGEST_PAGE = 2 * 2**20
"""Characters of wikitext, as on a wiki with the usual settings."""
LARGEST_ELEMENT = 64 * 2**20
"""Bytes of XML without the end of a page or a revision. They are held in memory together."""
MOST_EXPANSION, FREE_EXPANSION = 100, 512 * 2**20
"""An archive may expand to that many times its size, or in any case to that many bytes."""

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_OPENERS: dict[str, Callable[..., Any]] = {"gz": gzip.open, "bz2": bz2.open}


class Page(NamedTuple):
    title: str
    namespace: int
    id: int | str
    timestamp: str
    text: str
    redirect: str
    """Empty also where an old dump says it only in the text."""

    @property
    def too_large(self) -> bool:
        return len(self.text) > LARGEST_PAGE


@lru_cache(1024)
def normal_title(title: str) -> str:
    title = " ".join(title.replace("_", " ").split()).removeprefix(":")
    return title[:1].upper() + title[1:]


class _Limited:
    """What the parser reads from."""

    def __init__(self, xml: IO[bytes], stored_size: int) -> None:
        self._xml = xml
        self._most = max(stored_size * MOST_EXPANSION, FREE_EXPANSION) if stored_size else None
        self._read = self.held = 0

    def read(self, size: int = 2**15, /) -> bytes:
        checkpoint()
        chunk = self._xml.read(size)
        self._read += len(chunk)
        self.held += len(chunk)
        if self.held > LARGEST_ELEMENT:
            raise SourceError(f"a page is larger than the limit of {LARGEST_ELEMENT >> 20} MB")
        if self._most and self._read > self._most:
            raise SourceError(
                f"it expands to more than {MOST_EXPANSION} times its size, which is the limit. "
                "Unpack it first."
            )
        return chunk


class Dump:
    def __init__(self, file: SourceFile, suffix: str) -> None:
        self._file, self._unpack = file, _OPENERS.get(suffix, nullcontext)
        self.site = WikiSite()
        """Known once the first page has come."""
        self.link_base = ""

    def pages(self) -> Iterator[Page]:
        count = 0
        try:
            with self._file.open() as stored, self._unpack(stored) as xml:
                pages = self._parse(_Limited(xml, self._file.size))
                for count, page in enumerate(pages, 1):  # noqa: B007
                    yield page
        except etree.XMLSyntaxError as error:
            raise SourceError(f"it is cut short or is not XML: {error.msg}") from None
        except (EOFError, zlib.error, OSError) as error:
            raise SourceError(f"it cannot be read after page {count}: {error}") from None
        if not count:
            raise SourceError("it has no <page> elements")

    def _parse(self, file: _Limited) -> Iterator[Page]:
        newest: dict[str, str] | None = None
        checked = False
        tags = ("{*}page", "{*}revision", "{*}siteinfo", "{*}logitem")
        options = {
            "huge_tree": True,
            "remove_comments": True,
            **safe_xml.OPTIONS,
        }
        for _, element in etree.iterparse(file, tag=tags, **options):
            file.held = 0
            if not checked:
                safe_xml.refuse_entities(element)
                root = element.getroottree().getroot()
                self.site = WikiSite(root.get(_LANGUAGE, "").partition("-")[0])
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
                redirect = element.find("{*}redirect")
                page["redirect"] = "" if redirect is None else redirect.get("title", "")
                yield self._page(page, newest)
                newest = None
            safe_xml.release(element)

    def _learn(self, siteinfo: etree._Element) -> None:
        spaces = siteinfo.iter("{*}namespace")
        numbers = {space.text or "": space.get("key", "") for space in spaces}
        own = {name: int(key) for name, key in numbers.items() if key.isdecimal()}
        self.site = WikiSite(self.site.language, own)
        if base := re.fullmatch(r"(https?://.*[/=])[^/=]*", siteinfo.findtext("{*}base") or ""):
            self.link_base = base[1]

    def _page(self, page: dict[str, str], revision: dict[str, str] | None) -> Page:
        title, number, key = (page.get(name, "").strip() for name in ("title", "ns", "id"))
        namespace = int(number) if number.isdecimal() else self.site.namespace_of(title)
        content = revision or page
        page_id = int(key) if key.isdecimal() else key or title
        timestamp, text = content.get("timestamp", ""), content.get("text", "")
        return Page(title, namespace, page_id, timestamp, text, page["redirect"])


@lru_cache(256)
def _local_name(tag: object) -> str:
    return str(tag).rpartition("}")[2]


def _texts(element: Any) -> dict[str, str]:
    return {_local_name(child.tag): child.text or "" for child in element}
