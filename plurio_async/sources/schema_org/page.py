"""From the bytes of a web page or a JSON-LD file to its nodes and its links."""

import codecs
import json
import re
from contextlib import suppress
from typing import NamedTuple

from lxml import etree

from .events import OTHER_EVENT_TYPES
from .graph import Graph

_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w-]+)""", re.I)
_META = re.compile(rb"<meta\s[^<>]*charset[^<>]*>", re.I)
_END = re.compile(r"</html\s*>", re.I)
_OF_AN_EVENT = re.compile("|".join([r"Event\\?[\"'&]", "startDate", *OTHER_EVENT_TYPES]))


class PageFailure(Exception):
    """A page cannot be had or read. The message says why."""


class ParsedPage(NamedTuple):
    graph: Graph
    has_json_ld: bool
    links: list[str]


def read_page(content: bytes, content_type: str, address: str) -> ParsedPage:
    """Relative addresses start at `address`, which may be empty."""
    text = _decoded(content, content_type)
    graph, blocks, links = Graph(address), [text], []
    if not text.lstrip().startswith(("{", "[")):
        markup = _END.sub("", text).encode()  # a browser reads on after it, and lxml would not
        root = etree.HTML(markup, etree.HTMLParser(encoding="utf-8", huge_tree=True))
        if root is None:
            return ParsedPage(graph, False, [])
        if not address:
            graph.base = root.xpath("string(//link[@rel='canonical']/@href)")
        graph.base = graph.absolute(root.xpath("string(//base/@href)"))
        scripts = (one for one in root.iter("script") if "ld+json" in one.get("type", "").lower())
        blocks = [script.text or "" for script in scripts]
        anchors = (one for one in root.iter("a", "link") if _leads_to_a_page(one))
        links = [graph.absolute(anchor.get("href", "")) for anchor in anchors]
    are_json_ld = [_add(block.strip(), graph) for block in blocks if block.strip()]
    graph.resolve()
    links += (url for node in graph.nodes for key in ("url", "item") for url in node.urls(key))
    return ParsedPage(graph, any(are_json_ld), links)


def _leads_to_a_page(element: etree._Element) -> bool:
    is_a_link = element.tag == "a" or element.get("rel") == "next"
    return is_a_link and not element.get("href", "#").startswith("#")


def _add(block: str, graph: Graph) -> bool:
    """A broken block is passed over only if it is there to its end, and about something else."""
    try:
        return graph.add(block)
    except ValueError as error:
        is_whole = "@type" in block and block.count("{") <= block.count("}")
        if is_whole and not _OF_AN_EVENT.search(block):
            return False
        raise PageFailure(f"its JSON-LD is broken ({error})") from None


def _decoded(content: bytes, content_type: str) -> str:
    """As in a browser: by the byte-order mark, the server's word, or the page's own."""
    encoding = json.detect_encoding(content)
    meta = _META.search(content)
    named = _CHARSET.search(content_type) or (meta and _CHARSET.search(meta[0].decode("latin-1")))
    if encoding == "utf-8" and named:
        with suppress(LookupError, UnicodeError):
            name = codecs.lookup(named[1]).name
            return content.decode("cp1252" if name in ("iso8859-1", "ascii") else name, "replace")
    return content.decode(encoding, "replace")
