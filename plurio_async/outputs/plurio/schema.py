"""Validating against an XML schema as a stream."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, cast

from lxml import etree

from ...errors import OutputError
from ...support import safe_xml
from .listings import ListingError, Localisation

OWN_SCHEMA = Path(__file__).with_name("export.xsd")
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


def validate(schema: etree.XMLSchema, chunks: Iterable[bytes]) -> None:
    """Raises OutputError unless the chunks make one valid document. It builds no tree."""
    parser = etree.XMLParser(
        schema=schema, target=cast(Any, _NoTree()), huge_tree=True, **safe_xml.OPTIONS
    )

    def refuse_faults() -> None:
        # With a target, the parser does not raise on an invalid document. It only keeps a log.
        for fault in parser.feed_error_log.filter_from_errors():
            raise OutputError(f"it is not valid: {fault.message}")

    try:
        for chunk in chunks:
            parser.feed(chunk)
            refuse_faults()
        parser.close()
    except etree.XMLSyntaxError as error:
        raise OutputError(f"it is not well-formed XML: {error.msg}") from None
    refuse_faults()
