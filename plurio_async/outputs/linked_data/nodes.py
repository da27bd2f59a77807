"""What the nodes of a graph have in common."""

from typing import Any

Json = dict[str, Any]

CONTEXT = "https://schema.org"


def filled(node: Json) -> Json:
    return {key: value for key, value in node.items() if value}
