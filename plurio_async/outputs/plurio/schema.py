"""Validating against an XML schema as a stream."""

from collections import deque
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import IO, Any, NamedTuple, Self, cast

from lxml import etree

from ... import safe_xml
from ...errors import OutputError
from .listings import ListingError, Localisation

OWN_SCHEMA = Path(__file__).with_name("export.xsd")
_CHUNK = 2**20
_XS = "{http://www.w3.org/2001/XMLSchema}"


class Listings(NamedTuple):
    localisations: list[Localisation]
    categories: dict[int, list[str]] | None
    schema: etree.XMLSchema


def imports(data: bytes) -> list[str]:
    """The files that a schema draws on, which must lie beside it."""
    try:
        root = safe_xml.parse(data)
    except etree.XMLSyntaxError as error:
        raise ListingError(f"the schema is not XML: {error.msg}") from None
    parts = root.iter(f"{_XS}import", f"{_XS}include", f"{_XS}redefine")
    names = [name for part in parts if (name := part.get("schemaLocation"))]
    if root.tag != f"{_XS}schema" or any(
        not name.replace("-", "").replace(".", "_").isidentifier() for name in names
    ):
        raise ListingError("the schema is no XML schema, or imports a file that is not beside it")
    return names


def compile_schema(data: bytes, imported: Mapping[str, bytes]) -> etree.XMLSchema:
    """Imports come from `imported` alone, never from the disk or the network."""

    class Given(etree.Resolver):
        def resolve(self, url: Any, _id: Any, context: Any, /) -> Any:
            return self.resolve_string(imported.get(url.rpartition("/")[2], b"<none/>"), context)

    for part in (data, *imported.values()):
        imports(part)
    parser = etree.XMLParser(**safe_xml.OPTIONS)
    parser.resolvers.add(Given())
    try:
        return etree.XMLSchema(etree.fromstring(data, parser))
    except etree.XMLSchemaParseError as error:
        raise ListingError(f"the schema cannot be used: {error}") from None


def load_schema(path: Path = OWN_SCHEMA) -> etree.XMLSchema:
    data = path.read_bytes()
    return compile_schema(data, {name: path.with_name(name).read_bytes() for name in imports(data)})


class _NoTree:
    def close(self) -> None:
        pass


class Validating:
    """A file whose bytes are validated as they are written, on the other core if there are many.

    Leaving the block raises OutputError unless they make one valid document.
    """

    def __init__(self, file: IO[bytes] | None, schema: etree.XMLSchema) -> None:
        self._file, self._schema = file, schema
        self._buffer: list[bytes] = []
        self._size = 0
        self._parser: Any = None
        # An lxml parser must stay in the thread that first uses it.
        self._thread = ThreadPoolExecutor(1, "plurio")
        self._fed: deque[Future[None]] = deque()

    def __enter__(self) -> Self:
        return self

    def write(self, data: bytes) -> int:
        self._buffer.append(data)
        self._size += len(data)
        if self._size >= _CHUNK:
            self._hand_over(last=False)
        return len(data)

    def _hand_over(self, last: bool) -> None:
        self._fed.append(self._thread.submit(self._check, b"".join(self._buffer), last))
        self._buffer, self._size = [], 0
        while len(self._fed) > (0 if last else 4):
            self._fed.popleft().result()

    def _check(self, chunk: bytes, last: bool) -> None:
        if self._file:
            self._file.write(chunk)
        self._parser = self._parser or etree.XMLParser(
            schema=self._schema, target=cast(Any, _NoTree()), huge_tree=True, **safe_xml.OPTIONS
        )
        try:
            self._parser.feed(chunk)
            if last:
                self._parser.close()
        except etree.XMLSyntaxError as error:
            raise OutputError(f"it is not well-formed XML: {error.msg}") from None
        # With a target, the parser does not raise on an invalid document. It only keeps a log.
        for fault in self._parser.feed_error_log.filter_from_errors():
            raise OutputError(f"it is not valid: {fault.message}")

    def __exit__(self, failed: object, *_: object) -> None:
        try:
            if not failed:
                self._hand_over(last=True)
        finally:
            self._thread.shutdown(cancel_futures=True)
