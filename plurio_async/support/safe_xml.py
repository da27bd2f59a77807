"""Parsing XML from outside: no entities, and nothing from the network."""

from typing import Any

from lxml import etree

OPTIONS: dict[str, Any] = {"resolve_entities": False, "no_network": True, "load_dtd": False}


def refuse_entities(element: etree._Element) -> None:
    """Text that uses an entity would be read cut short, so a document with any is refused."""
    declared = element.getroottree().docinfo.internalDTD
    if declared is not None and next(declared.iterentities(), None) is not None:
        raise etree.XMLSyntaxError("it declares entities, which are never loaded", 0, 1, 1)


def parse(data: bytes) -> etree._Element:
    root: etree._Element = etree.fromstring(data, etree.XMLParser(**OPTIONS))
    refuse_entities(root)
    return root


def release(element: etree._Element) -> None:
    """Free an element that `iterparse` has delivered, and those before it."""
    element.clear()
    while (previous := element.getprevious()) is not None and (
        parent := element.getparent()
    ) is not None:
        parent.remove(previous)
