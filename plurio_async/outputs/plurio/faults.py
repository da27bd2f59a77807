"""Checking any export: the schema, then what a schema cannot see."""

import re
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from ...errors import OutputError
from ...support import safe_xml
from ...support.threads import Threads
from .schema import validate

_ENTRIES = ("entityBuilding", "entityOrganisation", "entityPerson", "event")
_TARGETS = {
    "placeOfEvent": "entityBuilding",
    "organisationToBuilding": "entityBuilding",
    "buildingToBuilding": "entityBuilding",
    "personToEvent": "entityPerson",
    "personToBuilding": "entityPerson",
    "personToOrganisation": "entityPerson",
    "organisationToEvent": "entityOrganisation",
    "organisationToOrganisation": "entityOrganisation",
    "intEvent": "event",
}
_CLOCK = re.compile(r"([01]\d|2[0-3]):[0-5]\d")
_CHECKED = ("extId", "entityId", "timingFrom", "timingTo", "dateFrom", "dateTo")


def faults(path: Path, schema: etree.XMLSchema) -> Iterator[str]:
    """Each names the event or the guide entry at fault."""
    with Threads() as other_core:
        verdict = other_core.executor.submit(_schema_fault, path, schema)
        try:
            yield from _sense_faults(path)
        except etree.XMLSyntaxError as error:
            yield f"The file is not well-formed XML: {error.msg}"
            return
        if fault := verdict.result():
            # The streaming validator knows no positions, so each entry is now tried alone.
            found = False
            for entry in _entries(path):
                if not schema.validate(entry):
                    found = True
                    yield f"{_label(entry)}: {schema.error_log[0].message}"
            if not found:
                yield f"The document as a whole: {fault}"


def _schema_fault(path: Path, schema: etree.XMLSchema) -> str:
    try:
        with path.open("rb") as file:
            validate(schema, iter(lambda: file.read(2**20), b""))
    except OutputError as error:
        return str(error)
    return ""


def _entries(path: Path) -> Iterator[etree._Element]:
    with path.open("rb") as file:
        parser = etree.iterparse(file, tag=_ENTRIES, huge_tree=True, **safe_xml.OPTIONS)
        for number, (_, entry) in enumerate(parser):
            if not number:
                safe_xml.refuse_entities(entry)
            yield entry
            safe_xml.release(entry)
        if parser.root is None or parser.root.tag != "plurio":
            raise etree.XMLSyntaxError("its root is not <plurio>", 0, 1, 1)


def _label(entry: etree._Element) -> str:
    name = entry.findtext("name") or entry.findtext("lastname") or ""
    key = entry.findtext("userspecific/entityId") or "without an id"
    return f'Line {entry.sourceline}, {entry.tag!s} {key} "{name[:80]}"'


def _sense_faults(path: Path) -> Iterator[str]:
    known: dict[str, set[str]] = {tag: set() for tag in _ENTRIES}
    forward: list[tuple[str, str, str]] = []
    for entry in _entries(path):
        first = ""
        for element in entry.iter(_CHECKED):
            tag, text = element.tag, element.text or ""
            if tag == "extId":
                target = _TARGETS.get(str(element.getparent().tag), "event")  # type: ignore[union-attr]
                if text not in known[target]:
                    forward.append((target, text, _label(entry)))
            elif tag == "entityId":
                if text in known[str(entry.tag)]:
                    yield f"{_label(entry)}: this id stands twice."
                known[str(entry.tag)].add(text)
            elif tag == "dateFrom":
                first = text
            elif tag == "dateTo":
                if text < first:
                    yield f"{_label(entry)}: it ends on {text}, before it starts on {first}."
            elif not _CLOCK.fullmatch(text):
                yield f'{_label(entry)}: the time "{text}" is not HH:MM.'
    for target, key, label in forward:
        if key not in known[target]:
            yield f'{label}: it refers to the {target} "{key}", which is not in the file.'
