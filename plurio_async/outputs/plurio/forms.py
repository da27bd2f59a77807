"""Elements that are built once per shape and then refilled, five times quicker than building.

A shape is a nested tuple: `(tag, child, …)`. A child is a shape, or a bare tag whose text is the
next value. A tag may carry attributes, as in `prices freeOfCharge=true`, or a fixed text, as in
`guideCategoryId:41`. Shapes hold only our own names, never users' text.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, TypeAlias

from lxml import etree

Shape: TypeAlias = "str | tuple[Shape, ...] | None"
Part: TypeAlias = tuple[Shape, Sequence[str]]
"""A shape and its values, in document order."""

NOTHING: Part = (None, ())


def leaf(tag: str, text: object) -> Part:
    """Nothing if the text is empty."""
    return (tag, (str(text),)) if text else NOTHING


def group(tag: str, *parts: Part) -> Part:
    """Nothing if it has no children, since an empty container is invalid."""
    shapes: list[Shape] = [tag]
    values: list[str] = []
    for shape, own in parts:
        if shape:
            shapes.append(shape)
            values += own
    return (tuple(shapes), values) if len(shapes) > 1 else NOTHING


class Forms:
    """For one writer: each element is valid until the next of its shape is filled."""

    def __init__(self) -> None:
        self._blank = lru_cache(512)(self._build)

    def fill(self, shape: Shape, values: Sequence[str]) -> etree._Element:
        element, slots = self._blank(shape)
        for position, slot in enumerate(slots):
            slot.text = values[position]
        return element

    @staticmethod
    def _build(shape: Shape) -> tuple[etree._Element, list[etree._Element]]:
        slots: list[etree._Element] = []

        def add(parent: etree._Element, shape: Any) -> None:
            head, *children = (shape,) if isinstance(shape, str) else shape
            head, _, fixed = head.partition(":")
            tag, *attributes = head.split()
            element = etree.SubElement(parent, tag, dict(pair.split("=") for pair in attributes))
            if fixed:
                element.text = fixed
            elif isinstance(shape, str):
                slots.append(element)
            for child in children:
                add(element, child)

        add(holder := etree.Element("holder"), shape)
        holder[0].tail = "\n"
        return holder[0], slots
