"""An XML file, whose names are as they are written in it, and XPath expressions on it."""

import html
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from lxml import etree

from ...errors import SourceError
from ...model import Reason, Unreadable
from ...model.labelled import InLanguage
from ...model.values import Value, excerpt
from ...pipes.languages import language_code
from ...support import safe_xml
from ...support.stopping import checkpoint
from ..documents.syntax import Document, Expression, Purpose, Syntax, whole
from ..files import SourceFile

_XML = "http://www.w3.org/XML/1998/namespace"
_PREFIX = re.compile(r"([^\W\d][\w.-]*):(?=[^\W\d]|\*)")


class XmlSyntax(Syntax):
    def expression(self, text: str, purpose: Purpose) -> Expression:
        find = xpath(text)

        def cell(record: Any) -> Value:
            try:
                return _as_cell(find(record), purpose)
            except etree.XPathError as error:
                raise Unreadable(Reason.EXPRESSION_FAILS(error=excerpt(str(error)))) from None

        return cell

    def document(self, file: SourceFile, ending: str, asks_for_values: bool) -> Document:
        return XmlFile(file)

    def digest(self, record: Any) -> int:
        return hash(etree.tostring(record, with_tail=False))

    def has(self, record: Any, text: str) -> bool:
        return bool(xpath(text)(record))


@lru_cache(256)
def xpath(text: str) -> etree.XPath:
    """A prefix stands for itself, as it does in an `XmlFile`. Raises ValueError."""
    prefixes = {prefix: prefix for prefix in _PREFIX.findall(text) if prefix != "xml"}
    try:
        compiled = etree.XPath(text, namespaces=prefixes, smart_strings=False, regexp=False)
        compiled(etree.Element("trial"))  # an unknown function shows only then
    except etree.XPathError as error:
        raise ValueError(f"not an XPath 1.0 expression: {error}.") from None
    return compiled


class XmlFile(Document):
    def __init__(self, file: SourceFile) -> None:
        data = whole(file)
        try:
            # Programs put a blank line before the declaration, which the standard forbids.
            self.root = safe_xml.parse(data.lstrip(b" \t\r\n"))
        except etree.XMLSyntaxError as error:
            raise SourceError(f"it is cut short or is not XML: {error.msg}") from None
        etree.strip_tags(self.root, etree.Comment, etree.ProcessingInstruction)
        _name_by_prefix(self.root)

    def records(self, expression: str) -> Iterator[Any]:
        found = self._find(expression)
        if not found and not expression.startswith("/"):  # it may begin with the root's name
            found = self._find(f"/{expression}")
        if not isinstance(found, list) or not all(map(etree.iselement, found)):
            raise SourceError("`records` must find elements")
        if not found and not self._is_an_empty_list(expression):
            raise SourceError(
                f'`records` finds nothing under its root "{written_name(self.root)}". '
                "It may be an error page. If the list may be empty, give its path from the root."
            )
        yield from found

    def _is_an_empty_list(self, expression: str) -> bool:
        """Whether what would hold the records is there."""
        plain = re.sub(r"\[[^\[\]]*\]", "", expression)
        holder = plain.rpartition("/")[0].rstrip("/")
        if holder and "|" not in plain and "(" not in plain:
            return bool(self._find(holder) or self._find(f"/{holder.lstrip('/')}"))
        return bool(self._find(plain)) or not (len(self.root) or (self.root.text or "").strip())

    def _find(self, expression: str) -> Any:
        try:
            return xpath(expression)(self.root)
        except (etree.XPathError, ValueError):
            return []

    def value(self, expression: str) -> Value:
        try:
            return _as_cell(xpath(expression)(self.root), Purpose.PLAIN)
        except etree.XPathError:
            raise SourceError(f'"{expression}" cannot be worked out for it') from None


def _name_by_prefix(root: etree._Element) -> None:
    """Each namespace becomes the prefix that the file has for it. A default one goes."""
    for number, element in enumerate(root.iter(etree.Element)):
        if not number % 10_000:
            checkpoint()
        for name in [name for name in element.attrib if name[0] == "{" and _XML not in name]:
            space, _, local = str(name)[1:].partition("}")
            prefix = next((p for p, uri in element.nsmap.items() if p and uri == space), space)
            element.set(f"{{{prefix}}}{local}", element.attrib.pop(name))
        if (tag := str(element.tag))[0] == "{":
            local = tag.partition("}")[2]
            element.tag = f"{{{element.prefix}}}{local}" if element.prefix else local


def written_name(element: etree._Element) -> str:
    return as_written(str(element.tag))


def as_written(name: str) -> str:
    return name.replace(_XML, "xml").removeprefix("{").replace("}", ":")


def _as_cell(found: Any, purpose: Purpose) -> Value:
    if type(found) is list:
        values = [_as_cell(one, purpose) for one in found]
        return values[0] if len(values) == 1 else tuple(values) or None
    if not etree.iselement(found):
        if type(found) is str:
            return found.strip() or None
        return found if isinstance(found, bool | float) and found == found else None
    text = _text_of(found, purpose) if len(found) else (found.text or "").strip()
    if text and purpose in (Purpose.TRANSLATED, Purpose.MARKUP):
        language = found.get(f"{{{_XML}}}lang")
        if language and (code := language_code(language)):
            return InLanguage(code, text)
    return text or None


def _text_of(element: etree._Element, purpose: Purpose) -> str:
    """Of one that has children. Those of a date, such as its day and its time, stay apart."""
    if purpose is Purpose.MARKUP:
        children = (etree.tostring(child, encoding="unicode", method="html") for child in element)
        return (html.escape(element.text or "", quote=False) + "".join(children)).strip()
    is_prose = any((text or "").strip() for text in (element.text, *(one.tail for one in element)))
    if is_prose:
        for line_end in element.iter("br", "p", "li", "div"):
            line_end.tail = "\n" + (line_end.tail or "").lstrip("\n")
        return "".join(map(str, element.itertext())).strip()
    texts = (_as_cell(child, Purpose.PLAIN) for child in element)
    return " ".join(str(text) for text in texts if text)
