"""Ids. Each derives from what the source says, never from the order in which records arrive."""

import json
import re
import uuid
from collections.abc import Mapping
from hashlib import sha256

from ..errors import ConfigError
from ..model.values import name_key
from .passwords import censored
from .rules import Alias

_NAMESPACE = uuid.UUID("6f0f6c1e-7b0b-5d0a-9a57-706c7572696f")
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def entity_id(*parts: str) -> str:
    return str(uuid.uuid5(_NAMESPACE, json.dumps(parts)))


def id_for_name(kind: str, name: str) -> str:
    return entity_id(kind, "name", name_key(name))


def derived_key(*parts: object) -> str:
    """A key for a record that has none of its own."""
    return sha256(json.dumps(parts, default=str).encode()).hexdigest()[:16]


def published_id(template: str, source: str, key: str) -> str:
    return template.replace("{source}", source).replace("{id}", key)


def tidy_key(key: str) -> str:
    """A key that any output can hold. An awkward one is replaced by its hash."""
    fit = len(key) <= 120 and key.isprintable() and (key.isalnum() or censored(key) == key)
    return key if fit else derived_key(key)


def resolve_aliases(kind: str, aliases: Mapping[str, str]) -> dict[str, Alias]:
    """From each aliased id to the end of its chain."""

    def target(text: str) -> Alias:
        if _UUID.fullmatch(text.strip().lower()):
            return Alias(text.strip().lower(), "")
        return Alias(id_for_name(kind, text), " ".join(text.split()))

    steps = {target(alias).id: target(to) for alias, to in aliases.items()}
    resolved = {}
    for alias in aliases:
        start = target(alias).id
        path, end = {start}, steps[start]
        while end.id in steps:
            if end.id in path:
                raise ConfigError(f'aliases.{kind}: "{alias}" leads into a circle of aliases.')
            path.add(end.id)
            end = steps[end.id]
        resolved[start] = end
    return resolved
